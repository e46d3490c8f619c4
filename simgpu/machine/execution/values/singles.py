"""The commonest arithmetic on f32, f16 and bf16, done in f32, where the host is twice as fast.

It rounds to nearest, and gives the bits that modes.py's general way would.
"""

import cython
from cython.cimports.libc.math import fabsf, fmaf

from simgpu.kernel import float_modes
from simgpu.kernel.float_modes import BF16, F16, F32, FloatMode
from simgpu.kernel.operations import Opcode

if not cython.compiled:
    from simgpu.machine.engine.builtins import narrow_single, widen_half
    from simgpu.machine.execution.structs import Mode

SINGLE_SIGN = cython.declare(cython.const[cython.uint], 0x8000_0000)
SINGLE_INFINITY = cython.declare(cython.const[cython.uint], 0x7F80_0000)
SINGLE_NAN = cython.declare(cython.const[cython.uint], 0x7FFF_FFFF)
SINGLE_NORMAL = cython.declare(cython.const[cython.uint], 0x0080_0000)  # the smallest
SHORT_BITS = cython.declare(cython.const[cython.int], 16)
SHORT_NAN = cython.declare(cython.const[cython.uint], 0x7FFF)

# What an element is.
SINGLE = cython.declare(cython.const[cython.int], 0)
FLUSHED_SINGLE = cython.declare(cython.const[cython.int], 1)
HALF = cython.declare(cython.const[cython.int], 2)
BRAIN = cython.declare(cython.const[cython.int], 3)
ELEMENTS = {
    (F32, False): SINGLE,
    (F32, True): FLUSHED_SINGLE,
    (F16, False): HALF,
    (BF16, False): BRAIN,
}

# What is done with it.
NO_SHORTCUT = cython.declare(cython.const[cython.int], 0)
CONVERTING = cython.declare(cython.const[cython.int], 1)
ADDING = cython.declare(cython.const[cython.int], 2)
MULTIPLYING = cython.declare(cython.const[cython.int], 3)
FUSING = cython.declare(cython.const[cython.int], 4)
SHORTCUTS = {
    Opcode.FLOAT_CONVERT: CONVERTING,
    Opcode.FLOAT_ADD: ADDING,
    Opcode.FLOAT_MULTIPLY: MULTIPLYING,
    Opcode.FLOAT_MULTIPLY_ADD: FUSING,
}
# These are only for f32.
DIVIDING_FLOATS = cython.declare(cython.const[cython.int], 5)
ROOTING = cython.declare(cython.const[cython.int], 6)
INVERTING_ROOT = cython.declare(cython.const[cython.int], 7)
TAKING_LESSER = cython.declare(cython.const[cython.int], 8)
TAKING_GREATER = cython.declare(cython.const[cython.int], 9)
IS_EQUAL = cython.declare(cython.const[cython.int], 10)
IS_LESS = cython.declare(cython.const[cython.int], 11)
IS_AT_MOST = cython.declare(cython.const[cython.int], 12)
FLOATING = cython.declare(cython.const[cython.int], 13)  # from an integer
#: Only the first can make a subnormal result of normal sources.
SINGLE_SHORTCUTS = {
    Opcode.FLOAT_DIVIDE: DIVIDING_FLOATS,
    Opcode.SQUARE_ROOT: ROOTING,
    Opcode.RECIPROCAL_ROOT: INVERTING_ROOT,
    Opcode.FLOAT_MINIMUM: TAKING_LESSER,
    Opcode.FLOAT_MAXIMUM: TAKING_GREATER,
    Opcode.FLOAT_EQUAL: IS_EQUAL,
    Opcode.FLOAT_LESS: IS_LESS,
    Opcode.FLOAT_LESS_EQUAL: IS_AT_MOST,
}
SHORT_CONVERSIONS = {(F32, F32), (F16, F32), (F32, F16), (F32, BF16)}


@cython.cfunc
@cython.exceptval(check=True)
def find_shortcut(mode: cython.pointer[Mode], opcode: Opcode, given: FloatMode) -> cython.void:
    source, result = (ELEMENTS.get((each, given.flushes)) for each in (given.source, given.result))
    if given.rounding is not float_modes.Rounding.NEAREST:
        return
    if opcode is Opcode.INTEGER_TO_FLOAT and given.result == F32 and not given.clamp:
        mode.shortcut = FLOATING
    is_single = given.source == F32 and given.result in (F32, None) and not given.paired
    if is_single and not (given.clamp or (given.flushes and opcode is Opcode.FLOAT_DIVIDE)):
        mode.shortcut, mode.source_element = SINGLE_SHORTCUTS.get(opcode, NO_SHORTCUT), source
    if None in (source, result):
        return
    is_plain = not (given.clamp or given.paired or given.flushes)
    converts = is_plain and (given.source, given.result) in SHORT_CONVERSIONS
    if opcode in SHORTCUTS and (converts or opcode is not Opcode.FLOAT_CONVERT):
        mode.shortcut, mode.source_element, mode.result_element = SHORTCUTS[opcode], source, result


@cython.cfunc
@cython.inline
def single_bits(number: cython.float) -> cython.uint:
    return cython.cast(cython.p_uint, cython.address(number))[0]


@cython.cfunc
@cython.inline
def single_value(bits: cython.uint) -> cython.float:
    return cython.cast(cython.p_float, cython.address(bits))[0]


@cython.cfunc
@cython.inline
def element_value(bits: cython.uint, element: cython.int) -> cython.float:
    if element == BRAIN:
        return single_value(bits << SHORT_BITS)
    if element == HALF:
        return widen_half(bits)
    if element == FLUSHED_SINGLE:
        return single_value(bits if bits & SINGLE_INFINITY else bits & SINGLE_SIGN)
    return single_value(bits)


@cython.cfunc
@cython.inline
def element_bits(number: cython.float, element: cython.int) -> cython.uint:
    bits: cython.uint = single_bits(number)  # Cython would infer 64 bits.
    if element < HALF:
        return SINGLE_NAN if number != number else bits
    if element == BRAIN:
        bits = (bits + SHORT_NAN + (bits >> SHORT_BITS & 1)) >> SHORT_BITS
    else:
        bits = narrow_single(number)
    return SHORT_NAN if number != number else bits


@cython.cfunc
@cython.inline
def fused_to_odd(a: cython.float, b: cython.float, c: cython.float) -> cython.float:
    """Round an inexact a * b + c to an odd f32, so that narrowing it amounts to rounding once."""
    product, total = a * b, fmaf(a, b, c)  # The product of two short floats is exact.
    recovered = total - product
    error = (product - (total - recovered)) + (c - recovered)
    overshot: cython.uint = cython.cast(cython.int, single_bits(error) ^ single_bits(total)) < 0
    return single_value((single_bits(total) - overshot) | 1) if fabsf(error) > 0 else total


@cython.cfunc
@cython.inline
def single_result(
    operation: cython.int, a: cython.float, b: cython.float, c: cython.float
) -> cython.float:
    if operation == CONVERTING:
        return a
    if operation == ADDING:
        return a + b
    return a * b if operation == MULTIPLYING else fmaf(a, b, c)


@cython.cfunc
@cython.inline
def element_result(
    operation: cython.int,
    source: cython.int,
    result: cython.int,
    first: cython.uint,
    second: cython.uint,
    third: cython.uint,
) -> cython.uint:
    a, b = element_value(first, source), element_value(second, source)
    c = element_value(third, source)
    if operation == FUSING and result >= HALF:
        return element_bits(fused_to_odd(a, b, c), result)
    number = single_result(operation, a, b, c)
    if result == FLUSHED_SINGLE:
        # Twice a product has the full precision just below the normal numbers. A sum is exact.
        twice = (
            number + number if operation == ADDING else single_result(operation, a + a, b, c + c)
        )
        if fabsf(twice) < single_value(2 * SINGLE_NORMAL):
            return single_bits(number) & SINGLE_SIGN
    return element_bits(number, result)
