"""What in the code loads the limit, and what to do about it."""

from simgpu.results.console import counted
from simgpu.results.verdict import arithmetic, contention, traffic
from simgpu.results.verdict.case import NOTABLE, Case, Cause, open_case
from simgpu.results.verdict.evidence import Evidence
from simgpu.results.verdict.limits import Limit, busiest_unit

#: Each looks for one pattern in the accesses. The first that finds its own gives the cause.
TESTS = (
    contention.cas_retries,
    contention.bank_conflicts,
    traffic.local_memory,
    contention.constant_cache,
    traffic.tlb,
    traffic.micro_tlb,
    contention.hot_word,
    contention.camping,
    traffic.footprint,
    traffic.flooding,
    traffic.wasted_sectors,
    traffic.near_limit,
)
#: The SMs that finish late are stragglers if they are at most this share of those in use.
STRAGGLERS = 1 / 8
#: An SM is full if it holds this share of the warps that it can, on average.
FULL = 0.7


def find_cause(evidence: Evidence, limit: Limit) -> Cause:
    if limit.load and limit.load.resource == "dispatcher":
        return Cause("none", None, "", "Give each block more work, and launch fewer.")
    case = open_case(evidence, limit)
    return (
        _tail(evidence, limit, case)
        or _pattern(case)
        or _pattern_short_of_limit(evidence, limit)
        or _plain(evidence, limit, case)
    )


def _pattern(case: Case | None) -> Cause | None:
    return next(filter(None, (test(case) for test in TESTS)), None) if case else None


def _pattern_short_of_limit(evidence: Evidence, limit: Limit) -> Cause | None:
    """With too few warps to saturate a unit, its work still lengthens each of their waits."""
    busiest = busiest_unit(evidence)
    waiting = 1 - evidence.time_shares.running
    if limit.load is None and busiest.load and min(busiest.load.peak, waiting) >= NOTABLE:
        return _pattern(open_case(evidence, busiest))
    return None


def _tail(evidence: Evidence, limit: Limit, case: Case | None) -> Cause | None:
    """Only a phase can show one: over a whole run, the stragglers' work is lost in the rest."""
    if not evidence.is_part or limit.is_addressed:
        return None
    late, used = evidence.warp_time["late_sms"], len(evidence.used_sms)
    if late > STRAGGLERS * used:
        return None
    if not late or 2 * evidence.warp_time["draining"] > evidence.cycles:
        return None  # Only writes are left.
    line = arithmetic.busiest_line(evidence, limit) if limit.bottleneck == "issue" else None
    if not (blamed := line or (case.culprit if case else None)):
        return None
    works = "works" if late == 1 else "work"
    return Cause(
        "tail",
        blamed,
        f"Only {late} of the {used} SMs still {works}, most of all on {evidence.name(blamed)}.",
        "Share that work among more blocks, and start the longest first.",
    )


def _plain(evidence: Evidence, limit: Limit, case: Case | None) -> Cause:
    advice = _more_warps(evidence, limit) or limit.kind.advice
    if limit.bottleneck == "issue":
        return arithmetic.blame(evidence, limit, advice)
    if limit.bottleneck == "latency" and evidence.waits_at_fences:
        line = max(evidence.lines, key=evidence.stalls_beside_accesses)
        finding = f"Most of that is at fences, such as that on {evidence.name(line)}."
        return Cause("none", line, finding, "Write more between two fences, or ask for less order.")
    if case is None:
        return Cause("none", None, "", advice)
    return Cause("none", case.culprit, _plain_finding(case), advice)


def _more_warps(evidence: Evidence, limit: Limit) -> str | None:
    """Advice for a kernel that leaves SMs idle, or waits though they are full."""
    used, sm = len(evidence.used_sms), evidence.gpu.sm
    if 2 * used <= sm.count and (limit.load is None or limit.is_within_sm):
        return f"It uses {counted(used, 'SM')} of {sm.count}, so share the work among more blocks."
    if (
        limit.bottleneck == "latency"
        and evidence.warp_time["resident_warps"] >= FULL * sm.max_warps
    ):
        return (
            "The SMs are full, so each thread needs more in flight: wider accesses, or several "
            "before the first is used."
        )
    return None


def _plain_finding(case: Case) -> str:
    culprit = case.culprit
    start = f"{case.name(culprit)}, to {culprit.buffer},"
    if case.limit.bottleneck == "latency":
        return f"{start} holds it up longest, at {culprit.latency_mean:,.0f} cycles a time."
    share = case.weigh(culprit) / max(1, sum(map(case.weigh, case.evidence.accesses)))
    return f"{start} makes {share:.0%} of that load."
