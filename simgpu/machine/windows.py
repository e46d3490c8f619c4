"""How long each kind of component can run on its own: nothing reaches it any sooner."""

from typing import NamedTuple

from simgpu.spec.gpu import Gpu

#: Longer windows would only lengthen the crossbars' agendas.
LONGEST_WINDOW_CYCLES = 512
#: Where a crossbar lies along a path changes no round trip. There are few crossbars and many SMs
#: and slices, so the way out of one is made the longer, for packets and for credits.
SHARE_BEFORE_CROSSBAR = 0.17


class Legs(NamedTuple):
    """The cycles of a path, before and after its crossbar."""

    inward: float
    outward: float


class Windows(NamedTuple):
    """In whole cycles, the shortest latency toward each kind of component."""

    sms: int
    crossbars: int
    slices: int
    bridge: int
    controllers: int


def legs_of(latency_cycles: float) -> Legs:
    inward = max(1, int(latency_cycles * SHARE_BEFORE_CROSSBAR))
    return Legs(inward, latency_cycles - inward)


def longest_windows(gpu: Gpu, at_most: int | None) -> Windows:
    limit = min(at_most or LONGEST_WINDOW_CYCLES, LONGEST_WINDOW_CYCLES)
    interconnect, dram = legs_of(gpu.interconnect.latency_cycles), gpu.dram.latency_cycles / 2
    bridge = legs_of(gpu.l2.bridge_latency_cycles) if gpu.l2.pairs else Legs(limit, limit)
    return Windows(
        sms=int(min(interconnect.outward, gpu.dispatch.latency_cycles, limit)),
        crossbars=int(min(interconnect.inward, limit)),
        slices=int(min(interconnect.outward, bridge.outward, dram, limit)),
        bridge=int(min(bridge.inward, limit)),
        controllers=int(min(dram, limit)),
    )
