"""An SM's load/store unit: a queue of warp instructions, served one request at a time."""

import cython

from simgpu.spec.gpu import Gpu

if not cython.compiled:
    from simgpu.machine.engine.arena import Arena, ring_size
    from simgpu.machine.engine.constants import NEVER, NONE, to_ticks
    from simgpu.machine.engine.gate import offer_room, review_credit
    from simgpu.machine.engine.link import Link
    from simgpu.machine.engine.meter import Occupancy
    from simgpu.machine.engine.structs import Gate, OwnGate
    from simgpu.machine.engine.types import Count, LineNumber, Time
    from simgpu.machine.execution.constants import GLOBAL, MERGED, REMOTE
    from simgpu.machine.execution.kinds import FETCH, FLUSH, STORE, is_write
    from simgpu.machine.execution.roles import SMALL_COPY
    from simgpu.machine.execution.structs import Step
    from simgpu.machine.execution.values.atomics import ATOMIC_CAS
    from simgpu.machine.gpu.sm.accesses import Accesses
    from simgpu.machine.gpu.sm.l1 import L1Cache
    from simgpu.machine.gpu.sm.peers.port import PeerPort
    from simgpu.machine.gpu.sm.port import RequestPort
    from simgpu.machine.gpu.sm.shared_memory import SharedMemory
    from simgpu.machine.gpu.sm.structs import Split
    from simgpu.machine.gpu.sm.write_buffer import WriteBuffer, merged_of
    from simgpu.machine.protocol.acks import AckLink
    from simgpu.machine.protocol.messages import Request
    from simgpu.machine.protocol.requests import access_of, as_request, fetch_of, payload_of

# What became of a request.
MUST_WAIT = cython.declare(cython.const[cython.int], 0)
SERVED = cython.declare(cython.const[cython.int], 1)
JOINED = cython.declare(cython.const[cython.int], 2)


@cython.final
@cython.cclass
class LoadStoreUnit:
    port = cython.declare(RequestPort, visibility="readonly")
    replies = cython.declare(Link, visibility="public")
    #: Closed while the next request lacks a credit, or room among the misses of L1.
    gate = cython.declare(OwnGate)
    accesses: Accesses
    #: None on a chip with no L1.
    l1 = cython.declare(L1Cache, visibility="readonly")
    shared = cython.declare(SharedMemory, visibility="readonly")
    writes: WriteBuffer
    peers: PeerPort

    queue = cython.declare(Occupancy, visibility="readonly")
    ring: cython.pp_void
    ring_mask: Count
    free: Time
    request_time: Time
    swap_time: Time
    merge_time: Time
    #: Its time spent on global requests.
    busy = cython.declare(Time, visibility="readonly")

    def __init__(
        self,
        arena: Arena,
        number: int,
        half: int,
        gpu: Gpu,
        accesses: Accesses,
        acks: AckLink,
    ) -> None:
        self.port, self.accesses = RequestPort(number, half, gpu, accesses.fences), accesses
        if gpu.l1.size_bytes:
            self.l1 = L1Cache(arena, gpu.l1, self.port, accesses)
        self.shared = SharedMemory(gpu.shared_memory, accesses)
        self.writes = WriteBuffer(arena, gpu.load_store, accesses, acks)
        self.peers = PeerPort(arena, number)
        self.queue = Occupancy(arena, gpu.load_store.queue_depth)
        self.ring_mask = ring_size(self.queue.capacity) - 1
        ring = arena.reserve((self.ring_mask + 1) * cython.sizeof(cython.p_void))
        self.ring = cython.cast(cython.pp_void, ring)
        self.request_time = to_ticks(gpu.load_store.request_cycles)
        self.swap_time = max(self.request_time, to_ticks(gpu.load_store.cas_cycles))
        self.merge_time = max(self.request_time, to_ticks(gpu.load_store.write_merge_cycles))

    @cython.cfunc
    @cython.inline
    def queued(self, position: cython.int) -> cython.pointer[Split]:
        place = (self.queue.served + position) & self.ring_mask
        return cython.cast(cython.pointer[Split], self.ring[place])

    @cython.cfunc
    @cython.inline
    def enqueue(self, split: cython.pointer[Split], after: Time, now: Time) -> cython.void:
        """It comes `after` other instructions that have taken the unit since the last access."""
        self.ring[(self.queue.served + self.queue.depth) & self.ring_mask] = split
        self.queue.enter(now)
        self.free = max(self.free + after, now)

    @cython.cfunc
    @cython.inline
    def next_time(self) -> Time:
        queued = max(self.free, self.gate.opens) if self.queue.depth else NEVER
        return min(queued, self.release_time())

    @cython.cfunc
    @cython.inline
    def release_time(self) -> Time:
        """When a flush or the write buffer's first line leaves, ahead of the queue."""
        return min(self.port.flush_time(), max(self.writes.due(), self.port.link.wire_free))

    @cython.cfunc
    @cython.inline
    def review_gates(self) -> cython.void:
        review_credit(self.gate)
        review_credit(self.writes.gate)
        review_credit(self.port.fences.gate)

    @cython.cfunc
    @cython.inline
    def take_reply(self, now: Time) -> cython.void:
        reply = as_request(self.replies.first)
        if reply.kind == FETCH:
            self.l1.fill(fetch_of(reply), now)
            offer_room(self.gate, now)
        elif reply.kind == FLUSH:
            self.port.fences.end_flush(now)
        else:
            self.accesses.take_result(payload_of(reply), now)
        self.replies.pop(now)

    @cython.cfunc
    def clear_l1(self) -> cython.void:
        if self.l1 is not None:
            self.l1.cache.clear()

    @cython.cfunc
    @cython.inline
    def uses_l1(self, step: cython.pointer[Step]) -> cython.bint:
        return step.cached and self.l1 is not None

    @cython.cfunc
    @cython.inline
    def holds_back(self) -> cython.bint:
        """Whether a store or a flush waits to leave."""
        return self.writes.count or self.port.fences.flush_due != NEVER

    @cython.cfunc
    def serve(self, now: Time, limit: Time) -> Time:
        """Work on the first instruction, from now until it is done or `limit` is reached.

        Return when it left the queue, or NEVER if it is still there.
        """
        if self.port.flush_time() <= now:
            self.port.send_flush(now)
            return NEVER
        if self.release_time() <= now:
            self.send_held(0, self.writes.gate, now)
            return NEVER
        split = self.queued(0)
        if cython.unlikely(split.space == REMOTE):
            now = self.serve_remotely(split, now)
        elif split.space != GLOBAL:
            self.free = self.shared.serve(split, now)
        elif self.uses_l1(split.step) or split.step.kind == STORE or self.holds_back():
            now = self.serve_requests(split, now, limit, False)
        else:
            now = self.serve_requests(split, now, limit, True)
        if now == NEVER:
            return NEVER
        if cython.unlikely(split.step.role == SMALL_COPY and split.space == GLOBAL):
            self.lend_banks(split.passes, now)
        self.queue.leave(now, split.issued)
        self.accesses.splitter.splits.release(split)
        return now

    @cython.cfunc
    @cython.inline
    def serve_requests(
        self, split: cython.pointer[Split], now: Time, limit: Time, direct: cython.bint
    ) -> Time:
        """`direct` requests meet no L1, held store or flush. The compiler makes a loop for each."""
        request = cython.declare(Request)
        request.payload, request.kind, request.source = (
            split.payload,
            split.step.kind,
            self.port.sm_number,
        )
        while True:
            part = split.requests + split.served
            request.line, request.lanes, request.sectors = part.line, part.lanes, part.sectors
            request.destination = part.home
            if is_write(request.kind) and self.l1 is not None:
                self.l1.write(cython.address(request))
            if direct:
                outcome = self.send_request(cython.address(request), split.step, now)
            else:
                outcome = self.serve_request(cython.address(request), split, now)
            if outcome == MUST_WAIT:
                return NEVER
            split.served += 1
            if split.served == split.count:
                return now
            now = max(self.free, self.port.link.credit) if direct else self.free
            # A merge acknowledges stores at once, which the SM must see first.
            if outcome == JOINED or now >= (limit if direct else min(limit, self.release_time())):
                return NEVER

    @cython.cfunc
    @cython.inline
    def serve_request(
        self, request: cython.pointer[Request], split: cython.pointer[Split], now: Time
    ) -> cython.int:
        step = split.step
        held = self.writes.find(request)
        if self.writes.takes(step):
            return self.hold(request, held, split.count == 1, now)
        if held != NONE:
            if self.send_held(held, self.gate, now):
                self.occupy(now, self.request_time)
            return MUST_WAIT
        if not self.uses_l1(step):
            return self.send_request(request, step, now)
        sent = self.port.link.sent
        if not self.l1.read(request, split, self.gate, now):
            return MUST_WAIT
        if self.port.link.sent == sent:
            self.free = max(self.free, now + split.hit_time)
            self.l1.busy += split.hit_time
            step.tally.l1_time += split.hit_time
        else:
            self.occupy(now, max(self.request_time, split.hit_time))
        return SERVED

    @cython.cfunc
    @cython.inline
    def send_request(
        self, request: cython.pointer[Request], step: cython.pointer[Step], now: Time
    ) -> cython.int:
        if not self.port.link.admits(self.gate, now):
            return MUST_WAIT
        self.port.send(request, self.port.flits_of(request, step), step, now)
        self.occupy(now, self.swap_time if step.operation == ATOMIC_CAS else self.request_time)
        return SERVED

    @cython.cfunc
    @cython.inline
    def occupy(self, now: Time, duration: Time) -> cython.void:
        free = max(self.free, now + duration, self.port.link.wire_free)
        self.busy += free - max(now, self.free)
        self.free = free

    @cython.cfunc
    def hold(
        self, request: cython.pointer[Request], held: cython.int, is_alone: cython.bint, now: Time
    ) -> cython.int:
        """Put a request in the write buffer, where `held` is the place of its line."""
        writes = self.writes
        if held != NONE and writes.can_join(held, request):
            writes.join(held, request, now)
            self.occupy(now, self.merge_time if is_alone else self.request_time)
            return JOINED
        must_send: cython.bint = held != NONE or writes.count == writes.capacity
        if must_send and not self.send_held(max(held, 0), self.gate, now):
            return MUST_WAIT
        writes.add(request, now)
        self.occupy(now, self.request_time)
        return SERVED

    @cython.cfunc
    def send_held(self, position: cython.int, gate: cython.pointer[Gate], now: Time) -> cython.bint:
        if not self.port.link.admits(gate, now):
            return False
        request = self.writes.remove(position)
        payload = payload_of(cython.address(request))
        tallied = merged_of(payload).first if payload.space == MERGED else payload.access.step
        flits = self.port.flits_of(cython.address(request), payload.access.step)
        self.port.send(cython.address(request), flits, tallied, now)
        return True

    @cython.cfunc
    def serve_remotely(self, split: cython.pointer[Split], now: Time) -> Time:
        """Send one request to another block. Return as `serve` does."""
        if not self.peers.requests.admits(self.gate, now):
            return NEVER
        self.peers.send_part(split, self.accesses.agenda.warp(split.payload.warp).block_index, now)
        self.free = now  # The link sets the pace.
        split.served += 1
        return now if split.served == split.count else NEVER

    @cython.cfunc
    def lend_banks(self, passes: cython.int, now: Time) -> Time:
        """A copy or another block takes shared memory for some passes. Return when they end."""
        self.free = max(self.free, now) + passes * self.shared.pass_time
        self.shared.busy += passes * self.shared.pass_time
        return self.free

    @cython.cfunc
    def makes_way(self, line: LineNumber, gate: cython.pointer[Gate], now: Time) -> cython.bint:
        """Whether the copy engine may send a request now. A held store to its line goes first."""
        request = cython.declare(Request)
        request.line = line
        held = self.writes.find(cython.address(request))
        return (held == NONE or self.send_held(held, gate, now)) and self.port.link.admits(
            gate, now
        )

    @cython.cfunc
    def send_for_engine(
        self, request: cython.pointer[Request], tallied: cython.pointer[Step], now: Time
    ) -> cython.void:
        request.source = self.port.sm_number
        request.destination = self.accesses.splitter.addresses.home(request.line)
        if is_write(request.kind) and self.l1 is not None:
            self.l1.update_or_drop(request)
        tallied.tally.lookups += 1
        self.port.send(request, self.port.flits_of(request, access_of(request).step), tallied, now)
