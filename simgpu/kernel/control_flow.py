"""The paths through a finished program, whose branches go to indices and not to labels."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from simgpu.kernel.builder import BRANCHES
from simgpu.kernel.program import Instruction, Opcode, Operand, Register

Instructions = Sequence[Instruction]


def successors(code: Instructions, at: int) -> list[int]:
    """The instructions that a lane may run next."""
    opcode = code[at].opcode
    following = [] if opcode in (Opcode.JUMP, Opcode.EXIT, Opcode.TRAP) else [at + 1]
    return [*following, code[at].destination] if opcode in BRANCHES else following


def reachable(code: Instructions, start: int) -> set[int]:
    """The instructions that a lane may run from `start` on, with that one."""
    reached, pending = {start}, [start]
    while pending:
        fresh = set(successors(code, pending.pop())) - reached
        reached |= fresh
        pending += fresh
    return reached


def basic_blocks(code: Instructions) -> list[tuple[int, int]]:
    """Where each starts and stops."""
    starts = {0, len(code)}
    for at in range(len(code)):
        if (following := successors(code, at)) != [at + 1] or code[at].opcode in BRANCHES:
            starts |= {at + 1, *following}
    return list(pairwise(sorted(starts)))


def loop_spans(code: Instructions) -> list[tuple[int, int]]:
    """Each loop's first and last instruction. Backward branches that overlap close one loop."""
    ends = {
        each.destination: at
        for at, each in enumerate(code)
        if each.opcode in BRANCHES and each.destination <= at
    }
    for first in sorted(ends, reverse=True):
        other = first
        while (other := other + 1) <= ends[first]:
            if ends.get(other, 0) > ends[first]:
                ends[first] = ends.pop(other)
    return sorted(ends.items())


def innermost_loop(code: Instructions, at: int) -> range:
    """The shortest stretch round an instruction that a backward branch closes, or an empty one."""
    loops = (
        range(each.destination, end + 1)
        for end, each in enumerate(code)
        if each.opcode in BRANCHES and each.destination <= at <= end
    )
    return min(loops, key=len, default=range(0))


def written_in(code: Instructions, first: int, last: int) -> set[int]:
    """The registers that those instructions write, by their numbers."""
    return {target.index for each in code[first : last + 1] for target in each.targets}


def mask_of(operands: Iterable[Operand]) -> int:
    """A bit for each register among them."""
    mask = 0
    for operand in operands:
        if isinstance(operand, Register):
            mask |= 1 << operand.index
    return mask
