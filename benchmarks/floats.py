"""What a float instruction costs the host in each format, beside f32.

From the repository's root: python -m benchmarks.floats. The aim for halves is 1.5 times at most.
"""

import sys

import simgpu
from benchmarks.costs import cpu_seconds

AIM = 1.5
REPEATS = 2
BLOCKS, THREADS, PASSES, UNROLLED = 132, 256, 200, 16
#: The width of a register, and an instruction on x, y and z.
INSTRUCTIONS = {
    "f32": (32, "fma.rn.f32 x, x, y, z"),
    "f32, flushed": (32, "fma.rn.ftz.f32 x, x, y, z"),
    "f32, downward": (32, "fma.rm.f32 x, x, y, z"),
    "f32 max": (32, "max.f32 x, x, y"),
    "f64": (64, "fma.rn.f64 x, x, y, z"),
    "f16": (16, "fma.rn.f16 x, x, y, z"),
    "bf16": (16, "fma.rn.bf16 x, x, y, z"),
    "f16x2": (32, "fma.rn.f16x2 x, x, y, z"),
    "bf16x2": (32, "fma.rn.bf16x2 x, x, y, z"),
}
SOURCE = """.version 8.0 .target sm_90 .address_size 64
.entry chain(.param .u64 data) {{
  .reg .b{bits} x, y, z; .reg .b32 i; .reg .b64 at; .reg .pred more;
  ld.param.u64 at, [data]; mov.u32 i, %tid.x; mad.wide.u32 at, i, 8, at;
  ld.global.b{bits} x, [at]; ld.global.b{bits} y, [at+8]; ld.global.b{bits} z, [at+16];
  mov.u32 i, 0;
again:
  {body}
  add.u32 i, i, 1; setp.lt.u32 more, i, {passes}; @more bra again;
  st.global.b{bits} [at+8192], x;
}}"""
#: Read in any of the formats, these bits are a normal number below one.
FRACTIONS = "hash(i) % 0x400 + 0x3800"


def nanoseconds(bits: int, instruction: str) -> float:
    """The least CPU time of a run, per instruction of a warp."""
    source = SOURCE.format(bits=bits, body=f"{instruction};" * UNROLLED, passes=PASSES)
    kernel = {"file": "chain.ptx", "source": source, "args": ["data"]}
    scenario = {
        "buffers": {"data": {"dtype": "u16", "count": 8192, "init": FRACTIONS}},
        "kernel": {"blocks": BLOCKS, "threads": THREADS, **kernel},
        "set": {"machine_seed": 0},  # Or other placements would be timed too.
    }
    seconds = min(cpu_seconds(simgpu.run, scenario) for _ in range(REPEATS))
    return 1e9 * seconds / (BLOCKS * THREADS // 32 * PASSES * UNROLLED)


def main() -> None:
    costs = {name: nanoseconds(*each) for name, each in INSTRUCTIONS.items()}
    for name, cost in costs.items():
        print(f"{name:<16}{cost:>8.0f} ns{cost / costs['f32']:>8.2f}")
    sys.exit(max(cost for name, cost in costs.items() if "f16" in name) > AIM * costs["f32"])


if __name__ == "__main__":
    main()
