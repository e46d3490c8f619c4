"""Requests that wait for sectors to be fetched."""

import cython

if not cython.compiled:
    from simgpu.machine.core.arena import Arena, Pool
    from simgpu.machine.core.builtins import count_bits
    from simgpu.machine.core.constants import FETCH, REDUCE
    from simgpu.machine.core.structs import Fetch, Line, LineNumber, Mask, Packet, Waiter
    from simgpu.machine.memory.addresses import widen_sectors
    from simgpu.machine.values.accesses import perform


@cython.final
@cython.cclass
class MissTable:
    """A request waits on a fetch, then in the line of those that are ready to be answered.

    Atomics keep their order, so each also waits for the fetches of all those before it.
    """

    fetches: Pool
    waiters: Pool
    count: cython.int
    limit: cython.int
    #: The sectors that the line of atomics still has room for.
    room: cython.int
    first_ready: cython.pointer[Waiter]
    last_ready: cython.pointer[Waiter]
    first_atomic: cython.pointer[Waiter]
    last_atomic: cython.pointer[Waiter]

    def __init__(self, arena: Arena, limit: int, room: int = 0) -> None:
        self.fetches = Pool(arena, cython.sizeof(Fetch))
        self.waiters = Pool(arena, cython.sizeof(Waiter))
        self.limit, self.room = limit, room

    @cython.cfunc
    @cython.inline
    def is_full(self) -> cython.bint:
        return self.count == self.limit

    @cython.cfunc
    @cython.inline
    def has_room(self, packet: cython.pointer[Packet]) -> cython.bint:
        fits: cython.bint = packet.kind < REDUCE or count_bits(packet.sectors) <= self.room
        return fits and not self.is_full()

    @cython.cfunc
    def start(self, line: LineNumber, sectors: Mask) -> cython.pointer[Fetch]:
        fetch = cython.cast(cython.pointer[Fetch], self.fetches.take())
        fetch.line, fetch.sectors = line, sectors
        fetch.first = fetch.first_atomic = fetch.cause = cython.NULL
        return fetch

    @cython.cfunc
    def start_for(
        self, state: cython.pointer[Line], line: LineNumber, sectors: Mask
    ) -> cython.pointer[Fetch]:
        """Start a fetch into a cache line. Later requests for pending sectors wait on this one."""
        state.fetch = self.start(line, sectors)
        state.present |= sectors
        state.pending |= sectors
        return state.fetch

    @cython.cfunc
    def refetch(
        self, copy: cython.pointer[Line], request: cython.pointer[Packet], fetch_bytes: cython.int
    ) -> cython.bint:
        """Turn a request that missed a copy into a fetch, unless one under way brings all it needs.

        Requests read from the fetch itself, since the copy may be dropped before it is back.
        """
        if copy.fetch and not request.sectors & ~copy.fetch.sectors:
            return False
        sectors = widen_sectors(request.sectors, fetch_bytes) | copy.pending
        request.payload = self.start_for(copy, request.line, sectors)
        request.kind, request.sectors, request.lanes, request.flits = FETCH, sectors, 0, 1
        return True

    @cython.cfunc
    @cython.inline
    def admit(self, packet: cython.pointer[Packet]) -> cython.pointer[Waiter]:
        waiter = cython.cast(cython.pointer[Waiter], self.waiters.take())
        waiter.packet, waiter.next = packet[0], cython.NULL
        waiter.lacks_data, waiter.sectors = False, 0
        self.count += 1
        return waiter

    @cython.cfunc
    def wait(self, fetch: cython.pointer[Fetch], packet: cython.pointer[Packet]) -> cython.void:
        waiter = self.admit(packet)
        if fetch.first:
            cython.cast(cython.pointer[Waiter], fetch.last).next = waiter
        else:
            fetch.first = waiter
        fetch.last = waiter
        if not fetch.cause:
            fetch.cause = waiter

    @cython.cfunc
    def wait_in_order(
        self, fetch: cython.pointer[Fetch], packet: cython.pointer[Packet], evicted: Mask
    ) -> cython.void:
        """Put an atomic in line, with the sectors that it evicts. With no fetch it only follows."""
        waiter = self.admit(packet)
        waiter.sectors = count_bits(packet.sectors) + count_bits(evicted)
        self.room -= waiter.sectors
        if self.first_atomic:
            self.last_atomic.next = waiter
        else:
            self.first_atomic = waiter
        self.last_atomic = waiter
        if fetch and not fetch.first_atomic:
            fetch.first_atomic, waiter.lacks_data = waiter, True
            if not fetch.cause:
                fetch.cause = waiter

    @cython.cfunc
    def finish(self, fetch: cython.pointer[Fetch]) -> cython.void:
        """End a fetch. Its requests become ready, and so do the atomics that they held up."""
        if fetch.first:
            first = cython.cast(cython.pointer[Waiter], fetch.first)
            self.make_ready(first, cython.cast(cython.pointer[Waiter], fetch.last))
        if fetch.first_atomic:
            cython.cast(cython.pointer[Waiter], fetch.first_atomic).lacks_data = False
        while self.first_atomic and not self.first_atomic.lacks_data:
            waiter = self.first_atomic
            self.first_atomic = cython.cast(cython.pointer[Waiter], waiter.next)
            self.make_ready(waiter, waiter)
        self.fetches.release(fetch)

    @cython.cfunc
    @cython.inline
    def make_ready(
        self, first: cython.pointer[Waiter], last: cython.pointer[Waiter]
    ) -> cython.void:
        if self.first_ready:
            self.last_ready.next = first
        else:
            self.first_ready = first
        self.last_ready, last.next = last, cython.NULL

    @cython.cfunc
    def finish_copy(self, fetch: cython.pointer[Fetch]) -> cython.int:
        """End a fetch whose requests read the bytes that it brought, and count them."""
        count: cython.int = 0
        waiter = cython.cast(cython.pointer[Waiter], fetch.first)
        while waiter:
            perform(cython.address(waiter.packet), fetch.bytes)
            waiter = cython.cast(cython.pointer[Waiter], waiter.next)
            count += 1
        self.finish(fetch)
        return count

    @cython.cfunc
    @cython.inline
    def ready(self) -> cython.pointer[Packet]:
        return cython.address(self.first_ready.packet)

    @cython.cfunc
    def pop_ready(self) -> cython.void:
        waiter = self.first_ready
        self.first_ready = cython.cast(cython.pointer[Waiter], waiter.next)
        self.room += waiter.sectors
        self.waiters.release(waiter)
        self.count -= 1
