"""`simgpu.run`: one run in this process, or a sweep on workers."""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

import polars as pl

from simgpu.api.output import open_output
from simgpu.api.result import Result, Simulation, Tables
from simgpu.errors import ScenarioError, Unsupported
from simgpu.kernel import compile_workload
from simgpu.kernel.workload import Workload
from simgpu.machine.record import Record
from simgpu.results.about import about
from simgpu.results.progress import progress_bar
from simgpu.results.summary import SummaryRow, blank_row, check_summary, summary_frame, summary_row
from simgpu.results.tables import TABLE_NAMES, table
from simgpu.results.trace import check_trace, save_trace
from simgpu.spec.plan import Plan, plan_for
from simgpu.spec.scenario import Scenario
from simgpu.spec.template import ScenarioLike, collect_changes
from simgpu.sweep.batch import measure_parts
from simgpu.sweep.check import check_points
from simgpu.sweep.executor import check_jobs, open_pool
from simgpu.sweep.job import simulate_scenario
from simgpu.sweep.placements import find_spread
from simgpu.sweep.points import Points, run_points
from simgpu.sweep.store import PointStore
from simgpu.sweep.watching import showing_jobs, showing_run


@dataclass(frozen=True)
class Options:
    out: str | os.PathLike[str] | None = None
    format: str = "parquet"
    jobs: int | None = None
    scheduler: Any = None
    progress: bool = True
    #: The tables that a sweep with no `out` keeps, beside its summary.
    tables: Sequence[str] = tuple(TABLE_NAMES)
    trace: str | os.PathLike[str] | None = None
    #: A single run is timed on at least this many placements of its pages.
    placements: int = 1

    @property
    def batch(self) -> dict[str, Any]:
        """The arguments with which the functions of `sweep.batch` find their workers."""
        return {"jobs": self.jobs, "scheduler": self.scheduler, "progress": self.progress}


def run(
    scenario: ScenarioLike,
    *,
    gpu: str | os.PathLike[str] | None = None,
    set: Mapping[str, Any] | None = None,
    sweep: Any = None,
    seed: int | None = None,
    estimate: bool | float = False,
    out: str | os.PathLike[str] | None = None,
    format: str = "parquet",
    jobs: int | None = None,
    scheduler: Any = None,
    progress: bool = True,
    trace: str | os.PathLike[str] | None = None,
) -> Result:
    """Simulate a scenario, or every point of its sweep.

    Args:
        scenario: A path, the name of a bundled scenario, or a dict laid out like a file.
        gpu: A bundled name or the path of a config, in place of the scenario's.
        set: New values for params and config keys. They pin keys that the scenario sweeps.
        sweep: Values by key, as lists, iterables or ranges like "1..4096*2". Or a table of
            points: a DataFrame, a list of dicts, or the path of a CSV file.
        seed: In place of the scenario's.
        estimate: Time a large kernel from parts of it. A number scales the effort.
        out: A folder for the tables. A sweep saves each point there at once, and resumes from it.
        format: "parquet" or "csv".
        jobs: How many points run at once; by default one per core.
        scheduler: The address of a Dask scheduler, or a `distributed.Client`.
        progress: Whether long runs show their progress and the time left.
        trace: A file for the trace of a single run, which opens in Perfetto.

    Raises:
        ScenarioError: The input is wrong.
        KernelFault: A single run faulted, hung or missed a `require`. In a sweep that is a row
            of `Result.failures`.
    """
    plan = plan_for(scenario, collect_changes(set, gpu, seed, estimate=estimate), sweep)
    result = run_plan(plan, Options(out, format, jobs, scheduler, progress, trace=trace))
    if not plan.swept:
        result.raise_for_outcome()
    return result


def run_plan(plan: Plan, options: Options) -> Result:
    """Like `run`, but an outcome that was not expected is left for the caller to raise."""
    check_jobs(options.jobs)
    if options.trace is not None:
        check_trace(options.trace, plan.swept)
    if plan.swept:
        return run_sweep(plan, options, options.tables if options.out is None else TABLE_NAMES)
    try:
        return _run_single(plan, options)
    except Unsupported as error:
        if "unsupported" not in plan.template.expected():
            raise
        summary = summary_frame([blank_row(plan.scenario(0), "unsupported", str(error))])
    result = Result(
        Tables(summary, TABLE_NAMES, lambda _: pl.DataFrame()), expect=plan.template.expected()
    )
    with open_output(plan, options.out, options.format) as output:
        if output:
            output.publish(lambda name: [result.tables[name]])
    return result


def _run_single(plan: Plan, options: Options) -> Result:
    scenario = plan.scenario(0)
    check_summary(scenario)
    if scenario.estimate and options.trace is not None:
        raise ScenarioError("a trace needs a full run; leave out the estimate or the trace")
    workload = compile_workload(scenario)
    with open_output(plan, options.out, options.format) as output:
        simulation, row = _simulate_typical(scenario, workload, options)
        scenario, record, summary = simulation.scenario, simulation.record, summary_frame([row])
        tables = Tables(summary, TABLE_NAMES, partial(table, record))
        if output:
            output.publish(lambda name: [tables[name]])
    if options.trace is not None:
        save_trace(record, options.trace)
    return Result(
        tables, expect=scenario.expect, simulation=simulation, about=about(plan, scenario, workload)
    )


def _simulate_typical(
    scenario: Scenario, workload: Workload, options: Options
) -> tuple[Simulation, SummaryRow]:
    """On the scenario's own placement, unless other ones show that to be a fluke."""

    def simulate(run: Scenario) -> Record:
        with showing_run(run, workload, options.progress) as on_progress:
            measure = partial(measure_parts, run, **options.batch)
            return simulate_scenario(run, workload, on_progress, options.trace is not None, measure)

    start = time.monotonic()
    record = simulate(scenario)
    seconds, least = time.monotonic() - start, options.placements
    if spread := find_spread(scenario, workload, record, seconds, least, **options.batch):
        scenario = spread.typical
        if scenario.machine_seed != scenario.seed:
            record = simulate(scenario)
    row = summary_row(scenario, record)
    return Simulation(scenario, workload, record), spread.widen(row) if spread else row


def run_sweep(plan: Plan, options: Options, names: Sequence[str]) -> Result:
    """With those tables beside the summary."""
    with open_pool(options.jobs, options.scheduler, plan.count) as pool:
        with progress_bar("Checking", options.progress) as report:
            checked = check_points(plan, report)
        subject = about(plan, plan.scenario(0))
        with open_output(plan, options.out, options.format, names) as output:
            store = output.store if output else PointStore(None)
            with showing_jobs("Sweeping", plan.count, options.progress, plan.label) as tally:
                keys, reused = run_points(plan, checked.compiler, pool, store, names, tally)
            points = Points(checked.coordinates, keys)
            summary = points.summary(store)
            if output:
                output.publish(
                    lambda name: [summary] if name == "summary" else points.pieces(store, name)
                )

    def gather(name: str) -> pl.DataFrame:
        if output is None:
            return pl.concat(points.pieces(store, name))
        with closing(PointStore(output.folder.private)) as reopened:
            return pl.concat(points.pieces(reopened, name))

    tables = Tables(summary, names, gather)
    return Result(tables, plan.swept, plan.template.expected(), reused=reused, about=subject)
