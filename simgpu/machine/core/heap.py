"""A priority queue for the things that one component has yet to do."""

import cython
from cython.cimports.libc.string import memcpy

if not cython.compiled:
    from simgpu.machine.core.arena import Arena
    from simgpu.machine.core.constants import NEVER
    from simgpu.machine.core.prefetch import prefetch_bytes
    from simgpu.machine.core.structs import HeapEntry, Word

FIRST_HEAP_CAPACITY = cython.declare(cython.const[cython.int], 32)
#: A key may be a time followed by the number of a warp or an SM, which settles ties.
TIE_BITS = cython.declare(cython.const[cython.int], 12)


@cython.final
@cython.no_gc
@cython.cclass
class Heap:
    arena: Arena
    entries: cython.pointer[HeapEntry]
    size: cython.int
    capacity: cython.int
    #: The lowest key, or NEVER.
    lowest: Word

    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        self.lowest = NEVER

    @cython.cfunc
    def push(self, key: Word, item: cython.p_void) -> cython.void:
        if self.size == self.capacity:
            self.grow()
        self.size += 1
        self.lift(self.size - 1, key, item)

    @cython.cfunc
    @cython.inline
    def push_numbered(self, time: Word, number: cython.int) -> cython.void:
        self.push(time << TIE_BITS | number, cython.NULL)

    @cython.cfunc
    @cython.inline
    def first_time(self) -> Word:
        return self.lowest >> TIE_BITS if self.size else NEVER

    @cython.cfunc
    @cython.inline
    def pop_number(self) -> cython.int:
        number = self.lowest & ((1 << TIE_BITS) - 1)
        self.pop()
        return number

    @cython.cfunc
    def pop(self) -> cython.p_void:
        entries = self.entries
        item = entries[0].item
        self.size -= 1
        if self.size == 0:
            self.lowest = NEVER
            return item
        # Sinking the hole to a leaf needs no branch that the host could mispredict.
        hole: cython.int = 0
        while 2 * hole + 1 < self.size:
            child: cython.int = 2 * hole + 1
            child += 1 if entries[child + 1].key < entries[child].key else 0
            entries[hole] = entries[child]
            hole = child
        self.lift(hole, entries[self.size].key, entries[self.size].item)
        return item

    @cython.cfunc
    def lift(self, hole: cython.int, key: Word, item: cython.p_void) -> cython.void:
        entries = self.entries
        while hole > 0 and key < entries[(hole - 1) >> 1].key:
            entries[hole] = entries[(hole - 1) >> 1]
            hole = (hole - 1) >> 1
        entries[hole].key = key
        entries[hole].item = item
        self.lowest = entries[0].key

    @cython.cfunc
    @cython.inline
    def foresee(self, most: cython.int) -> cython.void:
        prefetch_bytes(self.entries, min(self.size + 1, most) * cython.sizeof(HeapEntry))

    @cython.cfunc
    def grow(self) -> cython.void:
        self.capacity = max(FIRST_HEAP_CAPACITY, 2 * self.capacity)
        larger = self.arena.allocate(self.capacity * cython.sizeof(HeapEntry))
        if self.size:
            memcpy(larger, self.entries, self.size * cython.sizeof(HeapEntry))
        self.entries = cython.cast(cython.pointer[HeapEntry], larger)
