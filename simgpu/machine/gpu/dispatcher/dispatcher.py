"""Hands out blocks, in order, to the SMs that have room. Kernels run one after another."""

from collections.abc import Sequence

import cython

from simgpu.spec.gpu import Gpu

if not cython.compiled:
    from simgpu.machine.engine.clock import Clock
    from simgpu.machine.engine.component import Component
    from simgpu.machine.engine.constants import NEVER, to_ticks
    from simgpu.machine.engine.heap import Heap
    from simgpu.machine.engine.link import Link
    from simgpu.machine.engine.types import Count, Time
    from simgpu.machine.execution.kernel import Kernel
    from simgpu.machine.gpu.dispatcher.clusters import ClusterSeats
    from simgpu.machine.protocol.messages import BlockAssignment, SmReport


@cython.final
@cython.cclass
class Dispatcher(Component):
    assignments = cython.declare(list, visibility="public")
    reports = cython.declare(list, visibility="public")
    arrivals: Heap
    kernels: list[Kernel]
    #: The kernel that is running, or None once all have finished.
    kernel = cython.declare(Kernel, visibility="readonly")
    next_block = cython.declare(Count, visibility="readonly")
    sm_count: cython.int
    next_turn: cython.int
    #: By SM: its blocks, and whether it has blocks or accesses in flight.
    resident: cython.p_int
    working: cython.p_int
    working_count: cython.int
    vacancies: Count
    free: Time
    block_time: Time
    #: It takes note of one finished block at a time. When it has done so for the latest.
    retire_time: Time
    retired = cython.declare(Time, visibility="readonly")
    #: When blocks ended that no other waits for. SMs may report those out of order.
    last_ends: Heap
    launch_time: Time
    #: When each kernel was launched.
    launch_times = cython.declare(list, visibility="readonly")
    sm_start_time: Time
    in_waves: cython.bint
    #: For clusters of two blocks and of more, and whether the next cluster has found no room.
    pair_seats: ClusterSeats
    seats: ClusterSeats
    is_full: cython.bint
    finished_blocks = cython.declare(Count, visibility="readonly")
    busy = cython.declare(Time, visibility="readonly")

    def __init__(self, clock: Clock, gpu: Gpu) -> None:
        Component.__init__(self, clock, "dispatcher")
        self.sm_count, self.block_time = gpu.sm.count, to_ticks(gpu.dispatch.block_cycles)
        if gpu.dispatch.hand_out_cycles:
            self.retire_time = self.block_time
            self.block_time = to_ticks(gpu.dispatch.hand_out_cycles)
        self.sm_start_time = to_ticks(gpu.dispatch.sm_start_cycles)
        self.free = to_ticks(gpu.dispatch.start_cycles)
        self.launch_time = to_ticks(gpu.dispatch.launch_cycles)
        self.in_waves = gpu.dispatch.in_waves
        self.arrivals, self.last_ends = Heap(clock.arena), Heap(clock.arena)
        size = self.sm_count * cython.sizeof(cython.int)
        self.resident = cython.cast(cython.p_int, clock.arena.allocate(size))
        self.working = cython.cast(cython.p_int, clock.arena.allocate(size))

    def launch(self, kernels: Sequence[Kernel]) -> None:
        self.kernels, self.launch_times = list(reversed(kernels)), []
        self.start_next_kernel()
        self.wake_at(0)
        self.clock.reschedule()

    def seat_clusters(self, pair_seats: ClusterSeats, seats: ClusterSeats) -> None:
        self.pair_seats, self.seats = pair_seats, seats

    @property
    def is_dispatching(self) -> bool:
        return self.dispatch_time() != NEVER

    @cython.cfunc
    def start_next_kernel(self) -> cython.void:
        while self.last_ends.size:
            self.retire(self.last_ends.first_time)
            self.last_ends.pop()
        if self.kernel is not None:
            self.free = max(self.free, self.retired)
            self.kernel.block_arena = None
            self.free += self.launch_time if self.kernels else 0
        self.kernel = self.kernels.pop() if self.kernels else None
        if self.kernel is not None:
            self.launch_times.append(self.free)
            self.next_block = self.next_turn = 0
            self.vacancies = self.sm_count * self.kernel.blocks_per_sm

    @cython.ccall
    def advance(self, horizon: Time) -> Time:
        later: Time = NEVER
        while self.arrivals.size:
            self.arrivals.pop()
        for number in range(self.sm_count):
            later = min(later, self.expect_report(number, horizon))
        while True:
            report = self.report_time()
            dispatch = self.dispatch_time()
            if min(report, dispatch) >= horizon:
                return min(later, report, dispatch)
            if report <= dispatch:
                number = self.arrivals.pop()
                self.take_report(number, report)
                later = min(later, self.expect_report(number, horizon))
            elif self.kernel.cluster_size > 1:
                self.dispatch_cluster(dispatch)
            else:
                self.dispatch(dispatch)

    @cython.cfunc
    def expect_report(self, number: cython.int, horizon: Time) -> Time:
        """Queue an SM's next report if it comes in this window, or else return its time."""
        due = cython.cast(Link, self.reports[number]).due
        if due >= horizon:
            return due
        self.arrivals.push(due, number)
        return NEVER

    @cython.cfunc
    def report_time(self) -> Time:
        if self.kernel is None or self.kernel.is_dispatched:
            return self.arrivals.first_time
        return max(self.arrivals.first_time, self.retired)

    @cython.cfunc
    def retire(self, now: Time) -> cython.void:
        self.retired = max(self.retired, now) + self.retire_time

    @cython.cfunc
    def dispatch_time(self) -> Time:
        if self.kernel is None or self.kernel.is_dispatched or not self.vacancies or self.is_full:
            return NEVER
        return self.free

    @cython.cfunc
    def dispatch(self, now: Time) -> cython.void:
        order, turn = self.kernel.sm_order, self.next_turn
        while self.resident[order[turn]] == self.kernel.blocks_per_sm:
            turn = (turn + 1) % self.sm_count
        self.next_turn = (turn + 1) % self.sm_count
        self.assign(order[turn], now)

    @cython.cfunc
    def dispatch_cluster(self, now: Time) -> cython.void:
        """Its blocks start at the same time."""
        kernel = self.kernel
        seats = self.pair_seats if kernel.cluster_size == 2 else self.seats
        self.is_full = not seats.find(kernel.cluster_size, self.resident, kernel.blocks_per_sm)
        for rank in range(0 if self.is_full else kernel.cluster_size):
            kernel.sm_of_block[self.next_block] = seats.chosen[rank]
            self.assign(seats.chosen[rank], now)

    @cython.cfunc
    @cython.inline
    def assign(self, number: cython.int, now: Time) -> cython.void:
        assignment = cython.declare(BlockAssignment)
        assignment.kernel, assignment.block = (
            cython.cast(cython.p_void, self.kernel),
            self.next_block,
        )
        cython.cast(Link, self.assignments[number]).send(cython.address(assignment), 0, now, now)
        self.resident[number] += 1
        self.working_count += not self.working[number]
        self.working[number] = True
        self.vacancies -= 1
        self.next_block += 1
        self.kernel.is_dispatched = self.next_block == self.kernel.blocks
        is_first: cython.bint = self.next_block <= self.sm_count
        duration = self.block_time + (self.sm_start_time if is_first else 0)
        self.free += duration
        self.busy += max(duration, self.retire_time)

    @cython.cfunc
    def take_report(self, number: cython.int, now: Time) -> cython.void:
        link = cython.cast(Link, self.reports[number])
        report = cython.cast(cython.pointer[SmReport], link.first)
        finished, was_idle = report.finished_blocks, report.is_idle
        link.pop(now)
        self.resident[number] -= finished
        self.is_full = False
        self.vacancies += 0 if self.in_waves else finished
        self.finished_blocks += finished
        self.free = max(self.free, now)
        if finished and self.kernel.is_dispatched:
            self.last_ends.push(now, number)
        elif finished:
            self.retire(now)
        if was_idle and not self.resident[number]:
            self.working[number] = False
            self.working_count -= 1
            if not self.working_count and self.kernel.is_dispatched:
                self.start_next_kernel()
            elif not self.working_count:
                self.vacancies = self.sm_count * self.kernel.blocks_per_sm
