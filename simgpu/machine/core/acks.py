"""The way back for a write that needs no reply."""

import cython

if not cython.compiled:
    from simgpu.machine.core.clock import Component
    from simgpu.machine.core.heap import Heap
    from simgpu.machine.core.structs import Access, Time


@cython.final
@cython.cclass
class AckLink:
    """Carries acknowledgements of stores and reds to an SM, outside the crossbar.

    Those of one instruction are combined on the way, and arrive with the last of them.
    """

    receiver: Component
    arrivals: Heap

    def __init__(self, receiver: Component) -> None:
        self.receiver = receiver
        self.arrivals = Heap(receiver.clock.arena)
        receiver.clock.parts.append(self)

    def disconnect(self) -> None:
        self.receiver = None

    @cython.cfunc
    @cython.inline
    def acknowledge(self, access: cython.pointer[Access], arrival: Time) -> cython.void:
        if finish_request(access, arrival):
            self.arrivals.push(access.acknowledged, access)
            self.receiver.nudge_at(access.acknowledged)


@cython.cfunc
@cython.inline
def finish_request(access: cython.pointer[Access], time: Time) -> cython.bint:
    """Count off one of an access's requests, and tell whether it was the last."""
    access.acknowledged = max(access.acknowledged, time)
    access.unfinished -= 1
    return access.unfinished == 0
