"""What each of PTX's registers holds, as translation goes through the kernel.

A register that is written once just names a value, so copies and constants cost nothing. One that
varies has a home, which a block copies out as it starts and back as it ends. So no value changes
once it is computed, and register allocation later removes nearly all of these copies.
"""

from collections.abc import Iterable, Mapping

from simgpu.expression.dtypes import DType
from simgpu.kernel.bounds import BOOLEAN, dtype_bounds
from simgpu.kernel.program import Operand, Register
from simgpu.kernel.ptx.values.emitter import Emitter
from simgpu.kernel.records import record


@record
class Value:
    """The low bits of the operand are the register's, whether it holds an integer or a float."""

    operand: Operand
    #: Whether ptxas knows it too. It does not know arguments and launch sizes.
    is_literal: bool = False


#: A target and a source.
Copy = tuple[Register, Operand]


class RegisterFile:
    def __init__(
        self,
        emitter: Emitter,
        types: Mapping[str, str],
        forms: Mapping[str, DType],
        varying: Iterable[str],
    ) -> None:
        self.types, self.forms, self._emitter = types, forms, emitter
        self._homes = {name: emitter.register() for name in sorted(varying)}
        self._fixed: dict[str, Value] = {}
        self._current: dict[str, Value] = {}
        self._copies_out: list[Copy] = []

    def __getitem__(self, name: str) -> Value:
        if name not in self._homes:
            return self._fixed.get(name) or Value(0)
        if name not in self._current:
            bounds = dtype_bounds(self.forms[name])
            copy = self._emitter.register(BOOLEAN if self.types[name] == "pred" else bounds)
            self._copies_out.append((copy, self._homes[name]))
            self._current[name] = Value(copy)
        return self._current[name]

    def __setitem__(self, name: str, value: Value) -> None:
        (self._current if name in self._homes else self._fixed)[name] = value

    def is_constant(self, name: str) -> bool:
        return name in self._fixed and not isinstance(self._fixed[name].operand, Register)

    def end_block(self, changed: Iterable[str]) -> tuple[list[Copy], list[Copy]]:
        """The copies to make before and after the block, which changed these live registers."""
        copies_back = [
            (self._homes[name], self._emitter.narrow(self[name].operand, self.forms[name]))
            for name in sorted(changed)
            if name in self._homes
        ]
        copies_out, self._copies_out, self._current = self._copies_out, [], {}
        return copies_out, copies_back
