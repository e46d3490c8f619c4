"""A slice of an L2 in two halves. It also stands in for its partner in the other half."""

import cython

from simgpu.spec.gpu import Gpu

if not cython.compiled:
    from simgpu.machine.core.clock import Clock
    from simgpu.machine.core.constants import FETCH, NEVER, NONE, STORE
    from simgpu.machine.core.gate import Gate
    from simgpu.machine.core.link import Link
    from simgpu.machine.core.structs import Bytes, Line, LineNumber, Packet, Time
    from simgpu.machine.l2.cached import FROM_DRAM, CachedSlice
    from simgpu.machine.l2.ports import bridge_request_output
    from simgpu.machine.memory.addresses import AddressMap
    from simgpu.machine.memory.backing import Backing
    from simgpu.machine.memory.cache import COPY, MAY_BE_COPIED, UNCOPIED, fill_line
    from simgpu.machine.memory.misses import MissTable
    from simgpu.machine.values.accesses import fetch_of, perform


@cython.final
@cython.cclass
class PairedSlice(CachedSlice):
    """Nearby SMs read the partner's lines from copies kept here, and write through to the partner.

    A write that passes here drops the copy. After any other write, the home sends word to drop it.
    """

    to_partner = cython.declare(Link, visibility="public")
    from_partner = cython.declare(Link, visibility="public")
    #: Always taken on arrival, so these never lack a credit.
    drops_out = cython.declare(Link, visibility="public")
    drops_in = cython.declare(Link, visibility="public")
    #: Apart from the home misses, or two full partners could wait for each other.
    copy_misses: MissTable
    copy_gate: Gate
    relay_gate: Gate
    has_copies: cython.bint
    has_shared: cython.bint

    def __init__(
        self, clock: Clock, number: int, gpu: Gpu, backing: Backing, addresses: AddressMap
    ) -> None:
        CachedSlice.__init__(self, clock, number, gpu, backing, addresses)
        self.copy_misses = MissTable(clock.arena, gpu.l2.misses)
        self.copy_gate, self.relay_gate = Gate(), Gate()

    def inherit(self, earlier: CachedSlice) -> None:
        CachedSlice.inherit(self, earlier)
        paired = cython.cast(PairedSlice, earlier)
        self.has_copies, self.has_shared = paired.has_copies, paired.has_shared

    @cython.cfunc
    def serve(self, link: Link, gate: Gate, now: Time) -> cython.bint:
        self.lookahead.before_serving(link)
        packet = link.first()
        if packet.far & (link is self.requests):
            if packet.kind >= STORE:
                return self.forward(packet, gate, now)
            return self.read_copy(packet, gate, now)
        slot = self.serve_home(packet, gate, now)
        if slot == NONE:
            return False
        self.track_copies(packet, self.cache.state(slot), now)
        return True

    @cython.cfunc
    @cython.inline
    def track_copies(
        self, packet: cython.pointer[Packet], state: cython.pointer[Line], now: Time
    ) -> cython.void:
        if packet.kind == FETCH and packet.far:
            state.role = MAY_BE_COPIED
            self.has_shared = True
        elif packet.kind >= STORE and state.role != UNCOPIED:
            state.role = UNCOPIED
            if self.has_shared and not packet.far:
                self.drops_out.send(packet, now, now)

    @cython.cfunc
    @cython.inline
    def forward(self, packet: cython.pointer[Packet], gate: Gate, now: Time) -> cython.bint:
        if not gate.has_credit(self.to_partner, now):
            return False
        if self.has_copies:
            self.cache.forget(self.set_of(packet.line), packet.line)
        packet.destination = bridge_request_output(self.number)
        self.to_partner.send(packet, now, now)
        self.forwarded += 1
        return True

    @cython.cfunc
    def read_copy(self, packet: cython.pointer[Packet], gate: Gate, now: Time) -> cython.bint:
        slot = self.slot_of(packet)
        if not self.cache.holds(slot, packet.sectors):
            return self.miss_copy(packet, slot, gate, now)
        if not gate.has_credit(self.replies, now):
            return False
        self.cache.touch(slot)
        perform(packet, self.copy_bytes(slot, packet.line))
        packet.far = False
        self.answer(packet, now, now)
        self.hits += 1
        return True

    @cython.cfunc
    def miss_copy(
        self,
        packet: cython.pointer[Packet],
        slot: cython.int,
        gate: Gate,
        now: Time,
    ) -> cython.bint:
        if self.copy_misses.is_full():
            gate.wait_for_room()
            return False
        if not gate.has_credit(self.to_partner, now):
            return False
        if slot == NONE:
            slot = self.make_way(slot, packet, COPY, gate, now)
            if slot == NONE:
                return False
            self.cache.give_bytes(self.cache.state(slot))
            self.has_copies = True
        self.cache.touch(slot)
        self.copy_bytes(slot, packet.line)
        state = self.cache.state(slot)
        request = packet[0]
        if self.copy_misses.refetch(state, cython.address(request), self.fetch_bytes):
            request.destination = bridge_request_output(self.number)
            self.to_partner.send(cython.address(request), now, now)
            self.forwarded += 1
        packet.far = False
        self.copy_misses.wait(state.fetch, packet)
        return True

    @cython.cfunc
    @cython.inline
    def copy_bytes(self, slot: cython.int, line: LineNumber) -> Bytes:
        state = self.cache.state(slot)
        if not state.bytes:
            # A copy inherited from an earlier run holds what the line starts this run with.
            self.backing.write_initial(line, self.cache.give_bytes(state))
        return state.bytes

    @cython.cfunc
    def start_window(self) -> cython.void:
        CachedSlice.start_window(self)
        self.to_partner.foresee_sending()
        self.copy_gate.review()
        self.relay_gate.review()

    @cython.cfunc
    @cython.inline
    def relay_time(self) -> Time:
        return max(self.from_partner.due, self.relay_gate.opens)

    @cython.cfunc
    @cython.inline
    def copy_answer_time(self) -> Time:
        return self.copy_gate.opens if self.copy_misses.first_ready else NEVER

    @cython.cfunc
    def next_chore(self) -> Time:
        paired = min(self.drops_in.due, self.relay_time(), self.copy_answer_time())
        return min(CachedSlice.next_chore(self), paired)

    @cython.cfunc
    def do_chore(self, now: Time) -> cython.void:
        if self.drops_in.due == now:
            line = self.drops_in.first().line
            self.cache.forget(self.set_of(line), line)
            self.drops_in.pop(now)
        elif self.relay_time() == now:
            self.relay(now)
        elif self.copy_answer_time() == now:
            self.answer_ready(self.copy_misses, self.copy_gate, now)
        else:
            CachedSlice.do_chore(self, now)

    @cython.cfunc
    def relay(self, now: Time) -> cython.void:
        """Take in the partner's reply: sectors for a copy, or an atomic's result for an SM."""
        packet = self.from_partner.first()
        if packet.kind == FETCH:
            self.take_copy(packet, now)
        elif self.relay_gate.has_credit(self.replies, now):
            packet.destination = packet.source
            self.replies.send(packet, now, now)
        else:
            return
        self.from_partner.pop(now)

    @cython.cfunc
    def take_copy(self, packet: cython.pointer[Packet], now: Time) -> cython.void:
        fetch = fetch_of(packet)
        fill_line(fetch)
        served = self.copy_misses.finish_copy(fetch)
        if packet.lanes == FROM_DRAM:
            self.misses += served
        else:
            self.hits += served
        self.copy_gate.opens = max(self.copy_gate.opens, now)
