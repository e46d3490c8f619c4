"""Asks the host to fetch what a slice is about to touch. It changes no result, only the speed.

A request follows a chain of pointers through memory far larger than the host's caches. So while one
slice serves its requests, those of the slice likely to run next move a step down the chain.
"""

import cython

if not cython.compiled:
    from simgpu.machine.core.builtins import lowest_bit
    from simgpu.machine.core.clock import Clock
    from simgpu.machine.core.constants import ALL_SECTORS, FETCH, NONE, STORE
    from simgpu.machine.core.link import RING_LOOKAHEAD, Link
    from simgpu.machine.core.prefetch import HOST_LINE_BYTES, prefetch
    from simgpu.machine.core.structs import BatchPackets, BatchSlots, Count, Packet, Time
    from simgpu.machine.l2.hot_spots import HotSpots, bucket_of
    from simgpu.machine.memory.addresses import AddressMap
    from simgpu.machine.memory.backing import Backing
    from simgpu.machine.memory.cache import Cache
    from simgpu.machine.values.accesses import access_of, fetch_of

BATCH_SIZE = cython.declare(cython.const[cython.int], 64)
SMALLEST_BATCH = cython.declare(cython.const[cython.int], 12)
#: How many requests each step stays behind the one before.
STEP_LAG = cython.declare(cython.const[cython.int], 4)
FIRST_HALF_SECTORS = cython.declare(cython.const[cython.int], 0b0011)


@cython.final
@cython.cclass
class SliceLookahead:
    """Its steps fetch a request's tags, then its line's state, then the bytes."""

    clock: Clock
    cache: Cache
    addresses: AddressMap
    backing: Backing
    hot_spots: HotSpots
    #: Whether the latest request missed, in which case the next will need more.
    was_missing: cython.bint

    near: Link
    far: Link | None
    #: The end of the window that it has gathered for.
    horizon: Time
    #: That of the slice that last ran after this one.
    successor: cython.p_void

    packets = cython.declare(BatchPackets)
    slots = cython.declare(BatchSlots)
    count: cython.int
    #: How many have been through each step.
    tags_done: cython.int
    lines_done: cython.int
    bytes_done: cython.int

    def __init__(
        self,
        clock: Clock,
        cache: Cache,
        addresses: AddressMap,
        backing: Backing,
        hot_spots: HotSpots,
    ) -> None:
        self.clock, self.cache, self.addresses = clock, cache, addresses
        self.backing, self.hot_spots = backing, hot_spots
        self.successor = cython.cast(cython.p_void, self)

    @cython.cfunc
    def start_window(self, near: Link, far: Link | None) -> cython.void:
        self.near, self.far = near, far
        this = cython.cast(cython.p_void, self)
        if self.clock.latest:
            cython.cast(SliceLookahead, self.clock.latest).successor = this
        self.clock.latest = this
        self.gather_window()
        self.finish()
        cython.cast(SliceLookahead, self.successor).gather_window()

    @cython.cfunc
    @cython.inline
    def before_serving(self, link: Link) -> cython.void:
        if link.served >= link.foreseen:
            self.gather(link)
            self.finish()
        cython.cast(SliceLookahead, self.successor).tick()

    @cython.cfunc
    def gather_window(self) -> cython.void:
        if self.horizon != self.clock.horizon:
            self.horizon = self.clock.horizon
            self.finish()
            self.near.start_window()
            self.gather(self.near)
            if self.far is not None:
                self.far.start_window()
                self.gather(self.far)

    @cython.cfunc
    def gather(self, link: Link) -> cython.void:
        """Add the requests that a link is expected to give up in this window."""
        from_sms: cython.bint = link is self.near
        link.foresee_receiving()
        count, number = self.count, link.served
        expected = max(SMALLEST_BATCH, link.served_before + link.pace - number)
        end = min(link.sent, number + min(BATCH_SIZE, expected))
        while number < end and link.at(number).time < self.horizon:
            packet = self.packets[count] = link.at(number)
            prefetch(packet + RING_LOOKAHEAD)
            # A write for the other half only passes through.
            count += not (from_sms & packet.far & (packet.kind >= STORE))
            number += 1
        self.count, link.foreseen = count, number

    @cython.cfunc
    @cython.inline
    def tick(self) -> cython.void:
        if self.may_follow(self.bytes_done, self.lines_done):
            self.expect_bytes()
        if self.may_follow(self.lines_done, self.tags_done):
            self.expect_line()
        if self.tags_done < self.count:
            self.expect_tags()

    @cython.cfunc
    @cython.inline
    def may_follow(self, done: cython.int, done_before: cython.int) -> cython.bint:
        return done + (STEP_LAG if done_before < self.count else 0) < done_before

    @cython.cfunc
    def finish(self) -> cython.void:
        """This must come before any of the requests is served."""
        while self.tags_done < self.count:
            self.expect_tags()
        while self.lines_done < self.count:
            self.expect_line()
        while self.bytes_done < self.count:
            self.expect_bytes()
        self.count = self.tags_done = self.lines_done = self.bytes_done = 0

    @cython.cfunc
    @cython.inline
    def expect_tags(self) -> cython.void:
        packet = self.packets[self.tags_done]
        first = self.cache.set_of(self.addresses.local_line(packet.line))
        self.slots[self.tags_done] = first
        self.tags_done += 1
        prefetch(self.cache.tags + first)
        prefetch(packet.payload)
        prefetch(self.hot_spots.lines + bucket_of(packet.line))
        if self.was_missing:
            prefetch(self.cache.stamps + first)
            prefetch(self.cache.dirty_ways(first))
            self.backing.expect(packet.line)

    @cython.cfunc
    @cython.inline
    def expect_line(self) -> cython.void:
        packet, first = self.packets[self.lines_done], self.slots[self.lines_done]
        if packet.kind != FETCH:
            expect_operands(packet)
        slot = self.slots[self.lines_done] = self.cache.find(first, packet.line)
        self.lines_done += 1
        packet.destination, self.was_missing = max(0, slot), slot == NONE
        if slot == NONE:
            self.expect_eviction(packet, first)
        else:
            prefetch(self.cache.state(slot))

    @cython.cfunc
    def expect_eviction(self, packet: cython.pointer[Packet], first: cython.int) -> cython.void:
        cache = self.cache
        self.backing.expect(packet.line)
        prefetch(cache.state(cache.lowest_stamp(first, cache.all_ways)))
        if packet.kind >= STORE and cache.dirty_ways(first)[0]:
            prefetch(cache.state(cache.lowest_stamp(first, cache.dirty_ways(first)[0])))

    @cython.cfunc
    @cython.inline
    def expect_bytes(self) -> cython.void:
        sectors, slot = self.packets[self.bytes_done].sectors, self.slots[self.bytes_done]
        self.bytes_done += 1
        if slot != NONE:
            line = self.cache.state(slot).bytes
            prefetch(line + (not sectors & FIRST_HALF_SECTORS) * HOST_LINE_BYTES)
            prefetch(line + (sectors > FIRST_HALF_SECTORS) * HOST_LINE_BYTES)


@cython.cfunc
@cython.inline
def expect_operands(packet: cython.pointer[Packet]) -> cython.void:
    access = access_of(packet)
    operands = access.data + lowest_bit(packet.lanes) * access.step.lane_bytes
    prefetch(operands)
    if packet.sectors == ALL_SECTORS:
        prefetch(operands + HOST_LINE_BYTES)


@cython.cfunc
def foresee_fills(link: Link, horizon: Time) -> cython.void:
    link.foresee_receiving()
    end: Count = link.served
    while end < link.sent and link.at(end).time < horizon:
        prefetch(link.at(end).payload)
        end += 1
    for number in range(link.served, end):
        fetch = fetch_of(link.at(number))
        prefetch(fetch.state)
        prefetch(fetch.cause)
    for number in range(link.served, end):
        prefetch(fetch_of(link.at(number)).cause.payload)
