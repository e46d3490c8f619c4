"""Lanes meet at collectives and barriers as they do on a card, and none starves another."""

from functools import partial
from pathlib import Path

import pytest

import simgpu
from simgpu.machine import execute, simulate
from tests.machine.support import TINY, scenario
from tests.support import line_in

SOURCE = Path(__file__).with_name("warps.cu")
LANES = range(32)


def launch(name, threads=32, *numbers):
    return {
        "gpu": str(TINY),
        "buffers": {"out": {"dtype": "u32", "count": 64}},
        "kernel": {"file": str(SOURCE), "name": name, "blocks": 1, "threads": threads}
        | {"args": ["out", *numbers]},
    }


def values(record, count=32):
    assert record.error is None
    return record.buffers["out"].read(0, count).tolist()


line_of = partial(line_in, SOURCE)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("skip_then_reduce", [32 * 6] * 32),
        ("skip_then_ballot", [96] * 32),
        ("skip_then_match", [96] * 32),
        ("skip_then_shuffle", [6] * 32),
        ("skip_then_vote", [1] * 32),
        ("shuffles_in_both_arms", [1000 * (t ^ 17) + 2 * (t ^ 16) + 1 for t in LANES]),
        ("two_masks_at_one_place", [64] * 16 + [80] * 16),
        ("partners_exit", [0 if t % 4 else 8 for t in LANES]),
    ],
)
def test_a_collective_waits_for_every_live_lane_in_its_mask(finish, name, expected):
    assert values(finish(launch(name))) == expected


def test_a_mask_that_is_never_met_is_a_hang_with_its_line(finish):
    record = finish(launch("masks_never_meet"))
    assert record.outcome == "hang"
    assert f"for the other lanes in the mask at line {line_of('never met')}" in record.error


def test_warps_at_different_barriers_hang(finish):
    record = finish(launch("barriers_differ", 64))
    assert record.outcome == "hang"
    assert f"1 warp waits at the barrier at line {line_of('// barrier 1')}" in record.error


def test_named_barriers_serve_part_of_a_block(finish):
    assert values(finish(launch("producer_and_consumer", 96))) == [15 * t + 31_000 for t in LANES]


def test_a_sleeping_lane_lets_its_siblings_run(finish):
    assert values(finish(launch("sleeping_lane", 64, 1)), 2) == [1, 301]


def test_a_worker_shares_the_warp_evenly_with_a_waiting_lane():
    beside, apart = (
        simgpu.run(launch("sleeping_lane", 64, worker), progress=False).summary["cycles"].item()
        for worker in (1, 32)
    )
    assert beside < 2.5 * apart


def test_spinning_for_a_lane_that_sleeps_long_is_no_hang(finish):
    assert values(finish(launch("long_sleeper")), 1) == [1]


def test_lanes_that_all_sleep_in_vain_hang(finish):
    assert finish(launch("all_sleep_in_vain")).outcome == "hang"


@pytest.mark.parametrize("poll", ["ld.volatile({})", "atom.add({}, 0)"])
def test_lanes_in_two_spin_loops_take_turns(finish, poll):
    code = f"""
        if lane == 0:
            for i in range(20):
                while ld.volatile(out[0]) != 2 * i:
                    pass
                st.volatile(out[0], 2 * i + 1)
        elif lane == 1:
            for i in range(20):
                while {poll.format("out[0]")} != 2 * i + 1:
                    pass
                st.volatile(out[0], 2 * i + 2)
    """
    assert values(finish(scenario(code, out=1)), 1) == [40]


def test_a_cuda_kernel_finds_seeded_garbage_in_shared_and_local_memory(finish):
    first, again, other = (
        values(finish(launch("never_cleared", 1, 3), seed), 2) for seed in (0, 0, 1)
    )
    assert first == again
    assert all(first) and all(a != b for a, b in zip(first, other, strict=True))


@pytest.mark.parametrize(
    "body",
    [
        "red.add(out[gid], 1)",
        "out[gid] += 1",
        "if keys[i] == 0:\n        red.add(out[keys[gid]], warp_sum(out[1]))\n    sync()",
    ],
)
def test_a_forgotten_step_is_found_though_memory_changes(finish, body):
    code = f"out[1] = 1\ni = 0\nwhile i < 10:\n    {body}"
    record = finish(scenario(code, 2, 64, out=128, keys=128))
    assert "a loop never ends" in record.error
    assert "4 warps loop at line" in record.error


@pytest.mark.parametrize(
    ("finish", "passes"), [(simulate, 10_000), (execute, 200_000)], indirect=["finish"]
)
def test_a_loop_that_its_own_writes_will_end_is_no_hang(finish, passes):
    """Either count outlasts the watchdog's patience. An untimed epoch holds far more passes."""
    code = f"while ld.volatile(out[0]) < {passes}:\n    red.add(out[0], 1)\n    work(40)"
    assert values(finish(scenario(code, threads=1, out=1)), 1) == [passes]
