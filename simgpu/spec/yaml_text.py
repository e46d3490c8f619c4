"""YAML to plain values that remember their lines, and back.

Values are built from the parser's events, not by PyYAML's constructors. So no tag makes an object,
size and depth are bounded, and YAML 1.1's surprises (`no`, `010`, `1:30`, dates) do not apply.
"""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

import yaml

from simgpu.errors import ScenarioError
from simgpu.expression.names import quoted
from simgpu.expression.numbers import parse_number
from simgpu.spec.text import expand_tabs

MAX_NESTING = 32
#: An alias counts as all that it stands for.
MAX_VALUES = 1_000_000
MERGE_KEY = "<<"
QUOTE_HINT = "inside {...} or [...], put quotes around an expression that holds `[` or `,`"

_PARSER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_LEADING_ZERO = re.compile(r"[-+]?0[0-9_]+")
#: An escaped backslash is matched too, so that it cannot start a pair.
_SURROGATE_PAIR = re.compile(r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)
_WORDS = {
    **dict.fromkeys(["", "~", "null"]),
    **{"true": True, "false": False, ".inf": math.inf, "-.inf": -math.inf, ".nan": math.nan},
}


class Entries(dict[str, Any]):
    """A mapping, with the line of each key."""

    lines: dict[str, int]


class Items(list[Any]):
    """A list, with the line of each item."""

    lines: dict[int, int]


class Text(str):
    """A string, with the line on which its first character stands."""

    line: int


def parse_scalar(text: str) -> Any:
    """What an unquoted word means, in a file or on the command line."""
    if _LEADING_ZERO.fullmatch(text):
        raise ScenarioError(
            f"{quoted(text)} starts with 0, so it could be decimal or octal; drop the zero, or "
            "start an octal number with 0o"
        )
    number = parse_number(text)
    return _WORDS.get(text.lower(), text) if number is None else number


def parse_yaml(text: str, name: str) -> Any:
    """The one document in `text`. Messages call the file `name`."""
    text = _join_surrogates(text)
    spaced = expand_tabs(text, name)
    try:
        return _Builder(yaml.parse(spaced, _PARSER), name).document()
    except yaml.MarkedYAMLError as error:
        tabs = "" if spaced == text else "; indent with tabs or with spaces, not both"
        raise ScenarioError(_syntax_message(error, spaced, name) + tabs) from None
    except yaml.reader.ReaderError as error:
        line = spaced.encode()[: error.position].count(b"\n") + 1
        raise ScenarioError(f"{name}:{line}: not valid YAML: {error.reason}") from None


def _join_surrogates(text: str) -> str:
    """JSON escapes an emoji in two halves, which YAML refuses. Elsewhere they may be plain text."""
    if "\\ud" not in text.lower():
        return text
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return text
    return _SURROGATE_PAIR.sub(_long_escape, text)


def _long_escape(escape: re.Match[str]) -> str:
    character = json.loads(f'"{escape[0]}"')
    return f"\\U{ord(character):08x}"


def _syntax_message(error: yaml.MarkedYAMLError, text: str, name: str) -> str:
    mark = error.problem_mark
    rows = text.split("\n")
    row = min(mark.line, len(rows) - 1) if mark else 0
    message = f"{name}:{row + 1}: not valid YAML: {error.problem}"
    if mark and rows[row][mark.column :].startswith("[") and "flow" in str(error.context):
        message += f"; {QUOTE_HINT}"
    elif "\N{NO-BREAK SPACE}" in text:
        message += "; the file has a no-break space, which YAML does not count as a space"
    elif "mapping values" in str(error.problem):
        message += "; check the indentation, quote text that holds `: `, and start code with `|`"
    elif error.context_mark and error.context_mark.line != row:
        message += f", {error.context} that starts on line {error.context_mark.line + 1}"
    return message


class _Builder:
    def __init__(self, events: Iterator[Any], name: str) -> None:
        self.events = events
        self.name = name
        self.values = 0
        self.anchors: dict[str, tuple[Any, int]] = {}

    def document(self) -> Any:
        root = None
        for event in self.events:
            if not isinstance(event, yaml.NodeEvent):
                continue
            value = self._value(event, depth=0, in_flow=False)
            if root is not None and value is not None:
                raise self._error(event, "a file holds one document; remove the `---` above")
            root = value if root is None else root
        return root

    def _error(self, event: Any, message: str) -> ScenarioError:
        return ScenarioError(f"{self.name}:{_line(event)}: {message}")

    def _count(self, event: Any, values: int) -> None:
        self.values += values
        if self.values > MAX_VALUES:
            raise self._error(
                event,
                f"the limit is {MAX_VALUES:,} values, aliases expanded; put data in a data file",
            )

    def _value(self, event: Any, depth: int, in_flow: bool) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self._error(event, f"no finished value has the anchor &{event.anchor}")
            value, size = self.anchors[event.anchor]
            self._count(event, size)
            return value
        if event.tag:
            raise self._error(event, f"YAML tags such as {quoted(event.tag)} are not supported")
        if depth > MAX_NESTING:
            raise self._error(event, f"the limit on nesting is {MAX_NESTING} levels")
        before = self.values
        self._count(event, 1)
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event, in_flow)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._list(depth + 1, bool(event.flow_style))
        else:
            value = self._mapping(depth + 1, event.flow_style)
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - before
        return value

    def _scalar(self, event: Any, in_flow: bool) -> Any:
        value = event.value
        if not event.style:
            if in_flow and value.count("(") > value.count(")"):
                raise self._error(event, f"{quoted(value)} is cut short; {QUOTE_HINT}")
            try:
                value = parse_scalar(value)
            except ScenarioError as error:
                raise self._error(event, str(error)) from None
        if isinstance(value, str):
            value = Text(value)
            value.line = _line(event) + (event.style in ("|", ">"))
        return value

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def _list(self, depth: int, in_flow: bool) -> Items:
        items = Items()
        items.lines = {}
        for event in self._children():
            items.lines[len(items)] = _line(event)
            items.append(self._value(event, depth, in_flow))
        return items

    def _mapping(self, depth: int, in_flow: bool) -> Entries:
        entries = Entries()
        entries.lines = {}
        for event in self._children():
            if not isinstance(event, yaml.ScalarEvent):
                raise self._error(event, "a key must be a name")
            key = event.value
            if key in entries:
                first = entries.lines[key]
                raise self._error(event, f"duplicate key {quoted(key)}, also on line {first}")
            entries.lines[key] = _line(event)
            entries[key] = self._value(next(self.events), depth, in_flow)
        return self._merged(entries) if MERGE_KEY in entries else entries

    def _merged(self, own: Entries) -> Entries:
        bases = own.pop(MERGE_KEY)
        merged = Entries()
        merged.lines = {}
        for layer in [*reversed(bases if isinstance(bases, list) else [bases]), own]:
            if not isinstance(layer, Entries):
                raise ScenarioError(f"{self.name}:{own.lines[MERGE_KEY]}: `<<` takes mappings")
            merged.update(layer)
            merged.lines.update(layer.lines)
        return merged


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        """Quote whatever `parse_scalar` would not give back as it is."""
        is_word = parse_number(text) is None and text.lower() not in _WORDS
        style = "|" if "\n" in text else None if is_word and "(" not in text else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def dump_yaml(data: Any) -> str:
    """Text that `parse_yaml` reads back as `data`, which holds only built-in types."""
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
