"""Give a kernel's blocks the machine code's costs and order, in place of estimated ones."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from simgpu.kernel.builder import Code, Label, PendingAtomic
from simgpu.kernel.operations import Opcode
from simgpu.kernel.passes.charges import BARE_COST, add_costs
from simgpu.kernel.passes.scheduling import Task, follow_ranks, schedule
from simgpu.kernel.program import Instruction, Operand
from simgpu.kernel.ptx.flow.graph import Block, keep_in_loops
from simgpu.kernel.ptx.flow.predication import predicate_branches
from simgpu.kernel.ptx.flow.scopes import Listing
from simgpu.kernel.ptx.flow.unrolling import unroll_loops
from simgpu.kernel.ptx.instructions.guards import with_guard
from simgpu.kernel.ptx.sass.attribution import MachineCost, Made, attribute, count_copies, last_acts
from simgpu.kernel.ptx.sass.fetches import Fetches
from simgpu.kernel.ptx.sass.mnemonics import TAKEN_CONFLICT_CYCLES, TAKEN_CYCLES
from simgpu.kernel.ptx.sass.pacing import MachineInstruction
from simgpu.kernel.ptx.sass.sinking import sink
from simgpu.kernel.ptx.sass.slow_paths import slow_path
from simgpu.kernel.ptx.sass.vectors import note_registers, note_vectors
from simgpu.kernel.ptx.values.emitter import Emitter, Step
from simgpu.kernel.records import replace
from simgpu.spec.gpu import Gpu

#: An atomic with one of these has become a loop or a merge, which its lowering costs.
_LOWERED = ("VOTE", "VOTEU", "ATOMS.CAST", "QSPC", "BRA")


class Charges:
    def __init__(
        self, code: Sequence[MachineInstruction], blocks: Sequence[Block], gpu: Gpu
    ) -> None:
        self._fetches = Fetches(code, gpu.instruction_cache.size_bytes)
        self.last_acts = last_acts(code, blocks)
        keep_in_loops(blocks, self.last_acts)
        self._made = attribute(code, blocks)

    def reshape(self, listing: Listing, entry: Block) -> None:
        """Predicate and unroll what ptxas has."""
        predicate_branches(entry, listing, self._has_branch)
        unroll_loops(entry, listing, self._factors)

    def charge(self, block: Block, emitter: Emitter, starts: Sequence[int]) -> Code:
        """The block's code, in the order in which it issues.

        `starts` says which of the emitter's steps each statement begins with, and where they end.
        """
        steps, code = emitter.steps, list[Instruction | Label]()
        spans = (steps[first:last] for first, last in pairwise(starts))
        made = list(zip(self._by_statement(block), spans, strict=True))
        carriers = {_carrier(own): each for each, own in made if each and own}
        note_registers(made)
        tasks = [step.task() for step in steps]
        if block.passes == 1 and any(each.copies > 1 for each in carriers.values()):
            order = schedule(tasks)  # No one copy has its order.
        else:
            note_vectors(made)
            order = _machine_order(steps, tasks, list(_ranks(steps, carriers)))
        costs, unpaid = _costs_by_step(made), MachineCost()
        for _ in range(block.passes * (block.branch_line in self._made)):
            costs[None].add(self._made[block.branch_line].cost())
        self._fetches.start_block()
        for step in (*(steps[at] for at in order), None):
            unpaid.add(costs.get(step, MachineCost()))
            if step in carriers:
                code += self._fetches.before(carriers[step], step.instruction.line)
            if step:
                step.instruction = _without_cost(step.instruction)
                code += with_guard(step, emitter.builder)
            if round(unpaid.slots) > 0:
                code.append(_payment(unpaid, step, block))
                unpaid = MachineCost(slots=unpaid.slots - round(unpaid.slots))
            if step in carriers:
                code += slow_path(step.instruction, carriers[step], emitter.builder)
        return code

    def branch(self, branch: Instruction, block: Block, between: Sequence[Block]) -> Instruction:
        """Its cost is what it takes to go past the blocks `between`. Its block pays the rest."""
        made = self._made.get(block.branch_line)
        if made and made.transfers:
            share = min(1, made.transfers * block.passes)
            hold, conflict = share * TAKEN_CYCLES, share * TAKEN_CONFLICT_CYCLES
            return replace(branch, slots=0, depth=1, hold_cycles=hold, conflict_cycles=conflict)
        # The instructions that it skips are predicated, so they issue all the same.
        arms = (each for each in between if each.loops == block.loops and block.passes)
        skipped = [each for arm in arms for each in self._of(arm)]
        near = self._of(block) or skipped[: bool(block.condition)]
        within = {instruction.block for each in near for instruction in each.instructions}
        cost = MachineCost()
        for each in skipped:
            cost.add(each.cost(within))
        return add_costs(_without_cost(branch), _bare(cost))

    def _has_branch(self, block: Block) -> bool:
        """A guarded statement has its branch, if any, in its own line."""
        lines = [block.branch_line] if block.condition else block.ptx_lines()
        return any(self._made[line].transfers for line in lines if line in self._made)

    def _main_part(self, loop: Block) -> tuple[int, int]:
        """The basic block that has most of a loop's machine code, and how many passes it does."""
        marks = [list(each.marks.values()) for each in self._of(loop)]
        sizes = Counter(each.block for own in marks for each in own)
        main = max(sizes, key=sizes.__getitem__, default=0)
        return main, count_copies([each for each in own if each.block == main] for own in marks)

    def _factors(self, loop: Block) -> list[int]:
        passes, made = self._main_part(loop)[1], self._of(loop)
        has_spares = 2 * sum(each.has_spares for each in made) > len(made)
        factors = [passes, passes // 2 * has_spares]
        return [factor for factor in factors if factor > 1]

    def _by_statement(self, block: Block) -> Iterator[Made | None]:
        main, passes = self._main_part(block) if block.passes > 1 else (0, 1)
        for number in range(max(1, block.passes)):
            own = {}
            for statement in block.statements[: len(block.statements) // max(1, block.passes)]:
                line, made = statement.ptx_line, self._made.get(statement.ptx_line)
                if made and line not in own:
                    own[line] = made.in_pass(number, passes, main) if block.passes > 1 else made
                yield own.get(line)

    def _of(self, block: Block) -> list[Made]:
        return [self._made[line] for line in block.ptx_lines() if line in self._made]


def _carrier(steps: Sequence[Step]) -> Step:
    """The step of a statement that stands for its machine code."""
    accesses = [step for step in steps if step.instruction.access]
    return (accesses or [step for step in steps if step.instruction.slots] or steps)[-1]


def _machine_order(
    steps: Sequence[Step], tasks: Sequence[Task], ranks: Sequence[float]
) -> Iterator[int]:
    sunk = sink([step.instruction for step in steps], tasks, ranks)
    order = follow_ranks([tasks[at] for at in sunk], [ranks[at] for at in sunk])
    return (sunk[at] for at in order)


def _ranks(steps: Sequence[Step], carriers: Mapping[Step, Made]) -> Iterator[float]:
    """A load that ptxas has joined to a neighbour goes with the last one from the same base."""
    latest: dict[Operand, float] = {}
    for step in steps:
        made, instruction = carriers.get(step), step.instruction
        rank = made.position if made else math.inf
        if instruction.opcode is Opcode.LOAD and made and made.access:
            latest[instruction.sources[0]] = rank
        elif instruction.opcode is Opcode.LOAD:
            rank = min(rank, latest.get(instruction.sources[0], 0))
        yield rank


def _costs_by_step(
    statements: Sequence[tuple[Made | None, Sequence[Step]]],
) -> dict[Step | None, MachineCost]:
    """A statement that was folded away is paid by the next, or at the end, under None."""
    costs: dict[Step | None, MachineCost] = {}
    unpaid, seen = MachineCost(), set()
    for made, steps in statements:
        if not made or id(made) in seen or _is_lowered(made, steps):
            continue
        seen.add(id(made))
        unpaid.add(made.cost())
        if steps:
            costs[_carrier(steps)], unpaid = unpaid, MachineCost()
    return {**costs, None: unpaid}


def _is_lowered(made: Made, steps: Sequence[Step]) -> bool:
    is_atomic = any(isinstance(step.instruction, PendingAtomic) for step in steps)
    return is_atomic and any(each.name.startswith(_LOWERED) for each in made.instructions)


def _without_cost(instruction: Instruction) -> Instruction:
    depth = instruction.depth if instruction.opcode is Opcode.FENCE else 0
    return replace(instruction, slots=0, depth=depth, passes=(), hold_cycles=0)


def _payment(cost: MachineCost, step: Step | None, block: Block) -> Instruction:
    """A cost stands apart for now, so that it outlasts whatever the passes remove or replace."""
    if step and isinstance(step.instruction, PendingAtomic):
        cost.slots -= 1  # Its lowering counts that one.
    return replace(_bare(cost), line=step.instruction.line if step else block.place.line)


def _bare(cost: MachineCost) -> Instruction:
    return replace(
        BARE_COST,
        slots=max(0, round(cost.slots)),
        passes=tuple(cost.passes.items()),
        hold_cycles=cost.hold_cycles,
        conflict_cycles=cost.conflict_cycles,
    )
