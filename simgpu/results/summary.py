"""The summary: one row per run."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from simgpu.expression.evaluate import Value
from simgpu.machine.record import Record
from simgpu.results.observe import check_observations, needing_values, observe, unmet_requirements
from simgpu.results.tables import FIGURE_SCHEMA, summary_figures
from simgpu.results.verdict import judge
from simgpu.spec.scenario import Scenario, Source

SummaryRow = dict[str, Value | None]

#: The columns of every summary. Swept keys come before them, and observations after.
SUMMARY_SCHEMA: dict[str, Any] = {
    "gpu": pl.String,
    "seed": pl.Int64,
    **FIGURE_SCHEMA,
    "bottleneck": pl.String,
    "cause": pl.String,
    "outcome": pl.String,
    "error": pl.String,
}
#: After them all, for an estimate or where several placements were tried.
RANGE_COLUMNS = ("time_us_low", "time_us_high")
SPREAD_COLUMNS = ("machine_seed", *RANGE_COLUMNS, "simulated_share", "caveats")
_INTEGER_TYPES = {
    pl.Int64: range(-(2**63), 2**63),
    pl.UInt64: range(2**64),
    pl.Int128: range(-(2**127), 2**127),
}


def check_summary(scenario: Scenario, swept: Sequence[str] = ()) -> None:
    """Raise now whatever `summary_row` would raise after the run."""
    figures = {name: 1.0 if kind == pl.Float64 else 1 for name, kind in FIGURE_SCHEMA.items()}
    taken = {*SUMMARY_SCHEMA, *SPREAD_COLUMNS, *swept}
    check_observations(scenario, {"seed": scenario.seed, **figures}, taken)


def summary_row(scenario: Scenario, record: Record) -> SummaryRow:
    figures: dict[str, Any] = {"seed": scenario.seed, **summary_figures(record)}
    if record.outcome != "ok":
        figures["time_us"] = None  # A kernel that never finished must not look fast.
    observed = observe(scenario, record.buffers, figures)
    row = {**blank_row(scenario, record.outcome, record.error), **figures, **observed}
    if record.outcome != "ok":
        return row
    unchecked = needing_values(scenario) if record.is_partial else []
    checked = replace(scenario, require=tuple(r for r in scenario.require if r not in unchecked))
    unmet = unmet_requirements(checked, record.buffers, figures | observed)
    return {**row, **_verdict_columns(record), "error": unmet, **_estimated(record, unchecked)}


def _estimated(record: Record, unchecked: Sequence[Source]) -> SummaryRow:
    if (estimate := record.estimate) is None:
        return {}
    skipped = [f"require: {each.text} is not checked without final values" for each in unchecked]
    return {
        "time_us_low": estimate.low_cycles / record.gpu.sm.clock_mhz,
        "time_us_high": estimate.high_cycles / record.gpu.sm.clock_mhz,
        "simulated_share": estimate.share,
        "caveats": "; ".join([*estimate.caveats, *skipped]),
    }


def _verdict_columns(record: Record) -> SummaryRow:
    verdict: Any = judge(record)
    return {"bottleneck": verdict["bottleneck"], "cause": verdict["cause"]}


def blank_row(scenario: Scenario, outcome: str, error: str | None) -> SummaryRow:
    """The row of a run that gave no figures."""
    return {
        **dict.fromkeys([*SUMMARY_SCHEMA, *scenario.observe]),
        "gpu": scenario.gpu.name,
        "seed": scenario.seed,
        "outcome": outcome,
        "error": error,
    }


def summary_frame(rows: Iterable[SummaryRow]) -> pl.DataFrame:
    """Rows as a table. They need not have the same observations."""
    columns: dict[str, list[Value | None]] = defaultdict(list, {key: [] for key in SUMMARY_SCHEMA})
    for count, row in enumerate(rows):
        for name in [*row, *(columns.keys() - row.keys())]:
            columns[name] += [None] * (count - len(columns[name])) + [row.get(name)]
    return pl.DataFrame(
        pl.Series(name, values, SUMMARY_SCHEMA[name])
        if name in SUMMARY_SCHEMA
        else typed_column(name, values)
        for name, values in columns.items()
    )


def typed_column(name: str, values: Sequence[Value | None]) -> pl.Series:
    """A column of the narrowest type that holds all the values, whatever their order."""
    present = [value for value in values if value is not None]
    kinds = set(map(type, present))
    if kinds == {bool}:
        return pl.Series(name, values, pl.Boolean)
    if str in kinds:
        return pl.Series(name, [None if each is None else str(each) for each in values], pl.String)
    if present and float not in kinds:
        for kind, span in _INTEGER_TYPES.items():
            if min(present) in span and max(present) in span:
                return pl.Series(
                    name, [None if each is None else int(each) for each in values], kind
                )
    return pl.Series(name, [None if each is None else float(each) for each in values], pl.Float64)


def observed_columns(summary: pl.DataFrame, swept: Sequence[str]) -> list[str]:
    others = {*SUMMARY_SCHEMA, *SPREAD_COLUMNS, *swept}
    return [name for name in summary.columns if name not in others]
