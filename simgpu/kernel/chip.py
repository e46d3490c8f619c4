"""What a chip must have to run a kernel."""

from simgpu.errors import Unsupported
from simgpu.spec.gpu import Gpu

WARP_SIZE = 32
ALL_LANES = 2**WARP_SIZE - 1
#: Of a block.
BARRIER_COUNT = 16
GENERIC_ADDRESSES_SINCE = 20
CLUSTERS_SINCE = 90
MAX_CLUSTER_BLOCKS = 16
#: All that compiling reads of a config. A sweep over any other key compiles once.
COMPILED_KEYS = (
    *("issue.costs", "instruction_cache.size_bytes"),
    *("name", "compute_capability", "l2.slices", "load_store.indivisible_bytes"),
    *("sm.count", "sm.max_warps", "sm.max_threads_per_block", "sm.registers"),
    *("sm.max_blocks", "shared_memory.size_bytes", "l1.size_bytes", "l1.unified_bytes"),
    "interconnect.sms_per_cluster",
)


def warps_for(threads: int) -> int:
    return -(-threads // WARP_SIZE)


def too_old(gpu: Gpu, capability: int, feature: str, place: str) -> str:
    """The message for a chip that lacks `feature`, which is used at `place` (file:line)."""
    return (
        f"{place}: {feature} needs sm_{capability} or later, "
        f"and {gpu.name} is sm_{gpu.compute_capability}"
    )


def require(gpu: Gpu, capability: int, feature: str, place: str) -> None:
    """Refuse `feature` on chips older than `capability`."""
    if gpu.compute_capability < capability:
        raise Unsupported(too_old(gpu, capability, feature, place))
