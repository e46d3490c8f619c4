"""Cases whose cost is the simulation."""

import json
from collections.abc import Iterator
from typing import Any

from benchmarks.engine import Scenario, reference_case
from benchmarks.features.case import Case, compile_cuda, nothing
from simgpu.bundled import catalogue

#: No config was fitted with this seed.
SEED = 7
#: A case of each reference family, with the changes that make it small and large.
FAMILIES: dict[str, tuple[dict[str, int], ...]] = {
    "latency/atom.add.u64-warm": ({"reps": 300}, {"reps": 30_000}),
    "one_warp/red.add.f32-k32-s32": ({"reps": 300}, {"reps": 20_000}),
    "hot/red.max.u32-all-lanes": ({"reps": 1}, {"reps": 10}),
    "counters/red.add.f32-32-s8": ({"reps": 1}, {"reps": 5}),
    "coalesced/atom.add.f64": ({"reps": 1}, {"reps": 12}),
    "scattered/atom.add.f64": ({"reps": 1}, {"reps": 6}),
    "streaming/atom.add.f32": ({"reps": 2}, {"reps": 20}),
    "group_width/red.add.f64-g1-1GB": ({"reps": 1}, {"reps": 3}),
    "footprint/ld.cg.f32-1MB": ({"reps": 2}, {"reps": 24}),
    "scaling/st-scattered-132x32": ({"reps": 10}, {"reps": 200}),
    "stride/red.add-256-lines-4096B": ({"reps": 10}, {"reps": 200}),
    "burst/red-scattered-64": ({"burst": 3}, {"burst": 48}),
    "bystander/hot-131": ({"reps": 4}, {"reps": 48}),
    "shared/red.add.f32-2": ({"reps": 1}, {"reps": 2}),
    "apps/cas-loop-1024": ({"slots": 1000}, {"slots": 100}),
    "mixed/015": ({"reps": 8}, {"reps": 200}),
    "values/torn-points-v4": ({"reps": 2}, {"reps": 24}),
    "cuda/sum-warp-shuffle": ({},),
    "reports/ticket-lock-32": ({},),
    "reports/hot-key-38-percent": ({"share": 21},),
}
GROUP_BY = """
for j in range(gid, rows, n):
    key = ld(keys[j])
    red.add(sums[key], ld(values[j]))
    if key % 8 == 0:
        st(out[j], atom.add(counts[key], 1))
"""
CAS_LOOP = """
slot = hash(gid) % 50
old = ld.cg(words[slot])
while True:
    seen = atom.cas(words[slot], old, old + 3)
    if seen == old:
        break
    old = seen
"""
SPIN_LOCK = """
if lane == 0:
    while atom.cas(words[0], 0, 1) != 0:
        pass
    st(words[32], ld.cg(words[32]) + 1)
    fence()
    atom.exch(words[0], 0)
"""
SHARED_TILES = """
for turn in range(reps):
    tile[tid * 33 % 1024] = turn
    sync()
    red.add(tile[hash(gid + turn) % 1024], tile[tid])
    sync()
"""
ARITHMETIC = """
x = f32(gid)
for turn in range(reps):
    x = f32(x * 1.01 + hash(gid + turn) % 7) if (gid + turn) % 3 else x / 2
    x += shfl(x, lane ^ 1)
words[gid % 64] = x
"""


def launch(code: str, blocks: int, threads: int, **params: int) -> Scenario:
    buffers = {
        "words": {"dtype": "u32", "count": 64},
        "tile": {"dtype": "u32", "count": 1024, "space": "shared"},
    }
    kernel = {"blocks": blocks, "threads": threads, "code": code}
    return {"seed": SEED, "params": params, "buffers": buffers, "kernel": kernel}


def group_by(rows: int, **changes: Any) -> Scenario:
    """It streams, scatters and waits for replies, and runs on every chip."""
    return {
        "seed": SEED,
        "params": {"rows": rows},
        "buffers": {
            "keys": {"dtype": "u32", "count": "rows", "init": "hash(i) % 30011"},
            "values": {"dtype": "u32", "count": "rows", "init": "i % 100"},
            "out": {"dtype": "u32", "count": "rows"},
            "sums": {"dtype": "u32", "count": 30011},
            "counts": {"dtype": "u32", "count": 30011},
        },
        "kernel": {"blocks": "min(3 * sms, rows // 192 + 1)", "threads": 192, "code": GROUP_BY},
        **changes,
    }


def families() -> Iterator[Case]:
    cases = json.loads(catalogue("references")["h200"].read_text(encoding="utf-8"))["cases"]
    sources = {case["name"]: case["source"] for case in cases if "source" in case}
    for name, sizes in FAMILIES.items():
        for changes in sizes:
            scenario = reference_case(name, seed=SEED, cache="cold")
            scenario["params"] = scenario.get("params", {}) | changes
            prepare = nothing
            if name in sources:
                scenario["kernel"]["source"] = sources[name]
                prepare = compile_cuda
            label = "".join(f", {key} {value:,}" for key, value in changes.items())
            yield Case(f"`{name}`{label}", scenario, prepare=prepare)


def chips() -> Iterator[Case]:
    for gpu in catalogue("configs"):
        for rows in 5000, 400_000:
            yield Case(f"{gpu}, {rows:,} rows", group_by(rows, gpu=gpu), unit="request")


def warm() -> Iterator[Case]:
    for rows in 5000, 400_000:
        yield Case(f"{rows:,} rows", group_by(rows, cache="warm"), unit="request")


def loops() -> Iterator[Case]:
    for blocks in 2, 40:
        yield Case(f"CAS loop, {blocks} blocks", launch(CAS_LOOP, blocks, 128), unit="request")
    for blocks in 2, 100:
        yield Case(f"spin lock, {blocks} blocks", launch(SPIN_LOCK, blocks, 128), unit="request")
    for blocks in 2, 1000:
        scenario = launch("while ld.volatile(words[0]) == 0:\n    pass", blocks, 256)
        yield Case(f"a hang, {blocks:,} blocks", scenario | {"expect": ["hang"]}, unit="request")
    for blocks in 4, 600:
        yield Case(f"shared memory, {blocks} blocks", launch(SHARED_TILES, blocks, 256, reps=30))
    for blocks in 4, 600:
        yield Case(f"arithmetic, {blocks} blocks", launch(ARITHMETIC, blocks, 256, reps=30))


def grids() -> Iterator[Case]:
    for blocks in 1000, 500_000:
        scenario = launch("red.add(words[bid % 64], 1)", blocks, 1)
        yield Case("blocks of one thread", scenario, blocks, "block")
    for blocks in 1000, 50_000:
        scenario = launch("if gid < 64:\n    words[gid] = 1", blocks, 256)
        yield Case("blocks that leave at once", scenario, blocks, "block")


def idle() -> Iterator[Case]:
    """The cost should follow neither the cycles nor the SMs in which nothing happens."""
    for pause in 10, 10_000, 200_000:
        code = f"for turn in range(1000):\n    work({pause})\n    red.add(words[0], 1)"
        yield Case(f"pauses of {pause:,} instructions", launch(code, 1, 32), 1000, "pause")
    code = "for turn in range(20000):\n    wait(atom.add(words[0], 1))"
    for sms in 2, 132, 1024:
        scenario = launch(code, 1, 32) | {"set": {"sm.count": sms}}
        yield Case(f"one warp on {sms:,} SMs", scenario, unit="request")
    yield Case("nothing on 1,024 SMs", launch("pass", 1, 1) | {"set": {"sm.count": 1024}}, 1, "run")


PARTS = (families, chips, warm, loops, grids, idle)
