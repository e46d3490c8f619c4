"""Keep the parameters of inlined calls in registers, as the real calling convention does.

One goes to local memory if its address is taken, or it is read in other pieces than were written.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise

from simgpu.kernel.ptx.flow.scopes import Listing
from simgpu.kernel.ptx.reading.syntax import (
    SINK,
    TYPE_BITS,
    Address,
    Label,
    Statement,
    Term,
    items_of,
)


def _pieces(statement: Statement) -> Iterator[tuple[str, int, int, Term]]:
    """The name, first byte, size and value of each element of an `ld.param` or `st.param`."""
    if statement.name not in ("ld", "st") or len(statement.types) != 1:
        return
    if not any(modifier.startswith("param") for modifier in statement.modifiers):
        return
    match statement.operands[:: 1 if statement.name == "st" else -1]:
        case (Address(str(name), offset), values):
            size = min(TYPE_BITS[statement.types[0]] // 8, 8)
            for index, value in enumerate(items_of(values)):
                yield name, offset + index * size, size, value


def place_call_parameters(listing: Listing, kernel_parameters: Collection[str]) -> None:
    spans: dict[str, set[tuple[int, int]]] = defaultdict(set)
    addressed: set[str] = set()
    for item in listing.items:
        if isinstance(item, Statement):
            pieces = list(_pieces(item))
            addressed.update(() if pieces else item.read)
            for name, first, size, _ in pieces:
                spans[name].add((first, first + size))
    promoted = set()
    for name, variable in listing.variables.items():
        if variable.space == "param" and name not in kernel_parameters:
            overlap = any(a[1] > b[0] for a, b in pairwise(sorted(spans[name])))
            if overlap or name in addressed:
                listing.variables[name] = replace(variable, space="local")
            else:
                promoted.add(name)
    if promoted:
        listing.items = [new for item in listing.items for new in _rewrite(item, promoted, listing)]


def _rewrite(
    item: Statement | Label, promoted: set[str], listing: Listing
) -> Iterator[Statement | Label]:
    pieces = list(_pieces(item)) if isinstance(item, Statement) else []
    if isinstance(item, Label) or not pieces or pieces[0][0] not in promoted:
        yield item
        return
    for name, first, size, value in pieces:
        cell, kind = f"{name}+{first}", item.types[0].replace("b128", "b64")
        listing.registers[cell] = f"b{8 * size}"
        if value == SINK:
            continue
        if item.name == "st":
            yield replace(item, name="mov", modifiers=(kind,), operands=(cell, value))
        elif TYPE_BITS[listing.registers.get(str(value), kind)] > 8 * size:
            yield replace(item, name="cvt", modifiers=(kind, kind), operands=(value, cell))
        else:
            yield replace(item, name="mov", modifiers=(kind,), operands=(value, cell))
