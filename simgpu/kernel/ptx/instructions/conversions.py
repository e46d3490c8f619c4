"""`cvt`: from any number to any other."""

from dataclasses import replace

from simgpu.expression.dtypes import DType
from simgpu.expression.numbers import wrap
from simgpu.kernel.bounds import dtype_bounds
from simgpu.kernel.cost import FREE, ONE, Cost
from simgpu.kernel.float_modes import BF16, F16, F32, F64, FloatMode, Rounding
from simgpu.kernel.products import ELEMENTS
from simgpu.kernel.program import Opcode, Operand, Register
from simgpu.kernel.ptx.instructions.context import Context
from simgpu.kernel.ptx.instructions.float_values import (
    AMPERE,
    ARITHMETIC_SINCE,
    clamp_of,
    format_of,
    is_nan,
    magnitude,
    mode_of,
)
from simgpu.kernel.ptx.instructions.integers import clamped_to
from simgpu.kernel.ptx.instructions.moves import pack
from simgpu.kernel.ptx.instructions.table import BITS, INTEGERS, ROUNDINGS, instruction
from simgpu.kernel.ptx.reading.syntax import TYPE_BITS, Term
from simgpu.kernel.ptx.values.registers import Value
from simgpu.kernel.ptx.values.types import FLOAT_FORMATS, exact_dtype, integer_dtype_of

_TO_WHOLE = {
    "rni": Opcode.ROUND,
    "rzi": Opcode.TRUNCATE,
    "rmi": Opcode.FLOOR,
    "rpi": Opcode.CEILING,
}
_MODIFIERS = f"{ROUNDINGS} {' '.join(_TO_WHOLE)} ftz sat relu satfinite"
_BYTE_PAIRS = {"e4m3x2", "e5m2x2"}
_SATFINITE_SINCE = 70
_BYTE_FLOATS_SINCE = 89
_TF32_ROUNDINGS_SINCE = 90
#: The bits of an f32 that a tf32 leaves zero.
_TF32_UNUSED = ELEMENTS["tf32"].ignored_bits
_PACKING_SINCE = {16: 72, 8: 72, 4: 75, 2: 75}


def _check_chip(context: Context, wanted: str, given: str) -> None:
    types = {wanted, given}
    if "f64" in types:
        context.needs(ARITHMETIC_SINCE[DType.F64])
    if types & _BYTE_PAIRS:
        context.needs(_BYTE_FLOATS_SINCE)
    elif "bf16" in types and ("f32" not in types or (wanted == "f32" and context.has("ftz"))):
        context.needs(ARITHMETIC_SINCE[DType.BF16])
    elif types & {"bf16", "f16x2", "bf16x2"} or context.has("relu"):
        context.needs(AMPERE)
    elif context.has("satfinite"):
        context.needs(_SATFINITE_SINCE)


@instruction("cvt", f"b8 u8 s8 {BITS} {INTEGERS} {' '.join(FLOAT_FORMATS)}", _MODIFIERS, 2)
def convert(context: Context, target: Term, a: Term, b: Term | None = None) -> None:
    wanted, given = context.statement.types
    packs = wanted.endswith("x2") and given == "f32"
    if wanted.endswith("x2") != given.endswith("x2") and not packs:
        raise context.refusal()
    _check_chip(context, wanted, given)
    if packs:
        halves = [_to_float(context, term, wanted) for term in (context.given(b), a)]
        context.write(target, pack(context, halves, FLOAT_FORMATS[wanted].bits))
    elif wanted in FLOAT_FORMATS:
        context.write(target, _to_float(context, a, wanted), _float_cost(context, a))
    elif given in FLOAT_FORMATS:
        context.write(
            target, _to_integer(context, a, wanted), context.cost(Opcode.FLOAT_TO_INTEGER)
        )
    else:
        _between_integers(context, target, a, wanted)


def _float_cost(context: Context, source: Term) -> Cost:
    if context.has("sat") or {"f16", "bf16", *_BYTE_PAIRS} & set(context.statement.types):
        cost = ONE
    else:
        cost = context.cost(Opcode.INTEGER_TO_FLOAT)
    is_known = context.type in FLOAT_FORMATS and not isinstance(context.bits(source), Register)
    return FREE if is_known and not context.has(*_TO_WHOLE, "sat") else cost


def _whole(context: Context, x: Operand) -> Operand:
    """A float, rounded to a whole number as the instruction says."""
    opcode = _TO_WHOLE[context.which(" ".join(_TO_WHOLE))]
    return context.emitter.floating(opcode, _source_mode(context), x)


def _source_mode(context: Context) -> FloatMode:
    """A conversion flushes only what has the range of an f32."""
    mode = mode_of(context)
    return replace(mode, flushes=mode.flushes and mode.source in (F32, BF16))


def _to_integer(context: Context, term: Term, wanted: str) -> Operand:
    x = context.bits(term) if context.has("rzi") else _whole(context, context.bits(term))
    dtype, format = exact_dtype(wanted), format_of(context)
    # Where either side has 64 bits, a NaN gives the highest bit.
    for_nan = wrap(wrap(1 << dtype.bits - 1, dtype)) if format is F64 or dtype.bits == 64 else 0
    mode = FloatMode(format, None)
    return context.emitter.floating(Opcode.FLOAT_TO_INTEGER, mode, x, for_nan, dtype=dtype)


def _to_float(context: Context, term: Term, wanted: str) -> Operand:
    floating, result, clamp = context.emitter.floating, FLOAT_FORMATS[wanted], clamp_of(context)
    if context.type not in FLOAT_FORMATS:
        opcode = Opcode.UNSIGNED_TO_FLOAT if context.type == "u64" else Opcode.INTEGER_TO_FLOAT
        rounding = Rounding(context.which(ROUNDINGS, default="rn"))
        mode = FloatMode(None, result, rounding=rounding, clamp=clamp)
        return floating(opcode, mode, context.integer(term))
    x, mode = context.bits(term), _source_mode(context)
    if (mode.source, result) == (BF16, F32):
        x = context.op(Opcode.SHIFT_LEFT, x, BF16.bits, dtype=DType.U32)
        mode = replace(mode, source=F32, result=F32)
    if context.has(*_TO_WHOLE):
        x = _whole(context, x)
    elif mode.flushes and result is not F16:
        x = floating(Opcode.FLOAT_CONVERT, mode, x)
    if mode.source is result and result in (F32, F64) and not clamp:
        return x
    flushes = context.has("ftz") and mode.source is F64
    mode = replace(mode, result=result, flushes=flushes, clamp=clamp)
    return floating(Opcode.FLOAT_CONVERT, mode, x)


def _between_integers(context: Context, target: Term, a: Term, wanted: str) -> None:
    op, bits = context.op, TYPE_BITS[wanted]
    if context.has("sat"):
        x, (low, high) = context.integer(a), dtype_bounds(integer_dtype_of(wanted))
        if context.type == "u64":  # above 2**63 it looks negative
            x = op(Opcode.SELECT, op(Opcode.LESS, x, 0), x if wanted == "u64" else high, x)
        elif wanted == "u64":
            low = 0
        return context.write(target, op(Opcode.MAXIMUM, op(Opcode.MINIMUM, x, high), low))
    x = context.bits(a) if bits < context.width else context.integer(a)
    if TYPE_BITS[context.registers.types.get(str(target), wanted)] > bits:
        x = context.emitter.narrow(x, integer_dtype_of(wanted))
    # The machine's registers have 32 bits, and its wide multiply extends one on the way in.
    context.emitter.charge(x, ONE if context.width < min(bits, 32) else FREE)
    return context.bind(target, Value(x, is_literal=context.value(a).is_literal))


@instruction("cvt", "tf32 f32", "rna rn rz relu satfinite", type_count=2)
def to_tensor_float(context: Context, target: Term, a: Term) -> None:
    """An f32 with the fraction of an f16."""
    if context.statement.types != ("tf32", "f32"):
        raise context.refusal()
    op, x, unit = context.op, context.bits(a), 1 << _TF32_UNUSED
    rounding = context.which("rna rn rz")
    context.needs(AMPERE if rounding == "rna" else _TF32_ROUNDINGS_SINCE)
    size = magnitude(context, x)
    if rounding == "rna":  # ptxas makes this one of integer instructions.
        result = op(
            Opcode.SELECT, op(Opcode.LESS, F32.largest, size), x, op(Opcode.ADD, x, unit // 2)
        )
    else:
        is_odd = op(Opcode.AND, op(Opcode.SHIFT_RIGHT, x, _TF32_UNUSED), 1)
        result = op(Opcode.ADD, op(Opcode.ADD, x, is_odd), unit // 2 - 1) if rounding == "rn" else x
        if context.has("relu"):
            result = op(Opcode.SELECT, op(Opcode.AND, x, F32.sign), 0, result)
        result = op(Opcode.SELECT, is_nan(context, x), F32.nan, result)
    result = op(Opcode.AND, result, -unit, dtype=DType.U32)
    if context.has("satfinite"):
        is_beyond = op(Opcode.LESS, F32.largest, magnitude(context, result))
        result = op(Opcode.MULTIPLY_ADD, is_beyond, -unit, result, dtype=DType.U32)
    context.write(target, result, Cost(3, 3) if rounding == "rna" else ONE)


@instruction("cvt", "u16 s16 s32 b32", "pack sat u4 s4 u2 s2", type_count=2)
@instruction("cvt", "u8 s8 s32 b32", "pack sat", type_count=3)
def pack_saturated(context: Context, target: Term, a: Term, b: Term, c: Term | None = None) -> None:
    """Two s32, each clamped to a narrow type, and above them the low bits of c."""
    context.which("pack")
    kind = context.which("u16 s16 u8 s8 u4 s4 u2 s2")
    bits = int(kind[1:])
    context.needs(_PACKING_SINCE[bits])
    result: Operand = 0 if bits == 16 else context.bits(context.given(c))
    for term in (a, b):
        field = clamped_to(context, context.integer(term, "s32"), bits, signed=kind[0] == "s")
        field = context.op(Opcode.AND, field, (1 << bits) - 1)
        result = context.op(Opcode.MULTIPLY_ADD, result, 1 << bits, field, dtype=DType.U32)
    context.write(target, result)
