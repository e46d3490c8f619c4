"""PTX as parsed. Operands are names (`str`), numbers, or the small classes here."""

from dataclasses import dataclass, field
from functools import cache, cached_property

from simgpu.errors import ScenarioError
from simgpu.kernel.records import record

SINK = "_"

#: The width of each of PTX's types.
TYPE_BITS = {f"{kind}{bits}": bits for kind in "bus" for bits in (8, 16, 32, 64)} | {
    "pred": 1,
    "b128": 128,
    "f16": 16,
    "bf16": 16,
    "e4m3x2": 16,
    "e5m2x2": 16,
    "tf32": 32,
    "s16x2": 32,
    "u16x2": 32,
    "f16x2": 32,
    "bf16x2": 32,
    "f32": 32,
    "f64": 64,
}


@record
class Place:
    file: str
    line: int
    #: For code that the line has taken in from another file: where that is, as `name:line`.
    header: str = ""

    def error(self, message: str) -> ScenarioError:
        return ScenarioError(f"{self.file}:{self.line}: {message}")


@record
class FloatBits:
    """A literal such as 0f3F800000, kept as bits so that a NaN keeps its payload."""

    bits: int
    type: str


@record
class Address:
    """`[base + offset]`. Also an initialiser such as `generic(table) + 4`."""

    base: str | int
    offset: int = 0


@record
class Not:
    predicate: str


@record
class Selection:
    """An operand of a video instruction, such as `-r1.b2`."""

    whole: "Term"
    selector: str = ""
    negated: bool = False


@record
class Group:
    """A vector `{a, b}`, a pair `a|b`, or a call's list `(a, b)`."""

    items: tuple["Term", ...]


Term = str | int | FloatBits | Address | Not | Selection | Group


def names_in(*terms: Term | None) -> tuple[str, ...]:
    names: list[str] = []
    for term in terms:
        if isinstance(term, str) and term != SINK:
            names.append(term)
        elif isinstance(term, Address):
            names += names_in(term.base)
        elif isinstance(term, Group):
            names += names_in(*term.items)
        elif isinstance(term, Not):
            names += names_in(term.predicate)
        elif isinstance(term, Selection):
            names += names_in(term.whole)
    return tuple(names)


def items_of(term: Term) -> tuple[Term, ...]:
    return term.items if isinstance(term, Group) else (term,)


@cache
def types_among(modifiers: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(modifier for modifier in modifiers if modifier in TYPE_BITS)


#: Instructions whose first operand is not a result, though it is no address.
_WITHOUT_RESULT = frozenset({"bra", "brx", "cp", "nanosleep", "__fail"})
#: The carry flag, which is treated as one more register.
CARRY = "%carry"


@record
class Statement:
    """One instruction: `ld.global.u32` has the name `ld` and two modifiers."""

    name: str
    modifiers: tuple[str, ...]
    operands: tuple[Term, ...]
    place: Place
    guard: str | Not | None = None
    #: Why a trap was put here.
    note: str = ""
    #: In the PTX itself, whatever source `place` names. 0 if the statement was made up here.
    ptx_line: int = 0

    @property
    def text(self) -> str:
        return ".".join((self.name, *self.modifiers))

    @property
    def types(self) -> tuple[str, ...]:
        return types_among(self.modifiers)

    @property
    def result_count(self) -> int:
        """How many of the leading operands are written."""
        if self.name in ("bar", "barrier"):
            return int("red" in self.modifiers)
        starts_with_address = bool(self.operands) and isinstance(self.operands[0], Address)
        return int(self.name not in _WITHOUT_RESULT and not starts_with_address)

    @cached_property
    def written(self) -> tuple[str, ...]:
        names = names_in(*self.operands[: self.result_count])
        return (*names, CARRY) if "cc" in self.modifiers else names

    @cached_property
    def read(self) -> tuple[str, ...]:
        first = 0 if self.name == "wgmma" else self.result_count  # It adds to its result.
        names = names_in(*self.operands[first:])
        return (*names, CARRY) if self.name in ("addc", "subc", "madc") else names


@record
class Label:
    name: str
    #: The labels of a `.branchtargets` table; a plain label has none.
    table: tuple[str, ...] = ()


@record
class Variable:
    """A declaration in any state space, registers and parameters included."""

    name: str
    space: str
    type: str
    place: Place
    #: Elements; 0 for an array of unstated size.
    count: int = 1
    alignment: int = 1
    init: tuple[Term, ...] = ()
    #: Whether this is `%r<9>`, which declares %r0 to %r8.
    numbered: bool = False

    @property
    def size_bytes(self) -> int:
        return self.count * TYPE_BITS[self.type] // 8


@dataclass
class Scope:
    """What stands between two braces."""

    items: list["Statement | Label | Variable | Scope"] = field(default_factory=list)


@record
class Function:
    name: str
    is_kernel: bool
    parameters: tuple[Variable, ...]
    results: tuple[Variable, ...]
    #: Tuning directives, such as `maxntid`, with their numbers.
    directives: dict[str, tuple[int, ...]]
    #: The text between its braces, parsed only if it runs, and the line where that starts.
    body: str
    place: Place


@dataclass
class Module:
    version: str = ""
    #: Such as `sm_90a`.
    target: str = ""
    functions: dict[str, Function] = field(default_factory=dict)
    variables: dict[str, Variable] = field(default_factory=dict)
    #: Where in its text each function and variable is declared and defined.
    spans: dict[str, list[tuple[int, int]]] = field(default_factory=dict)
    #: The source files that `.loc` refers to, if messages are to name their lines.
    files: dict[int, str] = field(default_factory=dict)
