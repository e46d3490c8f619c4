"""Reuse of registers whose values are no longer needed. Sets of registers are bit masks."""

from collections import defaultdict
from dataclasses import dataclass

from simgpu.expression.dtypes import DType
from simgpu.kernel.builder import BRANCHES, LANE_BY_LANE, Code, registers_read
from simgpu.kernel.control_flow import mask_of
from simgpu.kernel.program import Instruction, Opcode, Register
from simgpu.kernel.records import replace

_FULL_WIDTH = (DType.I64, DType.U64, DType.F64)
_NO_FALL_THROUGH = (Opcode.JUMP, Opcode.EXIT)


@dataclass
class _Group:
    """Registers that will be one."""

    members: list[int]
    mask: int
    #: The registers that are live where a member is written.
    conflicts: int

    def can_join(self, other: "_Group") -> bool:
        return not (self.conflicts & other.mask or other.conflicts & self.mask)

    def join(self, other: "_Group") -> None:
        self.members += other.members
        self.mask |= other.mask
        self.conflicts |= other.conflicts


def allocate_registers(code: Code) -> tuple[Code, int]:
    """Renumber the registers into few, and drop the moves that this makes idle.

    Register 0 keeps its number. Returns the new code and how many registers it uses.
    """
    instructions = [item for item in code if not isinstance(item, int)]
    conflicts = _conflicts(code)
    used = {0, *conflicts, *(index for item in instructions for index in registers_read(item))}
    groups = {index: _Group([index], 1 << index, conflicts.get(index, 0)) for index in sorted(used)}
    _coalesce(instructions, groups)
    packed = _pack(groups)
    names: dict[int, Register] = {}
    for number, group in enumerate(packed):
        names |= dict.fromkeys(group.members, Register(number))
    renamed = (item if isinstance(item, int) else _rename(item, names) for item in code)
    return [item for item in renamed if not _is_idle(item)], len(packed)


def _is_copy(instruction: Instruction) -> bool:
    return (
        instruction.opcode is Opcode.MOVE
        and instruction.dtype in _FULL_WIDTH
        and isinstance(instruction.sources[0], Register)
    )


def _is_idle(item: Instruction | int) -> bool:
    return not isinstance(item, int) and _is_copy(item) and item.targets == item.sources


def _conflicts(code: Code) -> dict[int, int]:
    """For each register, those that are live where it is written."""
    conflicts: defaultdict[int, int] = defaultdict(int)
    live_at: defaultdict[int, int] = defaultdict(int)
    while _sweep_backwards(code, live_at, conflicts):
        pass
    return conflicts


def _sweep_backwards(
    code: Code, live_at: defaultdict[int, int], conflicts: defaultdict[int, int]
) -> bool:
    """Returns whether a branch was given a live set that has since grown."""
    live, stale, consulted = 0, False, set()
    for item in reversed(code):
        if isinstance(item, int):
            stale |= item in consulted and live_at[item] != live
            live_at[item] = live
            continue
        if item.opcode in _NO_FALL_THROUGH:
            live = 0
        if item.opcode in BRANCHES:
            live |= live_at[item.destination]
            consulted.add(item.destination)
        read = mask_of(item.sources)
        if item.targets:
            written = mask_of(item.targets)
            clashing = live & ~read if _is_copy(item) else live
            if item.opcode not in LANE_BY_LANE:
                clashing |= written if item.product else read | written  # D may replace C
            for target in item.targets:
                conflicts[target.index] |= clashing
            live &= ~written
        live |= read
    return stale


def _coalesce(instructions: list[Instruction], groups: dict[int, _Group]) -> None:
    # Backwards, since the moves at the end of a loop run more often than those before it.
    for move in filter(_is_copy, reversed(instructions)):
        target, source = groups[move.targets[0].index], groups[registers_read(move)[0]]
        if target is not source and target.can_join(source):
            target.join(source)
            groups.update(dict.fromkeys(source.members, target))


def _pack(groups: dict[int, _Group]) -> list[_Group]:
    packed: list[_Group] = []
    for group in {id(group): group for group in groups.values()}.values():
        home = next((other for other in packed if other.can_join(group)), None)
        if home:
            home.join(group)
        else:
            packed.append(group)
    return packed


def _rename(instruction: Instruction, names: dict[int, Register]) -> Instruction:
    targets = [names[target.index] for target in instruction.targets]
    sources = [
        names[source.index] if isinstance(source, Register) else source
        for source in instruction.sources
    ]
    return replace(instruction, targets=tuple(targets), sources=tuple(sources))
