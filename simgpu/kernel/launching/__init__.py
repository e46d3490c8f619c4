"""What CUDA does with a launch: whether it takes it, and how many blocks an SM then holds."""

from simgpu.kernel.launching.admission import (
    CudaError,
    LaunchRefused,
    admit,
    block_needs,
    check_shape,
)
from simgpu.kernel.launching.occupancy import BlockNeeds, Occupancy, l1_bytes, occupancy
from simgpu.kernel.launching.rules import Rules, rules_for

__all__ = [
    "BlockNeeds",
    "CudaError",
    "LaunchRefused",
    "Occupancy",
    "Rules",
    "admit",
    "block_needs",
    "check_shape",
    "l1_bytes",
    "occupancy",
    "rules_for",
]
