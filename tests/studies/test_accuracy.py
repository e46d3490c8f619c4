"""A quick, fixed sample of each family of H200 cases, so that accuracy cannot slip unseen."""

import re

import pytest

import simgpu
from simgpu.studies.validate import read_reference

#: The most by which each case may lie outside the card's low-to-high range, in percent: its
#: present distance and two points more.
LIMITS = {
    "latency/atom.add.u32-warm": 2,
    "latency/ld.cg.u32-cold": 3,
    "one_warp/red.add.u32-k32-s1": 3,
    "one_warp/atom.add.f32-k32-s32": 8,
    "hot/red.add.u32-all-lanes": 2,
    "hot/atom.add.f32-consecutive": 3,
    "counters/red.add.u32-128-s1": 6,
    "coalesced/atom.cas.u32": 6,
    "scattered/red.add.u32": 2,
    "streaming/st.v4.f32": 7,
    "group_width/red.add.f32-g16-1GB": 6,
    "footprint/red.add.f32-1MB": 2,
    "scaling/red.add-coalesced-4x1024": 2,
    "scaling/st-scattered-4x1024": 3,
    "stride/red.add-16-lines-512B": 2,
    "burst/red-hot-256": 3,
    "bystander/hot-1": 2,
    "shared/red.add.u32-32": 3,
    "apps/spin-lock-1": 2,
    "mixed/002": 4,
    "mixed/012": 4,
    "values/inc-one-warp": 0,
    "cuda/sum-every-thread": 3,
    "reports/ticket-lock-32": 7,
    "reports/row-counters-1024": 3,
}
COUNTER_LIMITS = {"l2_requests": 2, "dram_sectors_read": 15, "dram_sectors_written": 15}


@pytest.fixture(scope="module")
def sample():
    return simgpu.validate("h200", match=f"^({'|'.join(map(re.escape, LIMITS))})$")


def test_the_sample_covers_every_family():
    families = {case.family for case in read_reference("h200").cases}
    assert {name.partition("/")[0] for name in LIMITS} == families


@pytest.mark.parametrize("name", LIMITS)
def test_a_case_stays_within_its_limit(sample, name):
    if name in sample.skipped:
        pytest.skip("needs the cuda extra")
    [case] = sample.tables["cases"].filter(case=name).to_dicts()
    assert case["problem"] is None
    assert 100 * case["outside"] <= LIMITS[name], f"the error is {case['error']:+.1%}"


@pytest.mark.parametrize("counter", COUNTER_LIMITS)
def test_counts_match_the_profilers(sample, counter):
    errors = sample.tables["counters"].filter(counter=counter)["error"]
    assert 100 * errors.abs().max() <= COUNTER_LIMITS[counter]
