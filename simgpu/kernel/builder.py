"""Where a front end writes its instructions, with any number of registers and with labels.

    builder = Builder()
    thread = builder.compute(Opcode.THREAD_INDEX)
    done = builder.label()
    builder.branch_unless(builder.compute(Opcode.LESS, thread, 16), done)
    builder.atomic(Access(DType.U32, "", 0, Space.GLOBAL, operation=ADD), (), (thread, 1), origin)
    builder.place(done)
    program, lowerings = finish(builder, gpu, "hist.cu")  # from simgpu.kernel.passes

A register may be written any number of times. Moves between registers are nearly always removed.
"""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import count
from typing import NewType

from simgpu.expression.dtypes import DType
from simgpu.kernel.operations import Kind, Opcode
from simgpu.kernel.program import Access, Instruction, Operand, Register
from simgpu.kernel.records import record

Label = NewType("Label", int)
#: Instructions, and the labels between them. A branch's `destination` is still a label.
Code = list[Instruction | Label]

BRANCHES = frozenset(opcode for opcode in Opcode if opcode.traits.kind is Kind.BRANCH)
#: The accesses that a thread itself carries out, unlike copies.
PLAIN_ACCESSES = (Opcode.LOAD, Opcode.STORE, Opcode.REDUCE, Opcode.ATOMIC)
LANE_BY_LANE = frozenset(opcode for opcode in Opcode if opcode.traits.kind is Kind.LANE)


class Origin(Enum):
    """How an atomic was written, which decides how free the compiler is with it."""

    #: Kernel code's `red.*` and `atom.*`, which mean that very instruction.
    EXACT_RED = auto()
    EXACT_ATOM = auto()
    #: Kernel code's `atomicAdd` family.
    CUDA = auto()
    PTX_RED = auto()
    PTX_ATOM = auto()
    #: With .acquire or .acq_rel, so it must make the round trip.
    PTX_ACQUIRE = auto()


EXACT_ORIGINS = (Origin.EXACT_RED, Origin.EXACT_ATOM)


@record
class PendingAtomic(Instruction):
    """An atomic whose machine instruction is chosen once the whole kernel is known."""

    origin: Origin = Origin.CUDA
    #: The instruction's name as the PTX file spells it, if it came from one.
    ptx: str = ""


class Builder:
    """Appends instructions to `code`. Each is marked with the current value of `line`."""

    def __init__(self) -> None:
        self.code: Code = []
        self.line = 0
        self._registers = count()
        self._labels = count()

    def register(self) -> Register:
        return Register(next(self._registers))

    def label(self) -> Label:
        return Label(next(self._labels))

    def place(self, label: Label) -> None:
        self.code.append(label)

    def emit(
        self,
        opcode: Opcode,
        targets: Sequence[Register] = (),
        sources: Sequence[Operand] = (),
        *,
        dtype: DType = DType.I64,
        slots: int = 1,
        depth: int | None = None,
        destination: int = 0,
        access: Access | None = None,
        note: str = "",
    ) -> None:
        """Append any instruction but an atomic. `depth` defaults to `slots`: one chain."""
        depth = slots if depth is None else depth
        self.code.append(
            Instruction(
                opcode,
                tuple(targets),
                tuple(sources),
                dtype,
                self.line,
                slots,
                depth,
                destination=destination,
                access=access,
                note=note,
            )
        )

    def compute(
        self,
        opcode: Opcode,
        *sources: Operand,
        dtype: DType = DType.I64,
        slots: int = 1,
        depth: int | None = None,
    ) -> Register:
        """Append an instruction that writes a new register, and return that."""
        target = self.register()
        self.emit(opcode, (target,), sources, dtype=dtype, slots=slots, depth=depth)
        return target

    def jump(self, label: Label, *, free: bool = False) -> None:
        """`free` is for a jump that a compiler would arrange not to need."""
        self.emit(Opcode.JUMP, destination=label, slots=0 if free else 1)

    def branch_if(self, condition: Operand, label: Label) -> None:
        self.emit(Opcode.BRANCH_IF, (), (condition,), destination=label)

    def branch_unless(self, condition: Operand, label: Label) -> None:
        self.emit(Opcode.BRANCH_UNLESS, (), (condition,), destination=label)

    def atomic(
        self,
        access: Access,
        targets: Sequence[Register],
        sources: Sequence[Operand],
        origin: Origin,
        ptx: str = "",
    ) -> None:
        """Append an atomic, which `finish` checks against the chip and lowers.

        Targets and sources are as `Access` describes; targets that nothing reads are found out.
        `access.mnemonic` is ignored. `access.space` must be set unless the address is generic,
        even if `access.buffer` is. An f16x2 is an F16 of width 2, a b128 a U64 of width 2.
        """
        self.code.append(
            PendingAtomic(
                Opcode.ATOMIC,
                tuple(targets),
                tuple(sources),
                line=self.line,
                access=access,
                origin=origin,
                ptx=ptx,
            )
        )


def registers_read(instruction: Instruction) -> list[int]:
    return [source.index for source in instruction.sources if isinstance(source, Register)]


def label_positions(code: Code) -> dict[int, int]:
    return {item: position for position, item in enumerate(code) if isinstance(item, int)}
