"""Wrong kernels get one message with the place and the cause."""

import contextlib
import gc
import random
import re

import pytest

from simgpu import ScenarioError
from simgpu.errors import Unsupported
from simgpu.kernel import compile_workload
from simgpu.spec import load_scenario
from tests.kernel.random_kernels import random_scenario
from tests.kernel.support import launch, scenario, shared


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("a[gdi] = 1", "unknown name 'gdi'; did you mean 'gid'?"),
        ("bin[0] = 1", "unknown buffer 'bin'; did you mean 'bins'?"),
        ("red.ad(a[0], 1)", "unknown function 'red.ad'; did you mean 'red.add'?"),
        ("atomicadd(a[0], 1)", "did you mean 'atomicAdd'?"),
        ("red.and(a[0], 1)", "write and_ or or_"),
        ("atomicAdd(&a[0], 1)", "without &"),
        ("red.exch(a[0], 1)", "use atom.exch"),
        ("red.add(a[0])", "red.add() takes 2 arguments, not 1"),
        ("red.add(a, 1)", "expected an element of a buffer"),
        ("x = red.add(a[0], 1)", "gives no value"),
        ("x = ld.v2(a[0])", "gives 2 values"),
        ("x = a + 1", "'a' is a buffer"),
        ("a = 1", "'a' is a buffer"),
        ("a[tid / 2] = 1", "an index must be an integer"),
        ("x = tid & 0.5", "must be an integer"),
        ("s += 1", "'s' has no value yet"),
        ("for i in range(4): s += 1", "'s' has no value yet"),
        ("if flag: pass", "'flag' is the text 'no'"),
        ("x = bits(1, f33)", "unknown name 'f33'"),
        ("x = bits(1, flag)", "unknown dtype 'no'"),
        ("sync", "does nothing"),
        ("a[0] == 1", "only compares"),
        ("break", "outside any loop"),
        ("return 1", "not allowed"),
        ("import os", "not allowed"),
        ("x = ().__class__", "not allowed"),
        ("for i in a: pass", "range() or unroll()"),
        ("for i in range(0, 4, 0): pass", "step of range() is zero"),
        ("for i in unroll(tid): pass", "constant bounds"),
        ("for i in unroll(10**15): pass", "once unrolled"),
        ("x = 0x1FFFFFFFFFFFFFFFF", "does not fit in 64 bits"),
        ("x = " + "-" * 150 + "tid", "nest at most"),
        ("st(a[0] if lane else bins[0], 1)", "mixes u32 and f32"),
        ("x = (1 +", "never closed"),
    ],
)
def test_the_message_names_the_line_and_the_cause(code, message):
    wrong = scenario(f"pass\n{code}", params={"flag": "no"}, a="u32", bins="f32")
    with pytest.raises(ScenarioError, match=f":2: .*{re.escape(message)}"):
        launch(wrong)


def test_lines_are_those_of_the_file(tmp_path):
    path = tmp_path / "wrong.yaml"
    path.write_text("kernel:\n  blocks: 1\n  threads: 1\n  code: |\n    x = 1\n\n    y = z\n")
    with pytest.raises(ScenarioError, match=r"wrong\.yaml:7: unknown name 'z'"):
        launch(path)


def test_a_param_may_not_take_a_built_in_name():
    with pytest.raises(ScenarioError, match=r"param 'n'.*built-in"):
        launch(scenario("pass", params={"n": 4}))


def test_a_block_must_fit_an_sm():
    with pytest.raises(Unsupported, match="2,048 threads per block, and h200 allows 1,024"):
        launch(scenario("pass", 2048))
    with pytest.raises(Unsupported, match="400,000 bytes of shared memory"):
        launch(scenario("s[0] = 1", s=shared("u32", 100_000)))


def test_a_shared_buffer_that_the_kernel_does_not_use_takes_no_room():
    assert launch(scenario("pass", s=shared("u32", 100_000))).private_buffers == ()


@pytest.mark.parametrize(
    "code",
    [
        "x = tid\nfor i in unroll(1500):\n  x = hash(x) + a[i % 256]\na[0] = x",
        "x = tid\n" + "x = x * x + x\n" * 1000 + "a[x] = 1",
        "".join(f"{' ' * at}for i{at} in range(2):\n" for at in range(18)) + " " * 18 + "x = 0.5",
        "a[0] = " + "abs(" * 40 + "tid - 3" + ")" * 40,
    ],
    ids=["unrolled", "chain", "nested", "shared"],
)
def test_large_kernels_compile(code):
    assert launch(scenario(code, a="u32")).program.register_count


TOKENS = r"\w+|\n *| +|."
SPLICES = ["lambda", ":=", "*", "**", "None", "'x'", "[", "]", ":", ",", "...", "1j", "1e999", "\0"]
SPLICES += ["@", "is", "in", "del", "f32", "range", "generic", "unroll", "\t", "é", "else", ".v4"]


def test_damaged_kernels_compile_or_get_a_message():
    generator, compiled = random.Random(0), 0
    for _ in range(25):
        description = random_scenario(generator)
        tokens = re.findall(TOKENS, description["kernel"]["code"])
        for _ in range(16):
            damaged = list(tokens)
            at = generator.randrange(len(tokens))
            alike = [token for token in tokens if token.isalnum() == tokens[at].isalnum()]
            damaged[at] = generator.choice(generator.choice([alike, alike, SPLICES]))
            description["kernel"]["code"] = "".join(damaged)
            with contextlib.suppress(ScenarioError):
                compiled += bool(launch(description))
    assert 20 < compiled < 380


def test_a_refused_kernel_leaves_the_garbage_collector_on():
    with pytest.raises(ScenarioError):
        compile_workload(load_scenario({"kernel": {"blocks": 1, "threads": 1, "code": "x = y"}}))
    assert gc.isenabled()
