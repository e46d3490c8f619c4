"""The packets that wait in a crossbar because their outputs are full."""

from collections.abc import Sequence

import cython

if not cython.compiled:
    from simgpu.machine.core.arena import Arena, Pool, copy_numbers
    from simgpu.machine.core.prefetch import prefetch
    from simgpu.machine.core.structs import Blocked, Count, Packet, Terminal, Time


@cython.final
@cython.cclass
class Backlog:
    """Each output has a line with the first packet of each group of inputs, the rest behind it."""

    records: Pool
    #: By input.
    groups: cython.p_int
    group_count: cython.int
    #: By output and group, the latest packet that waits.
    latest: cython.pp_void

    def __init__(self, arena: Arena, groups: Sequence[int], output_count: Count) -> None:
        self.records, self.group_count = Pool(arena, cython.sizeof(Blocked)), max(groups) + 1
        self.groups = copy_numbers(arena, groups)
        latest = arena.allocate(self.group_count * output_count * cython.sizeof(cython.p_void))
        self.latest = cython.cast(cython.pp_void, latest)

    @cython.cfunc
    @cython.inline
    def add(
        self,
        output: cython.pointer[Terminal],
        packet: cython.pointer[Packet],
        number: cython.int,
        ready: Time,
    ) -> cython.void:
        blocked = cython.cast(cython.pointer[Blocked], self.records.take())
        blocked.packet, blocked.input, blocked.ready = packet[0], number, ready
        blocked.behind = cython.NULL
        latest = self.latest_like(blocked)
        if latest[0]:
            cython.cast(cython.pointer[Blocked], latest[0]).behind = blocked
        else:
            line_up(output, blocked)
        latest[0] = blocked

    @cython.cfunc
    @cython.inline
    def remove(self, output: cython.pointer[Terminal]) -> cython.pointer[Blocked]:
        """The packet whose turn it is. It can be read until the next is added."""
        blocked = output.first
        output.first = cython.cast(cython.pointer[Blocked], blocked.next)
        prefetch(output.first)
        if blocked.behind:
            line_up(output, cython.cast(cython.pointer[Blocked], blocked.behind))
        else:
            self.latest_like(blocked)[0] = cython.NULL
        self.records.release(blocked)
        return blocked

    @cython.cfunc
    @cython.inline
    def latest_like(self, blocked: cython.pointer[Blocked]) -> cython.pp_void:
        return (
            self.latest + blocked.packet.destination * self.group_count + self.groups[blocked.input]
        )


@cython.cfunc
@cython.inline
def line_up(output: cython.pointer[Terminal], blocked: cython.pointer[Blocked]) -> cython.void:
    blocked.next = cython.NULL
    if output.first:
        output.last.next = blocked
    else:
        output.first = blocked
    output.last = blocked
