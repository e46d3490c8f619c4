"""Runs a program's launches, each on the memory that the last one left."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from simgpu.errors import ScenarioError
from simgpu.kernel.workload import Buffer, Workload
from simgpu.machine.compiled import native
from simgpu.machine.gpu.network.placement import lay_out
from simgpu.machine.record import Record, Row
from simgpu.machine.sizes import LINE_BYTES
from simgpu.machine.system.assembly import Machine
from simgpu.machine.system.simulation import LARGE_GRID, Run
from simgpu.machine.system.untimed import Execution, execute_launch
from simgpu.machine.system.working_clock import at_working_clock
from simgpu.programs.session.memory import Allocation, Box, Memory
from simgpu.programs.session.modules import Call, Kernel
from simgpu.programs.session.pointers import name_allocations
from simgpu.programs.session.sampling import Sample, Samples, Timing, Work
from simgpu.programs.session.sanitizing import Sanitizer
from simgpu.programs.session.translations import Translations
from simgpu.results.hazards import HAZARDS
from simgpu.results.progress import progress_bar
from simgpu.results.summary import SummaryRow, blank_row, summary_row
from simgpu.results.tables import table_rows
from simgpu.sanitizer import as_in_source
from simgpu.spec.gpu import Gpu
from simgpu.spec.scenario import MAX_CYCLES, Scenario, Source

#: Measured on an H200 with pinned memory, and assumed for every chip.
_HOST_LINK_GB_PER_S, _COPY_START_US = 55, 3
_BYTES_PER_US_AT_ONE_GB_PER_S = 1000
#: In the message of a kernel's failed `assert`.
ASSERTION = "assertion"


@dataclass(frozen=True)
class Launched:
    """What is kept of a launch."""

    row: SummaryRow
    printed: str = ""
    #: These two only if it was timed or sanitized.
    tables: Mapping[str, list[Row]] = field(default_factory=dict)
    source: Source | None = None
    remarks: Sequence[str] = ()

    @property
    def error(self) -> str | None:
        return None if self.row["error"] is None else str(self.row["error"])


@dataclass(frozen=True)
class Attempt:
    """A launch that has run. What it wrote stays in `image` until that is committed."""

    call: Call
    named: Mapping[Allocation, Buffer]
    workload: Workload
    image: native.Backing
    ending: Record | Execution
    machine: Machine | None = None
    hazards: list[Row] | None = None

    def lines_in(self, allocations: Sequence[Allocation]) -> list[int]:
        """How many lines of each it has touched."""
        lines = np.empty(self.image.touched_lines, np.uint32)
        self.image.list_touched(lines)
        lines.sort()
        spans = np.array([(each.address, each.address + each.size) for each in allocations], int)
        bounds = (-(-spans.reshape(-1, 2) // LINE_BYTES)).astype(lines.dtype)
        return [*map(int, np.diff(np.searchsorted(lines, bounds))[:, 0])]


class Session:
    def __init__(self, gpu: Gpu, timing: Timing, tables: Sequence[str], seed: int = 0) -> None:
        """`tables` are those to keep of each timed launch. With `hazards`, none is timed."""
        self.gpu, self.timing, self.seed, self.memory = gpu, timing, seed, Memory()
        #: Launches and copies take their turns on this one clock.
        self.now_us = self._next_launch_us = 0.0
        #: Each is shown every launch that ended well, while memory is still as that found it.
        self.watchers: list[Callable[[Attempt], None]] = []
        self.tables, self._scenario = tables, Scenario(gpu, (), seed=seed)
        self._translations = Translations(as_in_source(gpu) if HAZARDS in tables else gpu)
        self._samples = Samples()
        self._is_timed, self._count = cache(timing.covers), 0
        self._symbols: defaultdict[str, dict[str, int]] = defaultdict(dict)
        #: The last that was timed. The next starts with its caches.
        self._machine: Machine | None = None
        self._is_flushed = False
        self._sanitizer = Sanitizer(gpu, self.memory, seed) if HAZARDS in tables else None

    def launch(self, call: Call) -> Launched:
        """A launch that faults or hangs changes no memory. One that CUDA refuses raises that."""
        attempt, work, sample = self._attempt(call)
        ending = attempt.ending
        if ending.outcome == "ok":
            for watcher in self.watchers:
                watcher(attempt)
            if read_only := attempt.image.commit():
                raise ScenarioError(
                    f"{call.kernel.name} writes to {read_only.name}, a read-only array"
                )
        if isinstance(ending, Record):
            self._machine, launched = attempt.machine, self._timed(attempt, ending)
            if isinstance(time_us := launched.row["time_us"], float):
                sample = Sample(self._count, time_us, math.prod(call.shape.blocks), work)
                self._samples.add(call, self._is_flushed, sample)
        else:
            row = blank_row(self._scenario, ending.outcome, ending.error)
            launched = Launched(row, ending.printed)
            if attempt.hazards and replace(self.timing, first=None).covers(call.kernel):
                launched = Launched(
                    row, ending.printed, {HAZARDS: attempt.hazards}, _source(attempt)
                )
        launched.row.update(
            launch=self._count,
            kernel=self._name(call.kernel),
            file=attempt.workload.launches[0].program.file,
            blocks=math.prod(call.shape.blocks),
            threads=math.prod(call.shape.threads),
            timed=isinstance(ending, Record),
            timed_as=sample.launch if sample else None,
            time_us=sample.time_us if sample else None,
        )
        self._count, self._is_flushed = self._count + 1, False
        if not sample:
            self._displace(attempt.image.touched_lines * LINE_BYTES)
        else:
            self.now_us = max(self.now_us, self._next_launch_us) + sample.time_us
            gap_us = self.gpu.dispatch.launch_cycles / self.gpu.sm.clock_mhz
            self._next_launch_us = self.now_us + gap_us
        return launched

    def try_out(self, call: Call) -> Record:
        """Time a launch on cold caches, and forget it."""
        ending = self._simulate(call, None).ending
        assert isinstance(ending, Record)
        return ending

    def flush(self) -> None:
        """The next launch finds L2 empty."""
        self._is_flushed = True

    def copy(self, target: Box, source: Box) -> None:
        target.bytes[...] = source.bytes
        if target.written is not None:
            target.written[...] = True if source.written is None else source.written
        is_within = all(box.allocation and box.allocation.is_on_device for box in (target, source))
        self._spend(
            target.bytes.size, self._dram_gb_per_s / 2 if is_within else _HOST_LINK_GB_PER_S
        )

    def fill(self, target: Box, pattern: bytes) -> None:
        for offset, byte in enumerate(pattern):
            target.bytes[..., offset :: len(pattern)] = byte
        if target.written is not None:
            target.written[...] = True
        self._spend(target.bytes.size, self._dram_gb_per_s)

    @property
    def _dram_gb_per_s(self) -> float:
        dram = self.gpu.dram
        return dram.channels * dram.channel_gb_per_s * (1 - dram.refresh_share)

    def _displace(self, size: int) -> None:
        """For traffic that is not simulated. Benchmarks empty L2 by filling a buffer as large."""
        if size >= self.gpu.l2.size_bytes > 0:
            self.flush()

    def _spend(self, size: int, gb_per_s: float) -> None:
        self._displace(size)
        self.now_us += _COPY_START_US + size / gb_per_s / _BYTES_PER_US_AT_ONE_GB_PER_S

    def _name(self, kernel: Kernel) -> str:
        """Overloads, and instances of a template whose arguments are left out, get numbers."""
        symbols = self._symbols[kernel.name]
        number = symbols.setdefault(kernel.entry.name, len(symbols) + 1)
        return kernel.name if number == 1 else f"{kernel.name} #{number}"

    def _attempt(self, call: Call) -> tuple[Attempt, Work | None, Sample | None]:
        """Also its work if that was counted, and the launch whose time it takes if it has none.

        Only running a launch tells its kind, so one that then needs timing runs twice.
        """
        first, earlier = self.timing.first, None if self._is_flushed else self._machine
        if self._sanitizer or not self._is_timed(call.kernel):
            return self._execute(call), None, None
        if first is None or not self._samples.like(call, self._is_flushed):
            return self._simulate(call, earlier), None, None
        attempt = self._execute(call)
        assert isinstance(attempt.ending, Execution)
        if attempt.ending.outcome != "ok":
            return attempt, None, None
        lines = attempt.image.touched_lines, *attempt.lines_in(list(attempt.named))
        work = attempt.ending.warp_instructions, *lines
        alike = self._samples.like(call, self._is_flushed, work)
        if len(alike) >= first and alike[-1].work:
            return attempt, work, alike[-1]
        del attempt
        return self._simulate(call, earlier), work, None

    def _execute(self, call: Call) -> Attempt:
        workload, named = self._translations.general(call), name_allocations(call, self.memory)
        [launch], buffers = workload.launches, workload.buffers

        def new_image() -> native.Backing:
            arena = native.Arena(launch.blocks * launch.threads >= LARGE_GRID)
            return native.Backing(arena, buffers, lay_out(buffers), self.memory.for_launch(named))

        if self._sanitizer:
            done = self._sanitizer.run(call.kernel.name, workload, new_image)
            return Attempt(call, named, workload, done.image, done.ending, hazards=done.hazards)
        image = new_image()
        with progress_bar(f"Running {call.kernel.name}") as report:
            ending = execute_launch(
                *(self.gpu, launch, buffers, image),
                seed=self.seed,
                on_epoch=lambda runner: report(runner.finished_blocks / launch.blocks, ""),
            )
        return Attempt(call, named, workload, image, ending)

    def _simulate(self, call: Call, earlier: Machine | None) -> Attempt:
        """A fresh machine counts only this launch, and holds no stale copy of the host's writes."""
        workload, named = self._translations.exact(call), name_allocations(call, self.memory)
        [launch], allocations = workload.launches, self.memory.for_launch(named)
        is_large = launch.blocks * launch.threads >= LARGE_GRID
        gpu = at_working_clock(self.gpu, workload.launches)
        machine = Machine(
            gpu, workload.buffers, self.seed, huge_pages=is_large, allocations=allocations
        )
        if earlier:
            machine.inherit_caches(earlier)
        with progress_bar(f"Timing {call.kernel.name}") as report:
            run = Run(machine, workload, MAX_CYCLES, lambda now: report(now.fraction, ""))
            record = run.finish()
        return Attempt(call, named, workload, machine.backing, record, machine)

    def _timed(self, attempt: Attempt, record: Record) -> Launched:
        tables = {name: table_rows(record, name) for name in self.tables}
        return Launched(
            summary_row(self._scenario, record),
            record.printed,
            tables,
            _source(attempt),
            attempt.workload.remarks,
        )


def _source(attempt: Attempt) -> Source | None:
    return attempt.call.kernel.module.sources.get(attempt.workload.launches[0].program.file)
