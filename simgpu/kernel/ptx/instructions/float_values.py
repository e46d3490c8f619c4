"""What float instructions share: modes, signs, clamps and pairs."""

from simgpu.expression.dtypes import DType
from simgpu.kernel.float_modes import Clamp, FloatFormat, FloatMode, Rounding, Sign
from simgpu.kernel.program import Opcode, Operand
from simgpu.kernel.ptx.instructions.context import Context
from simgpu.kernel.ptx.instructions.table import ROUNDINGS
from simgpu.kernel.ptx.values.types import FLOAT_FORMATS, FLOAT_TYPES, PAIR_TYPES, integer_dtype
from simgpu.kernel.records import replace

#: The first compute capability that computes in each format.
ARITHMETIC_SINCE = {DType.F16: 53, DType.BF16: 90, DType.F32: 10, DType.F64: 13}
#: It has fma, neg, abs, min and max on bf16, min and max on f16, and .relu and .NaN.
AMPERE = 80
_CLAMPS = {str(each.name).lower(): each.value for each in Clamp}


def dtype_of(type_name: str) -> DType:
    return (FLOAT_TYPES | PAIR_TYPES)[type_name]


def format_of(context: Context) -> FloatFormat:
    """Of the instruction's sources."""
    return FLOAT_FORMATS[context.type]


def mode_of(context: Context, *signs: Sign) -> FloatMode:
    """That of an instruction whose result is of its sources' type."""
    format, rounding = format_of(context), Rounding(context.which(ROUNDINGS, default="rn"))
    paired = context.width > format.bits
    return FloatMode(format, format, paired, rounding, context.has("ftz"), signs)


def clamp_of(context: Context) -> Clamp:
    return Clamp(sum(_CLAMPS[each] for each in _CLAMPS.keys() & context.statement.modifiers))


def clamped(context: Context, x: Operand) -> Operand:
    if not (clamp := clamp_of(context)):
        return x
    mode = replace(mode_of(context), rounding=Rounding.NEAREST, clamp=clamp)
    return context.emitter.floating(Opcode.FLOAT_CONVERT, mode, x)


def elements(context: Context, whole: Operand) -> list[Operand]:
    """One float, or the two of a pair."""
    bits = format_of(context).bits
    dtype = integer_dtype(bits, signed=False)
    highs = range(bits, context.width, bits)
    return [whole, *(context.op(Opcode.SHIFT_RIGHT, whole, at, dtype=dtype) for at in highs)]


def holds(context: Context, opcode: Opcode, x: Operand, y: Operand) -> Operand:
    """A comparison of two elements."""
    mode = FloatMode(format_of(context), None, flushes=context.has("ftz"))
    return context.emitter.floating(opcode, mode, x, y)


def magnitude(context: Context, x: Operand) -> Operand:
    """The bits of an element but its sign. They are in the order of its size, and NaNs are last."""
    return context.op(Opcode.AND, x, format_of(context).sign - 1)


def is_nan(context: Context, x: Operand) -> Operand:
    return context.op(Opcode.LESS, format_of(context).largest + 1, magnitude(context, x))
