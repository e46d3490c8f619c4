"""Tiny chips, and ways to run kernels on them."""

import textwrap
from pathlib import Path
from random import Random

import simgpu
from simgpu.kernel import compile_workload
from simgpu.machine import simulate
from simgpu.spec import load_scenario

TINY = Path(__file__).with_name("tiny.yaml")

#: Clocks that do not divide each other, and DRAM with rows to open, so that times are uneven.
UNEVEN = {
    "sm.clock_mhz": 1330,
    "interconnect.clock_mhz": 770,
    "l2.clock_mhz": 910,
    "issue.slot_cycles": 1.5,
    "dispatch.jitter_cycles": 9,
    "dram.row_miss_ns": 21,
    "dram.activate_gap_ns": 3,
    "dram.turnaround_ns": 4,
    "address_map.scheme": "hashed",
}
CHIPS = {
    "plain": {},
    "two halves": {**UNEVEN, "l2.halves": 2, "l2.fetch_bytes": 64, "dram.burst_bytes": 64},
    "odd counts": {**UNEVEN, "l2.halves": 2, "sm.count": 3, "l2.slices": 5, "dram.channels": 7},
    "no caches": {
        **UNEVEN,
        "l1.size_bytes": 0,
        "l2.size_bytes": 0,
        "sm.lockstep": True,
        "load_store.coalescing": "half_warp",
        "shared_memory.banks": 16,
        "interconnect.headers_beside_data": True,
        "dispatch.in_waves": True,
        "atomics.integer_lock_clocks": 9,
    },
    "merging": {
        **UNEVEN,
        "l2.halves": 2,
        "load_store.write_buffer_lines": 3,
        "load_store.write_hold_cycles": 25,
        "load_store.write_merge_cycles": 2,
        "l2.store_sector_clocks": 1.5,
        "l2.stores_wait_for_fills": True,
        "dispatch.block_cycles": 7,
        "dispatch.hand_out_cycles": 0.5,
        "l2.repeated_store_clocks": 4,
        "l2.merged_reads": 4,
        "l2.store_lock_clocks": 9,
        "l2.store_wait_clocks": 5,
        "l2.merged_reads_per_clock": 2,
        "interconnect.reads_apart": True,
        "atomics.miss_sectors": 6,
        "atomics.miss_requests_per_line": 3,
    },
    "refreshing": {
        **UNEVEN,
        "l2.halves": 2,
        "dram.bank_refresh_ns": 80,
        "dram.bank_refresh_interval_ns": 500,
        "dram.activate_sector_ns": 1.5,
        "interconnect.queue_flits": 2,
        "interconnect.output_buffer_packets": 5,
        "interconnect.latency_spread_cycles": 13,
        "atomics.lock_queue_clocks": 2,
        "atomics.partial_hazard_lines": 2,
        "atomics.partial_sector_clocks": 2,
    },
    "passing": {
        **UNEVEN,
        "l2.halves": 2,
        "l2.queue_depth": 1,
        "l2.write_back_batch": 5,
        "l2.dirty_ways": 1,
        "interconnect.blocked_flits": 7,
        "interconnect.cluster_parts": 1,
        "interconnect.output_buffer_packets": 4,
        "interconnect.output_buffer_flits": 2,
        "issue.fence_flushes": True,
        "interconnect.cluster_trunks": 2,
        "interconnect.trunk_wait_clocks": 3,
        "load_store.cas_cycles": 3,
        "l1.tag_banks": 4,
        "l1.on_write": "allocate",
        "load_store.return_cycles": 3,
        "dispatch.warp_cycles": 5,
        "issue.warp_scheduler": "round_robin",
    },
    "short tlb": {
        "tlb.reach_bytes": 2**21,
        "tlb.miss_cycles": 20,
        "tlb.micro_pages": 1,
        "l2.partial_ways": 1,
        "l2.stores_wait_for_fills": True,
        "l2.patch_write_cycles": 30,
        "dram.scheduler": "in_order",
    },
    "late writes": {
        "l2.halves": 2,
        "atomics.red_locks_out_stores": False,
        "atomics.integer_lock_clocks": 12,
        "atomics.lock_bytes": 4,
    },
}


def kernel(code, blocks=1, threads=32):
    return {"blocks": blocks, "threads": threads, "code": textwrap.dedent(code).strip()}


def scenario(code, blocks=1, threads=32, **buffers):
    """A buffer is a dict, or a count of u32 zeros."""
    return {
        "gpu": str(TINY),
        "buffers": {
            name: {"dtype": "u32", "count": spec} if isinstance(spec, int) else spec
            for name, spec in buffers.items()
        },
        "kernel": kernel(code, blocks, threads) if isinstance(code, str) else code,
    }


def shared(count, dtype="u32"):
    return {"dtype": dtype, "count": count, "space": "shared"}


def run(description, changes=None, seed=0):
    return simgpu.run(description, set=changes, seed=seed, progress=False)


def everything(description, changes=None, seed=0, window=None, shuffle=None, companions=True):
    """All that a run lets anyone see, with windows of that length and in an order of that seed."""
    loaded = load_scenario(description, set=changes, seed=seed)
    workload = compile_workload(loaded)
    record = simulate(
        loaded.gpu,
        workload,
        seed=seed,
        warm=loaded.cache == "warm",
        max_cycles=loaded.max_cycles,
        window_cycles=window,
        shuffler=None if shuffle is None else Random(shuffle),
        companions=companions,
    )
    counts = {buffer.name: buffer.count for buffer in workload.buffers}
    return {
        "outcome": record.outcome,
        "error": record.error,
        "cycles": record.cycles,
        **record.counters,
        **{name: values.read(0, counts[name]).tobytes() for name, values in record.buffers.items()},
    }


def differences(first, second):
    return [name for name in first if first[name] != second[name]]
