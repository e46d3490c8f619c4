"""Greedy, then oldest: a warp issues until it stalls. Those of one block then take turns."""

import cython

if not cython.compiled:
    from simgpu.machine.engine.constants import NEVER, TICK_BITS
    from simgpu.machine.engine.types import Count, Time, Word
    from simgpu.machine.gpu.sm.resident_warp import ResidentWarp
    from simgpu.machine.gpu.sm.warp_scheduler.interface import WarpScheduler

#: Of a block's number.
AGE_BITS = cython.declare(cython.const[cython.int], 32)
#: Warps that have waited since an earlier stretch of this length go first, so that none starves.
PATIENCE_CYCLES = cython.declare(cython.const[cython.int], 4096)


@cython.final
@cython.cclass
class GreedyWarpScheduler(WarpScheduler):
    @cython.cfunc
    def turn(self, ready_warps: Count) -> Count:
        return NEVER

    @cython.cfunc
    def rank(self, warp: ResidentWarp, now: Time) -> Word:
        return (now >> TICK_BITS) // PATIENCE_CYCLES << AGE_BITS | warp.block_index
