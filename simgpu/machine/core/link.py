"""The way from one component to another: a wire with a bounded queue at its end."""

import cython

if not cython.compiled:
    from simgpu.machine.core.arena import ring_size
    from simgpu.machine.core.clock import Component
    from simgpu.machine.core.constants import NEVER, NONE
    from simgpu.machine.core.meter import Meter
    from simgpu.machine.core.prefetch import prefetch, prefetch_bytes
    from simgpu.machine.core.structs import Count, Packet, Time, Words
    from simgpu.machine.core.tracer import Tracer

#: How far ahead in a ring the host is asked to fetch.
RING_LOOKAHEAD = cython.declare(cython.const[cython.int], 6)
TIMES_PER_HOST_LINE = cython.declare(cython.const[cython.int], 8)


@cython.final
@cython.cclass
class Link(Meter):
    """Packets arrive in order, `latency` after their last flit leaves. Each needs a credit, which
    comes back `credit_latency` after the receiver has taken the packet out.

    There are credits for a round trip at one packet per `interval`, for the queue of `depth`, and
    for any packets `buffered` before it, unless `credits` says otherwise.
    """

    ring: cython.pointer[Packet]
    ring_mask: Count
    #: When each of the latest packets left, and its credit with it. Until then, when it arrived.
    departures: Words
    departure_mask: Count
    #: Packets that the receiver has seen. It may leave some of them in the queue for a while.
    taken: Count
    #: The arrival of the first packet after those, or NEVER.
    due = cython.declare(Time, visibility="readonly")
    sent = cython.declare(Count, visibility="readonly")
    credits: Count
    #: Where room is also counted in flits, large packets get fewer credits than the most.
    most_credits: Count
    flit_credits: cython.uint
    latest_flits: cython.int
    #: How many packets the receiver has had the host prefetch for.
    foreseen: Count
    #: How many it is expected to take in this window, and had taken before it.
    pace: cython.int
    served_before: Count
    latency = cython.declare(Time, visibility="readonly")
    credit_latency: Time
    #: The wire takes `flit_time` per flit, and at least `interval` per packet.
    flit_time: Time
    interval: Time
    wire_free: Time
    wire_busy = cython.declare(Time, visibility="readonly")
    last_arrival: Time
    #: Whether the sender waits for a credit that has not set out yet.
    starved: cython.bint
    sender = cython.declare(Component, visibility="public")
    receiver = cython.declare(Component, visibility="public")
    tracer = cython.declare(Tracer, visibility="public")

    def __init__(
        self,
        sender: Component,
        receiver: Component,
        latency: Time,
        depth: cython.int,
        interval: Time,
        flit_time: Time = 0,
        buffered: Count = 0,
        credits: Count = 0,
        credit_latency: Time = 0,
    ) -> None:
        arena = sender.clock.arena
        Meter.__init__(self, arena, depth)
        self.sender, self.receiver = sender, receiver
        self.latency, self.interval, self.flit_time = latency, interval, flit_time
        self.credit_latency = credit_latency or latency
        round_trip = latency + self.credit_latency
        self.credits = credits or depth + buffered + (round_trip + interval - 1) // interval
        self.most_credits = self.credits
        size = ring_size(self.credits + depth)
        self.departures = cython.cast(Words, arena.allocate(size * cython.sizeof(Time)))
        self.departure_mask, size = size - 1, ring_size(self.credits)
        self.ring_mask = size - 1
        self.ring = cython.cast(
            cython.pointer[Packet], arena.allocate(size * cython.sizeof(Packet))
        )
        self.due = NEVER
        sender.clock.parts.append(self)

    def limit_flits(self, packets: int, flits: int) -> None:
        """The room for that many packets holds only that many flits.

        It is reckoned as if the packets under way were all as large as the latest.
        """
        self.flit_credits, self.latest_flits = self.most_credits - packets + flits, NONE

    def disconnect(self) -> None:
        self.sender = self.receiver = None

    @cython.cfunc
    @cython.inline
    def at(self, number: Count) -> cython.pointer[Packet]:
        return self.ring + (number & self.ring_mask)

    @cython.cfunc
    @cython.inline
    def departure(self, number: Count) -> Time:
        """0 for a packet before the first."""
        return self.departures[number & self.departure_mask]

    @cython.cfunc
    @cython.inline
    def first(self) -> cython.pointer[Packet]:
        return self.at(self.taken)

    @cython.ccall
    @cython.inline
    def credit_time(self) -> Time:
        """When the next packet may be sent. If that is not known yet, the sender will be woken."""
        oldest = self.sent - self.credits
        if oldest < self.served:
            departure = self.departures + (oldest & self.departure_mask)
            prefetch(departure + TIMES_PER_HOST_LINE)
            return departure[0] + self.credit_latency if oldest >= 0 else 0
        self.starved = True
        return NEVER

    @cython.cfunc
    @cython.inline
    def send(self, packet: cython.pointer[Packet], now: Time, ready: Time) -> cython.void:
        """Book the wire now for a packet that leaves no sooner than `ready`."""
        start = max(now, self.wire_free)
        duration = max(self.interval, packet.flits * self.flit_time)
        self.wire_free = start + duration
        self.wire_busy += duration
        later_flits = duration - self.interval
        self.last_arrival = max(self.last_arrival, max(start, ready) + later_flits + self.latency)
        slot = self.at(self.sent)
        slot[0] = packet[0]
        slot.time = self.last_arrival
        if self.sent == self.taken:
            self.due = self.last_arrival
            self.receiver.wake_at(self.due)
        self.sent += 1
        if self.flit_credits and packet.flits != self.latest_flits:
            self.latest_flits = packet.flits
            fitting = self.flit_credits // max(1, packet.flits)
            self.credits = min(self.most_credits, max(1, fitting))
        prefetch(slot + RING_LOOKAHEAD)

    @cython.cfunc
    @cython.inline
    def pop(self, now: Time) -> cython.void:
        """Take out the first packet."""
        packet, arrival = self.first(), self.due
        self.step()
        self.depart(packet, arrival, now)

    @cython.cfunc
    @cython.inline
    def take(self) -> cython.void:
        """Go on to the next packet. The first keeps its place in the queue until `release`."""
        self.departures[self.taken & self.departure_mask] = self.due
        self.step()

    @cython.cfunc
    @cython.inline
    def release(self, packet: cython.pointer[Packet], now: Time) -> cython.void:
        """Depths and total waits are the same whichever packet leaves: count it as the oldest."""
        self.depart(packet, self.departure(self.served), max(now, self.last_served))

    @cython.cfunc
    @cython.inline
    def step(self) -> cython.void:
        self.taken += 1
        self.due = self.first().time if self.taken < self.sent else NEVER
        prefetch(self.first() + RING_LOOKAHEAD)

    @cython.cfunc
    @cython.inline
    def depart(self, packet: cython.pointer[Packet], arrival: Time, now: Time) -> cython.void:
        if self.tracer is not None:
            self.tracer.note_packet(packet, packet.time, now)
        entered = self.measure_queue(arrival, now) if now > arrival else arrival
        departure = self.departures + (self.served & self.departure_mask)
        departure[0] = now
        prefetch(departure + TIMES_PER_HOST_LINE)
        self.count_served(now, entered)
        if self.starved:
            self.starved = False
            self.sender.wake_at(now + self.credit_latency)

    @cython.cfunc
    @cython.inline
    def measure_queue(self, arrival: Time, now: Time) -> Time:
        """Return when the oldest packet entered the queue, and note how deep it made it."""
        departure = self.departures + ((self.served - self.capacity) & self.departure_mask)
        prefetch(departure + TIMES_PER_HOST_LINE)
        entered = max(arrival, departure[0])
        while self.peak < self.capacity and (
            self.peak == 0 or self.departure(self.served - self.peak) > entered
        ):
            self.peak += 1
        if self.peak == self.capacity:
            oldest = self.departure(self.served - self.capacity + 1) if self.capacity > 1 else now
            self.full += max(0, oldest - entered)
        return entered

    @cython.cfunc
    @cython.inline
    def start_window(self) -> cython.void:
        """What was prefetched in an earlier window has left the host's cache by now."""
        self.pace = self.served - self.served_before
        self.foreseen = self.served_before = self.served

    @cython.cfunc
    @cython.inline
    def foresee_receiving(self) -> cython.void:
        """Have the host fetch what the next pops will read."""
        prefetch_bytes(self.first(), (RING_LOOKAHEAD + 1) * cython.sizeof(Packet))
        prefetch(self.departures + (self.served & self.departure_mask))
        prefetch(self.departures + ((self.served - self.capacity) & self.departure_mask))

    @cython.cfunc
    @cython.inline
    def foresee_sending(self) -> cython.void:
        prefetch_bytes(self.at(self.sent), (RING_LOOKAHEAD + 1) * cython.sizeof(Packet))
        prefetch(self.departures + ((self.sent - self.credits) & self.departure_mask))
