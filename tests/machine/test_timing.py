"""Latencies and peak rates, worked out from the numbers in tiny.yaml."""

import pytest

from tests.machine.support import run, scenario, shared

ONE_WAY, LOOKUP, ATOMIC, BRIDGE = 40, 17, 7, 50
DRAM, DRAM_SECTOR = 100, 2
L2_HIT = 2 * ONE_WAY + LOOKUP
L2_MISS = L2_HIT + DRAM + DRAM_SECTOR

HALVES = {"l2.halves": 2}
ONE_SET = {"l2.slices": 1, "l2.size_bytes": 512}
NO_L2 = {"l2.size_bytes": 0}
#: With a linear map, word 64 lies in slice 2, which is in the half far from SM 0.
FAR = "a[64]"
#: A store has a header and a flit of data, which takes a cycle on each of two links.
SECOND_FLIT = 2


@pytest.mark.parametrize(
    ("before", "access", "changes", "cycles"),
    [
        ("pass", "ld.cg(a[0])", {}, L2_MISS),
        ("pass", "ld.cg(a[0])", {"dram.row_miss_ns": 23}, L2_MISS + 23),
        ("pass", "ld.cg(a[0])", {"l2.fetch_bytes": 128}, L2_MISS + 3 * DRAM_SECTOR),
        ("pass", "atom.add(a[0], 1)", {}, L2_MISS + ATOMIC),
        ("pass", "st(a[0], 1)", {}, L2_HIT + SECOND_FLIT),
        ("ld.cg(a[0])", "ld.cg(a[0])", {}, L2_HIT),
        ("ld.cg(a[0])", "ld.cg(a[8])", {}, L2_MISS),
        ("ld.cg(a[0])", "ld.cg(a[0])", {"interconnect.latency_cycles": 141}, L2_HIT + 202),
        ("ld.cg(a[0])", "atom.add(a[0], 1)", {}, L2_HIT + ATOMIC),
        ("ld.cg(a[0])", "red.add(a[0], 1)", {}, L2_HIT + ATOMIC),
        ("ld(a[0])", "ld(a[1])", {}, 13),
        ("pass", "ld(s[0])", {}, 11),
        ("ld.cg(a[0])", "ld.cg(a[0])", NO_L2, L2_MISS),
        ("pass", "atom.add(a[0], 1)", NO_L2, L2_MISS + DRAM_SECTOR + ATOMIC),
        ("pass", f"ld.cg({FAR})", HALVES, L2_MISS + 2 * BRIDGE + LOOKUP),
        (f"ld.cg({FAR})", f"ld.cg({FAR})", HALVES, L2_HIT),
        (f"ld.cg({FAR})", f"atom.add({FAR}, 1)", HALVES, L2_HIT + ATOMIC + 2 * BRIDGE),
        ("pass", "ld.cg(a[2**19])", {"tlb.reach_bytes": 2**21}, L2_MISS + 300),
    ],
)
def test_the_latency_of_a_lone_access(before, access, changes, cycles):
    code = f"{before}\nwork(1000)\n{access}"
    instructions = run(scenario(code, threads=1, a=2**20, s=shared(1)), changes).tables[
        "instructions"
    ]
    assert instructions.filter(line=3)["latency_mean"].item() == cycles


@pytest.mark.parametrize(
    ("before", "cycles"),
    [("pass", 0), ("wait(ld.cg(a[0]))", L2_HIT), (f"wait(ld.cg({FAR}))", L2_HIT + 2 * BRIDGE)],
)
def test_a_fence_flushes_the_farthest_slice_that_was_used(before, cycles):
    code = f"{before}\nwork(1000)\nfence()\nfence()"
    result = run(scenario(code, threads=1, a=128), HALVES | {"issue.fence_flushes": True})
    assert result.tables["sms"]["stall_fence_cycles"].sum() == cycles


def looped(statement, passes, blocks, threads):
    code = f"for i in range({passes}):\n    {statement}"
    floats, doubles = {"dtype": "f32", "count": 1}, {"dtype": "f64", "count": 8}
    return scenario(code, blocks, threads, a=2**20, f=floats, d=doubles, s=shared(1024))


def cycles_per_pass(statement, blocks, threads, changes, passes=40):
    """Twice the passes less once, which cancels the start and the end."""
    short, long = (
        run(looped(statement, count, blocks, threads), changes).summary["cycles"].item()
        for count in (passes, 2 * passes)
    )
    return (long - short) / passes


#: Locks that are free again in time for the next operation.
QUICK_ALU = {"atomics.integer_lock_clocks": 0}
#: Every line lies in a row of its own, which costs 6 ns and 2 for each of its four sectors.
OPENINGS = {
    "dram.activate_gap_ns": 6,
    "dram.activate_sector_ns": 2,
    "dram.scheduler": "in_order",
    "dram.banks": 61,
}
PARTIAL_HAZARD = {"atomics.partial_sector_clocks": 3, "atomics.partial_hazard_lines": 1}
SLOW_CAS = {"atomics.cas_sector_clocks": 9}
SLOW_SWAPS = {"load_store.cas_cycles": 6}
HALF_SECTORS = {"atomics.f64_sector_clocks": 10, "atomics.f64_granule_bytes": 16}
STORE_LOCK = {"l2.store_lock_clocks": 30}
SHORT_WAIT = {**STORE_LOCK, "l2.store_wait_clocks": 4}
LINES, TWO_LINES = "ld.cg(a[gid])", "ld.cg(a[warp % 2 * 128 + lane])"
SLOW_CLUSTER = {"interconnect.cluster_request_bytes_per_clock": 2}
APART = {"interconnect.reads_apart": True}
QUICK_PORTS = {"interconnect.sm_reply_bytes_per_cycle": 128}
MERGED_READS = {"l2.merged_reads": 4}
SLOW_BRANCH = {"interconnect.cluster_trunks": 1, "interconnect.branch_bytes_per_clock": 4}
TWO_PAGES = "st(a[lane % 2 * (2**19 + 32)], i)"
ONE_PAGE = {"tlb.micro_pages": 1, "tlb.micro_miss_cycles": 9}
SLOW_BRIDGE = {**HALVES, **QUICK_ALU, "l2.bridge_bytes_per_clock": 4}


@pytest.mark.parametrize(
    ("limit", "statement", "blocks", "threads", "changes", "cycles"),
    [
        ("an integer lock", "red.add(a[0], 1)", 4, 32, {}, 128 * 2),
        ("a float lock", "red.add(f[0], 1)", 4, 32, {}, 128 * 5),
        ("the ALU", "red.add(a[lane], 1)", 4, 64, {"atomics.sector_clocks": 3}, 8 * 4 * 3),
        ("its lanes", "red.add(a[lane], 1)", 4, 64, {"atomics.lane_clocks": 1}, 8 * 32),
        ("a slice's port", "red.add(a[lane], 1)", 4, 64, {}, 8 * 5),
        ("a slice's lookups", "red.add(a[0], 1)", 4, 32, QUICK_ALU, 128),
        ("an SM's port", "red.add(a[gid], 1)", 1, 256, {}, 8 * 5),
        ("the same, for stores", "st(a[gid], i)", 1, 256, {}, 8 * 4),
        (
            "a cluster's port",
            "red.add(a[gid], 1)",
            4,
            128,
            {"interconnect.cluster_request_bytes_per_clock": 8},
            8 * 5 * 4,
        ),
        ("a cluster's port, for reads", LINES, 4, 256, SLOW_CLUSTER, 16 * 16),
        ("the SM's port, if reads go apart", LINES, 4, 256, SLOW_CLUSTER | APART, 8 * 4),
        ("a slice's replies", TWO_LINES, 4, 512, QUICK_PORTS, 64 * 4),
        ("the same, if reads merge", TWO_LINES, 4, 512, QUICK_PORTS | MERGED_READS, 64 * 7 / 4),
        ("a cluster's branch", "red.add(a[lane], 1)", 4, 64, SLOW_BRANCH, 4 * 5 * 8),
        ("a micro-TLB's misses", TWO_PAGES, 1, 32, ONE_PAGE, 2 * 9),
        ("the bridge", f"red.add({FAR}, 1)", 1, 32, SLOW_BRIDGE, 32 * 8),
        ("DRAM", "ld.cg(a[gid + i * n])", 4, 512, {}, 2048 * 4 / (2 * 16)),
        ("one channel", "ld.cg(a[(warp + i * 64) * 128 + lane])", 4, 512, {}, 2048 * 4 / 16),
        (
            "row openings",
            "ld.cg(a[(warp + i * 64) * 8192 % 2**20 + lane])",
            4,
            512,
            OPENINGS,
            64 * 14,
        ),
        (
            "a lock with a queue",
            "red.add(f[0], 1)",
            4,
            32,
            {"atomics.lock_queue_clocks": 3},
            128 * 5,
        ),
        ("a line just used", "red.add(a[0], 1)", 4, 32, PARTIAL_HAZARD, 128 * 3),
        (
            "a CAS of two lanes a sector",
            "atom.cas(a[lane % 4 * 4], 0, 0)",
            4,
            32,
            SLOW_CAS,
            32 * 2 * 9,
        ),
        ("an SM's time per CAS", "atom.cas(a[0], 0, 0)", 1, 256, SLOW_SWAPS, 256 * 6),
        ("halves of f64 sectors", "red.add(d[lane % 4 * 2], 1)", 4, 32, HALF_SECTORS, 32 * 4 * 5),
        ("stores to lines in turn", "st(a[lane % 3 * 128], i)", 1, 32, STORE_LOCK, 30),
        ("the same, if they wait less", "st(a[lane % 3 * 128], i)", 1, 256, SHORT_WAIT, 8 * 3 * 4),
        ("one bank", "st(s[lane * 32], i)", 1, 128, {}, 4 * 32),
        ("one shared word", "red.max(s[0], i)", 1, 128, {}, 4 * 32 * 2),
    ],
)
def test_the_peak_rate_under(limit, statement, blocks, threads, changes, cycles):
    found = cycles_per_pass(statement, blocks, threads, changes)
    assert found == pytest.approx(cycles, rel=0.01)


def test_a_share_of_cold_loads_waits_half_a_refresh():
    refresh, interval = 200, 1000
    changes = {"dram.bank_refresh_ns": refresh, "dram.bank_refresh_interval_ns": interval}
    chase = looped("work(hash(i) % 1000); wait(ld.cg(a[i * 32]))", 2000, 1, 1)
    latency = run(chase, changes).tables["instructions"]["latency_mean"].item()
    assert latency - L2_MISS == pytest.approx(refresh / interval * refresh / 2, rel=0.2)


def test_stores_to_one_line_leave_the_write_buffer_as_one():
    merging = {"load_store.write_buffer_lines": 2, "load_store.write_hold_cycles": 50}
    result = run(scenario("st(a[warp], warp + 1)", threads=256, a=8), merging)
    assert result.summary["requests"].item() == 1
    assert result.buffer("a").tolist() == list(range(1, 9))


@pytest.mark.parametrize(("pause", "requests"), [(0, 2), (30, 80)])
def test_the_write_buffer_empties_only_in_a_pause(pause, requests):
    """A line stays though it is not stored to for longer than the hold, while another is."""
    code = f"""
        for i in range(40):
            st(a[0], i)
            for j in unroll(16):
                st(a[32 + j], i)
            work({pause})
    """
    changes = {"load_store.write_buffer_lines": 2, "load_store.write_hold_cycles": 12}
    assert run(scenario(code, threads=1, a=64), changes).summary["requests"].item() == requests


def test_a_wide_request_does_not_wait_for_narrow_ones_under_way():
    """Room in flits counts each packet at its own size."""
    code = "red.add(a[lane * 32], 1); red.add(a[1024 + lane], 1)"
    changes = {"interconnect.queue_flits": 8, "l2.queue_depth": 64, **QUICK_ALU}
    assert cycles_per_pass(code, 1, 128, changes) == pytest.approx(4 * (32 + 5), rel=0.02)


@pytest.mark.parametrize(("limit", "stalls"), [(8, True), (64, False)])
def test_a_busy_line_stalls_behind_a_miss_once_enough_of_its_atomics_wait(limit, stalls):
    code = "red.add(a[0], 1); red.add(a[0], 1); red.add(a[128 + i * 128 + lane], 1)"
    found = cycles_per_pass(code, 1, 32, {"atomics.miss_requests_per_line": limit})
    assert (found > 64 * 2 + DRAM / 2) == stalls


@pytest.mark.parametrize(("lines", "merges"), [(2, True), (8, False)])
def test_reds_push_a_store_out_of_the_write_buffer_only_by_filling_it(lines, merges):
    code = f"""
        for i in range(900):
            st(a[0], i)
            red.add(a[32 + (i * {lines} + lane) % 16 * 128], 1)
    """
    changes = {"load_store.write_buffer_lines": 4, "atomics.partial_sector_clocks": 40}
    accesses = run(scenario(code, threads=lines, a=2048), changes).tables["instructions"]
    assert (accesses["requests"][0] < 450) == merges


@pytest.mark.parametrize(
    ("ways", "threads", "sectors"), [(0, 1, 0), (2, 1, 0), (1, 1, 1), (1, 8, 0)]
)
def test_a_set_holds_few_partly_stored_lines(ways, threads, sectors):
    """The oldest is completed from DRAM and written back. A whole sector needs no mask."""
    code = "st(a[lane], 1)\nst(a[32 + lane], 2)"
    result = run(scenario(code, threads=threads, a=64), ONE_SET | {"l2.partial_ways": ways})
    moved = result.tables["controllers"].select("bytes_read", "bytes_written").sum().row(0)
    assert moved == (32 * sectors, 32 * sectors)


def test_a_store_waits_for_a_line_that_is_being_patched():
    code = "st(a[0], 1)\nst(a[32], 2)\nst(a[1], 3)"
    changes = ONE_SET | {"l2.partial_ways": 1, "l2.patch_write_cycles": 500}
    result = run(scenario(code, threads=1, a=64), changes)
    assert result.tables["instructions"]["latency_mean"][2] == pytest.approx(L2_MISS + 500, abs=9)
    assert result.buffer("a")[[0, 32, 1]].tolist() == [1, 2, 3]


def test_schedulers_issue_one_instruction_a_slot():
    result = run(scenario("work(5000)", threads=256), {"issue.slot_cycles": 3})
    assert result.summary["cycles"].item() == pytest.approx(8 * 5000 * 3 / 2, rel=0.01)


def test_the_dispatcher_starts_one_block_at_a_time():
    result = run(scenario("pass", blocks=101), {"dispatch.block_cycles": 50})
    assert result.summary["cycles"].item() == pytest.approx(100 * 50, abs=2)


@pytest.mark.parametrize(("lingering", "retired_after"), [("bid == 0", 1), ("True", 4)])
def test_blocks_start_together_and_are_retired_in_turn(lingering, retired_after):
    def cycles(block_cycles):
        changes = {"dispatch.block_cycles": block_cycles, "dispatch.hand_out_cycles": 1}
        return run(scenario(f"if {lingering}: work(500)", blocks=4), changes).summary["cycles"][0]

    assert cycles(100) - cycles(0) == pytest.approx(100 * retired_after, abs=20)


@pytest.mark.parametrize(("changes", "line"), [({}, 0), (HALVES, 64)])
@pytest.mark.parametrize(("word", "waits"), [(8, True), (32, False)])
def test_a_store_waits_while_its_line_is_being_fetched(changes, line, word, waits):
    def latency(is_on):
        code = f"x = ld.cg(a[{line}])\nst(a[{line + word}], 1)\nst(b[0], x)"
        settings = changes | {"l2.stores_wait_for_fills": is_on}
        result = run(scenario(code, threads=1, a=128, b=1), settings)
        return result.tables["instructions"]["latency_mean"][1]

    assert (latency(True) - latency(False) >= DRAM - 10) == waits
    assert waits or latency(True) == latency(False)


def test_time_ends_when_the_last_write_is_performed():
    cycles = run(scenario("st(a[0], 1)", threads=1, a=1)).summary["cycles"].item()
    assert cycles == pytest.approx(ONE_WAY + LOOKUP, abs=2)


@pytest.mark.parametrize("depth", [1, 4, 9])
def test_littles_law_in_a_flooded_queue(depth):
    """The queue stays full and is served once per lock, so a request waits `depth` locks."""
    lock = 5
    flood = looped("red.add(f[0], 1)", 100, 4, 32)
    result = run(flood, {"l2.queue_depth": depth, "atomics.float_lock_clocks": lock})
    [queue] = result.tables["queues"].filter(component="slice", served=12800).to_dicts()
    cycles = result.summary["cycles"].item()
    assert queue["peak_depth"] == depth
    assert queue["mean_wait_cycles"] == pytest.approx(depth * lock, rel=0.01)
    assert queue["mean_depth"] == pytest.approx(depth, rel=0.01)
    assert queue["full_cycles"] == pytest.approx(cycles, rel=0.01)


def test_littles_law_in_a_controllers_queue():
    result = run(looped("ld.cg(a[gid + i * n])", 50, 4, 512))
    for queue in result.tables["queues"].filter(component="controller").to_dicts():
        assert queue["mean_depth"] == pytest.approx(8, rel=0.02)
        assert queue["mean_wait_cycles"] == pytest.approx(8 * 4 * DRAM_SECTOR, rel=0.02)


def test_littles_law_over_the_whole_machine():
    """Each warp always has one atomic in flight, so throughput times latency counts the warps."""
    result = run(looped("wait(atom.add(f[0], 1))", 50, 4, 256))
    [atomic] = result.tables["instructions"].to_dicts()
    in_queue = result.tables["sms"]["stall_queue_cycles"].sum()
    warp_cycles = atomic["executed"] * atomic["latency_mean"] + in_queue
    assert warp_cycles / result.summary["cycles"].item() == pytest.approx(32, rel=0.02)
