"""Kernels given as PTX: unusual constructs, Numba's conventions, and damaged files."""

import random
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from simgpu import ScenarioError
from simgpu.kernel import compile_workload
from simgpu.kernel.ptx.reading import nvcc
from simgpu.spec import load_scenario

SAMPLE = Path(__file__).with_name("sample.ptx")
HEADER = ".version 8.0\n.target sm_90\n.address_size 64\n"


@pytest.fixture(autouse=True)
def no_compiler(monkeypatch):
    monkeypatch.delattr(nvcc, "find_toolkit")


def test_sample(launch):
    rows = launch({"file": SAMPLE}, 1, 64, data=np.zeros(512, "u4"), scale=2).buffer("data")
    rows, thread = rows.reshape(64, 8), np.arange(64)
    assert list(rows[:, 0]) == list(np.where(thread % 2, 20, 3 * thread))
    assert list(rows[:, 1]) == list(np.where(thread % 2, 303, 304))
    assert rows[:, 2:4].view("f4").tolist() == [[2, -1.5]] * 64
    assert rows[:, 4:].tolist() == [[64, 0, 64, 0]] * 64


def test_a_buffer_stands_for_a_whole_numba_array(launch):
    symbol = "_ZN8__main__4lastB2v1B4cw51E5ArrayIiLi2E1C7mutable7alignedE"
    parameters = ", ".join(f".param .u64 p{i}" for i in range(9))
    copies = "".join(
        f"ld.param.u32 x, [p{i}]; st.u32 [data+{4 * i}], x;" for i in (2, 3, 5, 6, 7, 8)
    )
    body = f".reg .b32 x; .reg .b64 data; ld.param.u64 data, [p4]; {copies}"
    kernel = {"file": "k.ptx", "source": f"{HEADER}.entry {symbol}({parameters}) {{ {body} }}"}
    args = [["x", {"i64": 4}, {"i64": 3}]]
    result = launch({**kernel, "name": "last", "args": args}, x=np.zeros(12, "i4"))
    assert list(result.buffer("x")[2:9]) == [12, 4, 0, 4, 3, 12, 4]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("tex.1d.v4.f32.s32 {a, a, a, a}, [t, {a}]", "textures and surfaces are not simulated"),
        ("ld.shared::gpu.u32 a, [a]", "ld.shared::gpu.u32 is not supported"),
        ("bar.sync 1, 48", "not a multiple of 32"),
        ("add.u32 a, a", "cannot take 2 operands"),
        ("mov.u32 a, %galaxyid.x", "%galaxyid.x, which is not declared"),
        ("bra nowhere", "'nowhere', which is not a label"),
        ("add.u32 a, a, 1 2", "expected ',' or ';'"),
        ("{" * 99 + "}" * 99, "nested more than"),
    ],
)
def test_refusals_name_the_instruction_and_its_line(launch, statement, message):
    source = f"{HEADER}.entry k() {{\n.reg .b32 a;\n{statement};\n}}"
    with pytest.raises(ScenarioError, match=rf"^k\.ptx:6: .*{message}"):
        launch({"file": "k.ptx", "source": source})


def mutated(pieces, rng):
    pieces = list(pieces)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(pieces))
        alike = [each for each in pieces if each[:1] == pieces[at][:1]]
        odd = [
            "",
            "-1",
            "0",
            "_",
            "9" * 30,
            "{}",
            "()",
            "[0]",
            "!",
            "|",
            ".pred",
            ".b128",
            "\0",
            "é",
            "/*",
        ]
        pieces[at] = rng.choice(rng.choice([pieces, alike, alike, odd]))
    return "".join(pieces)


def test_damaged_ptx_is_refused_or_translated():
    kernel = {"file": SAMPLE, "blocks": 1, "threads": 64, "args": ["data", 2]}
    scenario = load_scenario(
        {"buffers": {"data": {"dtype": "u32", "count": 512}}, "kernel": kernel}
    )
    [kernel], rng, refused = scenario.kernels, random.Random(1), 0
    pieces = re.findall(r"\s*[.%]?\w+|\s*\S", SAMPLE.read_text())
    for _ in range(600):
        damaged = replace(kernel, source=replace(kernel.source, text=mutated(pieces, rng)))
        try:
            compile_workload(replace(scenario, kernels=(damaged,)))
        except ScenarioError:
            refused += 1
    assert 300 < refused < 600


@pytest.mark.parametrize("kind", ["bf16", "bf16x2"])
def test_a_fused_bf16_is_rounded_once(launch, kind):
    bits = 16 if kind == "bf16" else 32
    source = f""".version 8.0 .target sm_90 .address_size 64
        .entry fuse(.param .u64 data) {{
        .reg .b64 at; .reg .b32 thread; .reg .b{bits} a, b, c, d;
        ld.param.u64 at, [data]; mov.u32 thread, %tid.x; mad.wide.u32 at, thread, {bits // 8}, at;
        ld.global.b{bits} a, [at]; ld.global.b{bits} b, [at+2048]; ld.global.b{bits} c, [at+4096];
        fma.rn.{kind} d, a, b, c; st.global.b{bits} [at], d; }}"""
    data = np.random.default_rng(0).integers(0x3C00, 0x4200, (3, 1024)).astype("u2")
    data[1, ::2] |= 0x8000
    data[:, 5] = 0x3F88, 0x3F88, 0x3080  # In f32, the sum is a tie. It is just above that.
    a, b, c = (data.astype("u4") << 16).view("f4").astype(float)
    fraction, exponent = np.frexp(a * b + c)
    expected = np.ldexp(np.rint(fraction * 2**8), exponent - 8).astype("f4").view("u4") >> 16
    result = launch({"file": "fuse.ptx", "source": source}, 1, 1024 * 16 // bits, data=data)
    assert result.buffer("data", 0, 1024).tolist() == expected.tolist()


def test_stores_of_bytes_merge_and_leave_their_neighbours_alone(launch):
    source = """.version 8.0 .target sm_90 .address_size 64
        .entry fields(.param .u64 bytes) {
        .reg .b64 at; .reg .b32 thread; ld.param.u64 at, [bytes]; mov.u32 thread, %tid.x;
        mad.wide.u32 at, thread, 16, at;
        st.global.u32 [at], 0x04030201; st.global.u8 [at+1], 5; st.global.u16 [at+6], 0x0706;
        st.global.u32 [at+8], 0x08080808; st.global.u8 [at+15], thread; }"""
    result = launch({"file": "fields.ptx", "source": source}, 1, 8, bytes=np.full(128, 9, "u1"))
    fields = [1, 5, 3, 4, 9, 9, 6, 7, 8, 8, 8, 8, 9, 9, 9]
    assert result.buffer("bytes").tolist() == [each for n in range(8) for each in (*fields, n)]
    assert result.summary["requests"].item() == 1
