"""Frozen dataclasses that are quick to make and to copy, as a compiler does little else."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar, dataclass_transform

Fields = TypeVar("Fields")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(kind: type[Fields]) -> type[Fields]:
    """Only mypy holds it frozen. Python's own guard would be most of the cost of making one."""
    return dataclass(unsafe_hash=True)(kind)


if TYPE_CHECKING:  # Only under its own name does mypy check the fields.
    from dataclasses import replace as replace
else:

    def replace(original: Any, /, **changes: Any) -> Any:
        """For a dataclass whose `__init__` only stores its fields, and that caches no property."""
        copy = object.__new__(type(original))
        copy.__dict__.update(original.__dict__, **changes)
        return copy
