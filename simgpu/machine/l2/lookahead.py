"""Asks the host to fetch what a slice is about to touch. It changes no result, only the speed.

A request follows a chain of pointers through memory far larger than the host's caches. So while one
slice serves its requests, those of the slice likely to run next move a step down the chain.
"""

import cython

from simgpu.spec.gpu import Gpu

if not cython.compiled:
    from simgpu.machine.core.arena import Arena
    from simgpu.machine.core.builtins import lowest_bit
    from simgpu.machine.core.constants import ALL_SECTORS, FETCH, LINE_BYTES, STORE
    from simgpu.machine.core.link import Link
    from simgpu.machine.core.prefetch import HOST_LINE_BYTES, prefetch
    from simgpu.machine.core.structs import Batch, Expected, Inlet, LineNumber, Memo, Packet, Time
    from simgpu.machine.memory.addresses import AddressMap
    from simgpu.machine.memory.backing import Backing
    from simgpu.machine.memory.cache import Cache
    from simgpu.machine.values.accesses import access_of, fetch_of

BATCH_SIZE = cython.declare(cython.const[cython.int], 64)
SMALLEST_BATCH = cython.declare(cython.const[cython.int], 12)
SPARE_REQUESTS = cython.declare(cython.const[cython.int], 4)
#: How many requests each step stays behind the one before.
STEP_LAG = cython.declare(cython.const[cython.uint], 7)
MOST_MEMO_BITS = 20
FIRST_HALF_SECTORS = cython.declare(cython.const[cython.int], 0b0011)

# The stages of a slice: its links' rings, the fetches that come back, and its requests.
LINKS_STAGE = cython.declare(cython.const[cython.int], 0)
FETCHES_STAGE = cython.declare(cython.const[cython.int], 1)
REQUESTS_STAGE = cython.declare(cython.const[cython.int], 2)
SLICE_STAGES = cython.declare(cython.const[cython.int], 3)


@cython.final
@cython.cclass
class SliceLookahead:
    """All the slices share one. It leaves a guess at each request's line in its `destination`.

    A search takes three steps: the tags, the line's state, and the bytes. A line that it has found
    before is in a memo, which saves the first.
    """

    addresses: AddressMap
    backing: Backing
    #: That of the slice whose requests it holds.
    cache: Cache
    #: For home lines and then for copies, by the low bits of a line's number.
    memos: cython.pointer[Memo]
    memo_bits: cython.int
    count: cython.uint
    ticks: cython.uint
    batch = cython.declare(Batch)

    def __init__(self, arena: Arena, gpu: Gpu, addresses: AddressMap, backing: Backing) -> None:
        self.addresses, self.backing = addresses, backing
        self.memo_bits = min(MOST_MEMO_BITS, (gpu.l2.size_bytes // LINE_BYTES).bit_length())
        memos = arena.allocate((2 << self.memo_bits) * cython.sizeof(Memo))
        self.memos = cython.cast(cython.pointer[Memo], memos)

    @cython.cfunc
    def turn_to(self, cache: Cache) -> cython.void:
        self.finish()
        self.cache = cache

    @cython.cfunc
    def gather(
        self, inlet: cython.pointer[Inlet], from_sms: cython.bint, horizon: Time
    ) -> cython.void:
        """Add the requests that a link is expected to give up in this window."""
        link = cython.cast(Link, inlet.link)
        count, number, ring, mask = self.count, link.served, link.ring, link.ring_mask
        end = min(link.sent, number + expected_at(inlet))
        while number < end and ring[number & mask].time < horizon:
            packet = self.batch[count].packet = ring + (number & mask)
            # A write for the other half only passes through.
            count += not (from_sms & packet.far & (packet.kind >= STORE))
            number += 1
        for position in range(self.count, count):
            self.recall(cython.address(self.batch[position]), from_sms)
        self.count, inlet.foreseen = count, number

    @cython.cfunc
    @cython.inline
    def recall(self, request: cython.pointer[Expected], from_sms: cython.bint) -> cython.void:
        packet, bits = request.packet, self.memo_bits
        number = (from_sms & packet.far) << bits | packet.line & ((1 << bits) - 1)
        request.memo = self.memos + number
        prefetch(request.memo)

    @cython.cfunc
    @cython.inline
    def high_bits(self, line: LineNumber) -> cython.ushort:
        return (line >> self.memo_bits) + 1

    @cython.cfunc
    @cython.inline
    def tick(self) -> cython.void:
        """Take a request through each step. Numbers below zero wrap past the count."""
        ticks = self.ticks
        self.ticks += 1
        if ticks < self.count:
            self.first_step(cython.address(self.batch[ticks]))
        if ticks - STEP_LAG < self.count:
            self.second_step(cython.address(self.batch[ticks - STEP_LAG]))
        if ticks - 2 * STEP_LAG < self.count:
            self.third_step(cython.address(self.batch[ticks - 2 * STEP_LAG]))

    @cython.cfunc
    def finish(self) -> cython.void:
        """This must come before any of the requests is served."""
        for number in range(self.ticks, self.count):
            self.first_step(cython.address(self.batch[number]))
        for number in range(max(self.ticks, STEP_LAG) - STEP_LAG, self.count):
            self.second_step(cython.address(self.batch[number]))
        for number in range(max(self.ticks, 2 * STEP_LAG) - 2 * STEP_LAG, self.count):
            self.third_step(cython.address(self.batch[number]))
        self.count = self.ticks = 0

    @cython.cfunc
    @cython.inline
    def first_step(self, request: cython.pointer[Expected]) -> cython.void:
        packet = request.packet
        prefetch(packet.payload)
        packet.destination = request.memo.guess
        request.is_known = request.memo.high_bits == self.high_bits(packet.line)
        if request.is_known:
            prefetch(self.cache.lines + request.packet.destination)
        else:
            self.expect_set(request)

    @cython.cfunc
    @cython.inline
    def second_step(self, request: cython.pointer[Expected]) -> cython.void:
        packet = request.packet
        if packet.kind != FETCH and not access_of(packet).step.constant_data:
            expect_operands(packet)
        if not request.is_known:
            self.search(request)
        elif self.cache.lines[packet.destination].tag == packet.line + 1:
            self.expect_bytes(packet)
        else:
            request.memo.high_bits = 0
            self.expect_set(request)

    @cython.cfunc
    @cython.inline
    def third_step(self, request: cython.pointer[Expected]) -> cython.void:
        if not request.is_known:
            self.expect_bytes(request.packet)

    @cython.cfunc
    def expect_set(self, request: cython.pointer[Expected]) -> cython.void:
        """A line that is in no memo has mostly missed."""
        first = request.first = self.cache.set_of(self.addresses.local_line(request.packet.line))
        prefetch(self.cache.tags + first)
        prefetch(self.cache.stamps + first)
        prefetch(self.cache.dirty_ways(first))
        self.backing.expect(request.packet.line)

    @cython.cfunc
    def search(self, request: cython.pointer[Expected]) -> cython.void:
        packet = request.packet
        state = self.cache.look_up(request.first, packet.line)
        if state:
            packet.destination = request.memo.guess = state - self.cache.lines
            request.memo.high_bits = self.high_bits(packet.line)
            prefetch(state)
        else:
            packet.destination = 0
            self.expect_eviction(packet, request.first)

    @cython.cfunc
    def expect_eviction(self, packet: cython.pointer[Packet], first: cython.int) -> cython.void:
        cache = self.cache
        prefetch(cache.state(cache.lowest_stamp(first, cache.all_ways)))
        if packet.kind >= STORE and cache.dirty_ways(first)[0]:
            prefetch(cache.state(cache.lowest_stamp(first, cache.dirty_ways(first)[0])))

    @cython.cfunc
    @cython.inline
    def expect_bytes(self, packet: cython.pointer[Packet]) -> cython.void:
        line = self.cache.lines[packet.destination].bytes
        prefetch(line + (not packet.sectors & FIRST_HALF_SECTORS) * HOST_LINE_BYTES)
        prefetch(line + (packet.sectors > FIRST_HALF_SECTORS) * HOST_LINE_BYTES)


@cython.cfunc
@cython.inline
def expected_at(inlet: cython.pointer[Inlet]) -> cython.int:
    """How many more requests it will give up in this window, to judge by the last."""
    served = cython.cast(Link, inlet.link).served - inlet.served_before
    return min(BATCH_SIZE, max(SMALLEST_BATCH, inlet.pace + SPARE_REQUESTS - served))


@cython.cfunc
def foresee_inlet(inlet: cython.pointer[Inlet]) -> cython.void:
    served = cython.cast(Link, inlet.link).served
    inlet.pace, inlet.served_before = served - inlet.served_before, served
    cython.cast(Link, inlet.link).foresee_receiving(expected_at(inlet))


@cython.cfunc
@cython.inline
def expect_operands(packet: cython.pointer[Packet]) -> cython.void:
    access = access_of(packet)
    operands = access.data + lowest_bit(packet.lanes) * access.step.lane_bytes
    prefetch(operands)
    if packet.sectors == ALL_SECTORS:
        prefetch(operands + HOST_LINE_BYTES)


@cython.cfunc
def foresee_fills(link: Link, stage: cython.int, horizon: Time) -> cython.void:
    if stage == LINKS_STAGE:
        link.foresee_receiving(BATCH_SIZE)
        return
    for number in range(link.served, link.sent):
        if link.at(number).time >= horizon:
            break
        fetch = fetch_of(link.at(number))
        if stage == FETCHES_STAGE:
            prefetch(fetch)
        else:
            prefetch(fetch.state)
            prefetch(fetch.cause)
