"""Read nvdisasm's listing of a kernel, and keep the instructions of the usual path."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_ITEM = re.compile(
    r"""//\#\#\ File\ .*,\ line\ (?P<line>\d+)
    | ^(?P<label>\S+):$
    | /\*[0-9a-f]+\*/\s+(?P<guard>@\S+\s+)?(?P<name>[\w.]+)(?P<operands>[^;]*);
      \s*/\*.*\*/\s*/\*\ 0x(?P<control>[0-9a-f]+)""",
    re.VERBOSE | re.MULTILINE,
)
_TARGET = re.compile(r"`\((.*)\)")
#: ptxas's own routines. Most handle the rare cases of division, roots and divergent collectives.
_ROUTINE, _FUNCTION = "$__internal", "$"
#: These are the only way to do what they do.
_USUAL_ROUTINE = re.compile(r"(div|rem)_[su]\d+$")
_TRANSFERS = ("BRA", "BRX", "EXIT", "RET")
#: It goes aside, to a copy of a collective that gathers the lanes, only if they have parted.
_IF_DIVERGED = "BRA.DIV"
#: ptxas pads the way to a `cp.async` or a proxy fence with loads that no lane makes.
_NEVER, _PADDING = "@!PT ", "PADDING"
_CONTROL_SHIFT = 41
#: At a fixed place. Bank 0 has the arguments, which come with the launch.
_CONSTANT = re.compile(r"c\[0x([1-9a-f])\]\[(?:0x([0-9a-f]+)|U?RZ)\]")
_CONSTANT_FETCH_BYTES = 256


class Listed(NamedTuple):
    ptx_line: int
    #: With its modifiers, such as IMAD.WIDE.
    name: str
    operands: str
    #: The bits by which ptxas tells the scheduler when the next instruction may issue.
    control: int
    #: The number of its basic block.
    block: int
    #: The position of the instruction that it branches to, if it does.
    target: int | None = None
    #: Whether it is in a function that ptxas has not inlined.
    is_called: bool = False
    is_guarded: bool = False

    @property
    def label(self) -> str:
        found = _TARGET.search(self.operands)
        return found[1] if found else ""

    @property
    def constant_line(self) -> tuple[int, int] | None:
        found = _CONSTANT.search(self.operands)
        return found and (int(found[1], 16), int(found[2] or "0", 16) // _CONSTANT_FETCH_BYTES)


#: A basic block. Its label may be empty.
Labelled = tuple[str, list[Listed]]


def read_listing(text: str) -> list[Listed]:
    blocks = _without_asides(list(_basic_blocks(text)))
    routines: dict[str, list[Listed]] = {}
    kernel, routine, is_called = [], None, False
    for label, block in blocks:
        if label.startswith(_ROUTINE):
            routine = routines[label] = []
        elif label.startswith(_FUNCTION):
            routine, is_called = None, True
        if routine is None:
            kernel.append((label, [each._replace(is_called=is_called) for each in block]))
        else:
            routine += (each for each in block if each.name not in ("NOP", "BRA"))
    kept: list[Listed] = []
    positions: dict[str, int] = {}
    for label, block in kernel:
        positions[label] = len(kept)
        if not any(map(_is_rare, block)):
            kept += _with_routines(block, routines)
    return [
        each._replace(target=positions.get(each.label)) if each.name.startswith("BRA") else each
        for each in kept
    ]


def _without_asides(blocks: list[Labelled]) -> Iterator[Labelled]:
    """An aside ends with the jump back, which would otherwise pass for that of a loop."""
    starts = {each.label for _, block in blocks for each in block if each.name == _IF_DIVERGED}
    is_aside = False
    for label, block in blocks:
        is_aside |= label in starts
        if not is_aside:
            yield label, [_in_passing(each) for each in block]
        is_aside &= not any(each.name in _TRANSFERS and not each.is_guarded for each in block)


def _in_passing(listed: Listed) -> Listed:
    return listed._replace(name="NOP", operands="") if listed.name == _IF_DIVERGED else listed


def _is_rare(listed: Listed) -> bool:
    return listed.label.startswith(_ROUTINE) and not _USUAL_ROUTINE.search(listed.label)


def _with_routines(block: list[Listed], routines: dict[str, list[Listed]]) -> Iterator[Listed]:
    for listed in block:
        yield listed
        for each in routines.get(listed.label, ()):
            yield listed._replace(name=each.name, operands=each.operands, control=each.control)


def _basic_blocks(text: str) -> Iterator[Labelled]:
    line, number, label, block = 0, 0, "", []
    targets = set(_TARGET.findall(text))
    for item in _ITEM.finditer(text):
        if item["label"] and item["label"] not in targets:
            continue
        if item["line"]:
            line = int(item["line"])
            continue
        if item["name"] and item["name"] != "NOP":
            control = int(item["control"], 16) >> _CONTROL_SHIFT
            name = _PADDING if item["guard"] == _NEVER and item["name"] == "LDS" else item["name"]
            listed = Listed(line, name, item["operands"], control, number)
            block.append(listed._replace(is_guarded=True) if item["guard"] else listed)
        if item["label"] or item["name"].startswith(_TRANSFERS):
            yield label, block
            number, label, block = number + 1, item["label"] or "", []
    yield label, block
