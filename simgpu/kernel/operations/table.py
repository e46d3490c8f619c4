"""Every operation, one row each. `Traits` explains the columns.

Costs are estimates of what ptxas 13.0 makes for sm_90.
"""

import math
import operator as op
from enum import Enum
from functools import partial

from simgpu.expression.dtypes import DType
from simgpu.expression.functions import FUNCTIONS
from simgpu.expression.numbers import murmur_hash
from simgpu.kernel.cost import FREE, Cost
from simgpu.kernel.operations import rules
from simgpu.kernel.operations.rules import corners
from simgpu.kernel.operations.traits import Kind, Law, Pipe, Traits

_U32, _U64, _F64 = DType.U32, DType.U64, DType.F64
_RING = Law.COMMUTES | Law.ASSOCIATES | Law.WRAPS
_SYMMETRIC = Law.COMPARES | Law.COMMUTES

# Each starts a row, with what its family shares. Most machine instructions work on 32 bits, so
# 64-bit integers take several.
_integer = partial(Traits, Kind.LANE, Pipe.INTEGER)
_sum = partial(_integer, wide_cost=Cost(2, 2), identity=0)
_product = partial(_integer, wide_cost=Cost(4, 3))
_high_product = partial(_integer, wide_cost=Cost(8, 6))
# A division by a constant is a product with its reciprocal, and a shift.
_division = partial(_integer, wide_cost=Cost(27, 23))
_signed = partial(_division, cost=Cost(22, 19), by_constant=(Cost(3, 3), Cost(10, 8)))
_unsigned = partial(_division, cost=Cost(17, 16), by_constant=(Cost(2, 2), Cost(8, 7)))
_floored = partial(_unsigned, laws=Law.FAULTS_ON_ZERO)
_extreme = partial(_integer, wide_cost=Cost(4, 3), laws=Law.COMMUTES)
_logic = partial(_integer, wide_cost=Cost(2, 1), laws=_RING, identity=0)
_shift = partial(_logic, laws=Law.NONE)
_comparison = partial(_integer, wide_cost=Cost(2, 2), laws=Law.COMPARES)
_float = partial(Traits, Kind.LANE, Pipe.FLOAT, wide_cost=Cost(1, 2))
_float_extreme = partial(_float, wide_cost=Cost(4, 4))
_float_comparison = partial(_float, wide_cost=Cost(2, 2), laws=Law.COMPARES)
_conversion = partial(Traits, Kind.LANE, Pipe.CONVERSION, cost=Cost(1, 3))
_special = partial(Traits, Kind.LANE, Pipe.SPECIAL, cost=Cost(2, 4), cuda_type=_F64)
#: An estimate from the special function unit, and the steps of Newton's method that make it exact.
_refined = partial(_special, cost=Cost(10, 11), wide_cost=Cost(16, 22))
_position = partial(Traits, Kind.POSITION, Pipe.INTEGER)
_vote = partial(Traits, Kind.COLLECTIVE, Pipe.INTEGER)
_exchange = partial(Traits, Kind.COLLECTIVE, Pipe.LOAD_STORE, cost=Cost(1, 5), since=30)
_memory = partial(Traits, Kind.MEMORY, Pipe.LOAD_STORE)
_branch = partial(Traits, Kind.BRANCH, Pipe.CONTROL)
_control = partial(Traits, Kind.CONTROL, Pipe.CONTROL)


class Opcode(Enum):
    """What an instruction does with its sources a, b and c."""

    traits: Traits
    __hash__ = object.__hash__  # Enum's own is written in Python, and the passes call it a lot.

    def __new__(cls, traits: Traits) -> "Opcode":
        """Number the members, so that two with equal rows stay apart, and each can be pickled."""
        member = object.__new__(cls)
        member._value_, member.traits = len(cls.__members__), traits
        return member

    # Lane by lane. The result is then narrowed to the instruction's dtype: an integer is wrapped
    # and extended to 64 bits again, a float is rounded to nearest even.
    MOVE = _integer(op.pos, lambda a: a, laws=Law.WRAPS)
    SELECT = _integer(None, rules.either, wide_cost=Cost(2, 1))  # b if a else c
    ADD = _sum(op.add, corners(op.add), "+", laws=_RING)
    SUBTRACT = _sum(op.sub, corners(op.sub), "-", laws=Law.WRAPS)
    MULTIPLY = _product(op.mul, corners(op.mul), "*", laws=_RING, identity=1)
    MULTIPLY_ADD = _product(rules.multiply_add, corners(rules.multiply_add))  # a * b + c
    # Bits 64 to 127 of the product.
    MULTIPLY_HIGH = _high_product()
    MULTIPLY_HIGH_UNSIGNED = _high_product(cuda="__umul64hi", cuda_type=_U64)
    # As in Python.
    FLOOR_DIVIDE = _floored(op.floordiv, rules.floor_quotient, "/", cost=Cost(16, 14), identity=1)
    MODULO = _floored(
        op.mod, rules.modulus, "%", cost=Cost(14, 13), by_constant=(Cost(3, 3), Cost(12, 10))
    )
    # As in C. Zero gives all ones, as on the chip.
    DIVIDE = _signed(None, rules.quotient, identity=1)
    DIVIDE_UNSIGNED = _unsigned()
    REMAINDER = _signed(None, rules.remainder)
    REMAINDER_UNSIGNED = _unsigned()
    # Wraps. A negative exponent gives 0 unless a is 1 or -1.
    POWER = _integer(rules.power, None, "power", cuda_type=_U64, cost=Cost(20, 12), identity=1)
    MINIMUM = _extreme(min, corners(min), "min")
    MAXIMUM = _extreme(max, corners(max), "max")
    AND = _logic(op.and_, rules.common_bits, "&", identity=-1)
    OR = _logic(op.or_, rules.any_bits, "|")
    XOR = _logic(op.xor, rules.any_bits, "^")
    # A count outside 0..63 shifts everything out.
    SHIFT_LEFT = _shift(rules.shift_left, rules.shifted_left, "<<")
    SHIFT_RIGHT = _shift(rules.shift_right, rules.shifted_right, ">>")
    SHIFT_RIGHT_UNSIGNED = _shift(rules.shift_right_unsigned, rules.shifted_right_unsigned, ">>")
    EQUAL = _comparison(op.eq, rules.if_equal, "==", laws=_SYMMETRIC)
    NOT_EQUAL = _comparison(op.ne, rules.if_unequal, "!=", laws=_SYMMETRIC)
    LESS = _comparison(op.lt, rules.if_less, "<")
    LESS_EQUAL = _comparison(op.le, rules.if_at_most, "<=")
    LESS_UNSIGNED = _comparison(rules.less_unsigned, rules.boolean)
    # MurmurHash3's finaliser of the low 32 bits.
    HASH = _integer(murmur_hash, rules.word, "hash", cuda_type=_U32, cost=Cost(8, 8))
    POPULATION_COUNT = _conversion(FUNCTIONS["popc"], rules.bit_count, "__popc")
    # 1 for bit 0, and 0 for no bit.
    FIND_FIRST_SET = _conversion(FUNCTIONS["ffs"], rules.bit_count, "__ffs", cost=Cost(3, 3))
    LEADING_ZEROS = _conversion(None, rules.bit_count)  # of 64 bits
    REVERSE_BITS = _conversion()  # of 64 bits
    # Each of c's four low nibbles picks one of the four low bytes of a and of b, or from 8 on fills
    # a byte with the sign of one.
    PERMUTE_BYTES = _integer(None, rules.word)

    # These work on f64, unless the instruction has a `FloatMode`.
    FLOAT_CONVERT = _float()  # only what the mode does
    FLOAT_ADD = _float(op.add, cuda="+")
    FLOAT_SUBTRACT = _float(op.sub, cuda="-")
    FLOAT_MULTIPLY = _float(op.mul, cuda="*")
    FLOAT_MULTIPLY_ADD = _float()  # rounded once
    FLOAT_DIVIDE = _refined(op.truediv, cuda="/")  # IEEE: zero gives an infinity or NaN
    # As in Python, but zero gives NaN.
    FLOAT_MODULO = _special(op.mod, cuda="float_modulo", cost=Cost(30, 20))
    FLOAT_POWER = _special(math.pow, cuda="pow", cost=Cost(60, 40))
    # These ignore one NaN.
    FLOAT_MINIMUM = _float_extreme(rules.float_minimum, cuda="fmin")
    FLOAT_MAXIMUM = _float_extreme(rules.float_maximum, cuda="fmax")
    # These take an integer dtype.
    FLOAT_EQUAL = _float_comparison(op.eq, rules.boolean, "==")
    FLOAT_LESS = _float_comparison(op.lt, rules.boolean, "<")
    FLOAT_LESS_EQUAL = _float_comparison(op.le, rules.boolean, "<=")
    FLOOR = _conversion()
    CEILING = _conversion()
    TRUNCATE = _conversion()
    ROUND = _conversion(rules.nearest_even, cuda="rint", cuda_type=_F64)
    SQUARE_ROOT = _refined(cuda="sqrt")
    ROUGH_DIVIDE = _special()  # as if b were infinite where 1 / b is a subnormal f32
    RECIPROCAL_ROOT = _special()
    EXP2 = _special()
    LOG2 = _special(cuda="log2")
    SINE = _special()
    COSINE = _special(cuda="cos")
    TANH = _special(since=75)
    INTEGER_TO_FLOAT = _conversion(float)
    UNSIGNED_TO_FLOAT = _conversion()
    # Toward zero, saturating at the dtype's range. NaN gives b, or 0.
    FLOAT_TO_INTEGER = _conversion(op.pos)
    # For these two the dtype is the format of the bits, and nothing is narrowed.
    TO_BITS = _integer(cost=FREE)
    FROM_BITS = _integer(cost=FREE)

    # Where the thread is. Indices are flat: x varies fastest.
    THREAD_INDEX = _position(cuda="threadIdx.x", laws=Law.VARIES)
    BLOCK_INDEX = _position(cuda="blockIdx.x")
    SM_INDEX = _position(cuda="sm_index()")

    # Across the active lanes. All but ACTIVE_MASK wait for lanes that can still catch up;
    # given a mask as their last source, only for those in it. See also `Instruction.synchronises`.
    ACTIVE_MASK = _vote()
    SHUFFLE = _exchange(cuda="shuffle")  # a of lane b % 32, or one's own if that lane is inactive
    BALLOT = _vote(cuda="__ballot_sync", since=20)
    MATCH = _exchange(cuda="__match_any_sync", since=70)  # mask of the lanes whose a is the same
    # Over the active lanes in each lane's own mask b, in lane order.
    WARP_SUM = _exchange(cuda="warp_sum")
    WARP_FLOAT_SUM = _exchange(cuda="ordered_sum")
    WARP_MINIMUM = _exchange()
    WARP_MAXIMUM = _exchange()
    WARP_AND = _exchange()
    WARP_OR = _exchange()
    WARP_XOR = _exchange()
    TRANSPOSE = _exchange(since=75)  # a, as a tile of 16-bit elements: see products.py
    WARP_BARRIER = _vote(since=30)  # the lanes in mask a then see each other's accesses

    # The tensor cores: see `Product`. Those of `wgmma` are committed in groups.
    MATRIX_PRODUCT = Traits(Kind.COLLECTIVE, Pipe.TENSOR, laws=Law.VARIES)
    COMMIT_PRODUCTS = _control()
    WAIT_FOR_PRODUCTS = _control()  # until all groups but the latest a are done

    # Memory: see `Access`.
    LOAD = _memory()
    STORE = _memory()
    REDUCE = _memory()
    ATOMIC = _memory(laws=Law.VARIES)
    # Asynchronous copies: see `Role`.
    COPY = _memory(since=80)
    BULK_COPY = _memory(since=90)
    SLICE_OF = _memory(cost=FREE)  # the home slice of the element that `access` and a name

    # A branch of depth 0 stands for predication, and does not empty the pipeline.
    JUMP = _branch()
    BRANCH_IF = _branch()
    BRANCH_UNLESS = _branch()

    EXIT = _control(cuda="return")
    # At the block's barrier b, for c threads or, if that is zero, for all. A target gets the number
    # of those whose a is not zero.
    BARRIER = _control(cuda="__syncthreads()")
    BARRIER_ARRIVE = _control(since=20)  # the same, but it does not wait
    FENCE = _control(cuda="__threadfence()")
    COMMIT_COPIES = _control(since=80)  # closes a group of the kind of `Groups` a
    AWAIT_COPIES = _control(since=80)  # until at most b such groups are left; c is PTX's `.read`
    # In cycles or, given a source, in nanoseconds. It waits for all before it to issue.
    CLOCK = _control()
    WAIT = _control(cuda="wait_for", cost=FREE)  # until a has arrived
    # a dependent arithmetic instructions; the largest a among the lanes counts.
    WORK = _control(cuda="work")
    SLEEP = _control(since=70)  # a nanoseconds
    PRINT = _control(since=20)  # vprintf: a points to a format, and b to its arguments
    TRAP = _control(cuda="__trap()")  # faults with `note`
