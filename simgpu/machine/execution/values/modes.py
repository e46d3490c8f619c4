"""Instructions on the bits of floats: widen the sources, compute in f64, and round the result.

An f64 is wide enough that rounding twice changes no sum, product, quotient or root.
"""

import cython
from cython.cimports.libc.string import memcpy

from simgpu.kernel import float_modes
from simgpu.kernel import program as ir
from simgpu.kernel.float_modes import F64, Clamp, Rounding, Sign

if not cython.compiled:
    from simgpu.machine.engine.arena import Arena
    from simgpu.machine.engine.builtins import (
        FE_DOWNWARD,
        FE_TONEAREST,
        FE_TOWARDZERO,
        FE_UPWARD,
        LaneFunction,
        fesetround,
    )
    from simgpu.machine.engine.types import Bits, Word, Words
    from simgpu.machine.execution.constants import LANES
    from simgpu.machine.execution.structs import FloatRows, Layout, Mode, Step
    from simgpu.machine.execution.values.encodings import (
        DOUBLE_FRACTION_BITS,
        DOUBLE_MAGNITUDE,
        as_float,
        as_word,
        is_nan,
        layout_of,
        narrow_float,
        sign_position,
        widen_float,
    )
    from simgpu.machine.execution.values.floats import chosen_nan
    from simgpu.machine.execution.values.formats import narrow_lanes
    from simgpu.machine.execution.values.singles import find_shortcut, single_bits, single_value

SINGLE_FRACTION_BITS = cython.declare(cython.const[cython.int], 23)
HOST_ROUNDINGS = {
    Rounding.NEAREST: FE_TONEAREST,
    Rounding.TOWARD_ZERO: FE_TOWARDZERO,
    Rounding.DOWN: FE_DOWNWARD,
    Rounding.UP: FE_UPWARD,
}
#: Rows for three sources and a result, as f64. They carry nothing between steps.
WIDE_ROWS = cython.declare(FloatRows)
WIDE_RESULT = cython.declare(cython.const[cython.int], 3)
WIDE_HIGH_RESULT = cython.declare(cython.const[cython.int], 4)


@cython.cfunc
@cython.exceptval(check=True)
def new_mode(arena: Arena, instruction: ir.Instruction) -> cython.pointer[Mode]:
    given: float_modes.FloatMode = instruction.mode
    source, result = given.source or F64, given.result or F64
    mode = cython.cast(cython.pointer[Mode], arena.allocate(cython.sizeof(Mode)))
    mode.source, mode.result = layout_of(source), layout_of(result)
    mode.float_sources = len(instruction.sources) if given.source else 0
    if instruction.opcode is ir.Opcode.FLOAT_TO_INTEGER:
        mode.float_sources = 1
    mode.gives_float, mode.paired, mode.flushes = bool(given.result), given.paired, given.flushes
    mode.rounding = HOST_ROUNDINGS[given.rounding]
    mode.clamps, (mode.lowest, mode.highest) = bool(given.clamp), given.limits
    mode.keeps_payloads = F64 in (source, result) and not given.clamp
    mode.nan = 0 if Clamp.SAT in given.clamp else DOUBLE_MAGNITUDE
    mode.divides = instruction.opcode is ir.Opcode.FLOAT_DIVIDE
    sign_bits: Bits = source.sign | (source.sign << source.bits if given.paired else 0)
    for position, sign in enumerate([*given.signs, Sign.KEPT, Sign.KEPT, Sign.KEPT][:3]):
        mode.kept[position] = ~(sign_bits if Sign.CLEARED in sign else 0)
        mode.flipped[position] = sign_bits if Sign.FLIPPED in sign else 0
    mode.changes_signs = any(given.signs)
    mode.is_plain = not mode.changes_signs and given == float_modes.FloatMode(
        F64, F64, signs=given.signs
    )
    find_shortcut(mode, instruction.opcode, given)
    return mode


@cython.cfunc
@cython.inline
def compute_lanes(
    step: cython.pointer[Step], out: Words, a: Words, b: Words, c: Words, count: cython.int
) -> cython.void:
    """The result of any lane-by-lane instruction. `out` may be one of the sources."""
    compute_unwrapped(step, out, a, b, c, count)
    if step.narrows and not step.mode:
        narrow_lanes(out, count, step.format)


@cython.cfunc
@cython.inline
def compute_unwrapped(
    step: cython.pointer[Step], out: Words, a: Words, b: Words, c: Words, count: cython.int
) -> cython.void:
    if not step.mode:
        step.compute(out, a, b, c, count)
    elif step.mode.is_plain:
        compute_doubles(step.mode, step.compute, out, a, b, c, count)
    else:
        compute_widened(step.mode, step.compute, out, a, b, c, count)


@cython.cfunc
def compute_doubles(
    mode: cython.pointer[Mode],
    compute: LaneFunction,
    out: Words,
    a: Words,
    b: Words,
    c: Words,
    count: cython.int,
) -> cython.void:
    """What `compute_widened` comes to for a plain mode."""
    result = wide_row(WIDE_RESULT)
    compute(result, a, b, c, count)
    if has_nan(result, count):
        settle_nans(mode, result, a, b, c, count)
    memcpy(out, result, count * cython.sizeof(Word))


@cython.cfunc
def compute_widened(
    mode: cython.pointer[Mode],
    compute: LaneFunction,
    out: Words,
    a: Words,
    b: Words,
    c: Words,
    count: cython.int,
) -> cython.void:
    if mode.rounding != FE_TONEAREST:
        fesetround(mode.rounding)
    for half in range(1 + mode.paired):
        result = wide_row(WIDE_RESULT + half)
        first, second = widened(mode, a, 0, half, count), widened(mode, b, 1, half, count)
        compute(result, first, second, widened(mode, c, 2, half, count), count)
        if mode.clamps:
            clamp_row(result, count, mode.lowest, mode.highest)
        if mode.gives_float and has_nan(result, count):
            settle_nans(mode, result, a, b, c, count)
    narrow_row(out, wide_row(WIDE_RESULT), count, mode.result, mode.flushes)
    if mode.paired:
        high, width = wide_row(WIDE_HIGH_RESULT), sign_position(mode.result) + 1
        narrow_row(high, high, count, mode.result, mode.flushes)
        for i in range(count):
            out[i] |= high[i] << width
    if mode.rounding != FE_TONEAREST:
        fesetround(FE_TONEAREST)


@cython.cfunc
@cython.inline
def wide_row(number: cython.int) -> Words:
    return cython.address(WIDE_ROWS[number * LANES])


@cython.cfunc
def widened(
    mode: cython.pointer[Mode],
    lanes: Words,
    position: cython.int,
    half: cython.int,
    count: cython.int,
) -> Words:
    """A source as f64s, with its sign as the mode says."""
    row, layout, flushes = wide_row(position), mode.source, mode.flushes
    kept, flipped = mode.kept[position], mode.flipped[position]
    is_ready: cython.bint = layout.fraction_bits == DOUBLE_FRACTION_BITS and not flushes
    if position >= mode.float_sources or (is_ready and not ~kept | flipped):
        return lanes
    if layout.fraction_bits == SINGLE_FRACTION_BITS and not flushes:
        for i in range(count):
            row[i] = as_word(single_value((lanes[i] & kept) ^ flipped))
    else:
        skipped = half * (sign_position(layout) + 1)
        for i in range(count):
            row[i] = widen_float(((lanes[i] & kept) ^ flipped) >> skipped, layout, flushes)
    return row


@cython.cfunc
def narrow_row(
    out: Words, row: Words, count: cython.int, layout: Layout, flushes: cython.bint
) -> cython.void:
    if layout.fraction_bits == DOUBLE_FRACTION_BITS:
        for i in range(count):
            out[i] = row[i]
    elif layout.fraction_bits == SINGLE_FRACTION_BITS and not flushes:
        for i in range(count):
            out[i] = single_bits(as_float(row[i]))
    else:
        for i in range(count):
            out[i] = narrow_float(row[i], layout, flushes)


@cython.cfunc
@cython.inline
def clamp_row(
    row: Words, count: cython.int, lowest: cython.double, highest: cython.double
) -> cython.void:
    """A NaN stays, and a lowest of 0 takes the sign from -0."""
    for i in range(count):
        number = as_float(row[i])
        row[i] = as_word(lowest if number <= lowest else highest if number > highest else number)


@cython.cfunc
@cython.inline
def has_nan(row: Words, count: cython.int) -> cython.bint:
    found: Word = 0
    for i in range(count):
        found |= is_nan(row[i])
    return found != 0


@cython.cfunc
def settle_nans(
    mode: cython.pointer[Mode], row: Words, a: Words, b: Words, c: Words, count: cython.int
) -> cython.void:
    """Hosts differ in the NaNs that they make. The chip's f64 unit passes a source's on."""
    for i in range(count):
        if is_nan(row[i]) and mode.keeps_payloads:
            x, y = widen_float(a[i], mode.source, False), widen_float(b[i], mode.source, False)
            z = widen_float(c[i], mode.source, False)
            row[i] = chosen_nan(x, y, z) if mode.divides else chosen_nan(y, z, x)
        elif is_nan(row[i]):
            row[i] = mode.nan
