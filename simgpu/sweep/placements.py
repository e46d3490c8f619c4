"""Runs whose time hangs on the slices that a few busy lines happen to land on."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from statistics import median_low
from typing import Any

from simgpu.kernel.workload import Workload
from simgpu.machine.compiled import native
from simgpu.machine.counters.memory import FEW_LINES
from simgpu.machine.gpu.network.placement import place
from simgpu.machine.record import Record
from simgpu.machine.sizes import LINE_BYTES, PAGE_BYTES
from simgpu.results.summary import RANGE_COLUMNS, SummaryRow
from simgpu.results.verdict.case import NOTABLE
from simgpu.results.verdict.evidence import Evidence
from simgpu.results.verdict.limits import ADDRESSED, busiest_unit
from simgpu.spec.gpu import Gpu
from simgpu.spec.scenario import Scenario
from simgpu.sweep.batch import Run, run_all
from simgpu.sweep.job import Job, run_job

#: This many are simulated, the run's own among them, and fewer if a run has many requests.
PLACEMENTS, FEW_PLACEMENTS, MANY_REQUESTS = 7, 3, 1_000_000
#: This many are laid out but not simulated, to find one of the rare worst.
SEARCHED = 400
#: Placements differ if the busiest slice's load does by this ratio.
CROWDED = 1.2
#: A time within this ratio of the median is typical.
ALIKE = 1.02
#: Of an estimate's, the effort for each other placement.
OTHERS_EFFORT = 0.1
#: Placements that take less than this in all are over before workers would pay for their start.
START_SECONDS = 2


@dataclass(frozen=True)
class Spread:
    #: The scenario, with the `machine_seed` of a placement that takes the typical time.
    typical: Scenario
    low_us: float
    high_us: float

    def widen(self, row: SummaryRow) -> SummaryRow:
        """An estimate has a range of its own."""
        own: Any = [row[name] for name in RANGE_COLUMNS if name in row]
        span = min([self.low_us, *own]), max([self.high_us, *own])
        return {
            **row,
            "machine_seed": self.typical.machine_seed,
            **dict(zip(RANGE_COLUMNS, span, strict=True)),
        }


@dataclass(frozen=True)
class Others:
    """The placements to try beside a run's own, by their `machine_seed`."""

    sample: Sequence[int]
    #: One of the rare worst, if placements matter.
    worst: Sequence[int]
    #: For each, if the run is an estimate.
    effort: float

    def scenarios(self, scenario: Scenario) -> dict[int, Scenario]:
        seeds = (seed for seed in [*self.sample, *self.worst] if seed != scenario.seed)
        return {seed: replace(scenario, machine_seed=seed, estimate=self.effort) for seed in seeds}

    def typical(self, own_seed: int, times: Mapping[int, float]) -> int:
        """The first of those that take the median time."""
        fair = [times[seed] for seed in [own_seed, *self.sample] if seed in times]
        usual = median_low(fair) if self.worst else times[own_seed]
        return next(seed for seed, time in times.items() if usual / ALIKE <= time <= usual * ALIKE)


def choose_others(scenario: Scenario, record: Record, at_least: int = 1) -> Others | None:
    """For `at_least` placements in all, or more if they matter."""
    if record.outcome != "ok" or scenario.machine_seed is not None:
        return None
    worst, at_least = _most_crowded(record), 1 if record.is_partial else at_least
    wanted = FEW_PLACEMENTS if Evidence(record).totals["requests"] > MANY_REQUESTS else PLACEMENTS
    others = (seed for seed in count() if seed != scenario.seed)
    sample = list(islice(others, max(at_least, wanted if worst else 1) - 1))
    effort = scenario.estimate * OTHERS_EFFORT if record.is_partial else 0
    return Others(sample, worst, effort) if sample else None


def times_by_seed(runs: Mapping[int, Run]) -> dict[int, Any]:
    return {seed: time for seed, run in runs.items() if (time := run.summary["time_us"])}


def find_spread(
    scenario: Scenario,
    workload: Workload,
    record: Record,
    seconds: float,
    at_least: int,
    **batch_options: Any,
) -> Spread | None:
    """None if no other placement was tried. The host took `seconds` for the `record`."""
    if not (others := choose_others(scenario, record, at_least)):
        return None
    variants = others.scenarios(replace(scenario, observe={}, require=()))
    tried = _run_others(list(variants.values()), workload, seconds, batch_options)
    runs = dict(zip(variants, tried, strict=True))
    times = {scenario.seed: record.cycles / record.gpu.sm.clock_mhz} | times_by_seed(runs)
    seed = others.typical(scenario.seed, times)
    return Spread(replace(scenario, machine_seed=seed), min(times.values()), max(times.values()))


def _run_others(
    variants: Sequence[Scenario], workload: Workload, seconds: float, options: Mapping[str, Any]
) -> list[Run]:
    if seconds * len(variants) > START_SECONDS:
        return run_all(variants, workloads=[workload] * len(variants), **options)
    jobs = (Job(each, workload=workload) for each in variants)
    return [Run(run_job(job, listen=lambda _: None).row, {}) for job in jobs]


def _most_crowded(record: Record) -> list[int]:
    """A seed that piles up more of the hot lines than another does, if there is one.

    They can meet in a slice, or else in its partner or at its port of the bridge.
    """
    gpu, lines = record.gpu, _hot_lines(Evidence(record))
    chunks = {line * LINE_BYTES // gpu.address_map.interleave_bytes for line in lines}
    if len(chunks) < 2 or gpu.address_map.scheme == "linear":
        return []
    on_a_slice = _crowding_seed(gpu, lines, lambda home: home)
    if on_a_slice or not gpu.l2.pairs:
        return on_a_slice
    return _crowding_seed(gpu, lines, gpu.l2.bridge_port)


def _crowding_seed(gpu: Gpu, lines: Mapping[int, int], place_of: Callable[[int], int]) -> list[int]:
    pages = max(lines) * LINE_BYTES // PAGE_BYTES + 1
    busiest: dict[int, int] = {}
    for seed in range(SEARCHED):
        addresses = native.AddressMap(place(gpu.address_map, gpu.l2, pages, seed))
        loads: Counter[int] = Counter()
        for line, operations in lines.items():
            loads[place_of(addresses.home(line))] += operations
        busiest.setdefault(max(loads.values()), seed)
        if max(busiest) > CROWDED * min(busiest):
            return [busiest[max(busiest)]]
    return []


def _hot_lines(evidence: Evidence) -> dict[int, int]:
    """With their operations, if a few lines bring a busy slice much of its load."""
    unit, totals = busiest_unit(evidence, ADDRESSED), evidence.totals
    if not (unit.load and unit.load.peak >= NOTABLE and unit.is_uneven):
        return {}
    rows: Any = evidence.counters["hot_lines"]
    lines = {row["line"]: row["operations"] for row in rows}
    is_notable = sum(lines.values()) >= NOTABLE * totals["busiest_slice_requests"]
    return lines if is_notable and len(lines) <= FEW_LINES else {}
