"""The columns of the table of operations."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from enum import Enum, Flag, auto
from typing import Any

from simgpu.expression.dtypes import DType
from simgpu.kernel.bounds import REGISTER_BITS, Bounds
from simgpu.kernel.cost import ONE, Cost


class Kind(Enum):
    """What an operation touches, and so what the passes may do with it."""

    #: Each lane's result depends on its own sources alone. It may be moved, shared or dropped.
    LANE = auto()
    #: Where the thread is. It too may be moved, shared or dropped.
    POSITION = auto()
    #: Across the lanes of a warp.
    COLLECTIVE = auto()
    MEMORY = auto()
    #: It has a `destination`.
    BRANCH = auto()
    #: No access is moved across it.
    CONTROL = auto()


class Pipe(Enum):
    """The unit of an SM that executes an operation."""

    __hash__ = object.__hash__  # As for `Opcode`.

    INTEGER = auto()
    #: Integer products.
    MULTIPLY = auto()
    FLOAT = auto()
    DOUBLE = auto()
    #: Conversions, roundings and bit counts. The special function unit does the slow ones.
    CONVERSION = auto()
    #: The special function unit: roots, reciprocals and transcendental functions.
    SPECIAL = auto()
    TENSOR = auto()
    #: Accesses, and the exchanges between lanes that share their path.
    LOAD_STORE = auto()
    CONTROL = auto()


class Law(Flag):
    """What a compiler may rely on."""

    NONE = 0
    COMMUTES = auto()
    ASSOCIATES = auto()
    #: The low bits of the result need only the low bits of the sources.
    WRAPS = auto()
    #: The result is 0 or 1.
    COMPARES = auto()
    #: It faults if b is zero, so it stays even if its result is unused.
    FAULTS_ON_ZERO = auto()
    #: The lanes get different results from the same sources.
    VARIES = auto()


@dataclass(frozen=True)
class Traits:
    """One row of the table. All but the kind and the pipe may be left out."""

    kind: Kind
    pipe: Pipe
    #: The result for constant sources, before it is narrowed. If it raises, the machine decides.
    fold: Callable[..., Any] | None = None
    #: The bounds of an integer result before it is narrowed, from those of the sources.
    bounds: Callable[..., Bounds] | None = None
    #: The operator, function or expression that `simgpu export` writes.
    cuda: str = ""
    _: KW_ONLY
    #: The type that the CUDA function takes and gives, if it is always the same.
    cuda_type: DType | None = None
    #: What ptxas makes of it on 32-bit values, and on 64-bit ones if that differs.
    cost: Cost = ONE
    wide_cost: Cost | None = None
    #: The same two where b is a constant, if that makes it cheaper.
    by_constant: tuple[Cost, Cost] | None = None
    #: The first compute capability that has it.
    since: int = 0
    laws: Law = Law.NONE
    #: The b that changes nothing.
    identity: int | None = None

    def cost_at(self, bits: int, *, by_constant: bool = False) -> Cost:
        narrow, wide = (by_constant and self.by_constant) or (self.cost, self.wide_cost)
        return wide if wide and bits == REGISTER_BITS else narrow
