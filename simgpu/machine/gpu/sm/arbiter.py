"""Which of the warps that are ready a busy scheduler takes next."""

import cython

from simgpu.machine.engine.policies import policy
from simgpu.spec.gpu import Gpu

if not cython.compiled:
    from simgpu.machine.engine.arena import Arena, copy_numbers
    from simgpu.machine.engine.constants import NONE, to_ticks
    from simgpu.machine.engine.types import Time, Word, Words
    from simgpu.machine.gpu.sm.agenda import Agenda
    from simgpu.machine.gpu.sm.resident_warp import AWAITS_SCHEDULER, READY, ResidentWarp
    from simgpu.machine.gpu.sm.warp_scheduler.interface import WarpScheduler

#: A scheduler that is free again within this many cycles just takes the warp that has come.
SHORTEST_WAIT_CYCLES = 8


@cython.final
@cython.no_gc
@cython.cclass
class Arbiter:
    """For each scheduler, one waiting warp is planned for when it is free. The rest are parked."""

    agenda: Agenda
    policy: WarpScheduler
    #: By scheduler: when it is free, the warp that is planned for then, and its parked warps,
    #: which are a list in the order in which the policy takes them.
    free: Words
    planned: cython.p_int
    parked: cython.p_int
    #: By slot, for a parked warp: its rank, and the next in its list.
    ranks: Words
    following: cython.p_int
    shortest_wait: Time

    def __init__(self, arena: Arena, gpu: Gpu, agenda: Agenda) -> None:
        self.agenda, self.policy = agenda, policy(gpu.issue, "warp_scheduler")
        count: cython.int = gpu.issue.schedulers
        self.free = cython.cast(Words, arena.allocate(count * cython.sizeof(Time)))
        self.planned = cython.cast(
            cython.p_int, arena.allocate(2 * count * cython.sizeof(cython.int))
        )
        self.parked = self.planned + count
        self.ranks = cython.cast(Words, arena.allocate(gpu.sm.max_warps * cython.sizeof(Word)))
        self.following = copy_numbers(arena, [NONE] * gpu.sm.max_warps)
        self.shortest_wait = to_ticks(SHORTEST_WAIT_CYCLES)
        for place in range(2 * count):
            self.planned[place] = NONE

    @cython.cfunc
    @cython.inline
    def choose(self, warp: ResidentWarp, now: Time) -> cython.int:
        """A warp has become ready. Return the slot of the one that runs now, or NONE."""
        scheduler = warp.scheduler
        is_free: cython.bint = self.free[scheduler] <= now + self.shortest_wait
        if is_free and self.planned[scheduler] == NONE:
            return warp.slot
        is_planned: cython.bint = self.planned[scheduler] == warp.slot
        if not is_planned:
            self.ranks[warp.slot] = self.policy.rank(warp, now)
        self.park(warp, is_planned)
        if not is_planned:
            return NONE
        self.planned[scheduler] = NONE
        return self.unpark(scheduler, now) if is_free else NONE

    @cython.cfunc
    @cython.inline
    def plan_next(self, scheduler: cython.int, now: Time) -> cython.void:
        if self.planned[scheduler] == NONE and self.parked[scheduler] != NONE:
            time = max(now, self.free[scheduler])
            self.planned[scheduler] = self.unpark(scheduler, time)
            self.agenda.plan(self.agenda.warp(self.planned[scheduler]), READY, time)

    @cython.cfunc
    def park(self, warp: ResidentWarp, was_first: cython.bint) -> cython.void:
        """Among warps of one rank, the first to come is the first to run."""
        link = self.parked + warp.scheduler
        while link[0] != NONE and self.ranks[link[0]] + was_first <= self.ranks[warp.slot]:
            link = self.following + link[0]
        self.following[warp.slot], link[0] = link[0], warp.slot

    @cython.cfunc
    @cython.inline
    def unpark(self, scheduler: cython.int, time: Time) -> cython.int:
        warp = self.agenda.warp(self.parked[scheduler])
        self.parked[scheduler] = self.following[warp.slot]
        self.agenda.stalls[AWAITS_SCHEDULER] += max(0, time - warp.frontier)
        warp.frontier = max(warp.frontier, time)
        return warp.slot
