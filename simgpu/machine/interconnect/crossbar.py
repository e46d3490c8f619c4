"""A crossbar. Packets whose outputs are full block their input, once there are enough of them."""

from collections.abc import Sequence

import cython

if not cython.compiled:
    from simgpu.machine.core.builtins import lowest_bit
    from simgpu.machine.core.clock import Clock, Component
    from simgpu.machine.core.constants import (
        NEVER,
        NONE,
        ONE,
        TICK_BITS,
        TICKS_PER_CYCLE,
        WORD_BITS,
    )
    from simgpu.machine.core.link import Link
    from simgpu.machine.core.prefetch import prefetch_bytes
    from simgpu.machine.core.structs import Bits, Count, Packet, Port, Terminal, Time
    from simgpu.machine.interconnect.backlog import Backlog
    from simgpu.machine.interconnect.tlb import Tlb

FEW_TERMINALS = cython.declare(cython.const[cython.int], 16)
LINK_BYTES = cython.declare(cython.const[cython.int], 256)


@cython.final
@cython.cclass
class Crossbar(Component):
    """Inputs and outputs are numbered together as terminals, inputs first.

    An input acts when its first packet may move; an output, when it has a credit for the inputs
    that wait for it, whose groups take turns. They act in order of cycle, and then of number.
    """

    links: list[Link]
    input_count = cython.declare(cython.int, visibility="readonly")
    terminal_count: cython.int
    terminals: cython.pointer[Terminal]
    ports: cython.pointer[Port]
    port_count: cython.int
    port_flit_time: Time
    backlog: Backlog
    most_blocked: cython.int
    #: For each cycle of the window, a bit per terminal that acts in it.
    agenda: cython.pointer[Bits]
    agenda_words: cython.int
    planned: Count
    start: Time
    horizon: Time
    next_action: Time
    tlb = cython.declare(Tlb, visibility="public")

    def __init__(
        self, clock: Clock, name: str, port_flit_time: Time, most_blocked: int = 1
    ) -> None:
        Component.__init__(self, clock, name)
        self.port_flit_time, self.most_blocked = port_flit_time, most_blocked

    def connect(
        self,
        inputs: Sequence[Link],
        outputs: Sequence[Link],
        ports: Sequence[int],
        groups: Sequence[int] = (),
    ) -> None:
        """`ports` gives the shared port of each input and then of each output, or -1 for none.

        `groups` gives the group of each input, if they do not take turns one by one.
        """
        arena = self.clock.arena
        self.links = [*inputs, *outputs]
        self.input_count, self.terminal_count = len(inputs), len(self.links)
        terminals = arena.allocate(self.terminal_count * cython.sizeof(Terminal))
        self.terminals = cython.cast(cython.pointer[Terminal], terminals)
        for number, port in enumerate(ports):
            terminal = self.terminals + cython.cast(cython.int, number)
            terminal.link = cython.cast(cython.p_void, self.links[number])
            terminal.port = port
        self.backlog = Backlog(arena, groups or range(len(inputs)), len(outputs))
        self.port_count = max(ports) + 1
        shared = arena.allocate(self.port_count * cython.sizeof(Port))
        self.ports = cython.cast(cython.pointer[Port], shared)
        self.agenda_words = (self.terminal_count + WORD_BITS - 1) // WORD_BITS
        size = (self.clock.window >> TICK_BITS) * self.agenda_words * cython.sizeof(Bits)
        self.agenda = cython.cast(cython.pointer[Bits], arena.allocate(size))

    @cython.ccall
    def advance(self, horizon: Time) -> Time:
        self.start, self.horizon, self.next_action = self.clock.start, horizon, NEVER
        for number in range(self.input_count):
            if self.terminals[number].blocked < self.most_blocked:
                self.plan(number, max(self.link(number).due, self.terminals[number].free))
        for number in range(self.input_count, self.terminal_count):
            if self.terminals[number].first:
                self.plan(number, self.link(number).credit_time())
        if self.planned > FEW_TERMINALS:
            self.foresee()
        cycle = self.agenda
        while self.planned:
            if not self.run_cycle(cycle):
                cycle += self.agenda_words
        return self.next_action

    @cython.cfunc
    def foresee(self) -> cython.void:
        """Have the host fetch the links' rings all at once, so that its cache misses overlap."""
        for number in range(self.input_count, self.terminal_count):
            prefetch_bytes(self.terminals[number].link, LINK_BYTES)
        for number in range(self.input_count):
            if self.link(number).due < self.horizon:
                self.link(number).foresee_receiving()
        for number in range(self.input_count, self.terminal_count):
            self.link(number).foresee_sending()

    @cython.cfunc
    @cython.inline
    def link(self, number: cython.int) -> Link:
        return cython.cast(Link, self.terminals[number].link)

    @cython.cfunc
    @cython.inline
    def plan(self, number: cython.uint, time: Time) -> cython.void:
        if time < self.horizon:
            cycle = self.agenda + ((time - self.start) >> TICK_BITS) * self.agenda_words
            cycle[number // WORD_BITS] |= ONE << (number % WORD_BITS)
            self.planned += 1
        else:
            self.next_action = min(self.next_action, time)

    @cython.cfunc
    def run_cycle(self, cycle: cython.pointer[Bits]) -> cython.bint:
        """Let the terminals of one cycle act, and tell whether any did: it may plan more."""
        acted: cython.bint = False
        for word in range(self.agenda_words):
            terminals = cycle[word]
            cycle[word] = 0
            while terminals:
                number = word * WORD_BITS + lowest_bit(terminals)
                terminals &= terminals - 1
                self.planned -= 1
                acted = True
                if number < self.input_count:
                    self.offer(number)
                else:
                    self.grant(number)
        return acted

    @cython.cfunc
    @cython.inline
    def offer(self, number: cython.int) -> cython.void:
        source, terminal = self.link(number), self.terminals + number
        now, packet = max(source.due, terminal.free), source.first()
        leaves = self.cross(terminal, packet, now)
        source.take()
        target = self.input_count + packet.destination
        output = self.terminals + target
        credit_time = NEVER if output.first else self.link(target).credit_time()
        if credit_time <= now:
            self.deliver(packet, number, target, now, leaves)
        else:
            self.plan(target, credit_time)
            self.backlog.add(output, packet, number, leaves)
            terminal.blocked += max(1, packet.flits)
        if terminal.blocked < self.most_blocked:
            self.plan(number, max(source.due, terminal.free))

    @cython.cfunc
    @cython.inline
    def cross(
        self, terminal: cython.pointer[Terminal], packet: cython.pointer[Packet], now: Time
    ) -> Time:
        """Pass an input's first packet through the TLB and its port, and return when it is."""
        source, leaves = cython.cast(Link, terminal.link), now
        if self.tlb is not None:
            leaves = self.tlb.translated(packet.line, packet.time, now)
        if terminal.port != NONE:
            leaves = max(leaves, self.pass_port(terminal.port, packet, now))
        terminal.free = leaves + max(source.interval, packet.flits * source.flit_time)
        return leaves

    @cython.cfunc
    def grant(self, target: cython.int) -> cython.void:
        output, link = self.terminals + target, self.link(target)
        blocked = self.backlog.remove(output)
        number, packet = blocked.input, cython.address(blocked.packet)
        terminal = self.terminals + number
        now = output.free = max(link.credit_time(), output.free, packet.time)
        self.deliver(packet, number, target, now, blocked.ready)
        was_full: cython.bint = terminal.blocked >= self.most_blocked
        terminal.blocked -= max(1, packet.flits)
        if was_full and terminal.blocked < self.most_blocked:
            terminal.free = max(terminal.free, now)
            self.plan(number, max(self.link(number).due, terminal.free))
        if output.first:
            self.plan(target, max(now, link.credit_time()))

    @cython.cfunc
    @cython.inline
    def deliver(
        self,
        packet: cython.pointer[Packet],
        number: cython.int,
        target: cython.int,
        now: Time,
        ready: Time,
    ) -> cython.void:
        if self.terminals[target].port != NONE:
            ready = max(ready, self.pass_port(self.terminals[target].port, packet, now))
        self.link(target).send(packet, now, ready)
        # Terminals of one cycle act by number, which is not quite the order of their times.
        self.link(number).release(packet, max(now, self.link(number).last_served))

    @cython.cfunc
    @cython.inline
    def pass_port(self, number: cython.int, packet: cython.pointer[Packet], now: Time) -> Time:
        """When a packet gets through. Those of one cycle all wait alike, whatever their order."""
        port, cycle = self.ports + number, now & -TICKS_PER_CYCLE
        if port.cycle != cycle:
            port.cycle = cycle
            port.cleared = port.free = max(cycle, port.free)
        port.free += packet.flits * self.port_flit_time
        port.busy += packet.flits * self.port_flit_time
        return port.cleared

    @property
    def port_busy(self) -> list[int]:
        return [self.ports[port].busy for port in range(self.port_count)]

    @property
    def inputs(self) -> list[Link]:
        return self.links[: self.input_count]

    @property
    def outputs(self) -> list[Link]:
        return self.links[self.input_count :]
