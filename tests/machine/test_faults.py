"""A fault names its line, thread, buffer and index."""

import pytest

import simgpu
from tests.machine.support import kernel, run, scenario, shared


def fault(code, blocks=2, changes=None):
    local = {"dtype": "u32", "count": 4, "space": "local"}
    with pytest.raises(simgpu.KernelFault) as caught:
        run(scenario(code, blocks, a=64, odd=7, s=shared(32), own=local), changes)
    return str(caught.value)


@pytest.mark.parametrize(
    ("statement", "what", "who"),
    [
        ("a[gid + 1] = 1", "out of bounds: a[64], but a has 64 elements", "thread 31 of block 1"),
        ("ld(a[tid - 1])", "out of bounds: a[-1]", "thread 0 of block 0"),
        ("red.add(a[bid << 62], 1)", f"out of bounds: a[{2**62}]", "thread 0 of block 1"),
        ("atom.add(s[tid + 3], 1)", "out of bounds: s[32], but s has 32", "thread 29 of block 0"),
        ("own[tid] = 1", "out of bounds: own[4]", "thread 4 of block 0"),
        ("st.v4(odd[bid * 4], 1, 2, 3, 4)", "odd[4] (16 bytes), but odd has 7", "block 1"),
        ("st.v2(a[tid], 1, 2)", "misaligned access: a[1] is not on a boundary of 8", "thread 1 "),
        ("atomicAdd(generic(s[tid] if bid else a[tid * 4]), 1)", "a[64]", "thread 16 of block 0"),
        ("a[0] = slice_of(a[tid * 4])", "out of bounds: a[64]", "thread 16 of block 0"),
        ("a[tid] = 1 // (gid - 37)", "division by zero", "thread 5 of block 1"),
        ("a[tid] = 1 % (gid - 37)", "division by zero", "thread 5 of block 1"),
    ],
)
def test_the_message(statement, what, who):
    message = fault(f"work(1)\n{statement}")
    assert message.startswith("<scenario>:2: ")
    assert what in message
    assert who in message


def test_the_line_is_named_once():
    expected = "<scenario>:2: division by zero, in thread 5 of block 1 (gid 37)"
    assert fault("work(1)\na[tid] = 1 // (gid - 37)") == expected


def test_the_earliest_fault_is_the_one_reported():
    assert "a[103]" in fault("work(400 - 100 * bid)\na[100 + bid] = 1", blocks=4)


def test_a_fault_in_a_later_kernel_counts_that_kernels_threads():
    message = fault([kernel("a[0] = 1", 1, 32), kernel("a[gid] = 1", 2, 50)])
    assert "thread 14 of block 1 (gid 64)" in message


def test_lanes_that_are_switched_off_cannot_fault():
    code = "if 0 < gid < 64:\n    a[gid] = 64 // gid"
    assert run(scenario(code, 4, a=64)).buffer("a")[:4].tolist() == [0, 64, 32, 21]


def test_an_expected_fault_keeps_what_was_written_before_it():
    description = scenario("a[0] = 5\nfence()\na[tid + 1] = 1", a=1) | {"expect": ["fault"]}
    result = run(description)
    assert result.summary["outcome"].item() == "fault"
    assert result.buffer("a").tolist() == [5]


PTX = """
.version 7.0
.target sm_70
.address_size 64
.visible .entry k(.param .u64 a) {{
    .reg .b32 %r<2>;
    .reg .b64 %rd<3>;
    .local .align 4 .b8 own[4];
    ld.param.u64 %rd1, [a];
    {}
    ret;
}}
"""


@pytest.mark.parametrize(
    ("statements", "what"),
    [
        ("mov.u64 %rd2, 0; st.global.u32 [%rd2], 1;", "the pointer 0x0 is outside every buffer"),
        ("st.global.u32 [%rd1+256], 1;", "out of bounds: a[64]"),
        ("st.global.u32 [%rd1+6], 1;", "misaligned access: a[1] + 2 bytes"),
        ("mov.u64 %rd2, own; st.global.u32 [%rd2], 1;", "cannot reach local memory"),
        ("cvta.local.u64 %rd2, own; atom.add.u32 %r1, [%rd2], 1;", "an atomic on local memory"),
        ("trap;", "trap"),
    ],
)
def test_faults_that_only_pointers_can_cause(statements, what):
    launch = {"file": "k.ptx", "source": PTX.format(statements), "blocks": 1, "threads": 1}
    message = fault({**launch, "args": ["a"]})
    assert message.startswith("k.ptx:10: ")
    assert what in message
