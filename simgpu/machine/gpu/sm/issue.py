"""Issues a warp's instructions.

What only the warp itself can see is run ahead in one go, up to its next access or stall. Each such
run then queues for the warp's scheduler, for as many issue slots as it used.
"""

import cython

from simgpu.spec.gpu import Gpu

if not cython.compiled:
    from simgpu.machine.engine.arena import Arena, ring_size
    from simgpu.machine.engine.builtins import count_bits
    from simgpu.machine.engine.constants import NEVER, NONE, TICKS_PER_CYCLE, to_ticks
    from simgpu.machine.engine.types import Count, Mask, Time
    from simgpu.machine.execution.actions import (
        CLOCK,
        COMMIT_PRODUCTS,
        COMPUTE,
        PRODUCT,
        SLEEP,
        SLICE_OF,
        WAIT_FOR_PRODUCTS,
        WORK,
        involves_others,
        is_branch,
        is_collective,
        tells_position,
    )
    from simgpu.machine.execution.fault import Fault
    from simgpu.machine.execution.homes import Homes
    from simgpu.machine.execution.kernel import Kernel
    from simgpu.machine.execution.locator import Locator
    from simgpu.machine.execution.matrices.products import multiply_matrices
    from simgpu.machine.execution.meetings import reach_collective
    from simgpu.machine.execution.steps import (
        compute_step,
        fall_asleep,
        lanes_taken,
        take_branch,
        tell_clock,
        tell_position,
        tell_slices,
        wake_lanes,
    )
    from simgpu.machine.execution.structs import Operands, Step
    from simgpu.machine.gpu.sm.agenda import Agenda, are_late, awaits_memory, results_time
    from simgpu.machine.gpu.sm.arbiter import Arbiter
    from simgpu.machine.gpu.sm.front_end import FrontEnd
    from simgpu.machine.gpu.sm.pipes import CONFLICTS, Pipes, take_turn
    from simgpu.machine.gpu.sm.resident_warp import (
        AWAITS_BARRIER,
        AWAITS_RESULT,
        AWAITS_SCHEDULER,
        FAULTED,
        POISED,
        READY,
        ResidentWarp,
    )
    from simgpu.machine.gpu.sm.scoreboard import Scoreboard
    from simgpu.machine.gpu.sm.tensor_cores import commit_products, groups_end, issue_product

#: A run ends after this many steps, so that warps share a scheduler finely enough.
LONGEST_RUN = cython.declare(cython.const[cython.int], 48)
#: `work` issues in pieces, for the same reason: a share of what is left, but no fewer than this.
SHORTEST_WORK = cython.declare(cython.const[cython.int], 4)
WORK_SHARE = cython.declare(cython.const[cython.int], 32)
#: No pause is longer than this many instructions or nanoseconds, which keeps times from wrapping.
LONGEST_PAUSE = cython.declare(cython.const[cython.longlong], 1 << 31)


@cython.final
@cython.no_gc
@cython.cclass
class Issuer:
    agenda: Agenda
    scoreboard: Scoreboard
    locator: Locator
    homes: Homes
    fault: Fault
    arbiter: Arbiter
    front_end: FrontEnd
    has_fetched: cython.bint
    pipes = cython.declare(Pipes, visibility="readonly")
    #: Of the running kernel: whether it has machine code's costs, and so which of two times counts.
    is_paced: cython.bint
    slot_time: Time
    estimated_slot_time: Time
    machine_slot_time: Time
    clock_read_time: Time
    nanosecond: Time
    sleep_tick: Count

    #: The current run: when it began, and the slots that it has not yet queued for.
    began: Time
    slots: Count
    uses_pipes: cython.bint
    instructions = cython.declare(Count, visibility="readonly")
    busy = cython.declare(Time, visibility="readonly")

    def __init__(
        self, arena: Arena, gpu: Gpu, agenda: Agenda, locator: Locator, homes: Homes, fault: Fault
    ) -> None:
        self.agenda, self.scoreboard = agenda, Scoreboard(gpu.issue)
        self.locator, self.homes, self.fault = locator, homes, fault
        self.arbiter, self.front_end = Arbiter(arena, gpu, agenda), FrontEnd(arena, gpu)
        self.pipes = Pipes(arena, gpu)
        self.estimated_slot_time = to_ticks(gpu.issue.slot_cycles)
        self.machine_slot_time = to_ticks(gpu.issue.machine_slot_cycles)
        self.clock_read_time = to_ticks(gpu.issue.clock_read_cycles)
        self.nanosecond = to_ticks(gpu.sm.clock_mhz / 1000)
        self.sleep_tick = gpu.issue.sleep_tick_ns

    @cython.cfunc
    def change_kernel(self, kernel: Kernel) -> cython.void:
        if self.has_fetched:
            self.front_end.clear()
        self.is_paced = kernel.code.is_disassembled
        self.slot_time = self.machine_slot_time if self.is_paced else self.estimated_slot_time

    @cython.cfunc
    @cython.inline
    def take_ready(self, warp: ResidentWarp, now: Time) -> cython.void:
        """Estimates are fitted to warps that go in the order in which they became ready."""
        if not self.is_paced:
            self.run(warp, now)
            return
        chosen = self.arbiter.choose(warp, now)
        if chosen != NONE:
            self.run(self.agenda.warp(chosen), now)
        self.arbiter.plan_next(warp.scheduler, now)

    @cython.cfunc
    @cython.inline
    def time_before_access(self, step: cython.pointer[Step]) -> Time:
        """For how long the load/store unit has been taken since the last access.

        Shuffles take it, and so does an access whose lanes are all switched off.
        """
        return self.pipes.take_load_store_time() if self.is_paced and step.banked_bytes else 0

    @cython.cfunc
    def run(self, warp: ResidentWarp, now: Time) -> cython.void:
        """Run a warp ahead, and leave it planned, stalled or faulted."""
        self.began, warp.frontier = now, max(warp.frontier, now)
        steps, turn = warp.code.steps, self.arbiter.policy.turn(self.agenda.heap.size)
        for _ in range(LONGEST_RUN):
            if self.slots >= turn:
                break
            step = steps + warp.pc
            if step.action == COMPUTE:
                if not self.compute(warp, step, now):
                    return
            elif awaits_memory(warp, now) and self.stalls(warp, step, now):
                return
            elif is_branch(step.action):
                self.branch(warp, step)
            elif involves_others(step.action):
                self.poise(warp, step)
                return
            elif not self.take_rare_step(warp, step):
                return
        self.pause(warp)

    @cython.cfunc
    def run_other_lanes(self, warp: ResidentWarp, now: Time) -> cython.void:
        """After lanes have exited or reached a barrier."""
        warp.floor = now
        if warp.active:
            self.run(warp, now)
        else:
            self.began = now
            self.pause(warp)

    @cython.cfunc
    @cython.inline
    def compute(self, warp: ResidentWarp, step: cython.pointer[Step], now: Time) -> cython.bint:
        """Return whether the run goes on."""
        operands = warp.operands_of(step)
        if awaits_memory(warp, now) and are_late(operands, now) and self.stalls(warp, step, now):
            return False
        if not compute_step(warp, step, operands):
            self.stop(warp)
            return False
        self.time_step(warp, step, operands)
        return True

    @cython.cfunc
    @cython.inline
    def time_step(
        self, warp: ResidentWarp, step: cython.pointer[Step], operands: Operands
    ) -> cython.void:
        self.scoreboard.time_result(warp, step, operands)
        hold(warp, step)
        self.charge(warp, step)

    @cython.cfunc
    @cython.inline
    def finish_step(
        self, warp: ResidentWarp, step: cython.pointer[Step], succeeded: cython.bint
    ) -> cython.bint:
        if succeeded:
            self.time_step(warp, step, warp.operands_of(step))
        else:
            self.stop(warp)
        return succeeded

    @cython.cfunc
    @cython.inline
    def charge(self, warp: ResidentWarp, step: cython.pointer[Step]) -> cython.void:
        self.slots += step.slots
        step.issued += 1
        step.issued_lanes += count_bits(warp.active)
        if step.usage:
            self.pipes.use(step.usage)
            self.uses_pipes = True

    @cython.cfunc
    @cython.inline
    def branch(self, warp: ResidentWarp, step: cython.pointer[Step]) -> cython.void:
        taken = lanes_taken(warp, step)
        if step.is_paced:
            self.branch_as_paced(warp, step, taken)
            return
        self.scoreboard.time_branch(warp, step, taken, self.began)
        self.charge(warp, step)
        take_branch(warp, step, taken, warp.frontier)

    @cython.cfunc
    @cython.inline
    def branch_as_paced(
        self, warp: ResidentWarp, step: cython.pointer[Step], taken: Mask
    ) -> cython.void:
        if step.depth and taken and taken != warp.active:
            warp.floor = max(warp.floor, warp.frontier) + self.scoreboard.parting_time
        take_branch(warp, step, taken, warp.frontier)
        if taken and warp.pc == step.destination:
            hold(warp, step)
            self.charge(warp, step)

    @cython.cfunc
    @cython.inline
    def poise(self, warp: ResidentWarp, step: cython.pointer[Step]) -> cython.void:
        self.charge(warp, step)
        self.slots += self.scoreboard.slots_for_address(warp, step)
        self.scoreboard.time_operands(warp, step)
        hold(warp, step)
        self.queue_for_scheduler(warp)
        self.agenda.plan(warp, POISED, warp.frontier)

    @cython.cfunc
    def take_rare_step(self, warp: ResidentWarp, step: cython.pointer[Step]) -> cython.bint:
        """Return whether the run goes on."""
        if is_collective(step.action):
            return self.take_collective(warp, step)
        if step.action == PRODUCT:
            return self.multiply(warp, step)
        if step.action in (COMMIT_PRODUCTS, WAIT_FOR_PRODUCTS):
            return self.follow_products(warp, step)
        if step.action == SLICE_OF:
            return self.finish_step(warp, step, tell_slices(warp, step, self.locator, self.homes))
        if tells_position(step.action):
            tell_position(warp, step)
            return self.finish_step(warp, step, True)
        if step.action == CLOCK:
            self.read_clock(warp, step)
            return True
        return self.wait(warp, step)

    @cython.cfunc
    def take_collective(self, warp: ResidentWarp, step: cython.pointer[Step]) -> cython.bint:
        if not reach_collective(warp, step, None):
            return True
        if step.target_count:
            self.finish_step(warp, step, True)
        else:
            self.scoreboard.time_wait(warp, step)
        if warp.active:
            return True
        self.pause(warp)
        return False

    @cython.cfunc
    def multiply(self, warp: ResidentWarp, step: cython.pointer[Step]) -> cython.bint:
        if not multiply_matrices(warp, step, self.locator.kernel, None):
            self.stop(warp)
            return False
        issue_product(warp, step, self.pipes)
        self.charge(warp, step)
        self.uses_pipes = True
        return True

    @cython.cfunc
    def follow_products(self, warp: ResidentWarp, step: cython.pointer[Step]) -> cython.bint:
        self.charge(warp, step)
        warp.go_to(warp.pc + 1)
        if step.action == COMMIT_PRODUCTS:
            commit_products(warp)
            return True
        self.queue_for_scheduler(warp)
        warp.state, warp.blamed = AWAITS_SCHEDULER, step.index
        self.agenda.end_stall(warp, groups_end(warp, warp.value_in(step, 0, 0)))
        warp.floor = warp.frontier
        self.pause(warp)
        return False

    @cython.cfunc
    def read_clock(self, warp: ResidentWarp, step: cython.pointer[Step]) -> cython.void:
        warp.frontier = max(warp.frontier, warp.floor) + self.clock_read_time
        self.queue_for_scheduler(warp)
        unit = self.nanosecond if step.source_count else TICKS_PER_CYCLE
        tell_clock(warp, step, warp.frontier // unit * TICKS_PER_CYCLE)
        warp.floor = warp.frontier
        self.finish_step(warp, step, True)
        warp.floor += self.scoreboard.alu_latency

    @cython.cfunc
    def wait(self, warp: ResidentWarp, step: cython.pointer[Step]) -> cython.bint:
        self.scoreboard.time_wait(warp, step)
        if step.action == WORK:
            self.work(warp, step)
        elif step.action == SLEEP:
            fall_asleep(warp, self.alarm_for(warp.frontier, min(warp.largest(step), LONGEST_PAUSE)))
        elif step.code_line or step.constant_line:
            if self.fetch(warp, step):
                return True
        else:
            hold(warp, step)
            self.charge(warp, step)
            warp.go_to(warp.pc + 1)
            return True
        self.pause(warp)
        return False

    @cython.cfunc
    def fetch(self, warp: ResidentWarp, step: cython.pointer[Step]) -> cython.bint:
        """Return whether the line is there, and so the run goes on."""
        now, self.has_fetched = warp.frontier, True
        if step.code_line:
            ready = self.front_end.code_time(step.code_line - 1, now)
        else:
            ready = self.front_end.constant_time(step.constant_line - 1, now)
        warp.go_to(warp.pc + 1)
        if ready == now:
            return True
        self.queue_for_scheduler(warp)
        warp.state, warp.blamed = AWAITS_SCHEDULER, step.index
        self.agenda.end_stall(warp, ready)
        warp.floor = warp.frontier
        return False

    @cython.cfunc
    def alarm_for(self, now: Time, nanoseconds: Count) -> Time:
        """A timer ends a sleep at the next multiple of the power of two above its length."""
        if not self.sleep_tick:
            return now + nanoseconds * self.nanosecond
        period = ring_size(max(nanoseconds + 1, self.sleep_tick)) * self.nanosecond
        return now + period - now % period

    @cython.cfunc
    def work(self, warp: ResidentWarp, step: cython.pointer[Step]) -> cython.void:
        left = warp.work_left or min(warp.largest(step), LONGEST_PAUSE)
        piece = min(left, max(SHORTEST_WORK, left // WORK_SHARE))
        warp.work_left = left - piece
        warp.frontier = warp.floor = warp.frontier + piece * self.scoreboard.alu_latency
        self.slots += piece
        step.issued += piece
        step.issued_lanes += piece * count_bits(warp.active)
        if not warp.work_left:
            warp.go_to(warp.pc + 1)

    @cython.cfunc
    def stalls(self, warp: ResidentWarp, step: cython.pointer[Step], now: Time) -> cython.bint:
        warp.blamed = NONE
        arrival = results_time(warp, step)
        if arrival <= now:
            return False
        self.queue_for_scheduler(warp)
        warp.state = AWAITS_RESULT
        if arrival != NEVER:
            self.agenda.reconsider(warp, arrival)
        return True

    @cython.cfunc
    def pause(self, warp: ResidentWarp) -> cython.void:
        """End the run. With no lane to run, the warp sleeps if it can ever wake."""
        if warp.asleep and not warp.active:
            warp.frontier = warp.floor = max(warp.frontier, warp.alarm)
            wake_lanes(warp)
        self.queue_for_scheduler(warp)
        if warp.active:
            # Even steps that cost nothing must let time pass, or an endless loop would stop it.
            self.agenda.plan(warp, READY, max(warp.frontier, self.began + self.slot_time))
        else:
            warp.state = AWAITS_BARRIER

    @cython.cfunc
    def stop(self, warp: ResidentWarp) -> cython.void:
        """It has failed."""
        self.queue_for_scheduler(warp)
        warp.state = FAULTED
        self.fault.record(warp, warp.frontier)

    @cython.cfunc
    @cython.inline
    def queue_for_scheduler(self, warp: ResidentWarp) -> cython.void:
        if not (self.slots or self.uses_pipes):
            return
        duration = self.slots * self.slot_time + self.pipes.usage[CONFLICTS]
        self.instructions += self.slots
        self.busy += duration
        self.slots = 0
        own_end = max(warp.frontier + self.slot_time, warp.floor if self.is_paced else 0)
        # Estimates are fitted with the losses between warps included.
        alone = own_end - self.began if self.is_paced else 0
        end = take_turn(self.arbiter.free + warp.scheduler, self.began, duration, alone)
        if self.uses_pipes:
            end = max(end, self.pipes.queue(warp.scheduler, self.began, alone))
            self.uses_pipes = False
        delay = end - own_end
        if delay > 0:
            self.agenda.stalls[AWAITS_SCHEDULER] += delay
            warp.frontier += delay
            warp.floor += delay


@cython.cfunc
@cython.inline
def hold(warp: ResidentWarp, step: cython.pointer[Step]) -> cython.void:
    """Machine code issues in order, and says itself when its next instruction can."""
    if step.hold:
        warp.frontier = max(warp.frontier, warp.floor)
        warp.floor = warp.frontier + step.hold
