"""Basic blocks, in the order that makes divergent lanes meet again.

A warp runs the lanes with the lowest program counter. So each loop is kept in one piece that ends
in its only backward branch, and every other edge points forward.
"""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field, replace

from simgpu.kernel.ptx.flow.scopes import written_name
from simgpu.kernel.ptx.reading.syntax import Label, Not, Place, Statement, names_in

#: The time that analysis takes grows with its square.
MAX_BLOCKS = 5000


@dataclass(eq=False)
class Block:
    #: Where its closing branch stands.
    place: Place
    statements: list[Statement] = field(default_factory=list)
    #: With a condition: where to go if it holds, and where if not. Only the exit has none.
    successors: list["Block"] = field(default_factory=list)
    condition: str | Not | None = None
    #: The line of that branch in the PTX, or 0.
    branch_line: int = 0
    #: Its position in the layout.
    index: int = 0
    #: The headers of the loops around it, outermost first.
    loops: list["Block"] = field(default_factory=list)
    #: How many passes of an unrolled loop it does; none, if it only looks ahead for that.
    passes: int = 1

    def condition_for(self, successor: "Block") -> str | Not:
        """What holds in the lanes that go to one of its two successors."""
        assert self.condition
        if successor is self.successors[0]:
            return self.condition
        return self.condition.predicate if isinstance(self.condition, Not) else Not(self.condition)

    def append(self, other: "Block") -> None:
        """Take in the block that follows, which nothing else leads to."""
        self.statements += other.statements
        self.place, self.successors = other.place, other.successors
        self.condition, self.branch_line = other.condition, other.branch_line

    def reads(self) -> Iterator[str]:
        for statement in self.statements:
            yield from statement.read
        yield from names_in(self.condition)

    def ptx_lines(self) -> list[int]:
        lines = (*(statement.ptx_line for statement in self.statements), self.branch_line)
        return [line for line in dict.fromkeys(lines) if line]


def build_blocks(
    items: Iterable[Statement | Label],
    start: Place,
    reshape: Callable[[Block], None] | None = None,
    last_acts: Container[int] = (),
) -> list[Block]:
    """The reachable blocks in layout order. The last item must be the label of the exit."""
    entry, end = _split(items, start)
    if reshape:
        reshape(entry)
    blocks = [block for block in reverse_postorder(entry) if block is not end]
    if len(blocks) > MAX_BLOCKS:
        raise start.error(
            f"this kernel has more than {MAX_BLOCKS} basic blocks, which is the limit"
        )
    for index, block in enumerate(blocks):
        block.index = index
    end.index = len(blocks)
    latches = _find_loops(blocks)
    keep_in_loops(blocks, last_acts)
    blocks = sorted(blocks + latches, key=lambda b: [each.index for each in (*b.loops, b)])
    blocks = [*_without_needless(blocks, set(latches)), end]
    for index, block in enumerate(blocks):
        block.index = index
    return blocks


def _split(items: Iterable[Statement | Label], start: Place) -> tuple[Block, Block]:
    """The first and the last block. A guarded instruction becomes a block of its own."""
    entry = current = Block(start)
    labelled: dict[str, Block] = {}
    branches: list[tuple[Block, Statement]] = []
    for item in items:
        if isinstance(item, Statement) and item.name != "bra" and not item.guard:
            current.statements.append(item)
            current.place = item.place
            continue
        following = Block(current.place if isinstance(item, Label) else item.place)
        if isinstance(item, Label):
            labelled[item.name] = following
            current.successors = [following]
        elif item.name == "bra":
            branches.append((current, item))
            current.branch_line = item.ptx_line
            current.place, current.condition = item.place, item.guard
            current.successors = [following] if item.guard else []
        else:
            guarded = Block(item.place, [replace(item, guard=None)], [following])
            current.place, current.condition = item.place, item.guard
            current.successors = [guarded, following]
        current = following
    for block, branch in branches:
        name = str(branch.operands[0]) if branch.operands else ""
        if name not in labelled:
            raise branch.place.error(f"bra goes to {written_name(name)!r}, which is not a label")
        block.successors.insert(0, labelled[name])
    _bypass_empty_blocks(entry)
    return entry, current


def _bypass_empty_blocks(entry: Block) -> None:
    for block in reversed(reverse_postorder(entry)):
        block.successors = [
            each.successors[0] if not each.statements and len(each.successors) == 1 else each
            for each in block.successors
        ]


def reverse_postorder(entry: Block) -> list[Block]:
    order, seen = [], {entry}
    path = [(entry, iter(entry.successors))]
    while path:
        block, successors = path[-1]
        successor = next((each for each in successors if each not in seen), None)
        if successor is None:
            order.append(block)
            path.pop()
        else:
            seen.add(successor)
            path.append((successor, iter(successor.successors)))
    return order[::-1]


def _find_loops(blocks: list[Block]) -> list[Block]:
    """Note each block's loops, and send each loop's backward branches through one new block."""
    predecessors: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in blocks:
        for successor in block.successors:
            predecessors.setdefault(successor, []).append(block)
    latches = []
    for header in blocks:
        sources = [each for each in predecessors[header] if each.index >= header.index]
        if not sources:
            continue
        body, waiting = {header}, list(sources)
        while waiting:
            block = waiting.pop()
            if block not in body and block.index > header.index:
                body.add(block)
                waiting += predecessors[block]
        for block in body:
            block.loops.append(header)
        latch = Block(sources[-1].place, [], [header], index=len(blocks), loops=list(header.loops))
        for source in sources:
            source.successors = [latch if each is header else each for each in source.successors]
        latches.append(latch)
    return latches


def keep_in_loops(blocks: Iterable[Block], last_acts: Container[int]) -> None:
    """Lanes that leave a loop for these PTX lines run them at once, and wait for no later ones."""
    for block in blocks:
        for after in block.successors if block.loops else ():
            if not after.loops and any(line in last_acts for line in after.ptx_lines()):
                after.loops = list(block.loops)


def _without_needless(blocks: list[Block], latches: set[Block]) -> Iterator[Block]:
    """Drop each latch that only the block before it reaches: that one can branch back itself."""
    sources: dict[Block, set[Block]] = {latch: set() for latch in latches}
    for block in blocks:
        for successor in latches.intersection(block.successors):
            sources[successor].add(block)
    for previous, block in zip([blocks[0], *blocks], blocks, strict=False):
        if sources.get(block) == {previous}:
            header = block.successors[0]
            previous.successors = [header if s is block else s for s in previous.successors]
        else:
            yield block
