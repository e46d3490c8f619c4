"""Runs a workload on a machine, epoch by epoch, until it ends one way or another."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from random import Random
from typing import Literal

from simgpu.kernel.launching import admit, block_needs, l1_bytes
from simgpu.kernel.workload import Buffer, Launch, Workload
from simgpu.machine.compiled import native
from simgpu.machine.counters import History, Stopped, counters_of, find_phases
from simgpu.machine.engine.policies import raise_policy_failure
from simgpu.machine.execution.diagnosis import (
    STANDSTILL,
    describe_fault,
    describe_hang,
    describe_overrun,
    list_places,
)
from simgpu.machine.execution.memory.contents import check_initial_values, check_size, contents_of
from simgpu.machine.execution.place import WarpPlace
from simgpu.machine.execution.watchdog import Watchdog
from simgpu.machine.gpu.floorplan import dispatch_order
from simgpu.machine.gpu.network.placement import lay_out
from simgpu.machine.record import Progress, Record
from simgpu.machine.system.assembly import Machine
from simgpu.machine.system.tracing import Tracing
from simgpu.machine.system.watched import WatchedMachine
from simgpu.spec.gpu import Gpu
from simgpu.spec.scenario import DEFAULT_MAX_CYCLES, MAX_CYCLES

#: From this many threads on, a run is long enough to gain from huge pages on the host.
LARGE_GRID = 8192

Ending = tuple[Literal["ok", "hang", "fault"], str | None]
OnProgress = Callable[[Progress], None]


def simulate(
    gpu: Gpu,
    workload: Workload,
    *,
    seed: int = 0,
    warm: bool = False,
    max_cycles: int = DEFAULT_MAX_CYCLES,
    on_progress: OnProgress | None = None,
    window_cycles: int | None = None,
    shuffler: Random | None = None,
    companions: bool = True,
    trace: bool = False,
    run_type: Callable[..., "Run"] | None = None,
) -> Record:
    """Run a workload. The window, the order of processes and the companions change no result."""

    is_large = any(each.blocks * each.threads >= LARGE_GRID for each in workload.launches)

    def new_run(share: tuple[float, float]) -> Run:
        machine = Machine(
            gpu, workload.buffers, seed, window_cycles, shuffler, is_large, companions=companions
        )
        return (run_type or Run)(machine, workload, max_cycles, on_progress, share)

    if not (warm and gpu.l2.size_bytes):
        return new_run((0, 1)).finish(trace)
    rehearsal = new_run((0, 0.5))
    record = rehearsal.finish(trace)
    if record.outcome != "ok":
        return record
    run = new_run((0.5, 1))
    run.machine.inherit_caches(rehearsal.machine)
    del rehearsal, record
    return replace(run.finish(trace), warm=True)


def true_memory(buffers: Sequence[Buffer]) -> native.TrueMemory:
    return native.TrueMemory(native.Backing(native.Arena(False), buffers, lay_out(buffers)))


class Run:
    def __init__(
        self,
        machine: Machine,
        workload: Workload,
        max_cycles: int = DEFAULT_MAX_CYCLES,
        on_progress: OnProgress | None = None,
        share: tuple[float, float] = (0, 1),
    ) -> None:
        """`share` is the part of the progress bar that this run fills."""
        self.machine, self.workload = machine, workload
        self.max_cycles = min(max_cycles, MAX_CYCLES)
        self.on_progress, self.share = on_progress, share
        is_experiment = any(launch.stand_ins for launch in workload.launches)
        self.true_memory = true_memory(workload.buffers) if is_experiment else None
        #: Where the values lie.
        self.backing = self.true_memory.backing if self.true_memory else machine.backing
        self.kernels = [self.prepare(launch) for launch in workload.launches]
        if any(launch.cluster_size > 1 for launch in workload.launches):
            machine.allow_clusters()
        self.blocks = sum(kernel.blocks for kernel in self.kernels)
        #: When the first block starts.
        self.origin = native.to_ticks(machine.gpu.dispatch.latency_cycles)
        self.now = 0
        self.history = History(machine, self.kernels, self.origin)

    def prepare(self, launch: Launch) -> native.Kernel:
        kernel = native.Kernel(
            self.machine.clock.arena, launch, self.machine.backing, self.machine.seed
        )
        held = admit(launch, self.workload.buffers, self.machine.gpu, launch.program.file)
        kernel.blocks_per_sm = held.blocks
        kernel.l1_bytes = l1_bytes(self.machine.gpu, block_needs(launch, self.workload.buffers))
        native.time_pipes(kernel.code, self.machine.gpu)
        native.time_products(kernel.code, self.machine.gpu)
        kernel.order_sms(self.machine.clock.arena, dispatch_order(self.machine.gpu, launch.blocks))
        if self.true_memory:
            poll = native.to_ticks(2 * self.machine.gpu.interconnect.latency_cycles)
            self.true_memory.replace(kernel, launch.stand_ins, poll)
        return kernel

    def finish(self, trace: bool = False) -> Record:
        machine = self.machine
        tracing = Tracing(machine, self.kernels, self.origin) if trace else None
        machine.dispatcher.launch(self.kernels)
        try:
            outcome, error = self.run_epochs()
        finally:
            machine.clock.stop()
        for slice_ in machine.slices:
            slice_.pipeline.atomic_unit.settle(self.now)
        check_initial_values(machine.backing)
        end = self.end_of_work() if outcome == "ok" else self.now
        buffers = contents_of(self.backing)
        stopped = Stopped(machine, self.kernels, machine.backing.buffers, self.origin, end)
        cycles, counters = native.to_cycles(stopped.duration), counters_of(stopped)
        traced = tracing.read() if tracing else None
        printed = "".join(kernel.printout.text for kernel in self.kernels)
        phases = cache(partial(find_phases, stopped, self.history.moments, counters))
        record = Record(machine.gpu, outcome, error, cycles, buffers, counters, traced)
        return replace(record, printed=printed, phases=phases)

    def run_epochs(self) -> Ending:
        environment, epoch = self.machine.clock.environment, self.machine.clock.epoch
        watched = WatchedMachine(self.machine, self.true_memory)
        watchdog = Watchdog(watched)
        limit = self.origin + native.to_ticks(self.max_cycles)
        while environment.peek() != float("inf"):
            self.now = watched.now = (int(environment.peek()) // epoch + 1) * epoch
            self.run_until(self.now)
            raise_policy_failure()
            if ending := self.find_fault():
                return ending
            if self.machine.dispatcher.kernel is None:
                continue  # Only write-backs are left.
            if self.now > limit and (self.places() or self.end_of_work() > limit):
                return self.overrun()
            if cause := watchdog.find_hang():
                return self.hang(cause)
            check_size(self.backing, self.running_launch().program.file)
            self.show_progress()
        if self.machine.dispatcher.kernel is not None:
            return self.hang(STANDSTILL)
        return self.overrun() if self.end_of_work() > limit else ("ok", None)

    def run_until(self, end: int) -> None:
        environment, history = self.machine.clock.environment, self.history
        while (time := environment.peek()) < end:
            if time >= history.due:
                history.look(int(time))
            environment.step()

    def end_of_work(self) -> int:
        exits = (sm.residents.last_exit for sm in self.machine.sms)
        writes = (slice_.responder.last_write for slice_ in self.machine.slices)
        return max(self.origin, self.machine.dispatcher.retired - self.origin, *exits, *writes)

    def running_launch(self) -> Launch:
        kernel = self.machine.dispatcher.kernel
        return self.workload.launches[self.kernels.index(kernel) if kernel else -1]

    def find_fault(self) -> Ending | None:
        earliest = native.earliest_fault(self.machine.sms)
        if not earliest:
            return None
        threads = self.running_launch().threads
        return "fault", describe_fault(earliest, self.machine.backing.buffers, threads)

    def places(self) -> list[WarpPlace]:
        return [place for sm in self.machine.sms for place in native.places_of(sm.agenda.warps)]

    def hang(self, cause: str) -> Ending:
        program, lockstep = self.running_launch().program, self.machine.gpu.sm.lockstep
        unstarted = self.running_launch().blocks - self.machine.dispatcher.next_block
        return "hang", describe_hang(cause, self.places(), program, unstarted, lockstep=lockstep)

    def overrun(self) -> Ending:
        program = self.running_launch().program
        return "hang", describe_overrun(self.places(), program, self.max_cycles)

    def show_progress(self) -> None:
        if self.on_progress is None:
            return
        done = self.machine.dispatcher.finished_blocks / self.blocks
        start, end = self.share
        fraction = start + (end - start) * done if done else None
        cycles = int(native.to_cycles(self.now))
        self.on_progress(Progress(cycles, fraction, self.whereabouts, self.count_instructions))

    def count_instructions(self) -> int:
        return sum(sm.issuer.instructions for sm in self.machine.sms)

    def whereabouts(self) -> str:
        program, cycle = self.running_launch().program, native.to_cycles(self.now)
        first = f"{program.file}: stopped at cycle {cycle:,.0f}"
        return "\n".join([first, *list_places(self.places(), program, "run")])
