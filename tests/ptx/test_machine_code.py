"""Costs from ptxas's machine code. The figures in cycles are an H200's."""

from pathlib import Path

import numpy as np
import pytest

import simgpu

pytest.importorskip("nvidia.cu13")

FILE = Path(__file__).with_name("paced.cu")


@pytest.fixture
def paced(launch):
    def run(name, threads=32, costs="machine_code", **arguments):
        kernel = {"file": FILE, "name": name}
        return launch(kernel, 1, threads, changes={"issue.costs": costs}, **arguments)

    return run


def cycles(result):
    return result.summary["cycles"].item()


def cycles_per_pass(paced, name, threads=32):
    short, long = (paced(name, threads, y=np.zeros(threads, np.float32), n=n) for n in (20, 60))
    return (cycles(long) - cycles(short)) / 40


def test_an_unrolled_loop_does_every_number_of_passes(paced):
    x, ends = np.arange(2048, dtype=np.int32) ** 2, np.arange(32, dtype=np.int32) * 32
    result = paced("strided_sums", x=x, ends=ends, sums=np.zeros(32, np.int32))
    assert result.buffer("sums").tolist() == [x[t : ends[t] : 32].sum() for t in range(32)]


def test_the_loads_of_an_unrolled_loop_overlap(paced):
    x, ends = np.ones(2048, np.int32), np.full(32, 2048, np.int32)
    machine, estimated = (
        cycles(paced("strided_sums", costs=costs, x=x, ends=ends, sums=np.zeros(32, np.int32)))
        for costs in ("machine_code", "estimates")
    )
    assert machine < 0.6 * estimated


def test_a_predicated_load_leaves_other_lanes_alone(paced):
    x = np.random.default_rng(0).integers(-128, 128, 3010).astype(np.int8)
    result = paced("clipped_sums", x=x, sums=np.zeros(32, np.int32), n=len(x))
    rows = (x[t::1000].astype(int) for t in range(32))
    assert result.buffer("sums").tolist() == [row @ range(len(row)) + row[-1] for row in rows]


def test_neighbouring_shared_accesses_take_the_banks_as_a_vector(paced):
    def conflicts(costs):
        result = paced("rows_of_four", costs=costs, y=np.ones(32, np.float32))
        assert result.buffer("y").tolist() == [14] * 32
        return result.tables["instructions"]["bank_replays"].sum()

    assert conflicts("machine_code") == 0 < conflicts("estimates")


def test_a_lone_warp_waits_out_its_stall_counts(paced):
    assert cycles_per_pass(paced, "chain") == pytest.approx(29.4, rel=0.1)


def test_many_warps_are_held_to_the_special_pipes_rate(paced):
    assert cycles_per_pass(paced, "sines", 1024) == pytest.approx(4 * 1024 / 16, rel=0.1)


def test_a_called_function_is_paid_for_at_each_call(paced):
    assert cycles_per_pass(paced, "powers") > 2 * 500


def test_a_sleep_ends_on_the_timers_tick(paced):
    assert cycles_per_pass(paced, "naps") == pytest.approx(512 * 1.98, rel=0.01)


def test_local_memory_makes_traffic(paced):
    result = paced("spills", y=np.zeros(32, np.float32), n=64)
    assert result.buffer("y").tolist() == list(range(32))
    assert result.summary["requests"].item() > 64


def test_a_run_says_where_its_costs_came_from(paced):
    for costs, words in ("machine_code", "machine code"), ("estimates", "as issue.costs asks"):
        result = paced("chain", costs=costs, y=np.zeros(32, np.float32), n=1)
        assert any(words in note for note in result.about.notes)


def test_a_second_launch_costs_its_gap():
    kernel = {"blocks": 1, "threads": 1, "code": "pass"}
    one, two = (simgpu.run({"kernel": [kernel] * count}, gpu="h200") for count in (1, 2))
    assert (cycles(two) - cycles(one)) / 1980 == pytest.approx(1.5, abs=0.1)


@pytest.mark.parametrize(("costs", "requests"), [("machine_code", 1), ("estimates", 3)])
def test_a_local_array_that_ptxas_keeps_in_registers_makes_no_traffic(launch, costs, requests):
    source = """.version 8.0 .target sm_90 .address_size 64
        .entry pair(.param .u64 y) {
        .local .u32 own[2]; .reg .b64 at; .reg .b32 x;
        mov.u32 x, %tid.x;
        st.local.u32 [own], x;
        st.local.u32 [own+4], 7;
        ld.param.u64 at, [y]; mad.wide.u32 at, x, 4, at;
        ld.local.u32 x, [own];
        st.global.u32 [at], x; }"""
    kernel = {"file": "pair.ptx", "source": source}
    result = launch(kernel, changes={"issue.costs": costs}, y=np.zeros(32, np.uint32))
    assert result.buffer("y").tolist() == list(range(32))
    assert result.summary["requests"].item() == requests


def test_the_padding_before_a_copy_does_not_pass_for_an_unrolled_loop(paced):
    short, long = (
        paced("copies_beside_arithmetic", y=np.zeros(32, np.float32), n=n) for n in (1, 11)
    )
    more = long.summary["warp_instructions"].item() - short.summary["warp_instructions"].item()
    assert 10 * 60 < more < 10 * 80


def test_lanes_that_leave_a_loop_of_plain_loads_wait_for_the_rest(paced):
    x, ends = np.ones(320, np.int32), np.arange(32, dtype=np.int32) * 10
    result = paced("uneven_sums", x=x, ends=ends, sums=np.zeros(32, np.int32))
    assert result.buffer("sums").tolist() == ends.tolist()
    assert result.tables["instructions"].filter(opcode="STG")["executed"].item() == 1


def test_tensor_cores_slow_the_clock_but_not_the_timer(paced):
    result = paced("timed_products", y=np.zeros(32, np.float32), n=2000)
    time_us = result.summary["time_us"].item()
    assert cycles(result) / time_us == pytest.approx(1800, rel=0.01)
    assert result.buffer("y")[0] / 1000 == pytest.approx(time_us, rel=0.02)
