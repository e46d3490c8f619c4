"""An SM's load/store unit: a queue of warp instructions, served one request at a time."""

import cython

from simgpu.spec.gpu import Gpu

if not cython.compiled:
    from simgpu.machine.core.acks import AckLink
    from simgpu.machine.core.arena import Arena, ring_size
    from simgpu.machine.core.constants import GLOBAL, MERGED, NEVER, NONE, REDUCE, STORE, to_ticks
    from simgpu.machine.core.gate import Gate
    from simgpu.machine.core.meter import Occupancy
    from simgpu.machine.core.prefetch import prefetch
    from simgpu.machine.core.structs import Access, Count, Packet, Time
    from simgpu.machine.memory.addresses import AddressMap
    from simgpu.machine.sm.accesses import Accesses
    from simgpu.machine.sm.banks import perform_privately
    from simgpu.machine.sm.l1 import L1Port
    from simgpu.machine.sm.write_buffer import WriteBuffer, merged_of
    from simgpu.machine.values.accesses import access_of
    from simgpu.machine.values.atomics import ATOMIC_CAS

#: How far ahead among an instruction's requests the host is asked to fetch.
REQUESTS_AHEAD = cython.declare(cython.const[cython.int], 10)

# What became of a request.
MUST_WAIT = cython.declare(cython.const[cython.int], 0)
SERVED = cython.declare(cython.const[cython.int], 1)
JOINED = cython.declare(cython.const[cython.int], 2)


@cython.final
@cython.cclass
class LoadStoreUnit(L1Port):
    queue = cython.declare(Occupancy, visibility="readonly")
    ring: cython.pp_void
    ring_mask: Count
    free: Time
    request_time: Time
    swap_time: Time
    pass_time: Time
    atomic_pass_time: Time
    shared_latency: Time
    swap_pass_time: Time
    shared_atomic_latency: Time

    writes: WriteBuffer
    merge_time: Time

    #: Its time spent on global requests, and on shared and local memory.
    busy = cython.declare(Time, visibility="readonly")
    shared_busy = cython.declare(Time, visibility="readonly")
    #: Writes that changed a value in shared or local memory.
    changes = cython.declare(Count, visibility="readonly")

    def __init__(
        self,
        arena: Arena,
        number: int,
        half: int,
        gpu: Gpu,
        accesses: Accesses,
        acks: AckLink,
        addresses: AddressMap,
    ) -> None:
        L1Port.__init__(self, arena, number, half, gpu, accesses, addresses)
        self.queue = Occupancy(arena, gpu.load_store.queue_depth)
        self.ring_mask = ring_size(self.queue.capacity) - 1
        ring = arena.allocate((self.ring_mask + 1) * cython.sizeof(cython.p_void))
        self.ring = cython.cast(cython.pp_void, ring)
        self.request_time = to_ticks(gpu.load_store.request_cycles)
        self.swap_time = max(self.request_time, to_ticks(gpu.load_store.cas_cycles))
        self.pass_time = to_ticks(gpu.shared_memory.pass_cycles)
        self.atomic_pass_time = to_ticks(gpu.shared_memory.atomic_pass_cycles)
        self.shared_latency = to_ticks(gpu.shared_memory.latency_cycles)
        self.swap_pass_time = self.atomic_pass_time * gpu.shared_memory.cas_passes
        self.shared_atomic_latency = to_ticks(gpu.shared_memory.atomic_latency_cycles)
        self.writes = WriteBuffer(arena, gpu.load_store, accesses, acks)
        self.merge_time = max(self.request_time, to_ticks(gpu.load_store.write_merge_cycles))

    @cython.cfunc
    @cython.inline
    def queued(self, position: cython.int) -> cython.pointer[Access]:
        place = (self.queue.served + position) & self.ring_mask
        return cython.cast(cython.pointer[Access], self.ring[place])

    @cython.cfunc
    @cython.inline
    def enqueue(self, access: cython.pointer[Access], now: Time) -> cython.void:
        self.ring[(self.queue.served + self.queue.depth) & self.ring_mask] = access
        self.queue.enter(now)
        self.free = max(self.free, now)

    @cython.cfunc
    @cython.inline
    def next_time(self) -> Time:
        queued = max(self.free, self.gate.opens) if self.queue.depth else NEVER
        return min(queued, self.release_time())

    @cython.cfunc
    @cython.inline
    def release_time(self) -> Time:
        """When the write buffer sends its first line unasked."""
        return max(self.writes.due(), self.requests.wire_free)

    @cython.cfunc
    @cython.inline
    def review_gates(self) -> cython.void:
        self.gate.review()
        self.writes.gate.review()

    @cython.cfunc
    def serve(self, now: Time, limit: Time) -> Time:
        """Work on the first instruction, from now until it is done or `limit` is reached.

        Return when it left the queue, or NEVER if it is still there.
        """
        if self.release_time() <= now:
            self.send_held(0, self.writes.gate, now)
            return NEVER
        access = self.queued(0)
        issued = access.issued
        if access.space != GLOBAL:
            self.serve_banks(access, now)
        else:
            now = self.serve_requests(access, now, limit)
            if now == NEVER:
                return NEVER
        self.queue.leave(now, issued)
        return now

    @cython.cfunc
    def serve_banks(self, access: cython.pointer[Access], now: Time) -> cython.void:
        each, latency = self.pass_time, self.shared_latency
        if access.step.kind >= REDUCE:
            swaps: cython.bint = access.step.operation == ATOMIC_CAS
            each = self.swap_pass_time if swaps else self.atomic_pass_time
            latency += self.shared_atomic_latency
        self.free = now + access.passes * each
        self.shared_busy += access.passes * each
        self.changes += perform_privately(access, self.accesses.memory_of(access))
        self.accesses.complete(access, max(now, self.free - self.pass_time) + latency)

    @cython.cfunc
    @cython.inline
    def serve_requests(self, access: cython.pointer[Access], now: Time, limit: Time) -> Time:
        packet = cython.declare(Packet)
        packet.payload, packet.kind, packet.source = access, access.step.kind, self.sm_number
        through_l1: cython.bint = access.step.cached and self.l1 is not None
        needs_credits: cython.bint = not through_l1 and packet.kind != STORE
        while True:
            request = access.requests + access.next_request
            prefetch(request + REQUESTS_AHEAD if access.request_count > 1 else request)
            packet.line, packet.lanes, packet.sectors = request.line, request.lanes, request.sectors
            is_last = access.next_request + 1 == access.request_count
            outcome = self.serve_request(cython.address(packet), through_l1, now)
            if outcome == MUST_WAIT:
                return NEVER
            if is_last:
                return now
            access.next_request += 1
            now = self.free
            if needs_credits and not self.writes.count:
                now = max(now, self.requests.credit_time())
            # A merge acknowledges stores at once, which the SM must see first.
            if outcome == JOINED or now >= min(limit, self.release_time()):
                return NEVER

    @cython.cfunc
    @cython.inline
    def serve_request(
        self, packet: cython.pointer[Packet], through_l1: cython.bint, now: Time
    ) -> cython.int:
        if packet.kind >= STORE:
            self.drop_from_l1(packet.line)
        held = self.writes.find(packet)
        if self.writes.takes(packet):
            return self.hold(packet, held, now)
        if held != NONE:
            if self.send_held(held, self.gate, now):
                self.occupy(now, self.request_time)
            return MUST_WAIT
        step = access_of(packet).step
        duration = self.swap_time if step.operation == ATOMIC_CAS else self.request_time
        if through_l1:
            if not self.read_l1(packet, now):
                return MUST_WAIT
        elif self.gate.has_credit(self.requests, now):
            self.send_request(packet, step, now)
        else:
            return MUST_WAIT
        self.occupy(now, duration)
        return SERVED

    @cython.cfunc
    @cython.inline
    def occupy(self, now: Time, duration: Time) -> cython.void:
        free = max(self.free, now + duration, self.requests.wire_free)
        self.busy += free - max(now, self.free)
        self.free = free

    @cython.cfunc
    def hold(self, packet: cython.pointer[Packet], held: cython.int, now: Time) -> cython.int:
        """Put a store in the write buffer, where `held` is the place of its line."""
        writes = self.writes
        if held != NONE and writes.can_join(held, packet):
            writes.join(held, packet, now)
            self.occupy(now, self.merge_time)
            return JOINED
        must_send: cython.bint = held != NONE or writes.count == writes.capacity
        if must_send and not self.send_held(max(held, 0), self.gate, now):
            return MUST_WAIT
        writes.add(packet, now)
        self.occupy(now, self.request_time)
        return SERVED

    @cython.cfunc
    def send_held(self, position: cython.int, gate: Gate, now: Time) -> cython.bint:
        if not gate.has_credit(self.requests, now):
            return False
        packet = self.writes.remove(position)
        access = access_of(cython.address(packet))
        tallied = merged_of(access).first if access.space == MERGED else access.step
        self.send_request(cython.address(packet), tallied, now)
        return True
