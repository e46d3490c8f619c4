"""PTX's words, numbers and operands."""

import re
import struct
from collections.abc import Callable
from string import ascii_letters
from typing import TypeVar

from simgpu.kernel.ptx.reading.syntax import Address, FloatBits, Group, Not, Place, Selection, Term

MAX_NESTING = 32
_END = ""
#: Any space and comments, and then a token or the end.
_TOKEN = re.compile(
    r"""\s*+ (?: (?: //[^\n]* | /\*.*?(?:\*/|\Z) ) \s*+ )*+
    ( [A-Za-z_$%][\w$]*(?:(?:\.|::)\w+)* | \.[\w:]*\w | "[^"\n]*"
    | 0[xXfFdD][0-9a-fA-F]+U? | \d+\.\d*(?:[eE][-+]?\d+)? | \d+[eE][-+]?\d+ | \d\w*
    | \S | \Z )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
#: Up to the next brace that is no part of a comment, a string or a pair with none inside.
_TO_BRACE = re.compile(
    r'(?:[^{}/"]++|//[^\n]*+|/\*.*?(?:\*/|\Z)|"[^"\n]*"|[/"]|\{[^{}/"]*+\})*+([{}])', re.DOTALL
)
_DECIMALS = re.compile(r"((?:\s*+(?:0|[1-9][0-9]{0,18}+)\s*+(?:,|(?=\})))++)\}")
_NAME_STARTS = frozenset(f"{ascii_letters}_$%")
_FLOAT_BITS = re.compile(r"0[fF][0-9a-fA-F]{8}|0[dD][0-9a-fA-F]{16}")
_FRACTION = re.compile(r"\d+(\.\d*|(\.\d*)?[eE][-+]?\d+)", re.ASCII)
_SELECTED = re.compile(r"(.*)\.([bh]\d+)")
_CLOSERS = {"{": "}", "(": ")"}
_FLOAT_PREFIXES = {"0f": "f32", "0d": "f64"}

Item = TypeVar("Item")


class Tokens:
    """A cursor over text. `next` is the token under it, and is empty at the end."""

    def __init__(self, text: str, start: Place) -> None:
        self._text, self._position = text, 0
        self._file, self._line = start.file, start.line
        self.next = _END
        #: Where in the text that token starts, and where the one before it ends.
        self.start = self.taken = 0
        self._advance()

    @property
    def place(self) -> Place:
        return Place(self._file, self._line)

    def _advance(self) -> None:
        found = _TOKEN.match(self._text, self._position)
        assert found
        self.taken, self.next = self._position, found[1]
        self.start, self._position = found.span(1)
        if self.start > self.taken:
            self._line += self._text.count("\n", self.taken, self.start)

    def unexpected(self, wanted: str) -> Exception:
        found = repr(self.next[:40]) if self.next else "the end"
        return self.place.error(f"expected {wanted} in this PTX, but found {found}")

    def take(self) -> str:
        token = self.next
        if not token:
            raise self.unexpected("more")
        self._advance()
        return token

    def accept(self, token: str) -> bool:
        found = self.next == token
        if found:
            self._advance()
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected(repr(token))

    def look_ahead(self, pattern: str) -> str | None:
        """The first group of the pattern's next match."""
        found = re.compile(pattern).search(self._text, self._position)
        return found[1] if found else None

    def skip_line(self) -> None:
        line = self._line
        while self.next and self._line == line:
            self._advance()

    def skip_statement(self) -> None:
        while self.take() != ";":
            pass

    def braced_text(self) -> str:
        """The text from here to the matching brace, unread."""
        if self.next != "{":
            raise self.unexpected("'{'")
        depth, position = 1, self._position
        while depth:
            if not (found := _TO_BRACE.match(self._text, position)):
                raise self.place.error("this '{' is never closed")
            depth, position = depth + (1 if found[1] == "{" else -1), found.end()
        return self._skip_to(position)[:-1]

    def braced_numbers(self) -> list[int]:
        """A list of plain decimals, if one starts here. A table may hold millions."""
        if self.next != "{" or not (found := _DECIMALS.match(self._text, self._position)):
            return []
        return list(map(int, self._skip_to(found.end()).rstrip("},").split(",")))

    def _skip_to(self, position: int) -> str:
        skipped, self._position = self._text[self._position : position], position
        self._line += skipped.count("\n")
        self._advance()
        return skipped

    def separated(self, item: Callable[[], Item], closer: str) -> list[Item]:
        """Items between commas, up to and including `closer`."""
        items: list[Item] = []
        while not self.accept(closer):
            if items and not self.accept(","):
                raise self.unexpected(f"',' or {closer!r}")
            items.append(item())
        return items

    def name(self) -> str:
        if self.next[:1] not in _NAME_STARTS:
            raise self.unexpected("a name")
        return self.take()

    def integer(self) -> int:
        sign = -1 if self.accept("-") else 1
        digits = self.next.removesuffix("U")
        try:
            value = int(digits, 8 if digits.startswith("0") and digits.isdigit() else 0)
        except ValueError:
            raise self.unexpected("a number") from None
        if value.bit_length() > 64:
            raise self.unexpected("a number of at most 64 bits")
        self.take()
        return sign * value

    def term(self, depth: int = 0) -> Term:
        if depth > MAX_NESTING:
            raise self.place.error(f"brackets are nested more than {MAX_NESTING} deep")
        if self.next in _CLOSERS:
            closer = _CLOSERS[self.take()]
            return Group(tuple(self.separated(lambda: self.term(depth + 1), closer)))
        if self.accept("["):
            return self._address(depth)
        if self.accept("!"):
            return Not(self.name())
        first = self._named() if self.next[:1] in _NAME_STARTS else self._number()
        return Group((first, self.name())) if self.accept("|") else first

    def _named(self) -> Term:
        name = self.take()
        if name == "generic" and self.accept("("):
            name = self.name()
            self.expect(")")
        if self.accept("+") or self.next == "-":
            return Address(name, self.integer())
        selected = "." in name and _SELECTED.fullmatch(name)
        return Selection(selected[1], selected[2]) if selected else name

    def _address(self, depth: int) -> Address | Group:
        """`[map, {x, y}]` is a group of an address and a vector."""
        base = self.take() if self.next[:1] in _NAME_STARTS else self.integer()
        offset = self.integer() if self.accept("+") or self.next == "-" else 0
        if self.accept(","):
            return Group(
                (Address(base, offset), *self.separated(lambda: self.term(depth + 1), "]"))
            )
        self.expect("]")
        return Address(base, offset)

    def _number(self) -> Term:
        negative = self.accept("-")
        if negative and self.next[:1] in _NAME_STARTS:
            name, _, selector = self.take().partition(".")
            return Selection(name, selector, negated=True)
        if _FLOAT_BITS.fullmatch(self.next):
            token = self.take()
            sign = negative << (4 * len(token[2:]) - 1)
            return FloatBits(int(token[2:], 16) ^ sign, _FLOAT_PREFIXES[token[:2].lower()])
        if _FRACTION.fullmatch(self.next):
            value = float(self.take())
            return FloatBits(
                int.from_bytes(struct.pack(">d", -value if negative else value)), "f64"
            )
        return -self.integer() if negative else self.integer()
