"""The bounded queues: over the whole run, and bucket by bucket."""

from array import array
from collections.abc import Iterator, MutableSequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simgpu.machine.compiled import native
from simgpu.machine.counters.stopped import Stopped, cycles
from simgpu.machine.record import Row
from simgpu.machine.system.assembly import Machine
from simgpu.machine.system.topology import KINDS

Queues = Iterator[tuple[str, int, native.Meter]]
#: Most queues of a small run.
UNUSED = {
    "served": 0,
    "mean_depth": 0.0,
    "peak_depth": 0,
    "full_cycles": 0.0,
    "mean_wait_cycles": 0.0,
}


def main_queues(machine: Machine) -> Queues:
    for kind in KINDS:
        yield from ((kind.name, *numbered) for numbered in enumerate(kind.main_queue(machine)))


def side_queues(machine: Machine) -> Queues:
    for kind in KINDS:
        yield from kind.side_queues(machine)


def queues(run: Stopped) -> Iterator[Row]:
    for kind, number, meter in (*main_queues(run.machine), *side_queues(run.machine)):
        yield {
            "queue": f"{kind} {number}",
            "component": kind,
            "number": number,
            "capacity": meter.capacity,
            **(usage(meter, run.duration) if meter.served or meter.peak else UNUSED),
        }


def usage(meter: native.Meter, duration: int) -> Row:
    return {
        "served": meter.served,
        "mean_depth": min(meter.capacity, meter.waited / duration),
        "peak_depth": meter.peak,
        "full_cycles": cycles(meter.full),
        "mean_wait_cycles": cycles(meter.waited) / max(1, meter.served),
    }


def timeline(run: Stopped) -> Iterator[Row]:
    """A row for each unit, with a value for each bucket.

    A wait counts toward the depth of the bucket in which it ends.
    """
    units = [entry for entry in main_queues(run.machine) if entry[2].served]
    if not units:
        return
    meters = [meter for *_, meter in units]
    # Closing the buckets up to one time gives all the meters the same width.
    last = max(run.end, *(meter.last_served for meter in meters))
    marks = np.frombuffer(b"".join(meter.marks(last) for meter in meters), np.int64)
    served, waited = np.diff(marks.reshape(len(meters), 2, -1), prepend=0).swapaxes(0, 1)
    width = 1 << meters[0].bucket_bits
    starts = _packed(cycles(width) * np.arange(served.shape[1]) + cycles(-run.origin))
    depths = np.minimum(waited / width, [[meter.capacity] for meter in meters])
    for (kind, number, _), counts, depth in zip(units, served, depths, strict=True):
        yield {
            "component": kind,
            "number": number,
            "start_cycle": starts,
            "cycles": cycles(width),
            "served": _packed(counts),
            "throughput": _packed(counts / cycles(width)),
            "queue_depth": _packed(depth),
        }


def _packed(values: NDArray[Any]) -> MutableSequence[float]:
    """It compares as a list does, and needs no object for each value."""
    return array(values.dtype.char, values.tobytes())
