"""A run's counters as Polars tables."""

from itertools import starmap
from typing import Any

import numpy as np
import polars as pl

from simgpu.kernel.compile import collector_paused
from simgpu.machine.engine.registry import Kind
from simgpu.machine.gpu.chip import Chip
from simgpu.machine.record import Record, Row
from simgpu.machine.system.topology import KINDS
from simgpu.results.buffers import buffer_rows
from simgpu.results.verdict import judge, judge_phases


def columns(*groups: tuple[type[pl.DataType], str]) -> pl.Schema:
    return pl.Schema({name: dtype() for dtype, names in groups for name in names.split()})


def unit_columns(kind: Kind[Chip]) -> pl.Schema:
    types = {name: int if each.measure == "count" else float for name, each in kind.columns.items()}
    return pl.Schema({kind.name: int, **types})


FIGURE_SCHEMA = columns(
    (pl.Float64, "time_us"),
    (pl.Int64, "cycles warp_instructions memory_instructions requests"),
    (pl.Float64, "l2_hit_rate slice_imbalance dram_gb_per_s"),
    (pl.Int64, "cas_failures tlb_misses"),
)

_VERDICT = (
    (pl.String, "bottleneck cause text resource"),
    (pl.Int64, "unit kernel line"),
    (pl.String, "buffer"),
    (pl.Int64, "index stride_bytes"),
    (pl.Float64, "running latency queueing"),
    (pl.String, "header"),
)

SCHEMAS = {
    "verdict": columns(*_VERDICT),
    "phases": columns((pl.Float64, "start_us end_us share"), *_VERDICT),
    "instructions": columns(
        (pl.Int64, "kernel line"),
        (pl.String, "opcode operation buffer"),
        (pl.Int64, "lane_bytes executed lanes requests sectors bank_replays cas_failures"),
        (pl.Float64, "stall_cycles latency_mean latency_p50 latency_p90 latency_p99"),
        (pl.Int64, "lane_stride_bytes warp_stride_bytes block_stride_bytes loop_stride_bytes"),
        (pl.String, "header"),
    ),
    "lines": columns(
        (pl.Int64, "kernel"),
        (pl.String, "file"),
        (pl.Int64, "line"),
        (pl.Float64, "stall_cycles"),
        (pl.Int64, "instructions"),
        (pl.Float64, "mean_lanes"),
    ),
    "latencies": columns(
        (pl.Int64, "kernel line"),
        (pl.String, "opcode buffer"),
        (pl.Float64, "latency_cycles"),
        (pl.Int64, "count"),
    ),
    "loads": columns(
        (pl.String, "resource measure"), (pl.Int64, "units busiest"), (pl.Float64, "peak mean")
    ),
    **{kind.table: unit_columns(kind) for kind in KINDS if kind.columns},
    "ports": columns((pl.String, "port"), (pl.Int64, "number"), (pl.Float64, "busy")),
    "queues": columns(
        (pl.String, "queue component"),
        (pl.Int64, "number capacity served peak_depth"),
        (pl.Float64, "mean_depth full_cycles mean_wait_cycles"),
    ),
    "hot_spots": columns(
        (pl.String, "buffer"), (pl.Int64, "index slice operations"), (pl.Float64, "cycles_waited")
    ),
    "buffers": columns(
        (pl.String, "buffer dtype"),
        (pl.Int64, "count"),
        (pl.Boolean, "written"),
        (pl.Int64, "crc32"),
        (pl.Float64, "norm projection"),
    ),
    "printed": columns((pl.Int64, "kernel line message block thread"), (pl.String, "text")),
    "timeline": columns(
        (pl.String, "component"),
        (pl.Int64, "number served"),
        (pl.Float64, "start_cycle cycles throughput queue_depth"),
    ),
}
TABLE_NAMES = tuple(SCHEMAS)


@collector_paused()
def table(record: Record, name: str) -> pl.DataFrame:
    return table_of(name, table_rows(record, name))


def table_of(name: str, rows: list[Row]) -> pl.DataFrame:
    return _timeline(rows) if name == "timeline" else pl.from_dicts(rows, schema=SCHEMAS[name])


def _timeline(units: list[Any]) -> pl.DataFrame:
    """It comes as a row for each unit, since one for each bucket would be slow."""
    if not units:
        return pl.DataFrame(schema=SCHEMAS["timeline"])
    owners = np.repeat(np.arange(len(units)), [len(unit["served"]) for unit in units])

    def column(name: str, dtype: pl.DataType) -> pl.Series:
        values = [unit[name] for unit in units]
        if np.isscalar(values[0]):
            return pl.Series(name, values, dtype).gather(owners)
        return pl.Series(name, np.concatenate(values), dtype)

    return pl.DataFrame(starmap(column, SCHEMAS["timeline"].items()))


def table_rows(record: Record, name: str) -> list[Row]:
    if name == "verdict":
        return [judge(record)] if record.outcome == "ok" else []
    if name == "phases":
        return judge_phases(record) if record.outcome == "ok" else []
    return list(buffer_rows(record)) if name == "buffers" else record.counters[name]


def summary_figures(record: Record) -> dict[str, int | float]:
    [row], gpu = record.counters["totals"], record.gpu
    totals = {name: value for name, value in row.items() if isinstance(value, int | float)}
    time_us = record.cycles / gpu.sm.clock_mhz
    served = max(1, totals["l2_requests"])
    worked_out = {
        "time_us": time_us,
        "cycles": round(record.cycles),
        "l2_hit_rate": totals["l2_hits"] / served,
        "slice_imbalance": totals["busiest_slice_requests"] * gpu.l2.slices / served or 1.0,
        "dram_gb_per_s": totals["dram_bytes"] / time_us / 1000,
    }
    return {name: (totals | worked_out)[name] for name in FIGURE_SCHEMA}
