"""PTX's special registers: where a thread is, and the time."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from operator import floordiv

from simgpu.expression.dtypes import DType
from simgpu.kernel.chip import WARP_SIZE
from simgpu.kernel.cost import ONE
from simgpu.kernel.launching import rules_for
from simgpu.kernel.launching.occupancy import round_up
from simgpu.kernel.program import Opcode, Operand
from simgpu.kernel.ptx.values.emitter import Emitter, Order
from simgpu.spec.gpu import Gpu
from simgpu.spec.scenario import Extent, FileKernel

_AXES = "xyz"
#: Each mask is `(first << lane) - 1`, or the complement of that.
_LANE_MASKS = {"lt": (1, 0), "le": (2, 0), "ge": (1, -1), "gt": (2, -1)}
#: Idle performance counters, the driver's own words but the two of `grid.sync()`, a fourth axis,
#: and the graph that no launch here is part of.
_ZEROS = re.compile(r"%(pm[0-7](_64)?|envreg(?![12]$)\d+|n?(tid|ctaid)\.w|current_graph_exec)")


@dataclass(frozen=True)
class SpecialRegisters:
    kernel: FileKernel
    gpu: Gpu
    emitter: Emitter
    static_shared_bytes: int = 0

    def read(self, name: str) -> Operand | None:
        """None if there is no such register here."""
        constant = 0 if _ZEROS.fullmatch(name) else self._constants.get(name)
        if constant is not None:
            return constant
        operand = self._position(name)
        operand = self._time(name) if operand is None else operand
        if operand is not None:
            self.emitter.charge(operand, ONE)
        return operand

    def lane(self) -> Operand:
        return self.emitter.op(Opcode.AND, self._thread(), WARP_SIZE - 1)

    @property
    def cluster_size(self) -> int:
        return math.prod(self._cluster)

    def rank(self) -> Operand:
        """Of the block in its cluster."""
        return self.emitter.op(Opcode.REMAINDER, self._block(), self.cluster_size)

    @property
    def _cluster(self) -> Extent:
        return self.kernel.cluster or (1, 1, 1)

    @property
    def _clusters(self) -> Extent:
        x, y, z = map(floordiv, self.kernel.blocks, self._cluster)
        return x, y, z

    @cached_property
    def _constants(self) -> dict[str, int]:
        kernel, rules = self.kernel, rules_for(self.gpu)
        shared_bytes = self.static_shared_bytes + kernel.shared_bytes
        extents = {
            "%ntid": kernel.threads,
            "%nctaid": kernel.blocks,
            "%cluster_nctaid": self._cluster,
            "%nclusterid": self._clusters,
        }
        return {
            **{
                f"{name}.{_AXES[axis]}": extents[name][axis]
                for name in extents
                for axis in range(3)
            },
            "%cluster_nctarank": self.cluster_size,
            "%is_explicit_cluster": int(kernel.cluster is not None),
            "WARP_SZ": WARP_SIZE,
            "%nwarpid": self.gpu.sm.max_warps,
            "%nsmid": self.gpu.sm.count,
            "%dynamic_smem_size": kernel.shared_bytes,
            "%total_smem_size": round_up(shared_bytes, rules.shared_granule),
            "%aggr_smem_size": shared_bytes + rules.reserved_shared_bytes,
        }

    def _thread(self) -> Operand:
        return self.emitter.index(Opcode.THREAD_INDEX, math.prod(self.kernel.threads))

    def _block(self) -> Operand:
        return self.emitter.index(Opcode.BLOCK_INDEX, math.prod(self.kernel.blocks))

    def _coordinate(self, flat: Operand, extent: Extent, axis: int) -> Operand:
        if extent[axis] == 1:
            return 0
        op = self.emitter.op
        return op(Opcode.REMAINDER, op(Opcode.DIVIDE, flat, math.prod(extent[:axis])), extent[axis])

    def _cluster_coordinate(self, axis: int) -> Operand:
        flat = self.emitter.op(Opcode.DIVIDE, self._block(), self.cluster_size)
        return self._coordinate(flat, self._clusters, axis)

    def _block_coordinate(self, axis: int) -> Operand:
        """The machine numbers the blocks cluster by cluster."""
        if self.cluster_size == self._cluster[0]:
            return self._coordinate(self._block(), self.kernel.blocks, axis)
        within = self._coordinate(self.rank(), self._cluster, axis)
        return self.emitter.op(
            Opcode.MULTIPLY_ADD, self._cluster_coordinate(axis), self._cluster[axis], within
        )

    def _block_position(self, name: str) -> Operand | None:
        match name.split("."):
            case ["%ctaid", "x" | "y" | "z" as axis]:
                return self._block_coordinate(_AXES.index(axis))
            case ["%clusterid", "x" | "y" | "z" as axis]:
                return self._cluster_coordinate(_AXES.index(axis))
            case ["%cluster_ctaid", "x" | "y" | "z" as axis]:
                return self._coordinate(self.rank(), self._cluster, _AXES.index(axis))
        return self.rank() if name == "%cluster_ctarank" else None

    def _position(self, name: str) -> Operand | None:
        op = self.emitter.op
        match name.replace("_", ".").split("."):
            case ["%tid", "x" | "y" | "z" as axis]:
                return self._coordinate(self._thread(), self.kernel.threads, _AXES.index(axis))
            case ["%laneid"]:
                return self.lane()
            case ["%warpid"]:
                return op(Opcode.DIVIDE, self._thread(), WARP_SIZE)
            case ["%smid"]:
                return self.emitter.index(Opcode.SM_INDEX, self.gpu.sm.count)
            case ["%lanemask", "eq"]:
                return op(Opcode.SHIFT_LEFT, 1, self.lane())
            case ["%lanemask", test] if test in _LANE_MASKS:
                first, flip = _LANE_MASKS[test]
                below = op(Opcode.SUBTRACT, op(Opcode.SHIFT_LEFT, first, self.lane()), 1)
                return op(Opcode.XOR, below, flip, dtype=DType.U32)
        return self._block_position(name)

    def _time(self, name: str) -> Operand | None:
        counter, _, half = name.partition("_")
        if counter not in ("%clock", "%clock64", "%globaltimer") or half not in ("", "lo", "hi"):
            return None
        in_nanoseconds = (1,) if counter == "%globaltimer" else ()
        time = self.emitter.fresh(Opcode.CLOCK, *in_nanoseconds, order=Order.EVERYTHING)
        return self.emitter.op(Opcode.SHIFT_RIGHT, time, 32) if half == "hi" else time
