"""The contents of global memory. A line takes host memory only once it is touched.

A line starts from its buffer's `init`, or from a program's allocation. It goes back there only with
`commit`, so a program's launch can be tried and forgotten.
"""

from collections.abc import Sequence

import cython
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.posix.mman import munmap

from simgpu.kernel import workload
from simgpu.kernel.workload import Buffer

if not cython.compiled:
    from simgpu.machine.engine.arena import Arena, map_zeros
    from simgpu.machine.engine.constants import NONE
    from simgpu.machine.engine.tuning.prefetch import prefetch_bytes
    from simgpu.machine.engine.types import ByteArray, Bytes, Count, LineArray, LineNumber, Word
    from simgpu.machine.execution.constants import GLOBAL, LINE_BITS, LINE_BYTES, PAGE_LINE_BITS
    from simgpu.machine.execution.memory.allocations import Allocations
    from simgpu.machine.execution.memory.initial import InitialValues
    from simgpu.machine.execution.structs import Region, TouchedLine
    from simgpu.machine.execution.values.integers import murmur

GLOBAL_POINTER_BITS = cython.declare(cython.int, workload.GLOBAL_POINTER_BITS)
PRIVATE_POINTER_BITS = cython.declare(cython.int, workload.PRIVATE_POINTER_BITS)
LARGEST_PRIVATE_POINTER = cython.declare(cython.const[cython.longlong], 0xFFFF_FFFF)
FIRST_TABLE_SLOTS = cython.declare(cython.const[cython.longlong], 1 << 12)
#: A rebuild moves every entry, so a table grows faster while its memory does not matter.
FAST_GROWTH = cython.declare(cython.const[cython.int], 8)
LARGE_TABLE = cython.declare(cython.const[cython.longlong], 1 << 21)
#: Neighbouring lines hash to neighbouring slots, which share a cache line of the host.
NEIGHBOUR_BITS = cython.declare(cython.const[cython.int], 3)
#: A search that collides once ends within these.
FORESEEN_TABLE_BYTES = cython.declare(cython.const[cython.int], 128)
FRESH_LOOKAHEAD = cython.declare(cython.const[cython.int], 4)
READ_LOOKAHEAD = cython.declare(cython.const[cython.int], 64)
SHELF_LINES = cython.declare(cython.const[cython.uint], 1 << 15)
MOST_SHELVES = cython.declare(cython.const[cython.int], 1 << 17)


@cython.final
@cython.cclass
class Backing:
    arena = cython.declare(Arena, visibility="readonly")
    #: By buffer.
    initial = cython.declare(list, visibility="readonly")
    own_count: Count
    #: They are numbered after those buffers, and take the first pages. None in a scenario.
    allocations = cython.declare(Allocations, visibility="readonly")
    first_own_page: Count
    page_count = cython.declare(Count, visibility="readonly")
    owner_of_page: cython.p_ushort
    #: A hash table of the touched lines.
    table: cython.pointer[TouchedLine]
    slot_count: Count
    touched: Count
    #: Their bytes, in shelves of equal size.
    shelves: cython.pp_void

    def __init__(
        self,
        arena: Arena,
        buffers: Sequence[Buffer],
        first_pages: Sequence[int],
        allocations: Allocations | None = None,
    ) -> None:
        self.arena, self.allocations, self.own_count = arena, allocations, len(buffers)
        self.initial = [InitialValues(self.arena, buffer) for buffer in buffers]
        self.first_own_page = 0 if allocations is None else allocations.page_count
        self.page_count = self.first_own_page + first_pages[len(buffers)]
        owners = self.arena.allocate(self.page_count * cython.sizeof(cython.ushort))
        self.owner_of_page = cython.cast(cython.p_ushort, owners)
        for number, buffer in enumerate(buffers):
            first = self.first_own_page + first_pages[number]
            page_start = first << PAGE_LINE_BITS << LINE_BITS
            self.initial[number].start = page_start + buffer.offset_bytes
            for page in range(first, self.first_own_page + first_pages[number + 1]):
                self.owner_of_page[page] = number
        shelves = arena.allocate(MOST_SHELVES * cython.sizeof(cython.p_void))
        self.shelves = cython.cast(cython.pp_void, shelves)
        self.rebuild_table(FIRST_TABLE_SLOTS)

    def __dealloc__(self) -> None:
        munmap(self.table, self.slot_count * cython.sizeof(TouchedLine))

    @property
    def buffers(self) -> list[Buffer]:
        """By number."""
        allocated = () if self.allocations is None else self.allocations.buffers
        return [*(values.buffer for values in self.initial), *allocated]

    @cython.cfunc
    @cython.exceptval(check=True)
    def new_regions(self, arena: Arena) -> cython.pointer[Region]:
        """One for each buffer. Those of allocations are filled in."""
        count: Count = 0 if self.allocations is None else self.allocations.count
        size = (self.own_count + count) * cython.sizeof(Region)
        regions = cython.cast(cython.pointer[Region], arena.allocate(size))
        for rank in range(count):
            row, region = self.allocations.rows + rank, regions + self.own_count + rank
            region.pointer, region.start, region.size = row.pointer, row.start, row.size
            region.space = GLOBAL
        return regions

    @cython.ccall
    @cython.inline
    def buffer_at(self, pointer: Word) -> Count:
        """The number of the buffer that a pointer is in or nearest to, or NONE."""
        bits = PRIVATE_POINTER_BITS
        if pointer > LARGEST_PRIVATE_POINTER:
            bits = GLOBAL_POINTER_BITS
            if self.allocations is not None:
                rank = self.allocations.near(pointer)
                if rank != NONE:
                    return self.own_count + rank
        number = (((pointer >> (bits - 1)) + 1) >> 1) - 1
        return number if 0 <= number < self.own_count else NONE

    def is_local(self, address: Word) -> bool:
        """Whether it is in the area behind the buffers, which stands for local memory."""
        return address >> LINE_BITS >> PAGE_LINE_BITS >= self.page_count

    def owner_of(self, address: Word) -> tuple[int, int]:
        """The number of the global buffer at an address, and how many bytes into it that is."""
        page = address >> LINE_BITS >> PAGE_LINE_BITS
        if page < self.first_own_page:
            rank = self.allocations.holding(address)
            return self.own_count + rank, address - self.allocations.rows[rank].start
        number = self.owner_of_page[page]
        return number, address - self.initial[number].start

    @cython.cfunc
    @cython.inline
    def first_slot(self, line: LineNumber) -> Count:
        within = line & ((1 << NEIGHBOUR_BITS) - 1)
        return (murmur(line >> NEIGHBOUR_BITS) << NEIGHBOUR_BITS | within) & (self.slot_count - 1)

    @cython.cfunc
    @cython.inline
    def find(self, line: LineNumber) -> cython.pointer[TouchedLine]:
        """The line's entry, or the empty one where it belongs."""
        slot = self.first_slot(line)
        while self.table[slot].number and self.table[slot].line != line:
            slot = (slot + (1 << NEIGHBOUR_BITS) + 1) & (self.slot_count - 1)
        return self.table + slot

    @cython.cfunc
    @cython.inline
    def expect(self, line: LineNumber) -> cython.void:
        prefetch_bytes(self.table + self.first_slot(line), FORESEEN_TABLE_BYTES)

    @cython.cfunc
    @cython.inline
    def shelved(self, number: cython.uint) -> Bytes:
        shelf = cython.cast(Bytes, self.shelves[(number - 1) // SHELF_LINES])
        return shelf + (number - 1) % SHELF_LINES * LINE_BYTES

    @cython.cfunc
    def bytes_of(self, line: LineNumber) -> Bytes:
        entry = self.find(line)
        if entry.number:
            return self.shelved(entry.number)
        if self.touched % SHELF_LINES == 0:
            self.shelves[self.touched // SHELF_LINES] = self.arena.allocate(
                SHELF_LINES * LINE_BYTES
            )
        self.touched += 1
        entry.line, entry.number = line, self.touched
        fresh = self.shelved(entry.number)
        prefetch_bytes(fresh + FRESH_LOOKAHEAD * LINE_BYTES, LINE_BYTES)
        self.write_initial(line, fresh)
        if 3 * self.touched > 2 * self.slot_count:
            growth = FAST_GROWTH if self.slot_count < LARGE_TABLE else 2
            self.rebuild_table(self.slot_count * growth)
        return fresh

    @cython.cfunc
    @cython.inline
    def bytes_at(self, address: Word) -> Bytes:
        """They go on to the end of its line."""
        return self.bytes_of(address >> LINE_BITS) + (address & (LINE_BYTES - 1))

    @cython.cfunc
    def write_initial(self, line: LineNumber, target: Bytes) -> cython.void:
        """Write what a line holds before the run. Bytes outside its buffer are never read."""
        if line >> PAGE_LINE_BITS < self.first_own_page:
            self.allocations.read_line(line, target)
            return
        if line >> PAGE_LINE_BITS >= self.page_count:
            return  # Local memory's traffic, whose bytes nobody reads.
        owner = self.owner_of_page[line >> PAGE_LINE_BITS]
        values = cython.cast(InitialValues, self.initial[owner])
        if values.is_zero:
            memset(target, 0, LINE_BYTES)
            return
        size = values.format.size
        offset = (cython.cast(Word, line) << LINE_BITS) - values.start
        first = (max(offset, 0) + size - 1) // size
        count = min((offset + LINE_BYTES) // size, values.count) - first
        if count > 0:
            values.fill(target + (first * size - offset), first, count)

    @cython.cfunc
    def rebuild_table(self, slot_count: Count) -> cython.void:
        old, old_count = self.table, self.slot_count
        slots = map_zeros(slot_count * cython.sizeof(TouchedLine), self.touched > 0)
        self.table, self.slot_count = cython.cast(cython.pointer[TouchedLine], slots), slot_count
        for slot in range(old_count):
            if old[slot].number:
                self.find(old[slot].line)[0] = old[slot]
        if old:
            munmap(old, old_count * cython.sizeof(TouchedLine))

    def commit(self) -> Buffer | None:
        """Write the touched lines back to their allocations. Return one that is read-only."""
        refused: Count = NONE
        for slot in range(self.slot_count):
            entry = self.table + slot
            if entry.number and entry.line >> PAGE_LINE_BITS < self.first_own_page:
                line = self.shelved(entry.number)
                refused = max(refused, self.allocations.write_line(entry.line, line))
        return None if refused == NONE else self.allocations.buffers[refused]

    def read_initial(self, number: int, first: Count, target: ByteArray) -> None:
        values: InitialValues = self.initial[number]
        values.fill(cython.address(target[0]), first, target.shape[0] // values.format.size)

    def read(self, number: int, first: Count, target: ByteArray) -> None:
        """Fill `target` with the elements of a buffer from `first` on."""
        values: InitialValues = self.initial[number]
        size: Word = target.shape[0]
        if size == 0:
            return
        start: Word = values.start + first * values.format.size
        end: Word = ((start + size - 1) >> LINE_BITS) + 1
        line: Word
        for line in range(start >> LINE_BITS, end):
            self.expect(line + READ_LOOKAHEAD)
            if not self.find(line).number:
                self.read_initial(number, first, target)
                break
        for line in range(start >> LINE_BITS, end):
            if shelved := self.find(line).number:
                current = self.shelved(shelved)
                low, high = (
                    max(line << LINE_BITS, start),
                    min((line + 1) << LINE_BITS, start + size),
                )
                place = cython.address(target[low - start])
                memcpy(place, current + (low & (LINE_BYTES - 1)), high - low)

    def list_touched(self, lines: LineArray) -> None:
        """Fill `lines` with the numbers of the `touched_lines`, in no particular order."""
        count: Count = 0
        for slot in range(self.slot_count):
            if self.table[slot].number:
                lines[count] = self.table[slot].line
                count += 1

    def gather(self, lines: LineArray, target: ByteArray) -> None:
        """Copy whole lines into `target`."""
        for i in range(lines.shape[0]):
            memcpy(cython.address(target[i * LINE_BYTES]), self.bytes_of(lines[i]), LINE_BYTES)

    @property
    def touched_lines(self) -> int:
        return self.touched
