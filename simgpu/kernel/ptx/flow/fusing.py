"""Fuse products into the sums that use them, where ptxas does.

That takes a `mul` and an `add` or `sub` with no stated rounding, in one of ptxas's basic blocks
unless a factor is a constant. A product is fused only if all its uses are such sums. Of two in one
sum, ptxas takes one that has no other use, and otherwise the first.

To free a register, ptxas may also work out a product with a constant anew, and fuse that. No rule
on the PTX tells when, but the machine code does.
"""

import math
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, replace

from simgpu.kernel.ptx.flow.scopes import Listing
from simgpu.kernel.ptx.flow.stretches import (
    Stretch,
    constant_registers,
    read_first,
    reads,
    stretches,
)
from simgpu.kernel.ptx.reading.syntax import Statement, Term
from simgpu.kernel.ptx.values.types import FLOAT_FORMATS


@dataclass(eq=False)
class _Product:
    position: int
    statement: Statement
    has_constant: bool
    sums: list["_Sum"] = field(default_factory=list)
    #: Whether something needs its rounded value.
    is_needed: bool = False


@dataclass(frozen=True)
class _Held:
    """What a register holds."""

    product: _Product
    negated: bool = False


@dataclass(eq=False)
class _Sum:
    position: int
    statement: Statement
    terms: list[_Held | None]
    fused: _Held | None = None

    def takes(self, product: _Product) -> bool:
        is_twice = all(term and term.product is product for term in self.terms)
        own = set(self.statement.modifiers) - {"sat"}
        return own == set(product.statement.modifiers) and not is_twice

    def choose(self, most_uses: float) -> None:
        for term in filter(None, self.terms):
            product = term.product
            is_free = all(not each.fused or each.fused.product is product for each in product.sums)
            if is_free and not product.is_needed and len(product.sums) <= most_uses:
                self.fused = self.fused or term

    def take_remade(self) -> None:
        for term in filter(None, self.terms):
            if term.product.has_constant and self in term.product.sums:
                self.fused = self.fused or term


def fuse_products(listing: Listing, fused_lines: Container[int]) -> None:
    """`fused_lines` are those of the PTX for which ptxas is known to have made a multiply-add."""
    if not any(map(_is_fusible_product, listing.statements)):
        return
    sums = _Finder(listing).sums
    for most_uses in (1, math.inf):
        for each in sums:
            each.choose(most_uses)
    replacements: dict[int, Iterable[Statement]] = {}
    for each in sums:
        if each.statement.ptx_line in fused_lines:
            each.take_remade()
        if held := each.fused:
            replacements[held.product.position] = _kept_factors(listing, held.product)
            replacements[each.position] = _fused(listing, each, held)
    items = enumerate(listing.items)
    listing.items = [new for position, item in items for new in replacements.get(position, [item])]


def _is_fusible_product(statement: Statement) -> bool:
    if statement.name != "mul":
        return False
    modifiers = set(statement.modifiers) - {"ftz"}
    return len(modifiers) == 1 and modifiers <= FLOAT_FORMATS.keys()


class _Finder:
    """Finds the sums that have a product among their terms, and tells each product of its uses."""

    def __init__(self, listing: Listing) -> None:
        statements = listing.statements
        self.writes = Counter(name for statement in statements for name in statement.written)
        self.constants = constant_registers(statements, self.writes, listing)
        self.held: dict[str, _Held] = {}
        self.sums: list[_Sum] = []
        self.read_so_far: set[str] = set()
        parts = list(stretches(listing.items, self.constants))
        self.carried = {name for stretch in parts for name in read_first(stretch)}
        for stretch in parts:
            self.follow(stretch)

    def follow(self, stretch: Stretch) -> None:
        for position, statement in stretch.items():
            self.note(position, statement)
        for name in self.held.keys() & {each for s in stretch.values() for each in s.written}:
            product = self.held[name].product
            if not product.has_constant or self.writes[name] > 1:
                product.is_needed |= name in self.carried
                del self.held[name]

    def note(self, position: int, statement: Statement) -> None:
        terms = [
            self.held.get(each) if isinstance(each, str) else None
            for each in statement.operands[1:]
        ]
        result, unserved = self.product_in(position, statement, terms), reads(statement)
        if result and statement.name != "mul":
            unserved = []
        elif any(terms) and statement.name in ("add", "sub") and len(terms) == 2:
            self.sums.append(found := _Sum(position, statement, terms))
            for name, term in zip(statement.operands[1:], terms, strict=True):
                if term and found.takes(term.product):
                    term.product.sums.append(found)
                    unserved.remove(str(name))
        for name in self.held.keys() & unserved:
            self.held[name].product.is_needed = True
        self.read_so_far.update(statement.read)
        for name in statement.written:
            self.held.pop(name, None)
            if result:
                self.held[name] = result
                # A use may stand earlier in the file.
                result.product.is_needed |= self.writes[name] == 1 and name in self.read_so_far

    def product_in(
        self, position: int, statement: Statement, terms: list[_Held | None]
    ) -> _Held | None:
        """The product that a statement makes or passes on."""
        if statement.guard or not terms or not isinstance(statement.operands[0], str):
            return None
        modifiers, source = set(statement.modifiers), terms[0]
        if _is_fusible_product(statement) and len(terms) == 2:
            has_constant = any(map(self.is_constant, statement.operands[1:]))
            return _Held(_Product(position, statement, has_constant))
        if (
            source
            and statement.name == "neg"
            and modifiers <= set(source.product.statement.modifiers)
        ):
            return _Held(source.product, not source.negated)
        return source if statement.name == "mov" else None

    def is_constant(self, term: Term) -> bool:
        return not isinstance(term, str) or term in self.constants


def _fused(listing: Listing, total: _Sum, held: _Held) -> Iterator[Statement]:
    statement, side = total.statement, total.terms.index(held)
    kind, subtracts = statement.types[0], statement.name == "sub"
    sources: list[Term] = [*_factors(listing, held.product), statement.operands[2 - side]]
    negations = (held.negated != (subtracts and side == 1), False, subtracts and side == 0)
    for index in (index for index, negated in enumerate(negations) if negated):
        name = f"#negated{total.position}.{index}"
        listing.registers[name] = kind
        yield Statement("neg", (kind,), (name, sources[index]), statement.place)
        sources[index] = name
    modifiers, operands = ("rn", *statement.modifiers), (statement.operands[0], *sources)
    yield replace(statement, name="fma", modifiers=modifiers, operands=operands)


def _factors(listing: Listing, product: _Product) -> list[str]:
    """Registers that keep the factors, whose own may be written again before the sum."""
    names = [f"#factor{product.position}.{side}" for side in range(2)]
    listing.registers.update(dict.fromkeys(names, product.statement.types[0]))
    return names


def _kept_factors(listing: Listing, product: _Product) -> Iterator[Statement]:
    """The product stays too, for any sum that took another. Otherwise it is dead code."""
    statement = product.statement
    for name, factor in zip(_factors(listing, product), statement.operands[1:], strict=True):
        yield Statement("mov", (statement.types[0],), (name, factor), statement.place)
    yield statement
