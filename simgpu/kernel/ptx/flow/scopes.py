"""Give each register, label and variable a name that is unique in the whole kernel."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from simgpu.kernel.ptx.reading.syntax import (
    CARRY,
    Address,
    Group,
    Label,
    Not,
    Place,
    Selection,
    Statement,
    Term,
    Variable,
)

_NUMBERED = re.compile(r"(.*?)(0|[1-9]\d{0,8})")
_COMPONENTS = "xyzw"


@dataclass
class Listing:
    """A kernel as one flat list, and what its names stand for."""

    items: list[Statement | Label] = field(default_factory=list)
    #: The type of each register.
    registers: dict[str, str] = field(default_factory=lambda: {CARRY: "pred"})
    variables: dict[str, Variable] = field(default_factory=dict)

    @property
    def statements(self) -> list[Statement]:
        """The items as they are now, without the labels."""
        return [item for item in self.items if isinstance(item, Statement)]

    def new_register(self, kind: str) -> str:
        name = f"#{len(self.registers)}"
        self.registers[name] = kind
        return name


def written_name(unique: str) -> str:
    """The name as it stands in the file."""
    return unique.partition("#")[0]


class Names:
    """The names that one scope declares."""

    def __init__(self, listing: Listing, outer: "Names | None", suffix: str) -> None:
        self._listing, self._outer, self.suffix = listing, outer, suffix
        self._registers: dict[tuple[str, bool], Variable] = {}
        self.aliases: dict[str, str] = {}
        self.labels: dict[str, Label] = {}
        #: What the names in its statements have come to. All is declared before the first of those.
        self._renamed: dict[str, Term] = {}

    def _chain(self) -> Iterator["Names"]:
        names: Names | None = self
        while names:
            yield names
            names = names._outer

    def declare(self, variable: Variable, static_suffix: str) -> None:
        """Variables in memory take `static_suffix`, which is the same for each inlined copy."""
        if variable.space == "reg":
            self._registers[variable.name, variable.numbered] = variable
            return
        unique = variable.name + (self.suffix if variable.space == "param" else static_suffix)
        self.aliases[variable.name] = unique
        self._listing.variables[unique] = variable

    def label(self, name: str) -> str:
        return next((name + each.suffix for each in self._chain() if name in each.labels), name)

    def table(self, statement: Statement) -> list[str]:
        """The labels of the `.branchtargets` table that a statement names last, if it does."""
        for names in self._chain():
            if statement.operands and (name := statement.operands[-1]) in names.labels:
                return [self.label(target) for target in names.labels[str(name)].table]
        return []

    def _register(self, name: str) -> Variable | None:
        if (name, False) in self._registers:
            return self._registers[name, False]
        found = _NUMBERED.fullmatch(name)
        family = self._registers.get((found[1], True)) if found else None
        return family if found and family and int(found[2]) < family.count else None

    def _term(self, name: str) -> Term:
        """A vector register, or one of 128 bits, becomes a group of plain ones."""
        vector, dot, _ = name.partition(".")
        for names in self._chain():
            if register := names._register(vector):
                if register.type == "b128":
                    return Group(tuple(names._use(f"{name}.{half}", "b64") for half in "xy"))
                if not dot and not register.numbered and register.count > 1:
                    parts = _COMPONENTS[: register.count]
                    return Group(tuple(names._use(f"{name}.{x}", register.type) for x in parts))
                return names._use(name, register.type)
            if name in names.aliases:
                return names.aliases[name]
            if name in names.labels:
                return name + names.suffix
        return name

    def _use(self, name: str, type_name: str) -> str:
        self._listing.registers[name + self.suffix] = type_name
        return name + self.suffix

    def resolve(self, name: str, place: Place) -> str:
        term = self._term(name)
        if not isinstance(term, str):
            raise place.error(f"{name} is a vector, which cannot stand here")
        return term

    def _rename(self, term: Term, place: Place) -> Term:
        if isinstance(term, str):
            return self._renamed.get(term) or self._renamed.setdefault(term, self._term(term))
        match term:
            case Address(base=str(name)):
                return Address(self.resolve(name, place), term.offset)
            case Not(name):
                return Not(self.resolve(name, place))
            case Selection(whole):
                return replace(term, whole=self._rename(whole, place))
            case Group(items):
                return Group(tuple(self._rename(item, place) for item in items))
        return term

    def rename(self, statement: Statement) -> Statement:
        place, guard = statement.place, statement.guard
        if isinstance(guard, Not):
            guard = Not(self.resolve(guard.predicate, place))
        elif guard is not None:
            guard = self.resolve(guard, place)
        operands = tuple([self._rename(operand, place) for operand in statement.operands])
        return replace(statement, operands=operands, guard=guard)
