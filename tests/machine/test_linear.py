"""A register that is held as a value and a stride computes what its 32 lanes would."""

from itertools import product

import numpy as np
import pytest

from tests.machine.support import run, scenario

STARTS = (0, -7, 90, 2**31 - 20, 2**32 - 20, 2**61 - 20, 2**63 - 20)
STRIDES = (1, -1, 3, 8, 2**15 - 1, 2**15)
OPERANDS = (1, -1, 3, 5, 31, 32, 0b1011111, 100, 255, 2**32 - 1)
THREADS = 64
RESULTS = THREADS * len(STARTS) * len(STRIDES) * len(OPERANDS)

CODE = """
slot = tid
for first in range({starts}):
    for second in range({strides}):
        x = {start} + tid * {stride}
        for third in range({operands}):
            k = {operand}
            y = ld(copy[0]) + x
            linear[slot] = {linear}
            by_lane[slot] = {by_lane}
            slot += n
"""


def chosen(counter, numbers):
    """A choice by a uniform counter stays uniform, where a loaded number would not."""
    return " + ".join(f"({counter} == {place}) * {each}" for place, each in enumerate(numbers))


@pytest.mark.parametrize(
    "expression",
    [
        *(f"x {sign} k" for sign in ("+", "-", "*", "//", "%", "&", "<", "<=", ">")),
        *("k - x", "x * x", "x * k + x", "x << (k & 63)", "x >> (k & 63)", "k % (x | 1)"),
        *("x < 100 - tid", "u32(x)", "i32(x) + k", "u32(x) * u32(k)", "u32(x) < u32(k)"),
        "u32(x) >> 3",
    ],
)
def test_it_matches_the_same_sum_on_loaded_values(expression):
    counts = {"starts": len(STARTS), "strides": len(STRIDES), "operands": len(OPERANDS)}
    code = CODE.format(
        **counts,
        start=chosen("first", STARTS),
        stride=f"({chosen('second', STRIDES)})",
        operand=chosen("third", OPERANDS),
        linear=expression,
        by_lane=expression.replace("x", "y"),
    )
    results = {"dtype": "i64", "count": RESULTS}
    zero = {"dtype": "i64", "count": 1}
    result = run(scenario(code, 1, THREADS, copy=zero, linear=results, by_lane=results))
    assert result.buffer("linear").any()
    assert np.array_equal(result.buffer("linear"), result.buffer("by_lane"))


@pytest.mark.parametrize(("start", "stride"), list(product((0, 31, 33, 62), (0, 1, -1, 2))))
def test_a_linear_index_is_checked_in_every_active_lane(start, stride):
    code = f"index = {start} + tid * {stride}\nif tid < 20:\n    red.add(a[index], 1)"
    indices = start + np.arange(20) * stride
    result = run(scenario(code, 1, 32, a=64) | {"expect": ["ok", "fault"]})
    if indices.min() >= 0 and indices.max() < 64:
        assert result.buffer("a").tolist() == np.bincount(indices, minlength=64).tolist()
    else:
        assert result.summary["outcome"][0] == "fault"
