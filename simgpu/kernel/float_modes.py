"""How an instruction on the bits of floats reads its sources and rounds its result."""

import math
from enum import Enum, Flag, auto
from typing import NamedTuple

from simgpu.expression.dtypes import DType
from simgpu.kernel.records import record


class FloatFormat(NamedTuple):
    exponent_bits: int
    fraction_bits: int
    #: Without one, the highest exponent holds numbers too, and only all ones is a NaN.
    has_infinity: bool = True

    @property
    def bits(self) -> int:
        return 1 + self.exponent_bits + self.fraction_bits

    # The bits of some values.

    @property
    def sign(self) -> int:
        return 1 << self.bits - 1

    @property
    def nan(self) -> int:
        """The one that a GPU makes, in every format but f64."""
        return self.sign - 1

    @property
    def smallest_normal(self) -> int:
        return 1 << self.fraction_bits

    @property
    def one(self) -> int:
        return self.sign // 2 - self.smallest_normal

    @property
    def largest(self) -> int:
        return self.sign - self.smallest_normal - 1 if self.has_infinity else self.nan - 1

    @property
    def largest_value(self) -> float:
        exponent, fraction = divmod(self.largest - self.one, self.smallest_normal)
        return math.ldexp(1 + fraction / self.smallest_normal, exponent)


E4M3 = FloatFormat(4, 3, has_infinity=False)
E5M2 = FloatFormat(5, 2)
F16 = FloatFormat(5, 10)
BF16 = FloatFormat(8, 7)
F32 = FloatFormat(8, 23)
F64 = FloatFormat(11, 52)
FORMATS = {DType.F16: F16, DType.BF16: BF16, DType.F32: F32, DType.F64: F64}


class Rounding(Enum):
    NEAREST = "rn"
    TOWARD_ZERO = "rz"
    DOWN = "rm"
    UP = "rp"


class Sign(Flag):
    """What happens to a source's sign on the way in. It is cleared before it is flipped."""

    KEPT = 0
    CLEARED = auto()
    FLIPPED = auto()


class Clamp(Flag):
    NONE = 0
    #: From 0 to 1. A NaN becomes 0.
    SAT = auto()
    RELU = auto()
    SATFINITE = auto()


@record
class FloatMode:
    """With a mode, a float is the low bits of its register, as it stands in memory.

    A NaN result is the format's own, unless the sources or the result are f64: see `settle_nans`.
    """

    #: None for integers.
    source: FloatFormat | None
    result: FloatFormat | None
    #: Whether each register holds two floats, the first lowest.
    paired: bool = False
    rounding: Rounding = Rounding.NEAREST
    #: Whether subnormal sources and results become zeros.
    flushes: bool = False
    signs: tuple[Sign, ...] = ()
    #: Only FLOAT_CONVERT has one.
    clamp: Clamp = Clamp.NONE

    @property
    def dtype(self) -> DType:
        """For an instruction with this mode: it tells how wide the work is."""
        formats = (self.source, self.result)
        return next((dtype for dtype in reversed(FORMATS) if FORMATS[dtype] in formats), DType.F16)

    @property
    def storage(self) -> DType:
        """The integers among which the result's bits are."""
        bits = (self.result or F64).bits << self.paired
        return DType.I64 if bits == F64.bits else DType(f"u{bits}")

    @property
    def limits(self) -> tuple[float, float]:
        """What the clamp leaves."""
        highest = 1.0 if Clamp.SAT in self.clamp else math.inf
        if self.result and Clamp.SATFINITE in self.clamp:
            highest = self.result.largest_value
        return 0.0 if self.clamp & (Clamp.SAT | Clamp.RELU) else -highest, highest
