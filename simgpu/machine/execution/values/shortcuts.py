"""Runs the arithmetic of singles.py over the low halves of a warp's lanes.

Each case gets the same loop with constant arguments, which the compiler folds in.
"""

import cython
from cython.cimports.libc.math import fmaf, sqrt, sqrtf

if not cython.compiled:
    from simgpu.machine.engine.builtins import narrow_singles, widen_halves
    from simgpu.machine.engine.types import Form, Lows
    from simgpu.machine.execution.constants import LANES
    from simgpu.machine.execution.structs import LaneMasks, Mode, PairedRow, Planes, ShortRow
    from simgpu.machine.execution.values.elements import copy_lows
    from simgpu.machine.execution.values.forms import SIGNED_FORM
    from simgpu.machine.execution.values.low_integers import LOW_SIGN, ranked
    from simgpu.machine.execution.values.singles import (
        ADDING,
        BRAIN,
        CONVERTING,
        DIVIDING_FLOATS,
        FLOATING,
        FLUSHED_SINGLE,
        FUSING,
        HALF,
        INVERTING_ROOT,
        IS_AT_MOST,
        IS_EQUAL,
        IS_LESS,
        MULTIPLYING,
        ROOTING,
        SHORT_BITS,
        SINGLE,
        TAKING_GREATER,
        TAKING_LESSER,
        element_bits,
        element_result,
        element_value,
        fused_to_odd,
        single_bits,
        single_value,
    )

#: The bit of an f32 that is worth half of the last place of a bf16.
BRAIN_TIE = cython.declare(cython.const[cython.uint], 0x8000)
#: For sources whose signs the mode changes. They carry nothing between steps.
SIGNED_ROWS = cython.declare(Planes)


@cython.cfunc
@cython.inline
def signed_row(mode: cython.pointer[Mode], position: cython.int, lows: Lows) -> Lows:
    kept: cython.uint = mode.kept[position]
    flipped: cython.uint = mode.flipped[position]
    if not ~kept | flipped:
        return lows
    row = SIGNED_ROWS + position * LANES
    for i in range(LANES):
        row[i] = (lows[i] & kept) ^ flipped
    return row


@cython.cfunc
@cython.inline
def shortcut_loop(
    operation: cython.int,
    source: cython.int,
    result: cython.int,
    paired: cython.bint,
    out: Lows,
    a: Lows,
    b: Lows,
    c: Lows,
) -> cython.void:
    for i in range(LANES):
        bits = element_result(operation, source, result, a[i], b[i], c[i])
        if paired:
            x, y, z = a[i] >> SHORT_BITS, b[i] >> SHORT_BITS, c[i] >> SHORT_BITS
            bits |= element_result(operation, source, result, x, y, z) << SHORT_BITS
        out[i] = bits


@cython.cfunc
@cython.inline
def fused_brain(a: cython.uint, b: cython.uint, c: cython.uint) -> cython.float:
    return fmaf(element_value(a, BRAIN), element_value(b, BRAIN), element_value(c, BRAIN))


@cython.cfunc
@cython.inline
def is_delicate(number: cython.float) -> cython.uint:
    """All ones, as the host's vectors have it, for a NaN or a tie between two bf16s."""
    is_tie: cython.uint = single_bits(number) & (2 * BRAIN_TIE - 1) == BRAIN_TIE
    is_no_number: cython.uint = number != number
    return -is_tie | -is_no_number


@cython.cfunc
@cython.inline
def fuse_brains(paired: cython.bint, out: Lows, a: Lows, b: Lows, c: Lows) -> cython.void:
    """Rounding twice is far cheaper, and is right unless a result is delicate."""
    row = cython.declare(LaneMasks)
    delicate: cython.uint = 0
    for i in range(LANES):
        total = fused_brain(a[i], b[i], c[i])
        bits: cython.uint = (single_bits(total) + BRAIN_TIE) >> SHORT_BITS
        delicate |= is_delicate(total)
        if paired:
            total = fused_brain(a[i] >> SHORT_BITS, b[i] >> SHORT_BITS, c[i] >> SHORT_BITS)
            bits |= (single_bits(total) + BRAIN_TIE) >> SHORT_BITS << SHORT_BITS
            delicate |= is_delicate(total)
        row[i] = bits
    if delicate:
        shortcut_loop(FUSING, BRAIN, BRAIN, paired, out, a, b, c)
    else:
        copy_lows(out, row)


@cython.cfunc
@cython.inline
def read_halves(singles: Lows, lows: Lows, paired: cython.bint) -> cython.void:
    if paired:
        widen_halves(singles, lows, 2 * LANES)
        return
    halves = cython.declare(ShortRow)
    for i in range(LANES):
        halves[i] = lows[i]
    widen_halves(singles, halves, LANES)


@cython.cfunc
@cython.inline
def write_halves(out: Lows, singles: Lows, paired: cython.bint) -> cython.void:
    if paired:
        narrow_singles(out, singles, 2 * LANES)
        return
    halves = cython.declare(ShortRow)
    narrow_singles(halves, singles, LANES)
    for i in range(LANES):
        out[i] = halves[i]


@cython.cfunc
@cython.inline
def half_loop(
    operation: cython.int, paired: cython.bint, out: Lows, a: Lows, b: Lows, c: Lows
) -> cython.void:
    """The host converts whole rows far faster than the compiler would lane by lane."""
    x, y, z = cython.declare(PairedRow), cython.declare(PairedRow), cython.declare(PairedRow)
    read_halves(x, a, paired)
    read_halves(y, b, paired)
    if operation == FUSING:
        read_halves(z, c, paired)
    for i in range(LANES << paired):
        if operation == FUSING:
            total = fused_to_odd(single_value(x[i]), single_value(y[i]), single_value(z[i]))
            x[i] = element_bits(total, SINGLE)
        else:
            x[i] = element_result(operation, SINGLE, SINGLE, x[i], y[i], 0)
    write_halves(out, x, paired)


@cython.cfunc
@cython.inline
def operation_loop(
    operation: cython.int,
    element: cython.int,
    paired: cython.bint,
    out: Lows,
    a: Lows,
    b: Lows,
    c: Lows,
) -> cython.void:
    if element == HALF:
        half_loop(operation, paired, out, a, b, c)
    elif element == BRAIN and operation == FUSING:
        fuse_brains(paired, out, a, b, c)
    else:
        shortcut_loop(operation, element, element, paired, out, a, b, c)


@cython.cfunc
@cython.inline
def arithmetic_loop(
    operation: cython.int,
    element: cython.int,
    paired: cython.bint,
    out: Lows,
    a: Lows,
    b: Lows,
    c: Lows,
) -> cython.void:
    if operation == FUSING:
        operation_loop(FUSING, element, paired, out, a, b, c)
    elif operation == ADDING:
        operation_loop(ADDING, element, paired, out, a, b, c)
    else:
        operation_loop(MULTIPLYING, element, paired, out, a, b, c)


@cython.cfunc
@cython.inline
def conversion_loop(mode: cython.pointer[Mode], out: Lows, a: Lows) -> cython.void:
    if mode.source_element == HALF:
        read_halves(out, a, False)
        for i in range(LANES):
            out[i] = element_bits(single_value(out[i]), SINGLE)
    elif mode.result_element == HALF:
        shortcut_loop(CONVERTING, SINGLE, SINGLE, False, out, a, a, a)
        write_halves(out, out, False)
    elif mode.result_element == BRAIN:
        shortcut_loop(CONVERTING, SINGLE, BRAIN, False, out, a, a, a)
    else:
        shortcut_loop(CONVERTING, SINGLE, SINGLE, False, out, a, a, a)


@cython.cfunc
@cython.inline
def lesser_single(left: cython.float, right: cython.float) -> cython.float:
    """As `lesser`."""
    if left == right:
        return single_value(single_bits(left) | single_bits(right))
    return left if (left < right) | (right != right) else right


@cython.cfunc
@cython.inline
def single_only_result(operation: cython.int, a: cython.float, b: cython.float) -> cython.uint:
    if operation >= IS_EQUAL:
        return a == b if operation == IS_EQUAL else a < b if operation == IS_LESS else a <= b
    if operation == DIVIDING_FLOATS:
        return element_bits(a / b, SINGLE)
    if operation == ROOTING:
        return element_bits(sqrtf(a), SINGLE)
    if operation == INVERTING_ROOT:
        return element_bits(1 / sqrt(a), SINGLE)
    chosen = lesser_single(a, b) if operation == TAKING_LESSER else -lesser_single(-a, -b)
    return element_bits(chosen, SINGLE)


@cython.cfunc
@cython.inline
def single_only_loop(
    operation: cython.int, mode: cython.pointer[Mode], out: Lows, a: Lows, b: Lows
) -> cython.void:
    element = FLUSHED_SINGLE if mode.source_element == FLUSHED_SINGLE else SINGLE
    for i in range(LANES):
        x, y = element_value(a[i], element), element_value(b[i], element)
        out[i] = single_only_result(operation, x, y)


@cython.cfunc
def take_singles(mode: cython.pointer[Mode], out: Lows, a: Lows, b: Lows, c: Lows) -> cython.void:
    arithmetic_loop(mode.shortcut, SINGLE, False, out, a, b, c)


@cython.cfunc
def take_single_only(
    mode: cython.pointer[Mode], out: Lows, a: Lows, b: Lows, form: Form
) -> cython.void:
    if mode.shortcut == FLOATING:
        lowest: cython.double = 0 if form & SIGNED_FORM else LOW_SIGN
        for i in range(LANES):
            out[i] = single_bits(ranked(a[i], form) + lowest)
    elif mode.shortcut == IS_LESS:
        single_only_loop(IS_LESS, mode, out, a, b)
    elif mode.shortcut == IS_EQUAL:
        single_only_loop(IS_EQUAL, mode, out, a, b)
    elif mode.shortcut == IS_AT_MOST:
        single_only_loop(IS_AT_MOST, mode, out, a, b)
    elif mode.shortcut == TAKING_GREATER:
        single_only_loop(TAKING_GREATER, mode, out, a, b)
    elif mode.shortcut == TAKING_LESSER:
        single_only_loop(TAKING_LESSER, mode, out, a, b)
    elif mode.shortcut == DIVIDING_FLOATS:
        single_only_loop(DIVIDING_FLOATS, mode, out, a, b)
    elif mode.shortcut == ROOTING:
        single_only_loop(ROOTING, mode, out, a, b)
    else:
        single_only_loop(INVERTING_ROOT, mode, out, a, b)


@cython.cfunc
def take_other_shortcut(
    mode: cython.pointer[Mode], out: Lows, a: Lows, b: Lows, c: Lows
) -> cython.void:
    if mode.shortcut == CONVERTING:
        conversion_loop(mode, out, a)
    elif mode.source_element == FLUSHED_SINGLE:
        arithmetic_loop(mode.shortcut, FLUSHED_SINGLE, False, out, a, b, c)
    elif mode.source_element == HALF and mode.paired:
        arithmetic_loop(mode.shortcut, HALF, True, out, a, b, c)
    elif mode.source_element == HALF:
        arithmetic_loop(mode.shortcut, HALF, False, out, a, b, c)
    elif mode.paired:
        arithmetic_loop(mode.shortcut, BRAIN, True, out, a, b, c)
    else:
        arithmetic_loop(mode.shortcut, BRAIN, False, out, a, b, c)


@cython.cfunc
@cython.inline
def take_shortcut(
    mode: cython.pointer[Mode], out: Lows, a: Lows, b: Lows, c: Lows, form: Form
) -> cython.void:
    if mode.changes_signs:
        a, b, c = signed_row(mode, 0, a), signed_row(mode, 1, b), signed_row(mode, 2, c)
    if mode.shortcut > FUSING:
        take_single_only(mode, out, a, b, form)
    elif mode.shortcut == CONVERTING or mode.source_element != SINGLE:
        take_other_shortcut(mode, out, a, b, c)
    else:
        take_singles(mode, out, a, b, c)
