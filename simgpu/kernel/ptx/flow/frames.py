"""Give each of a function's local arrays bounds of its own.

The compiler packs them into one `__local_depot`. It takes the address of each with an `add.u64` to
the frame's pointer, and of nothing else so. Those offsets are where one array ends and the next
begins.
"""

from bisect import bisect
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from simgpu.kernel.ptx.flow.scopes import Listing, written_name
from simgpu.kernel.ptx.reading.syntax import Address, Label, Statement, Term

FRAME_PREFIX = "__local_depot"
_FRAME_POINTERS = ("%SP", "%SPL")
#: Each takes one of a scenario's buffers. A frame with more stays whole.
_MAX_ARRAYS = 32


def split_frames(listing: Listing) -> None:
    statements = listing.statements
    if not (frames := _frames_by_pointer(statements)):
        return
    offsets: defaultdict[str, set[int]] = defaultdict(lambda: {0})
    irregular = set()
    for statement in statements:
        for frame in {frames[name] for name in statement.read if name in frames}:
            match statement.text, statement.operands:
                case "add.u64", (_, str(), int(offset)):
                    offsets[frame].add(offset)
                case _, (str(target), _) if target in frames:
                    pass
                case _, operands if any(each in frames for each in operands):
                    irregular.add(frame)
    starts = {
        frame: sorted(found)
        for frame, found in offsets.items()
        if frame not in irregular and 1 < len(found) <= _MAX_ARRAYS
        if min(found) == 0 and max(found) < listing.variables[frame].size_bytes
    }
    for frame, each in starts.items():
        _declare_arrays(listing, frame, each)
    pointers = {pointer: frame for pointer, frame in frames.items() if frame in starts}
    if pointers:
        listing.items = [_rewritten(item, pointers, starts) for item in listing.items]


def _frames_by_pointer(statements: list[Statement]) -> dict[Term, str]:
    frames: dict[Term, str] = {}
    for statement in statements:
        match statement.name, statement.operands:
            case "mov" | "cvta", (str(target), str(source)):
                frame = source if source.startswith(FRAME_PREFIX) else frames.get(source)
                if frame and written_name(target) in _FRAME_POINTERS:
                    frames[target] = frame
    return frames


def _array(frame: str, start: int) -> str:
    """The first keeps the frame's name, at which its pointers still point."""
    return f"{frame}+{start}" if start else frame


def _declare_arrays(listing: Listing, frame: str, starts: list[int]) -> None:
    whole = listing.variables[frame]
    for start, end in pairwise([*starts, whole.size_bytes]):
        alignment = min(whole.alignment, start & -start or whole.alignment)
        listing.variables[_array(frame, start)] = replace(
            whole, name=_array(whole.name, start), type="b8", count=end - start, alignment=alignment
        )


def _rewritten(
    item: Statement | Label, pointers: dict[Term, str], starts: dict[str, list[int]]
) -> Statement | Label:
    if isinstance(item, Label) or pointers.keys().isdisjoint(item.read):
        return item

    def placed(term: Term) -> Term:
        if not (isinstance(term, Address) and (frame := pointers.get(term.base))):
            return term
        start = starts[frame][max(bisect(starts[frame], term.offset) - 1, 0)]
        return Address(_array(frame, start), term.offset - start)

    match item.text, item.operands:
        case "add.u64", (target, str(pointer), int(offset)):
            array = _array(pointers[pointer], offset)
            return replace(item, name="mov", operands=(target, array))
    return replace(item, operands=tuple(map(placed, item.operands)))
