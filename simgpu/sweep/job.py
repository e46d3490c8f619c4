"""One run as a worker sees it. A job holds all its inputs, so workers share no files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from simgpu.errors import ScenarioError
from simgpu.estimate import Estimator, Measure, Part
from simgpu.kernel import compile_workload
from simgpu.kernel.workload import Workload
from simgpu.machine import simulate
from simgpu.machine.record import Record
from simgpu.machine.system.working_clock import at_working_clock
from simgpu.results.hazards import HAZARDS
from simgpu.results.summary import SummaryRow, blank_row, summary_row
from simgpu.results.table_files import to_bytes
from simgpu.results.tables import table
from simgpu.spec.scenario import FileKernel, Scenario
from simgpu.sweep.compiler import Compiler
from simgpu.sweep.sanitizing import for_sanitizer, sanitize_scenario
from simgpu.sweep.watching import Listener, OnProgress, watching


@dataclass(frozen=True)
class Job:
    scenario: Scenario
    #: The tables to bring back, beside the summary row. `hazards` comes alone, and with no timing.
    tables: Sequence[str] = ()
    #: If it is compiled already, or that takes files or a compiler that a worker may lack.
    workload: Workload | None = None
    #: Takes from the record what no table holds. It must pickle.
    inspect: Callable[[Record], Any] | None = None
    #: Of the scenario's estimate. Only this is then run, and its outcome is what is `inspected`.
    part: Part | None = None


@dataclass(frozen=True)
class Finished:
    row: SummaryRow
    #: As `table_files.to_bytes` gives them.
    tables: dict[str, bytes] = field(default_factory=dict)
    #: False if the host failed and not the kernel, so that another try may end otherwise.
    repeatable: bool = True
    #: What the job's `inspect` gave.
    inspected: Any = None


def needs_files(scenario: Scenario) -> bool:
    return any(isinstance(kernel, FileKernel) for kernel in scenario.kernels)


def prepare(scenario: Scenario, tables: Sequence[str], compiler: Compiler) -> Job | Finished:
    """The job for a scenario, or its result if it is already plain that it cannot run."""
    scenario = for_sanitizer(scenario) if HAZARDS in tables else scenario
    if not needs_files(scenario):
        return Job(scenario, tables, compiler.known(scenario))
    try:
        return Job(scenario, tables, compiler.compile(scenario))
    except ScenarioError as error:
        return refused(scenario, error)


def refused(scenario: Scenario, error: ScenarioError) -> Finished:
    return Finished(blank_row(scenario, "unsupported", str(error)))


def lost(scenario: Scenario, cause: str) -> Finished:
    return Finished(blank_row(scenario, "fault", cause), repeatable=False)


def simulate_scenario(
    scenario: Scenario,
    workload: Workload,
    on_progress: OnProgress | None = None,
    trace: bool = False,
    measure: Measure | None = None,
) -> Record:
    """`measure` times the parts of an estimate. Without it they run here, one after another."""
    seed = scenario.seed if scenario.machine_seed is None else scenario.machine_seed
    gpu, warm = at_working_clock(scenario.gpu, workload.launches), scenario.cache == "warm"
    in_full = partial(
        simulate,
        gpu,
        workload,
        seed=seed,
        warm=warm,
        max_cycles=scenario.max_cycles,
        on_progress=on_progress,
        trace=trace,
    )
    if not scenario.estimate:
        return in_full()
    measure = measure or (lambda parts: [part(on_progress) for part in parts])
    return Estimator(gpu, workload, seed, warm, scenario.estimate, in_full, measure).estimate()


def run_job(job: Job, listen: Listener) -> Finished:
    scenario = job.scenario
    try:
        workload = job.workload or compile_workload(scenario)
        if HAZARDS in job.tables:
            _, row, hazards = sanitize_scenario(scenario, workload)
            return Finished(row, {HAZARDS: to_bytes(hazards)})
        with watching(scenario, workload, listen, is_worker=True) as on_progress:
            if job.part:
                return Finished({}, inspected=job.part(on_progress))
            record = simulate_scenario(scenario, workload, on_progress)
        tables = {name: to_bytes(table(record, name)) for name in job.tables}
        inspected = job.inspect(record) if job.inspect else None
        return Finished(summary_row(scenario, record), tables, inspected=inspected)
    except ScenarioError as error:
        return refused(scenario, error)
    except MemoryError:
        return lost(scenario, "the worker ran out of memory")
