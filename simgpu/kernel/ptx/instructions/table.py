"""The table of instructions. What is not in it, down to a single modifier, is refused."""

import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from inspect import Parameter, signature
from typing import TypeVar

from simgpu.kernel.ptx.instructions.context import Context
from simgpu.kernel.ptx.reading.syntax import Statement, types_among

INTEGERS = "s16 u16 s32 u32 s64 u64"
BITS = "b16 b32 b64"
HALVES = "f16 bf16 f16x2 bf16x2"
FLOATS = f"f32 f64 {HALVES}"
ROUNDINGS = "rn rz rm rp"
SCOPES = "cta cluster gpu sys"

_REASONS = {
    "Blackwell's tensor memory and its instructions are": "tcgen05",
    "addresses in several GPUs' memory are": "multimem",
    "cancelling a cluster's launch is": "clusterlaunchcontrol",
    "textures and surfaces are": "tex tld4 txq suld sust sured suq istypep",
}

Handler = TypeVar("Handler", bound=Callable[..., None])


@dataclass(frozen=True)
class _Entry:
    handler: Callable[..., None]
    types: frozenset[str]
    #: None for any number.
    type_count: int | None
    modifiers: frozenset[str]
    operand_counts: range
    #: A modifier that tells it from others of the same name.
    mark: str

    def takes(self, modifiers: tuple[str, ...]) -> bool:
        types = types_among(modifiers)
        others = set(modifiers).difference(types)
        typed = self.type_count in (len(types), None) and self.types.issuperset(types)
        return typed and self.modifiers >= others and self.mark in ("", *others)


_TABLE: defaultdict[str, list[_Entry]] = defaultdict(list)


def instruction(
    names: str, types: str = "", modifiers: str = "", type_count: int | None = 1, mark: str = ""
) -> Callable[[Handler], Handler]:
    """Register a function that takes a `Context` and then the instruction's operands."""

    def register(handler: Handler) -> Handler:
        operands = list(signature(handler).parameters.values())[1:]
        is_open = any(operand.kind is Parameter.VAR_POSITIONAL for operand in operands)
        required = sum(operand.default is Parameter.empty for operand in operands) - is_open
        entry = _Entry(
            handler,
            frozenset(types.split()),
            type_count if types else 0,
            frozenset([*modifiers.split(), mark]),
            range(required, sys.maxsize if is_open else len(operands) + 1),
            mark,
        )
        for name in names.split():
            _TABLE[name].append(entry)
        return handler

    return register


def translate_statement(context: Context, statement: Statement) -> None:
    context.start(statement)
    entry = _entry_for(statement.name, statement.modifiers)
    if entry is None:
        raise context.refusal(_reason(statement))
    if len(statement.operands) not in entry.operand_counts:
        raise context.error(f"cannot take {len(statement.operands)} operands")
    entry.handler(context, *statement.operands)


@cache
def _entry_for(name: str, modifiers: tuple[str, ...]) -> _Entry | None:
    return next((each for each in _TABLE.get(name, ()) if each.takes(modifiers)), None)


def _reason(statement: Statement) -> str:
    family = statement.name.partition(".")[0]
    if feature := next((each for each, names in _REASONS.items() if family in names.split()), ""):
        return f"{feature} not simulated"
    if not (entries := _TABLE.get(statement.name)):
        return "no such instruction is simulated"
    known = {word for entry in entries for word in entry.types | entry.modifiers}
    unknown = [f".{modifier}" for modifier in statement.modifiers if modifier not in known]
    return f"{', '.join(unknown) or 'this combination'} is not simulated"
