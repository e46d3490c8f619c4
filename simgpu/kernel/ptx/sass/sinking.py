"""ptxas moves arithmetic down past a barrier or a wait, and global loads past a `wgmma`."""

import math
from collections.abc import Hashable, Sequence

from simgpu.kernel.ordering import Coverage
from simgpu.kernel.passes.scheduling import Order, Task
from simgpu.kernel.program import Instruction, Opcode
from simgpu.spec.scenario import Space

_PRODUCT_STEPS = (Opcode.MATRIX_PRODUCT, Opcode.COMMIT_PRODUCTS, Opcode.WAIT_FOR_PRODUCTS)


def sink(
    instructions: Sequence[Instruction], tasks: Sequence[Task], ranks: Sequence[float]
) -> list[int]:
    """The tasks' positions, with each behind the boundaries that the machine code has before it."""
    placed: list[int] = []
    region: list[int] = []
    rank = None
    for at, task in enumerate(tasks):
        region.append(at)
        if task.order is not Order.EVERYTHING:
            continue
        # A boundary that has no machine code of its own stands with the one before.
        rank = ranks[at] if ranks[at] < math.inf else rank
        later = set() if rank is None else {each for each in region[:-1] if ranks[each] > rank}
        moved = _movable(region, later, tasks, _lets_loads_pass(instructions[at]))
        placed += (each for each in region if each not in moved)
        region = sorted(moved)
    return placed + region


def _movable(
    region: Sequence[int], later: set[int], tasks: Sequence[Task], loads_pass: bool
) -> set[int]:
    """Those of `later` that nothing depends on which stays in the region."""
    moved, needed = set(), set[Hashable]()
    for at in reversed(region):
        task = tasks[at]
        is_free = task.order is Order.NOTHING or (loads_pass and _is_global_load(task))
        if at in later and is_free and not task.synchronises and needed.isdisjoint(task.results):
            moved.add(at)
            continue
        needed.update(task.reads)
        loads_pass &= task.order not in (Order.ACCESSES, Order.MEMORY)
    return moved


def _is_global_load(task: Task) -> bool:
    is_global = task.reach is not None and task.reach.access.space is Space.GLOBAL
    return is_global and task.order is Order.WRITES


def _lets_loads_pass(boundary: Instruction) -> bool:
    """These order only what the tensor cores read from shared memory."""
    if boundary.opcode is Opcode.FENCE:
        return boundary.order.coverage is Coverage.ASYNC_PROXY
    is_bare_wait = boundary.opcode is Opcode.WAIT and boundary.sources == (0,)
    return is_bare_wait or boundary.opcode in _PRODUCT_STEPS
