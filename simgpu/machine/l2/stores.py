"""How soon a slice can store to a line again."""

import cython

from simgpu.spec.gpu import Gpu

if not cython.compiled:
    from simgpu.machine.core.constants import to_ticks
    from simgpu.machine.core.structs import LaneMasks, LaneWords, LineNumber, Time

#: With more stores than this under way, the oldest is forgotten.
STORES_UNDER_WAY = cython.declare(cython.const[cython.uint], 8)


@cython.final
@cython.cclass
class StoreHazards:
    """A store holds its line for a while. Only the very next store can follow it sooner."""

    repeat_time: Time
    lock_time: Time
    #: Rings of the latest stores: the line plus one, and the start.
    lines = cython.declare(LaneMasks)
    starts = cython.declare(LaneWords)
    latest: cython.uint

    def __init__(self, gpu: Gpu) -> None:
        clock_cycles = gpu.sm.clock_mhz / gpu.l2.clock_mhz
        self.repeat_time = to_ticks(gpu.l2.repeated_store_clocks * clock_cycles)
        self.lock_time = to_ticks(gpu.l2.store_lock_clocks * clock_cycles)

    @cython.cfunc
    def earliest(self, line: LineNumber, now: Time) -> Time:
        if self.lines[self.latest] == line + 1:
            return max(now, self.starts[self.latest] + self.repeat_time)
        for number in range(STORES_UNDER_WAY):
            now = max(
                now, self.starts[number] + self.lock_time if self.lines[number] == line + 1 else 0
            )
        return now

    @cython.cfunc
    @cython.inline
    def note(self, line: LineNumber, start: Time) -> cython.void:
        self.latest = (self.latest + 1) % STORES_UNDER_WAY
        self.lines[self.latest], self.starts[self.latest] = line + 1, start
