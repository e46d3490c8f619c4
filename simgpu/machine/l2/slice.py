"""What every slice does: take requests in order, perform them, and answer."""

import cython

from simgpu.spec.gpu import Gpu

if not cython.compiled:
    from simgpu.machine.core.builtins import count_bits
    from simgpu.machine.core.clock import Clock
    from simgpu.machine.core.constants import NEVER, REDUCE, STORE, to_ticks
    from simgpu.machine.core.gate import Gate
    from simgpu.machine.core.link import Link
    from simgpu.machine.core.structs import Bytes, Count, Fetch, Mask, Packet, Time
    from simgpu.machine.l2.alu import AtomicAlu
    from simgpu.machine.l2.atomic_line import AtomicLine
    from simgpu.machine.l2.hot_spots import HotSpots
    from simgpu.machine.l2.ports import SlicePorts
    from simgpu.machine.l2.stores import StoreHazards
    from simgpu.machine.memory.backing import Backing
    from simgpu.machine.memory.misses import MissTable
    from simgpu.machine.values.accesses import fetch_of, perform


@cython.cclass
class Slice(SlicePorts):
    """The home of its addresses: their values change here and nowhere else.

    Requests pass one pipeline. Chores, such as taking in a fill, happen beside it.
    """

    request_gate: Gate
    far_request_gate: Gate
    answer_gate: Gate
    last_was_far: cython.bint
    pipeline_free: Time
    lookup_time: Time
    store_sector_time: Time
    stores: StoreHazards

    backing: Backing
    home_misses: MissTable
    atomics: AtomicLine
    alu = cython.declare(AtomicAlu, visibility="readonly")
    hot_spots = cython.declare(HotSpots, visibility="readonly")

    #: SMs' requests that it served without DRAM and with it, and that it passed to the other half.
    hits = cython.declare(Count, visibility="readonly")
    misses = cython.declare(Count, visibility="readonly")
    forwarded = cython.declare(Count, visibility="readonly")
    busy = cython.declare(Time, visibility="readonly")
    #: Writes that changed a value.
    changes = cython.declare(Count, visibility="readonly")

    def __init__(self, clock: Clock, number: int, gpu: Gpu, backing: Backing) -> None:
        SlicePorts.__init__(self, clock, number, gpu)
        self.backing = backing
        self.request_gate, self.far_request_gate, self.answer_gate = Gate(), Gate(), Gate()
        self.lookup_time = to_ticks(gpu.sm.clock_mhz / gpu.l2.clock_mhz)
        self.store_sector_time = round(gpu.l2.store_sector_clocks * self.lookup_time)
        self.stores = StoreHazards(gpu)
        self.home_misses = MissTable(clock.arena, gpu.l2.misses, fetched_bytes=0)
        self.atomics = AtomicLine(clock.arena, gpu)
        self.alu = AtomicAlu(clock.arena, gpu)
        self.hot_spots = HotSpots(clock.arena)

    @cython.ccall
    def advance(self, horizon: Time) -> Time:
        self.start_window()
        while True:
            chore = self.next_chore()
            request = self.serve_requests(min(chore, horizon))
            if chore >= horizon:
                return min(chore, request)
            self.do_chore(chore)

    @cython.final
    @cython.cfunc
    def serve_requests(self, limit: Time) -> Time:
        """Serve near and far requests in turn, up to a time. Return the time of the next."""
        near, far = self.requests, self.far_requests
        while True:
            now = max(near.due, self.request_gate.opens, self.pipeline_free)
            from_far: cython.bint = False
            if far is not None:
                far_time = max(far.due, self.far_request_gate.opens, self.pipeline_free)
                from_far = (far_time < now) | ((far_time == now) & (not self.last_was_far))
                now = min(now, far_time)
            if now >= limit:
                return now
            link = far if from_far else near
            if self.serve(link, self.far_request_gate if from_far else self.request_gate, now):
                self.pipeline_free = max(self.pipeline_free, now + self.lookup_time)
                self.busy += self.lookup_time
                self.last_was_far = from_far
                link.pop(now)

    @cython.cfunc
    def serve(self, link: Link, gate: Gate, now: Time) -> cython.bint:
        """Serve a link's first request, or else close the gate and change nothing."""
        return False

    @cython.cfunc
    def start_window(self) -> cython.void:
        self.request_gate.review()
        self.far_request_gate.review()
        self.answer_gate.review()

    @cython.cfunc
    def next_chore(self) -> Time:
        if len(self.fills) > 1:
            self.find_next_fill()
        answers: cython.bint = self.atomics.is_ready or self.home_misses.first_ready != cython.NULL
        return min(self.next_fill.due, self.answer_gate.opens if answers else NEVER)

    @cython.final
    @cython.cfunc
    def find_next_fill(self) -> cython.void:
        self.next_fill = self.fills[0]
        for number in range(1, len(self.fills)):
            if self.fills[number].due < self.next_fill.due:
                self.next_fill = self.fills[number]

    @cython.cfunc
    def do_chore(self, now: Time) -> cython.void:
        if self.next_fill.due == now:
            self.take_fill(fetch_of(self.next_fill.first()), now)
            self.next_fill.pop(now)
        elif self.home_misses.first_ready:
            self.answer_ready(self.home_misses, self.answer_gate, now)
        else:
            self.answer_atomics(now)

    @cython.cfunc
    def take_fill(self, fetch: cython.pointer[Fetch], now: Time) -> cython.void:
        self.atomics.take_fill(fetch)
        self.home_misses.finish(fetch)
        self.answer_gate.opens = max(self.answer_gate.opens, now)

    @cython.final
    @cython.cfunc
    def answer_ready(self, table: MissTable, gate: Gate, now: Time) -> cython.void:
        packet = table.ready()
        if self.can_answer(packet, gate, now):
            self.answer(packet, now, now)
            table.pop_ready()
            self.make_room(now)

    @cython.final
    @cython.cfunc
    def answer_atomics(self, now: Time) -> cython.void:
        gate = self.answer_gate
        while self.atomics.is_ready and self.can_answer(self.atomics.at(0), gate, now):
            packet = self.atomics.pop()
            self.answer(cython.address(packet), now, now)
            self.make_room(now)

    @cython.final
    @cython.cfunc
    @cython.inline
    def make_room(self, now: Time) -> cython.void:
        self.request_gate.make_room(now)
        self.far_request_gate.make_room(now)

    @cython.final
    @cython.cfunc
    @cython.inline
    def apply(self, packet: cython.pointer[Packet], line: Bytes, now: Time) -> Time:
        """Let a request take effect once the ALU and its locks allow. Return when it has."""
        start = now
        if packet.kind >= REDUCE:
            start = self.alu.start_atomic(packet, now)
        elif packet.kind == STORE:
            start = self.alu.start_store(packet, line, self.stores.earliest(packet, now))
        else:
            self.alu.settle(now)
        self.pipeline_free = self.alu.passed if packet.kind >= REDUCE else start
        if packet.kind == STORE:
            self.write_sectors(packet, now, start)
        self.changes += perform(packet, line)
        if self.alu.lanes_may_collide and packet.kind >= REDUCE:
            self.hot_spots.note_each_lane(packet, start - packet.time)
        elif packet.kind >= STORE:
            self.hot_spots.note(packet, start - packet.time)
        return max(start, self.alu.free - self.lookup_time) if packet.kind >= REDUCE else start

    @cython.final
    @cython.cfunc
    @cython.inline
    def write_sectors(self, packet: cython.pointer[Packet], now: Time, start: Time) -> cython.void:
        self.stores.note(packet, start)
        self.pipeline_free = start + count_bits(packet.sectors) * self.store_sector_time
        self.busy += max(0, self.pipeline_free - now - self.lookup_time)

    @cython.final
    @cython.cfunc
    @cython.inline
    def has_room(self, packet: cython.pointer[Packet], gate: Gate) -> cython.bint:
        """Whether a request can wait for a fetch. If not, the gate closes until one leaves."""
        if (
            self.atomics.has_room(packet)
            if packet.kind >= REDUCE
            else not self.home_misses.is_full()
        ):
            return True
        gate.wait_for_room()
        return False

    @cython.final
    @cython.cfunc
    @cython.inline
    def await_fetch(
        self, fetch: cython.pointer[Fetch], packet: cython.pointer[Packet], evicted: Mask
    ) -> cython.void:
        if packet.kind >= REDUCE:
            self.atomics.add(packet, fetch, evicted)
        else:
            self.home_misses.wait(fetch, packet)
