"""A quick, fixed sample of the measured cases, so that accuracy cannot change unseen.

A miss is pinned like any other figure. When one closes, its test fails too: note the new figure,
and take the case off the list of known misses in docs/accuracy.md.
"""

import math
import re
from functools import cache

import pytest

import simgpu
from simgpu.studies.validate import read_reference

#: How far each case lies below or above the card's low-to-high range, in percent of the median.
PINS = {
    "h200": {
        "latency/atom.add.u32-warm": 0,
        "latency/ld.cg.u32-cold": 0,
        "one_warp/red.add.u32-k32-s1": 0.5,
        "one_warp/atom.add.f32-k32-s32": -5,
        "hot/red.add.u32-all-lanes": 0,
        "hot/atom.add.f32-consecutive": -0.5,
        "counters/red.add.u32-128-s1": 4,
        "coalesced/atom.cas.u32": -4,
        "scattered/red.add.u32": 0,
        "streaming/st.v4.f32": 4.5,
        "group_width/red.add.f32-g16-1GB": 2,
        "footprint/red.add.f32-1MB": 0,
        "scaling/red.add-coalesced-4x1024": 0,
        "stride/red.add-16-lines-2097152B": 0.5,
        "burst/red-hot-256": 0.5,
        "bystander/hot-1": 0,
        "shared/red.add.u32-32": 0,
        "apps/spin-lock-1": 0,
        "mixed/002": -1,
        "values/inc-one-warp": 0,
        "values/torn-points-two-v2": -3.5,
        "cuda/sum-every-thread": 0,
        "reports/ticket-lock-32": -4.5,
        "reports/row-counters-1024": -0.5,
    },
    "h100": {
        "latency/ld.cg.u32-cold": 0,
        "hot/red.add.u32-all-lanes": 0.5,
        "scaling/ld.cg-coalesced-4x1024": -19.5,
        "burst/red-hot-256": 0.5,
        "bystander/hot-64": 55.5,
        "apps/spin-lock-1": -12.5,
        "mixed/002": -4.5,
    },
    # Chosen for being quick to simulate. Fit nothing to them, or the set is no longer blind.
    "h200-unseen": {"unseen/026": 2, "unseen/027": 0, "unseen/030": 0},
    "h200-probes": {"launch/one-store": 0, "branch/short-1-in-4": 6.5},
    "h200-waits": {
        "hit/4_8-128-t32": -2,
        "store/32-4-0-128": -6,
        "turn/64-64": -3.5,
        "floats/f32-across-t128": -47,
        "floats/f32-warp-t512": 1,
        "floats/f64-own-t32": -3.5,
        "divide/div-f32-zero-t32": -4,
        "divide/sqrt-f32-tiny-t32": -72,
        "divide/div-f64-usual-t32": -1,
        "rounds/256-256-1-b1": 5.5,
        "fills/shuffle-4": -0.5,
        "fences/sc_sys-b132-t512-0": -4,
        "collide/g32-64KB-lines": 0,
        "retire/1056-last": 0,
        "turns/log_f32-b132-t512": -1,
        "landing/4-pitch-128": -4.5,
        "naps/512": 0,
    },
    "h200-kernels": {
        "studied/attend_one_token": -2.5,
        "programs/julia_escape": 0,
        "programs/biquad_equaliser": -5,
        "held/pointwise_int8": 1,  # shared loads that ptxas drops as repeats
        "held/cosine_blocks": 3,  # constant loads that it joins
        "held/colour_graph": -5,  # a store on the way out of a loop
        "held/skin_vertices": -2,  # stores to a struct's fields, from a full queue
        "held/correlate_antennas": -6.5,  # `wmma` loads in the order of the machine code
        "held/nearest_codeword": -13,  # loads that ptxas moves behind a `wgmma`
    },
    "gtx275": {"coalesced/red-1": -33},
    "k20x": {"atomic_latency/global-32": -87},
}
#: These state a tolerance, so a miss is reported as a problem.
PUBLISHED = ("gtx275", "k20x")
#: By how many points a case may move.
SLACK = 2
COUNTER_LIMITS = {"l2_requests": 2, "dram_sectors_read": 15, "dram_sectors_written": 15}


@cache
def sample(reference):
    match = f"^({'|'.join(map(re.escape, PINS[reference]))})$"
    return simgpu.validate(cases=reference, match=match, progress=False)


def test_the_sample_covers_every_family():
    families = {case.family for case in read_reference("h200").cases}
    assert {name.partition("/")[0] for name in PINS["h200"]} == families


@pytest.mark.parametrize(
    ("reference", "name"), [(reference, name) for reference in PINS for name in PINS[reference]]
)
def test_a_case_is_as_far_off_as_it_was(reference, name):
    if name in sample(reference).skipped:
        pytest.skip("needs the cuda extra")
    [case] = sample(reference).tables["cases"].filter(case=name).to_dicts()
    assert case["outside"] is not None, case["problem"]
    distance = math.copysign(100 * case["outside"], case["error"])
    assert distance == pytest.approx(PINS[reference][name], abs=SLACK)
    assert case["problem"] is None or reference in PUBLISHED


@pytest.mark.parametrize("counter", COUNTER_LIMITS)
def test_counts_match_the_profilers(counter):
    errors = sample("h200").tables["counters"].filter(counter=counter)["error"]
    assert 100 * errors.abs().max() <= COUNTER_LIMITS[counter]


@pytest.mark.parametrize("gpu", ["t4", "rtx3090", "rtx4090", "l40s", "rtx5090", "b200"])
def test_a_recent_card_has_its_published_latencies(gpu):
    validation = simgpu.validate(gpu, match="latency/(l1|l2|dram)", progress=False)
    assert validation.tables["cases"]["passed"].to_list() == [True] * 3
