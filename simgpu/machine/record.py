"""What a finished simulation hands back."""

from collections.abc import Callable, Iterator, Mapping, MutableSequence, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from numpy.typing import NDArray

from simgpu.spec.gpu import Gpu

Row = dict[str, int | float | str | tuple[int, ...] | MutableSequence[float] | None]


class Values(Protocol):
    """The final contents of a global buffer, which may be far larger than the host's memory."""

    def read(self, start: int, stop: int) -> NDArray[Any]:
        """Elements `start` to `stop`, as `dtype.numpy`."""

    def parts(self) -> Iterator[tuple[NDArray[Any], int]]:
        """Every element once, in bounded pieces: arrays, each with how often it repeats."""


@dataclass(frozen=True)
class Progress:
    cycles: int
    #: From 0 to 1, or None if nothing tells how much work is left.
    fraction: float | None
    #: Says where the warps are by the time that it is called.
    where: Callable[[], str]
    count_instructions: Callable[[], int]


@dataclass(frozen=True)
class Stall:
    """Here and below, times are cycles since the first block's start, and a warp is its slot."""

    sm: int
    warp: int
    start: float
    end: float
    reason: str
    line: int | None


@dataclass(frozen=True)
class Hop:
    """A request's stay in one queue. Between hops it is on a wire or in a pipeline."""

    component: str
    number: int
    start: float
    end: float


@dataclass(frozen=True)
class Journey:
    """A warp's global access, with the way that its last request took."""

    sm: int
    warp: int
    start: float
    end: float
    opcode: str
    line: int
    hops: Sequence[Hop]


@dataclass(frozen=True)
class Trace:
    stalls: Sequence[Stall]
    journeys: Sequence[Journey]
    #: How much was kept: of the run's time, and of its accesses.
    stall_share: float
    journey_share: float


@dataclass(frozen=True)
class Phase:
    """A part of a run in which the chip does about the same throughout."""

    start_cycle: float
    cycles: float
    counters: Mapping[str, list[Row]]


@dataclass(frozen=True)
class Estimate:
    low_cycles: float
    high_cycles: float
    #: Of the run's work, what was timed. If that is 1, the run was made in full.
    share: float
    #: What makes the range wider than usual.
    caveats: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Record:
    gpu: Gpu
    outcome: Literal["ok", "hang", "fault"]
    #: Why the outcome is not ok.
    error: str | None
    cycles: float
    #: Global buffers by name.
    buffers: Mapping[str, Values]
    #: Rows of counters by table name, each worked out when first asked for.
    counters: Mapping[str, list[Row]]
    #: Only if it was asked for.
    trace: Trace | None = None
    #: Whether L2 started as an earlier run had left it.
    warm: bool = False
    #: By the kernels' `printf`.
    printed: str = ""
    #: Gives none for a run that is all of a piece.
    phases: Callable[[], Sequence[Phase]] = tuple
    #: If one was asked for. A run that was timed only in part has no buffers.
    estimate: Estimate | None = None

    @property
    def is_partial(self) -> bool:
        return self.estimate is not None and self.estimate.share < 1
