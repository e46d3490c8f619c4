"""The warp-level program that every front end emits and the machine runs.

A register holds 64 bits per lane: an integer, an f64, or the bits of a narrower float (see
`FloatMode`). Registers start at zero.

Divergent lanes each keep a program counter. A warp runs the lanes with the lowest one, and lanes
merge when theirs are equal. So the layout of the code sets the reconvergence points: a loop's
blocks must be contiguous, and a block must follow all that reach it by forward branches.
"""

from dataclasses import dataclass, field
from enum import Enum, auto

from simgpu.expression.dtypes import DType
from simgpu.kernel.asynchronous import Role
from simgpu.kernel.bounds import ANY, Bounds
from simgpu.kernel.bounds import REGISTER_BITS as REGISTER_BITS
from simgpu.kernel.float_modes import FloatMode
from simgpu.kernel.operations import Opcode as Opcode
from simgpu.kernel.operations import Pipe
from simgpu.kernel.ordering import PLAIN, THREAD_FENCE, MemoryOrder
from simgpu.kernel.products import Product
from simgpu.kernel.records import record, replace
from simgpu.spec.scenario import Space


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


@record
class Register:
    index: int


Operand = Register | int | float


@record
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
    #: Whether registers hold a float element as its bits, as PTX's do, and not widened to f64.
    as_bits: bool = False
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
    order: MemoryOrder = PLAIN
    #: Of LDSM and STSM: how many tiles, a register each. Eight lanes point to the rows of one.
    tiles: int = 0
    transposes: bool = False
    #: Where it is written, as `name:line`, if that is another file than its instruction's.
    header: str = ""
    #: Whether its elements are the halves of one scalar of 128 bits.
    is_indivisible: bool = False
    #: Whether a load takes it that the kernel never writes there (`ld.global.nc`).
    is_read_only: bool = False
    role: Role = Role.DATA
    #: Where ptxas joins accesses into a vector: its size for one of them, and 0 for the rest.
    #: Also 0 for local memory that it keeps in registers.
    banked_bytes: int | None = None
    #: Whether an untimed run only shows it to its observer, and moves no data.
    is_hollow: bool = False

    @property
    def size(self) -> int:
        """Bytes per lane."""
        return self.width * self.dtype.size

    def reaching(self, dtype: DType, width: int = 1, offset_bytes: int = 0) -> "Access":
        """An access to a part of what this names, or to the aligned word that holds it."""
        named = replace(self, offset_bytes=0)
        return replace(self, dtype=dtype, width=width, named=named, part_offset_bytes=offset_bytes)


#: The instruction cache is modelled in lines of this many instructions.
CODE_LINE_INSTRUCTIONS, INSTRUCTION_BYTES = 64, 16


def code_lines_in(cache_bytes: int) -> int:
    return max(1, cache_bytes // INSTRUCTION_BYTES // CODE_LINE_INSTRUCTIONS)


@dataclass(frozen=True)
class Fetch:
    """A line of the machine code, or of the constants that its instructions name."""

    line: int
    is_code: bool


@record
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
    #: How often they pass through each pipe, where that is known or may take longer than the slots.
    passes: tuple[tuple[Pipe, float], ...] = ()
    #: In machine code, the time until its warp can issue the next. None where costs are estimates.
    #: A branch that has it costs nothing unless the warp goes to its destination.
    hold_cycles: float | None = None
    #: How long its scheduler waits for a bank of registers or for a pipe.
    conflict_cycles: float = 0
    #: What a WAIT needs the SM to have fetched.
    fetch: Fetch | None = None
    #: The index of the instruction that a branch goes to.
    destination: int = 0
    access: Access | None = None
    #: The message of a trap.
    note: str = ""
    #: Whether the loop that a branch closes may wait for other lanes, and so must give them turns.
    yields: bool = True
    #: Whether a collective waits for every live lane in its mask, wherever that lane arrives.
    #: A barrier without it is aligned: all its threads must reach it by the same instruction.
    synchronises: bool = False
    #: Of a fence. A barrier with the scope of a cluster is the cluster's.
    order: MemoryOrder = THREAD_FENCE
    #: For floats that are held as their bits. The dtype then only tells the width of the work.
    mode: FloatMode | None = None
    product: Product | None = None
    #: Of an integer result, where they are known. The machine may keep only 32 bits of it.
    bounds: Bounds = field(default=ANY, compare=False, repr=False)


@dataclass(frozen=True)
class Program:
    """Instructions that end in EXIT. Each register costs host memory per warp, so reuse them."""

    instructions: tuple[Instruction, ...]
    register_count: int
    file: str
    #: Whether its costs are those of the real machine code, and not estimates.
    is_disassembled: bool = False
    #: If it has atomics, the builder's code before they were lowered: see `as_written`.
    unlowered: tuple[Instruction | int, ...] = field(
        default=(), repr=False, compare=False, kw_only=True
    )
