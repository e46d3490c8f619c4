"""Flatten a kernel and all that it calls into one list of statements with unique names."""

import itertools
import re
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files

from simgpu.kernel.ptx.flow.frames import split_frames
from simgpu.kernel.ptx.flow.scopes import Listing, Names
from simgpu.kernel.ptx.flow.stack import STACK_INSTRUCTIONS, without_stack
from simgpu.kernel.ptx.reading.names import demangle
from simgpu.kernel.ptx.reading.parser import parse_body, parse_module
from simgpu.kernel.ptx.reading.syntax import (
    Address,
    Function,
    Group,
    Label,
    Module,
    Place,
    Scope,
    Statement,
    Term,
    Variable,
    items_of,
    names_in,
)

EXIT_LABEL = "#exit"
MAX_STATEMENTS = 50_000
#: Recursion is unrolled to the first of these depths at which the kernel stays small.
_RECURSION_DEPTHS = (32, 12, 8, 5, 3)
_MAX_RECURSIVE_STATEMENTS = 10_000
_MAX_CALL_DEPTH = 64
_DEVICE_RUNTIME = re.compile(r"_*cuda[A-Z]")


class _TooLarge(Exception):
    pass


@cache
def device_library() -> Module:
    """Its code has no `.loc`, so given a file it counts under the line that calls it."""
    return parse_module(
        files(__package__).joinpath("library.ptx").read_text("utf-8"), "library.ptx"
    )


def inline_kernel(module: Module, kernel: Function) -> Listing:
    for depth in _RECURSION_DEPTHS:
        inliner = _Inliner(module, depth)
        try:
            inliner.function(kernel, inliner.kernel_names(kernel), EXIT_LABEL, None)
        except _TooLarge:
            if inliner.recursed:
                continue
            break
        inliner.listing.items.append(Label(EXIT_LABEL))
        split_frames(inliner.listing)
        return inliner.listing
    name = demangle(kernel.name).name
    raise kernel.place.error(
        f"{name} is too large: the limits are {MAX_STATEMENTS} instructions with calls inlined, "
        f"and calls {_MAX_CALL_DEPTH} deep"
    )


@dataclass
class _Inliner:
    module: Module
    recursion_depth: int
    listing: Listing = field(default_factory=Listing)
    recursed: bool = False
    _bodies: dict[tuple[str, Place | None], Scope] = field(default_factory=dict)
    _stack: list[str] = field(default_factory=list)
    _numbers: "itertools.count[int]" = field(default_factory=itertools.count)

    def kernel_names(self, kernel: Function) -> Names:
        self.listing.variables |= self.module.variables | {v.name: v for v in kernel.parameters}
        return Names(self.listing, None, "")

    def function(self, function: Function, names: Names, end: str, caller: Place | None) -> None:
        if function.body.count(";") > 2 * MAX_STATEMENTS:  # not worth the time to parse
            raise _TooLarge
        self._stack.append(function.name)
        if (function.name, caller) not in self._bodies:
            is_own = function.name in self.module.functions
            sources = self.module.files if is_own or not caller else {0: caller.file}
            self._bodies[function.name, caller] = parse_body(function, sources, caller)
        self._scope(self._bodies[function.name, caller], names, end)
        self._stack.pop()

    def _scope(self, scope: Scope, outer: Names, end: str) -> None:
        # Scopes inside scopes inside calls would overflow Python's stack, so this keeps its own.
        open_scopes = [(iter(scope.items), self._declare(scope, outer))]
        while open_scopes:
            items, names = open_scopes[-1]
            match next(items, None):
                case Statement() as statement:
                    self._statement(statement, names, end)
                case None:
                    open_scopes.pop()
                case Scope() as inner:
                    open_scopes.append((iter(inner.items), self._declare(inner, names)))
                case Label(name):
                    self.listing.items.append(Label(names.label(name)))

    def _declare(self, scope: Scope, outer: Names) -> Names:
        names = Names(self.listing, outer, f"#{next(self._numbers)}")
        function = self._stack[-1]
        for item in scope.items:
            if isinstance(item, Label):
                names.labels[item.name] = item
            elif isinstance(item, Variable):
                level = self._stack.count(function) if item.space == "local" else 0
                names.declare(item, static_suffix=f"#{function}#{level}")
        return names

    def _statement(self, statement: Statement, names: Names, end: str) -> None:
        limit = _MAX_RECURSIVE_STATEMENTS if self.recursed else MAX_STATEMENTS
        if len(self.listing.items) > limit or len(self._stack) > _MAX_CALL_DEPTH:
            raise _TooLarge
        original, statement = statement, names.rename(statement)
        if self._stack[-1] not in self.module.functions:  # The library's lines are not the file's.
            statement = replace(statement, ptx_line=0)
        if statement.name in ("ret", "exit"):
            target = end if statement.name == "ret" else EXIT_LABEL
            self._add(replace(statement, name="bra", operands=(target,)))
        elif statement.name in ("call", "brx"):
            self._leave(statement, names.table(original))
        elif statement.name in STACK_INSTRUCTIONS:
            self.listing.items += without_stack(statement, self.listing)
        else:
            self._add(statement)

    def _add(self, statement: Statement) -> None:
        self.listing.items.append(statement)

    def _label(self) -> str:
        return f"#label{next(self._numbers)}"

    def _leave(self, statement: Statement, table: list[str]) -> None:
        """A call, or a jump through a table."""
        place, start, after = statement.place, self._label(), self._label()
        if statement.guard is not None:
            self._add(Statement("bra", (), (start,), place, statement.guard))
            self._add(Statement("bra", (), (after,), place))
            self.listing.items.append(Label(start))
        if statement.name == "call":
            self._call(statement, after)
        elif table:
            for index, label in enumerate(table):
                self._branch_on("eq", "u32", statement.operands[0], index, label, place)
            self._trap("a switch jumped outside its table", place)
        else:
            raise place.error("brx needs an index and a .branchtargets table")
        self.listing.items.append(Label(after))

    def _branch_on(self, test: str, kind: str, a: Term, b: Term, label: str, place: Place) -> None:
        condition = self._label()
        self.listing.registers[condition] = "pred"
        self._add(Statement("setp", (test, kind), (condition, a, b), place))
        self._add(Statement("bra", (), (label,), place, condition))

    def _trap(self, message: str, place: Place) -> None:
        self._add(Statement("trap", (), (), place, note=message))
        self._add(Statement("bra", (), (EXIT_LABEL,), place))

    def _call(self, statement: Statement, after: str) -> None:
        place, operands = statement.place, list(statement.operands)
        results = items_of(operands.pop(0)) if operands and isinstance(operands[0], Group) else ()
        if not operands or not isinstance(target := operands[0], str):
            raise place.error("call needs a function")
        arguments = operands[1].items if operands[1:] and isinstance(operands[1], Group) else ()
        if target in self.module.functions:
            self._enter(self.module.functions[target], arguments, results, place)
        elif target in self.listing.registers:
            for callee in self._pointed_to(len(arguments), len(results)):
                other = self._label()
                self._branch_on("ne", "u64", target, callee.name, other, place)
                self._enter(callee, arguments, results, place)
                self._add(Statement("bra", (), (after,), place))
                self.listing.items.append(Label(other))
            self._trap("a call through a pointer that points to no function", place)
        elif target in device_library().functions:
            self.listing.variables |= device_library().variables
            self._enter(device_library().functions[target], arguments, results, place)
        elif _DEVICE_RUNTIME.match(target):
            raise place.error(f"{target} is called: device-side launches are not simulated")
        else:
            raise place.error(
                f"{demangle(target).name} is called, but is not defined in this file; "
                "#include the file that defines it"
            )

    def _pointed_to(self, argument_count: int, result_count: int) -> list[Function]:
        """The functions of this shape whose address is taken somewhere."""
        functions = self.module.functions.values()
        taken = {name for v in self.module.variables.values() for name in names_in(*v.init)}
        for function in functions:
            taken.update(re.findall(r"mov\.[ub]64\s+%?\w+\s*,\s*([\w$]+)", function.body))
        shape = (argument_count, result_count)
        return [
            each
            for each in functions
            if each.name in taken and (len(each.parameters), len(each.results)) == shape
        ]

    def _enter(
        self, callee: Function, arguments: tuple[Term, ...], results: tuple[Term, ...], place: Place
    ) -> None:
        name = demangle(callee.name).name
        if (len(arguments), len(results)) != (len(callee.parameters), len(callee.results)):
            raise place.error(f"this call does not match the parameters of {name}")
        self.recursed |= callee.name in self._stack
        if self._stack.count(callee.name) >= self.recursion_depth:
            self._trap(f"{name} recursed past the limit of {self.recursion_depth} levels", place)
            return
        names, end = Names(self.listing, None, f"#{next(self._numbers)}"), self._label()
        for formal, actual in zip(callee.parameters, arguments, strict=True):
            self._pass(formal, actual, names, place, inward=True)
        returned = [
            self._pass(formal, actual, names, place, inward=False)
            for formal, actual in zip(callee.results, results, strict=True)
        ]
        release = self._mark_stack(place) if "alloca" in callee.body else []
        self.function(callee, names, end, place)
        self.listing.items += [Label(end), *release, *(move for move in returned if move)]

    def _mark_stack(self, place: Place) -> list[Statement]:
        """Returns what gives back all that is taken from here on."""
        mark = self._label()
        self.listing.registers[mark] = "b64"
        self.listing.items += without_stack(
            Statement("stacksave", (), (mark,), place), self.listing
        )
        return without_stack(Statement("stackrestore", (), (mark,), place), self.listing)

    def _pass(
        self, formal: Variable, actual: Term, names: Names, place: Place, inward: bool
    ) -> Statement | None:
        """Bind a parameter. For a result, returns the copy to make after the call, if any."""
        if formal.space == "param" and isinstance(actual, str) and actual in self.listing.variables:
            names.aliases[formal.name] = actual
            return None
        names.declare(formal, static_suffix=names.suffix)
        own = names.resolve(formal.name, place)
        if formal.space != "reg":
            name, operands = (
                ("st", (Address(own), actual)) if inward else ("ld", (actual, Address(own)))
            )
            copy = Statement(name, ("param", formal.type), operands, place)
        else:
            copy = Statement(
                "mov", (formal.type,), (own, actual) if inward else (actual, own), place
            )
        if not inward:
            return copy
        self._add(copy)
        return None
