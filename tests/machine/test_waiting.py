"""Who waits for whom: behind a miss, a full slice, a fence or the lanes of a retry loop."""

import pytest

import simgpu
from tests.machine.support import run, scenario
from tests.machine.test_timing import ATOMIC, BRIDGE, FAR, HALVES, L2_HIT, L2_MISS


def latency_at(line, code, changes=None, threads=1):
    instructions = run(scenario(code, threads=threads, a=4096), changes).tables["instructions"]
    return instructions.filter(line=line)["latency_mean"].item()


@pytest.mark.parametrize(
    ("miss", "hit", "cycles"),
    [
        ("red.add(a[128], 1)", "atom.add(a[0], 1)", L2_MISS + ATOMIC),
        ("red.add(a[32], 1)", "atom.add(a[0], 1)", L2_HIT + ATOMIC),
        ("red.add(a[128], 1)", "ld.cg(a[0])", L2_HIT),
        ("ld.cg(a[128])", "atom.add(a[0], 1)", L2_HIT + ATOMIC),
    ],
)
def test_only_atomics_wait_behind_an_atomic_that_missed_in_their_slice(miss, hit, cycles):
    found = latency_at(4, f"ld.cg(a[0])\nwork(1000)\n{miss}\n{hit}")
    assert found == pytest.approx(cycles, abs=2)


def test_a_load_passes_requests_that_wait_for_another_slice():
    code = "ld.cg(a[32])\nwork(1000)\nfor i in range(4):\n    red.add(a[0], 1)\nld.cg(a[32])"
    slow = {"atomics.integer_lock_clocks": 50, "interconnect.queue_depth": 128}
    in_order = latency_at(5, code, slow, threads=32)
    passing = latency_at(5, code, {**slow, "interconnect.blocked_flits": 128}, threads=32)
    assert passing < L2_HIT + 128
    assert in_order > passing + 1000


@pytest.mark.parametrize(("parts", "shares"), [(0, [1, 1, 1]), (1, [1, 2, 1])])
def test_a_busy_slice_serves_groups_in_turn(parts, shares):
    """SMs 0 and 2 are one cluster, and SM 1 is the only one at work in the other."""
    code = "while atom.add(a[0], 1) < 200_000:\n    red.add(served[bid], 1)"
    changes = {"interconnect.cluster_parts": parts, "atomics.integer_lock_clocks": 8}
    served = run(scenario(code, 3, 512, a=1, served=3), changes).buffer("served")
    assert (served / served[0]).tolist() == pytest.approx(shares, rel=0.02)


@pytest.mark.parametrize(
    ("before", "cycles"),
    [("pass", 0), ("ld.cg(a[0])", L2_HIT), (f"st({FAR}, 1)", L2_HIT + 2 * BRIDGE)],
)
def test_a_fence_goes_to_the_farthest_slice_used_since_the_last(before, cycles):
    def duration(flushes):
        description = scenario(f"{before}\nwork(1000)\nfence()\nfence()", threads=1, a=128)
        return run(description, {**HALVES, "issue.fence_flushes": flushes}).summary["cycles"].item()

    assert duration(True) - duration(False) == pytest.approx(cycles, abs=1)


def test_write_backs_leave_in_whole_batches():
    """Each slice gets 64 lines and keeps 16 dirty, so two batches of 20 leave it."""
    result = run(scenario("st(a[gid], 1)", 32, 256, a=8192), {"l2.write_back_batch": 20})
    assert result.tables["controllers"]["bytes_written"].sum() == 4 * 2 * 20 * 128


def test_a_hit_saves_a_line_from_eviction():
    one_set = {"l2.size_bytes": 4 * 2 * 128, "l2.ways": 2}
    loads = "".join(f"wait(ld.cg(a[{word}]))\n" for word in (0, 128, 0, 256, 0, 128))
    assert [latency_at(line, loads, one_set) for line in (5, 6)] == [L2_HIT, L2_MISS]


def test_the_lanes_of_a_cas_loop_retry_as_often_as_on_an_h200():
    """The card made 632 attempts. Lanes in lockstep would make fewer."""
    code = """
        for i in range(16):
            j = hash(gid + i * n) % 64
            seen = ld.cg(a[j])
            while True:
                old = atom.cas(a[j], seen, seen + 1)
                if old == seen:
                    break
                seen = old
    """
    result = simgpu.run(scenario(code, a=64) | {"gpu": "h200"}, progress=False)
    assert 16 * 32 + result.tables["instructions"]["cas_failures"].sum() == 632
