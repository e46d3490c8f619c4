"""A slice of L2: the home of its addresses. Their values change here and nowhere else."""

import cython

from simgpu.spec.gpu import Gpu

if not cython.compiled:
    from simgpu.machine.engine.clock import Clock
    from simgpu.machine.engine.gate import offer_room, review_credit, wait_for_room
    from simgpu.machine.engine.link import Link
    from simgpu.machine.engine.structs import Gate
    from simgpu.machine.engine.types import Mask, Time
    from simgpu.machine.execution.kinds import FLUSH, STORE, is_atomic, is_write
    from simgpu.machine.execution.memory.backing import Backing
    from simgpu.machine.gpu.cache.cache import MAY_BE_COPIED, holds
    from simgpu.machine.gpu.cache.mshrs import fill_line
    from simgpu.machine.gpu.cache.structs import Line
    from simgpu.machine.gpu.l2.interface import SliceInterface
    from simgpu.machine.gpu.l2.misses import MissHandler
    from simgpu.machine.gpu.l2.partial_lines import PartialLines
    from simgpu.machine.gpu.l2.structs import Inlets
    from simgpu.machine.gpu.l2.tags import TagStore, mark_written
    from simgpu.machine.gpu.l2.tuning.prefetcher import SlicePrefetcher
    from simgpu.machine.gpu.network.addresses import AddressMap, widen_sectors
    from simgpu.machine.protocol.kinds import MODIFY, READ, WRITE
    from simgpu.machine.protocol.messages import Request
    from simgpu.machine.protocol.requests import as_dram_request, as_request, send_dram_request

# Its inlets.
NEAR = cython.declare(cython.const[cython.int], 0)
FAR = cython.declare(cython.const[cython.int], 1)


@cython.final
@cython.cclass
class Slice(SliceInterface):
    """It looks up one request at a time, in order, and each takes effect at its lookup. On a miss
    only the answer waits for DRAM. Chores, such as taking in a fill, happen beside the pipeline.
    """

    inlets = cython.declare(Inlets)
    last_was_far: cython.bint
    #: None on a chip with no L2.
    tags: TagStore
    waiting: MissHandler
    #: None if a set may hold any number of them.
    partial_lines: PartialLines
    stores_wait_for_fills: cython.bint

    def __init__(
        self, clock: Clock, number: int, gpu: Gpu, backing: Backing, addresses: AddressMap
    ) -> None:
        SliceInterface.__init__(self, clock, number, gpu, backing)
        self.waiting = MissHandler(clock.arena, gpu, self.responder)
        self.stores_wait_for_fills = gpu.l2.stores_wait_for_fills
        if gpu.l2.size_bytes:
            self.tags = TagStore(clock.arena, gpu.l2, addresses, self.dram)
            if gpu.l2.partial_ways:
                self.partial_lines = PartialLines(
                    clock.arena, gpu.l2, self.tags, self.waiting.mshrs
                )
        if self.proxy is not None:
            self.proxy.tags = self.tags

    def prepare(self) -> None:
        self.inlets[NEAR].link = cython.cast(cython.p_void, self.requests)
        if self.far_requests is not None:
            self.inlets[FAR].link = cython.cast(cython.p_void, self.far_requests)

    def inherit(self, earlier: SliceInterface) -> None:
        if self.tags is None or not isinstance(earlier, Slice):
            return
        self.tags.cache.inherit(cython.cast(Slice, earlier).tags.cache)
        if self.proxy is not None:
            self.proxy.has_copies = earlier.proxy.has_copies
            self.proxy.has_shared = earlier.proxy.has_shared

    @cython.ccall
    def advance(self, horizon: Time) -> Time:
        self.review_credits()
        while True:
            chore = self.next_chore()
            request = self.serve_requests(min(chore, horizon))
            if chore >= horizon:
                return min(chore, request)
            if self.do_chore(chore):
                offer_room(self.inlets[NEAR].gate, chore)
                offer_room(self.inlets[FAR].gate, chore)

    @cython.cfunc
    def serve_requests(self, limit: Time) -> Time:
        """Serve near and far requests in turn, up to a time. Return the time of the next."""
        while True:
            now = max(self.requests.due, self.inlets[NEAR].gate.opens, self.pipeline.free)
            from_far: cython.bint = False
            if self.inlets[FAR].link:
                far = max(self.far_requests.due, self.inlets[FAR].gate.opens, self.pipeline.free)
                from_far = far + self.last_was_far <= now
                now = min(now, far)
            if now >= limit:
                return now
            if self.serve(from_far, now):
                self.pipeline.pass_lookup(now, self.responder.merger.take_time())
                self.last_was_far = from_far
                cython.cast(Link, self.inlets[from_far].link).pop(now)

    @cython.cfunc
    @cython.inline
    def serve(self, inlet: cython.int, now: Time) -> cython.bint:
        """Serve an inlet's first request, or else close its gate and change nothing."""
        request = as_request(cython.cast(Link, self.inlets[inlet].link).first)
        gate = cython.address(self.inlets[inlet].gate[0])
        is_for_partner: cython.bint = request.far & (inlet == NEAR)
        if cython.unlikely(request.kind == FLUSH):
            return self.flush(request, is_for_partner, gate, now)
        if self.tags is None:
            return self.serve_from_dram(request, gate, now)
        if is_for_partner and is_write(request.kind):
            return self.write_through(request, gate, now)
        line = self.look_up(inlet, request)
        if is_for_partner:
            return self.proxy.read(request, line, gate, now)
        return self.serve_from_cache(request, line, gate, now)

    @cython.cfunc
    @cython.inline
    def write_through(
        self, request: cython.pointer[Request], gate: cython.pointer[Gate], now: Time
    ) -> cython.bint:
        may_wait: cython.bint = request.kind == STORE and self.proxy.has_copies
        if may_wait and self.awaits_fill(self.tags.look_up(request.line), gate):
            return False
        has_left = self.proxy.write_through(request, gate, now)
        if has_left and request.kind == STORE:
            self.pipeline.pass_store(request, now)
        return has_left

    @cython.cfunc
    @cython.inline
    def awaits_fill(self, line: cython.pointer[Line], gate: cython.pointer[Gate]) -> cython.bint:
        """Whether a store must wait for sectors on their way to its line. The gate then closes."""
        if not (self.stores_wait_for_fills and line and line.mshr):
            return False
        wait_for_room(gate)
        return True

    @cython.cfunc
    @cython.inline
    def look_up(self, inlet: cython.int, request: cython.pointer[Request]) -> cython.pointer[Line]:
        """The line that a request is for, or NULL. A prefetcher has mostly found it already."""
        if self.prefetcher is not None:
            line = cython.cast(SlicePrefetcher, self.prefetcher).found_line(inlet, request)
            if cython.likely(line != cython.NULL):
                return line
        return self.tags.look_up(request.line)

    @cython.cfunc
    @cython.inline
    def serve_from_cache(
        self,
        request: cython.pointer[Request],
        line: cython.pointer[Line],
        gate: cython.pointer[Gate],
        now: Time,
    ) -> cython.bint:
        if request.kind == STORE and self.awaits_fill(line, gate):
            return False
        hits: cython.bint = request.kind == STORE or holds(line, request.sectors)
        if not (self.can_hit(request, gate, now) if hits else self.can_miss(request, gate, now)):
            return False
        needs_mask: cython.bint = request.kind == STORE and self.partial_lines is not None
        if needs_mask and not self.partial_lines.admit(request, line, gate, now):
            return False
        evicted: Mask = 0
        if not line or (is_write(request.kind) and not line.dirty):
            line = self.tags.allocate(request, MAY_BE_COPIED, gate, now)
            if not line:
                return False
            evicted = self.tags.evicted
        start = self.apply(request, line, now)
        self.count(request, hits)
        if not hits:
            self.miss(request, line, evicted, now)
        elif self.waiting.holds_up(request):
            self.waiting.add(request, cython.NULL, evicted)
        else:
            self.responder.answer(request, now, start)
        if self.proxy is not None:
            self.proxy.track_copy(request, line, now)
        return True

    @cython.cfunc
    @cython.inline
    def can_hit(
        self, request: cython.pointer[Request], gate: cython.pointer[Gate], now: Time
    ) -> cython.bint:
        if self.waiting.holds_up(request):
            return self.waiting.has_room(request, gate)
        return self.responder.can_answer(request, gate, now)

    @cython.cfunc
    def can_miss(
        self, request: cython.pointer[Request], gate: cython.pointer[Gate], now: Time
    ) -> cython.bint:
        reads = self.dram.link_for(request.line, False)
        return self.waiting.has_room(request, gate) and reads.admits(gate, now)

    @cython.cfunc
    @cython.inline
    def apply(
        self, request: cython.pointer[Request], line: cython.pointer[Line], now: Time
    ) -> Time:
        self.tags.cache.touch(line)
        if not line.bytes:
            line.bytes = self.backing.bytes_of(request.line)
        start = self.pipeline.apply(request, line.bytes, now)
        if is_write(request.kind):
            mark_written(line, request)
        return start

    @cython.cfunc
    def miss(
        self, request: cython.pointer[Request], line: cython.pointer[Line], evicted: Mask, now: Time
    ) -> cython.void:
        """Read what is neither here nor on its way, and have the request wait."""
        lacking: Mask = request.sectors & ~line.present
        if lacking:
            if not request.far:
                lacking = widen_sectors(lacking, self.tags.fetch_bytes) & ~line.present
            fetch = self.waiting.mshrs.allocate_for(line, lacking)
            reads = self.dram.link_for(request.line, False)
            send_dram_request(reads, READ, request.line, lacking, fetch, now)
        self.waiting.add(request, line.mshr, evicted)

    @cython.cfunc
    def serve_from_dram(
        self, request: cython.pointer[Request], gate: cython.pointer[Gate], now: Time
    ) -> cython.bint:
        """With no cache every request misses, and an atomic reads and then writes."""
        link = self.dram.link_for(request.line, request.kind == STORE)
        if not (self.waiting.has_room(request, gate) and link.admits(gate, now)):
            return False
        start = self.pipeline.apply(request, self.backing.bytes_of(request.line), now)
        kind = MODIFY if is_atomic(request.kind) else WRITE if request.kind == STORE else READ
        mshr = self.waiting.mshrs.allocate(request.sectors)
        fetch = cython.address(mshr.fetch)
        send_dram_request(link, kind, request.line, request.sectors, fetch, start)
        self.waiting.add(request, mshr, 0)
        self.count(request, False)
        return True

    @cython.cfunc
    def flush(
        self,
        request: cython.pointer[Request],
        is_for_partner: cython.bint,
        gate: cython.pointer[Gate],
        now: Time,
    ) -> cython.bint:
        """All that came before it has taken effect, so it only has to pass."""
        if is_for_partner:
            if not self.proxy.to_partner.admits(gate, now):
                return False
            self.proxy.forward(request, now)
        else:
            if not self.responder.can_answer(request, gate, now):
                return False
            self.responder.answer(request, now, now)
        return True

    @cython.cfunc
    @cython.inline
    def review_credits(self) -> cython.void:
        review_credit(self.inlets[NEAR].gate)
        review_credit(self.inlets[FAR].gate)
        review_credit(self.waiting.gate)
        if self.proxy is not None:
            review_credit(self.proxy.answer_gate)
            review_credit(self.proxy.relay_gate)

    @cython.cfunc
    @cython.inline
    def next_chore(self) -> Time:
        own = min(self.dram.fill_time(), self.waiting.answer_time())
        return own if self.proxy is None else min(own, self.proxy.next_time())

    @cython.cfunc
    @cython.inline
    def do_chore(self, now: Time) -> cython.bint:
        """Tell whether it has made room for a request that waits."""
        if self.proxy is not None and self.proxy.next_time() == now:
            return self.proxy.act(now)
        if self.dram.next_fill.due != now:
            return self.waiting.answer(now)
        number = as_dram_request(self.dram.next_fill.first).line
        mshr = self.dram.take_fill(now)
        if self.tags is not None:
            fill_line(mshr)
        has_patched: cython.bint = mshr.patches
        if has_patched:
            self.partial_lines.take_fill(number, now)
        self.waiting.take_fill(mshr, now)
        return has_patched
