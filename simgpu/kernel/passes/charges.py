"""Costs that stand in the code by themselves, until each can join an instruction."""

from simgpu.kernel.builder import Code
from simgpu.kernel.operations import Kind, Opcode
from simgpu.kernel.program import Instruction, Register
from simgpu.kernel.records import replace

#: It waits for nothing.
BARE_COST = Instruction(Opcode.WAIT, sources=(0,), slots=0, depth=0, hold_cycles=0)

_CAN_PAY = (Kind.LANE, Kind.POSITION, Kind.MEMORY, Kind.COLLECTIVE)


def add_costs(instruction: Instruction, more: Instruction) -> Instruction:
    passes = dict(instruction.passes)
    passes |= {pipe: count + passes.get(pipe, 0) for pipe, count in more.passes}
    return replace(
        instruction,
        slots=instruction.slots + more.slots,
        passes=tuple(passes.items()),
        hold_cycles=(instruction.hold_cycles or 0) + (more.hold_cycles or 0),
        conflict_cycles=instruction.conflict_cycles + more.conflict_cycles,
    )


def merge_costs(code: Code) -> Code:
    """A cost follows its instruction, so it joins the one before it if that can carry it."""
    merged: Code = []
    for item in code:
        last = merged[-1] if merged else None
        if isinstance(item, int) or not isinstance(last, Instruction):
            merged.append(item)
        elif _is_bare(item) and (_is_bare(last) or _can_pay(last)):
            merged[-1] = add_costs(last, item)
        elif _is_bare(last) and _can_prepay(item, merged[-3:]):
            merged[-1] = add_costs(item, last)
        else:
            merged.append(item)
    return merged


def _is_bare(instruction: Instruction) -> bool:
    is_idle = instruction.opcode is Opcode.WAIT and instruction.sources == BARE_COST.sources
    return is_idle and not instruction.fetch


def _can_pay(instruction: Instruction) -> bool:
    is_barrier = instruction.opcode is Opcode.WARP_BARRIER
    return instruction.opcode.traits.kind in _CAN_PAY and not is_barrier


def _can_prepay(instruction: Instruction, before: Code) -> bool:
    """Not for a guarded load that it may wait for: that cost is the same wait."""
    follows_load = any(isinstance(each, Instruction) and each.access for each in before)
    may_wait = follows_load and any(isinstance(each, Register) for each in instruction.sources)
    return instruction.opcode.traits.kind is Kind.LANE and not instruction.depth and not may_wait
