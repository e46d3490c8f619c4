"""A chip may slow its SMs while their tensor cores are in use."""

from collections.abc import Iterable

from simgpu.kernel.control_flow import Instructions, reachable
from simgpu.kernel.workload import Launch
from simgpu.spec.gpu import Gpu

#: These parts have clocks of their own, though their delays are given in the SMs' cycles.
_BEYOND_THE_SMS = ("dispatch", "interconnect", "tlb", "l2", "atomics", "dram")
_WIDEST_SLOWING_BITS = 32


def at_working_clock(gpu: Gpu, launches: Iterable[Launch]) -> Gpu:
    """The chip as it runs these launches."""
    share = gpu.sm.tensor_clock_share
    if share == 1 or not any(_slows_clock(each.program.instructions) for each in launches):
        return gpu
    parts = {"sm": gpu.sm.model_copy(update={"clock_mhz": gpu.sm.clock_mhz * share})}
    for name in _BEYOND_THE_SMS:
        part = getattr(gpu, name)
        delays = {key: value * share for key, value in part if key.endswith("_cycles")}
        parts[name] = part.model_copy(update=delays)
    return gpu.model_copy(update=parts)


def _slows_clock(code: Instructions) -> bool:
    """Products of f64 do not, nor do those that the launch's arguments rule out."""
    products = {
        at
        for at, each in enumerate(code)
        if each.product and each.product.d.bits <= _WIDEST_SLOWING_BITS
    }
    return bool(products and products & reachable(code, 0))
