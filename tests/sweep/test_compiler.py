"""A sweep compiles a kernel again only if the result could differ."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import simgpu
from simgpu.kernel import compile_workload
from simgpu.kernel.chip import COMPILED_KEYS
from simgpu.spec import load_scenario
from simgpu.sweep import compiler

SCENARIO = {
    "params": {"step": 1},
    "buffers": {"a": {"dtype": "f32", "count": 4, "init": {"random": "uniform"}}},
    "kernel": {"blocks": 1, "threads": 1, "code": "a[0] = sms * step"},
    "observe": {"count": "a[0]", "drawn": "a[2]"},
}


@pytest.fixture
def compiled(monkeypatch):
    scenarios = []

    def noting(scenario):
        scenarios.append(scenario)
        return compile_workload(scenario)

    monkeypatch.setattr(compiler, "compile_workload", noting)
    return scenarios


def test_points_that_differ_only_in_timing_are_compiled_once(compiled):
    result = simgpu.run(
        SCENARIO, sweep={"l2.queue_depth": "1..3", "cache": ["cold", "warm"]}, jobs=1
    )
    assert (result.summary.height, len(compiled)) == (6, 1)


@pytest.mark.parametrize("kept_bytes", [0, compiler.KEPT_BYTES])
def test_each_point_gives_what_it_would_alone(monkeypatch, kept_bytes):
    monkeypatch.setattr(compiler, "KEPT_BYTES", kept_bytes)
    summary = simgpu.run(SCENARIO, sweep={"sm.count": [2, 3], "seed": [1, 2]}, jobs=1).summary
    for count, seed, *observed in summary.select("sm.count", "seed", "count", "drawn").rows():
        alone = simgpu.run(SCENARIO, set={"sm.count": count}, seed=seed).summary
        assert tuple(observed) == alone.select("count", "drawn").row(0)


def test_an_integer_is_not_taken_for_the_equal_float(compiled):
    shared, scenario = compiler.Compiler(), load_scenario(SCENARIO)
    for step in 1, 1.0, 1:
        shared.compile(replace(scenario, params={"step": step}))
    assert len(compiled) == 2


def test_arrays_that_print_alike_are_told_apart():
    shared = compiler.Compiler()
    for middle in 1, 2:
        values = np.zeros(10_000)
        values[5000] = middle
        scenario = load_scenario(SCENARIO | {"buffers": {"a": {"dtype": "f32", "init": values}}})
        assert shared.compile(scenario).buffers[0].init[5000] == middle


def test_the_listed_config_keys_are_all_that_the_compiler_names():
    names = re.compile(r"(?<!sim)gpu\.([\w.]+)")
    sources = Path(simgpu.__file__).with_name("kernel").rglob("*.py")
    assert {key for path in sources for key in names.findall(path.read_text())} == {*COMPILED_KEYS}
