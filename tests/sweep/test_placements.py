import pytest

import simgpu


def counters(code="red.add(a[0], 1)\nred.add(b[0], 1)"):
    return {
        "set": {"sm.count": 8},
        "buffers": {name: {"dtype": "u32", "count": 256} for name in "ab"},
        "kernel": {"blocks": 16, "threads": 256, "code": code},
    }


def test_the_machine_is_reseeded_and_the_data_stays():
    given = counters("red.add(a[0], x[gid])") | {"observe": {"x7": "x[7]", "a0": "a[0]"}}
    given["buffers"] = {
        "a": {"dtype": "f32", "count": 1},
        "x": {"dtype": "f32", "count": 4096, "init": {"random": "normal"}},
    }
    summary = simgpu.run(given, sweep={"machine_seed": range(4)}, jobs=1).summary
    assert summary["x7"].n_unique() == 1 < summary["a0"].n_unique()
    assert summary["a0"][0] == simgpu.run(given).summary["a0"].item()


def test_a_rare_collision_of_two_counters_is_in_the_range_and_never_the_time():
    row = simgpu.run(counters(), jobs=1).summary.row(0, named=True)
    assert row["time_us_high"] > 1.7 * row["time_us"] >= 1.7 * row["time_us_low"]

    sweep = simgpu.run(counters(), sweep={"machine_seed": range(8)}, jobs=1).summary
    unlucky = sweep.sort("time_us")["machine_seed"][-1]
    assert sweep["time_us"].max() == pytest.approx(row["time_us_high"], rel=0.02)
    assert simgpu.run(counters(), seed=unlucky, jobs=1).summary["time_us"].item() == pytest.approx(
        row["time_us"], rel=0.05
    )
    pinned = simgpu.run(counters(), set={"machine_seed": unlucky}).summary
    assert pinned["time_us"].item() == sweep["time_us"].max()


def test_workers_find_the_same_range_as_a_short_run_does_by_itself(monkeypatch):
    monkeypatch.setattr("simgpu.sweep.placements.START_SECONDS", float("inf"))
    alone = simgpu.run(counters(), jobs=1).summary
    monkeypatch.setattr("simgpu.sweep.placements.START_SECONDS", 0)
    assert simgpu.run(counters(), jobs=1).summary.equals(alone)


@pytest.mark.parametrize("code", ["red.add(a[0], 1)", "red.add(a[hash(gid) % 256], 1)"])
def test_lines_that_always_land_alike_run_once(code):
    assert "time_us_low" not in simgpu.run(counters(code)).summary.columns


def test_validate_judges_the_typical_placement_too():
    single = simgpu.run(counters(), jobs=1).summary.row(0, named=True)
    case = {"name": "two", "scenario": counters(), "observe": "time_us", "measured": 1}
    [row] = simgpu.validate(cases={"cases": [case]}, jobs=1).tables["cases"].to_dicts()
    spread = row["simulated"], row["simulated_low"], row["simulated_high"]
    assert spread == (single["time_us"], single["time_us_low"], single["time_us_high"])


@pytest.mark.parametrize(
    "code", ["ld.volatile(a[hash(gid + i) % 2048])", "red.add(a[gid // 2 % 512], 1)"]
)
def test_lines_that_are_read_or_share_a_port_are_placed_again(code):
    given = counters(f"for i in range(8):\n    {code}") | {"set": {"sm.count": 32}}
    given["buffers"] = {"a": {"dtype": "u32", "count": 2048}}
    given["kernel"]["blocks"] = 64
    row = simgpu.run(given, jobs=1).summary.row(0, named=True)
    assert row["time_us_high"] > 1.2 * row["time_us_low"]
