"""The warp-level program that every front end emits and the machine runs.

A register holds 64 bits per lane: an integer, or a float widened to f64. Registers start at zero.

Divergent lanes each keep a program counter. A warp runs the lanes with the lowest one, and lanes
merge when theirs are equal. So the layout of the code sets the reconvergence points: a loop's
blocks must be contiguous, and a block must follow all that reach it by forward branches.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto

from simgpu.expression.dtypes import DType
from simgpu.spec.scenario import Space

REGISTER_BITS = 64


class Opcode(Enum):
    """What an instruction does with its sources a, b and c."""

    __hash__ = object.__hash__  # Enum's own is written in Python, and the passes call it a lot.

    # Lane by lane. The result is then narrowed to the instruction's dtype: an integer is wrapped
    # and extended to 64 bits again, a float is rounded to nearest even.
    MOVE = auto()
    SELECT = auto()  # b if a else c
    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    MULTIPLY_ADD = auto()  # a * b + c
    MULTIPLY_HIGH = auto()  # bits 64 to 127 of the product
    MULTIPLY_HIGH_UNSIGNED = auto()
    FLOOR_DIVIDE = auto()  # as in Python; faults on zero
    MODULO = auto()  # as in Python; faults on zero
    DIVIDE = auto()  # as in C; zero gives all ones, as on the chip
    DIVIDE_UNSIGNED = auto()
    REMAINDER = auto()  # as in C; zero gives all ones
    REMAINDER_UNSIGNED = auto()
    POWER = auto()  # wraps; a negative exponent gives 0 unless a is 1 or -1
    MINIMUM = auto()
    MAXIMUM = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    SHIFT_LEFT = auto()  # a count outside 0..63 shifts everything out
    SHIFT_RIGHT = auto()
    SHIFT_RIGHT_UNSIGNED = auto()
    EQUAL = auto()  # comparisons give 0 or 1
    NOT_EQUAL = auto()
    LESS = auto()
    LESS_EQUAL = auto()
    LESS_UNSIGNED = auto()
    HASH = auto()  # MurmurHash3's finaliser of the low 32 bits
    POPULATION_COUNT = auto()
    FIND_FIRST_SET = auto()  # 1 for bit 0; 0 for no bit
    LEADING_ZEROS = auto()  # of 64 bits
    REVERSE_BITS = auto()  # of 64 bits
    FLOAT_ADD = auto()
    FLOAT_SUBTRACT = auto()
    FLOAT_MULTIPLY = auto()
    FLOAT_MULTIPLY_ADD = auto()  # rounded once
    FLOAT_DIVIDE = auto()  # IEEE: zero gives an infinity or NaN
    FLOAT_MODULO = auto()  # as in Python; zero gives NaN
    FLOAT_POWER = auto()
    FLOAT_MINIMUM = auto()  # ignores one NaN
    FLOAT_MAXIMUM = auto()
    FLOAT_EQUAL = auto()  # float comparisons take an integer dtype
    FLOAT_LESS = auto()
    FLOAT_LESS_EQUAL = auto()
    FLOOR = auto()
    CEILING = auto()
    TRUNCATE = auto()
    ROUND = auto()  # to the nearest even integer
    SQUARE_ROOT = auto()
    EXP2 = auto()
    LOG2 = auto()
    SINE = auto()
    COSINE = auto()
    TANH = auto()
    INTEGER_TO_FLOAT = auto()
    UNSIGNED_TO_FLOAT = auto()
    FLOAT_TO_INTEGER = auto()  # toward zero, saturating at the dtype's range; NaN gives 0
    # For these two the dtype is the format of the bits, and nothing is narrowed.
    TO_BITS = auto()
    FROM_BITS = auto()

    # Where the thread is. Indices are flat: x varies fastest.
    THREAD_INDEX = auto()
    BLOCK_INDEX = auto()
    SM_INDEX = auto()
    CLOCK = auto()  # waits for all that was issued before it to issue
    SLICE_OF = auto()  # the home slice of the element that `access` and a name

    # Across the active lanes. All but ACTIVE_MASK wait for lanes that can still catch up;
    # given a mask as their last source, only for those in it.
    ACTIVE_MASK = auto()
    SHUFFLE = auto()  # a of lane b % 32, or one's own if that lane is inactive
    BALLOT = auto()
    MATCH = auto()  # mask of the lanes whose a is the same
    # Over the active lanes in each lane's own mask b, in lane order.
    WARP_SUM = auto()
    WARP_FLOAT_SUM = auto()
    WARP_MINIMUM = auto()
    WARP_MAXIMUM = auto()
    WARP_AND = auto()
    WARP_OR = auto()
    WARP_XOR = auto()

    # Memory: see `Access`.
    LOAD = auto()
    STORE = auto()
    REDUCE = auto()
    ATOMIC = auto()

    # Control. A branch of depth 0 stands for predication, and does not empty the pipeline.
    JUMP = auto()
    BRANCH_IF = auto()
    BRANCH_UNLESS = auto()
    EXIT = auto()
    BARRIER = auto()  # a target gets the number of the block's threads whose a is not zero
    FENCE = auto()
    WAIT = auto()  # until a has arrived
    WORK = auto()  # a dependent arithmetic instructions; the largest a among the lanes counts
    SLEEP = auto()  # a nanoseconds
    TRAP = auto()  # faults with `note`


class AtomicOperation(Enum):
    """PTX's atomic operations. The access's dtype gives the width and the sign."""

    ADD = auto()
    MIN = auto()
    MAX = auto()
    INC = auto()
    DEC = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    EXCH = auto()
    CAS = auto()


@dataclass(frozen=True)
class Register:
    index: int


Operand = Register | int | float


@dataclass(frozen=True)
class Access:
    """How a memory instruction reaches memory.

    Source a is an element index into `buffer` or, if that is None, a pointer (see `pointer_to`).
    The other sources are `width` values; CAS takes `width` expected values and then the new ones,
    and compares all their bits as one. Values are already integers or floats as `dtype` asks, and
    are narrowed on the way. A load or an atomic has `width` targets, or none if they are unused.
    """

    dtype: DType
    #: The machine instruction: LDG, STG, LDS, STS, LDL, STL, LD, ST, RED, ATOMG, ATOMS or ATOM.
    mnemonic: str
    #: An index into the workload's buffers.
    buffer: int | None = None
    #: Where a pointer must point; None for a generic one.
    space: Space | None = None
    #: Added to a pointer. With an index it is the buffer's own offset, which tells its alignment.
    offset_bytes: int = 0
    #: Elements per lane, 16 bytes at most.
    width: int = 1
    operation: AtomicOperation | None = None
    #: Whether a load may hit in L1.
    cached: bool = False
    #: Whether shared memory serves all the lanes on one address at once (ATOMS.POPC.INC).
    merged: bool = False
    #: Whether a CAS tries only one lane in each bank, and fails the others (ATOMS.CAST.SPIN).
    #: Those get some value that they did not expect.
    spins: bool = False
    #: Whether a loop steps the address itself, and so does not work it out from the index.
    stepped: bool = False
    #: What the source names, if this reaches only a part of that or the whole word around it.
    #: Source a is scaled and checked as for `named`, and then `part_offset_bytes` is added.
    named: "Access | None" = None
    part_offset_bytes: int = 0

    @property
    def size(self) -> int:
        """Bytes per lane."""
        return self.width * self.dtype.size

    def reaching(self, dtype: DType, width: int = 1, offset_bytes: int = 0) -> "Access":
        """An access to a part of what this names, or to the aligned word that holds it."""
        named = replace(self, offset_bytes=0)
        return replace(self, dtype=dtype, width=width, named=named, part_offset_bytes=offset_bytes)


@dataclass(frozen=True)
class Instruction:
    opcode: Opcode
    targets: tuple[Register, ...] = ()
    sources: tuple[Operand, ...] = ()
    dtype: DType = DType.I64
    #: The line of `Program.file` that it came from.
    line: int = 0
    #: How many machine instructions it stands for; 0 if a compiler would fold it away.
    slots: int = 1
    #: The longest chain of dependent ones among them.
    depth: int = 1
    #: The index of the instruction that a branch goes to.
    destination: int = 0
    access: Access | None = None
    #: The message of a trap.
    note: str = ""
    #: Whether the loop that a branch closes may wait for other lanes, and so must give them turns.
    yields: bool = True


@dataclass(frozen=True)
class Program:
    """Instructions that end in EXIT. Each register costs host memory per warp, so reuse them."""

    instructions: tuple[Instruction, ...]
    register_count: int
    file: str
