"""Counters for a bounded queue. They come from timestamps, so the window cannot change them."""

import cython

if not cython.compiled:
    from simgpu.machine.engine.arena import Arena
    from simgpu.machine.engine.constants import TICK_BITS
    from simgpu.machine.engine.types import Count, Time, Words

#: A run's timeline has at most this many buckets, which double in width as it goes on.
TIMELINE_BUCKETS = cython.declare(cython.const[cython.int], 64)
FIRST_BUCKET_CYCLE_BITS = cython.declare(cython.const[cython.int], 6)


@cython.cclass
class Meter:
    #: `served` and `waited` as they stood at the end of each bucket.
    served_marks: Words
    waited_marks: Words
    bucket_bits = cython.declare(cython.int, visibility="readonly")
    mark_count: cython.int
    next_mark: Time
    capacity = cython.declare(cython.int, visibility="readonly")
    peak = cython.declare(cython.int, visibility="readonly")
    served = cython.declare(Count, visibility="readonly")
    waited = cython.declare(Time, visibility="readonly")
    full = cython.declare(Time, visibility="readonly")
    last_served = cython.declare(Time, visibility="readonly")

    def __init__(self, arena: Arena, capacity: int) -> None:
        self.capacity = capacity
        self.bucket_bits = TICK_BITS + FIRST_BUCKET_CYCLE_BITS
        self.next_mark = cython.cast(Time, 1) << self.bucket_bits
        marks = arena.allocate(2 * TIMELINE_BUCKETS * cython.sizeof(Time))
        self.served_marks = cython.cast(Words, marks)
        self.waited_marks = self.served_marks + TIMELINE_BUCKETS

    @cython.final
    @cython.cfunc
    @cython.inline
    def count_served(self, now: Time, wait: Time) -> cython.void:
        if cython.unlikely(now >= self.next_mark):
            self.mark_until(now)
        self.served += 1
        self.waited += wait
        self.last_served = now

    @cython.final
    @cython.cfunc
    def mark_until(self, now: Time) -> cython.void:
        while now >= self.next_mark:
            self.served_marks[self.mark_count] = self.served
            self.waited_marks[self.mark_count] = self.waited
            self.mark_count += 1
            if self.mark_count == TIMELINE_BUCKETS:
                self.widen_buckets()
            self.next_mark = cython.cast(Time, self.mark_count + 1) << self.bucket_bits

    @cython.final
    @cython.cfunc
    def widen_buckets(self) -> cython.void:
        self.mark_count //= 2
        self.bucket_bits += 1
        for bucket in range(self.mark_count):
            self.served_marks[bucket] = self.served_marks[2 * bucket + 1]
            self.waited_marks[bucket] = self.waited_marks[2 * bucket + 1]

    def marks(self, end: Time) -> bytes:
        """The totals of `served`, and then of `waited`, as each bucket up to `end` closed."""
        self.mark_until(end)
        self.served_marks[self.mark_count] = self.served
        self.waited_marks[self.mark_count] = self.waited
        size = (self.mark_count + 1) * cython.sizeof(Time)
        served = cython.cast(cython.p_char, self.served_marks)[:size]
        return served + cython.cast(cython.p_char, self.waited_marks)[:size]


@cython.final
@cython.cclass
class Occupancy(Meter):
    """The meter of a queue inside a component, which tells it of each entry and exit."""

    depth: cython.int
    filled: Time

    @cython.cfunc
    @cython.inline
    def is_full(self) -> cython.bint:
        return self.depth == self.capacity

    @cython.cfunc
    @cython.inline
    def enter(self, now: Time) -> cython.void:
        self.depth += 1
        self.peak = max(self.peak, self.depth)
        self.filled = now

    @cython.cfunc
    @cython.inline
    def leave(self, now: Time, entered: Time) -> cython.void:
        if self.is_full():
            self.full += now - self.filled
        self.depth -= 1
        self.count_served(now, now - entered)
