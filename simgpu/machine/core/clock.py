"""Windows of time, and the SimPy events on which components sleep between them.

A component's window is no longer than the latency of any of its links, so nothing sent to it can
arrive in the window that it is in. It wakes once per window and handles all that is due, and the
order of the components cannot matter.
"""

from random import Random
from typing import Any

import cython
from simpy import Environment, Event

from simgpu.machine.core.process import live

if not cython.compiled:
    from simgpu.machine.core.arena import Arena
    from simgpu.machine.core.constants import NEVER, TICKS_PER_CYCLE
    from simgpu.machine.core.structs import Count, Time

#: No window straddles two epochs, so between epochs the whole machine stands at one time.
EPOCH_TICKS = cython.declare(cython.const[cython.longlong], 1 << 23)
RUNNING = cython.declare(cython.const[cython.longlong], -1)


@cython.final
@cython.cclass
class Clock:
    simpy: Environment
    arena = cython.declare(Arena, visibility="readonly")
    window = cython.declare(Time, visibility="readonly")
    #: The current window is from `start` up to `horizon`.
    start: Time
    horizon: Time
    #: One timeout per window, shared by the components that wake in it.
    timeouts: dict[int, Event]
    next_timeout: Event
    #: Components that must now wake sooner than they had planned.
    stirred: list["Component"]
    #: If set, it scatters wake-ups within their window, which shuffles the order of processes.
    shuffler: Random
    #: What the component that ran last has left here, to learn which runs after it.
    latest: cython.p_void
    #: All that refers to a component and is referred to by one.
    parts: list[Any]

    def __init__(self, arena: Arena, window_cycles: int, shuffler: Random | None = None) -> None:
        self.simpy = Environment()
        self.arena = arena
        self.window = window_cycles * TICKS_PER_CYCLE
        self.horizon = self.window
        self.timeouts = {}
        self.stirred, self.parts = [], []
        self.shuffler = shuffler

    def beside(self, window_cycles: int) -> "Clock":
        """A clock of the same machine, for components with another window."""
        other = Clock(self.arena, window_cycles, self.shuffler)
        other.simpy, other.stirred, other.parts = self.simpy, self.stirred, self.parts
        self.parts.append(other)
        return other

    @property
    def environment(self) -> Environment:
        return self.simpy

    @property
    def epoch(self) -> int:
        return EPOCH_TICKS

    def stop(self) -> None:
        """Undo every reference cycle, since the collector cannot see how much memory they hold."""
        for part in self.parts:
            part.disconnect()
        self.disconnect()

    def disconnect(self) -> None:
        for timeout in self.timeouts.values():
            timeout.callbacks = []
        self.parts, self.stirred, self.timeouts = [], [], {}
        self.simpy = self.next_timeout = None

    @cython.cfunc
    def window_of(self, time: Time) -> Time:
        if time >= NEVER:
            return NEVER
        return time - (time & (EPOCH_TICKS - 1)) % self.window

    @cython.cfunc
    def event_for(self, window: Time) -> Event:
        """The event that fires when a window opens."""
        if window == NEVER:
            return self.simpy.event()
        if self.shuffler is not None:
            return self.timeout_at(window + self.shuffler.randrange(TICKS_PER_CYCLE))
        if window != self.horizon:
            return self.timeout_at(window)
        if self.next_timeout is None:
            self.next_timeout = self.timeout_at(window)
        return self.next_timeout

    @cython.cfunc
    def timeout_at(self, time: int) -> Event:
        timeout = self.timeouts.get(time)
        if timeout is None:
            timeout = self.simpy.timeout(time - self.simpy.now, time)
            timeout.callbacks.append(self.on_timeout)
            self.timeouts[time] = timeout
        return timeout

    def on_timeout(self, timeout: Event) -> None:
        del self.timeouts[timeout.value]
        self.open_window(timeout.value)

    @cython.ccall
    @cython.exceptval(check=True)
    def open_window(self, time: Time) -> cython.void:
        self.start = self.window_of(time)
        self.horizon = min(self.start + self.window, (self.start | (EPOCH_TICKS - 1)) + 1)
        self.next_timeout = None

    @cython.ccall
    @cython.exceptval(check=True)
    def rouse_stirred(self) -> cython.void:
        """Bring forward the wake-ups of the components that packets and credits have stirred."""
        component: Component
        for component in self.stirred:
            component.rouse()
        self.stirred.clear()


@cython.cclass
class Component:
    """A part of the machine that runs as a SimPy process. Subclasses give `advance`."""

    name = cython.declare(str, visibility="readonly")
    clock = cython.declare(Clock, visibility="readonly")
    #: How often SimPy has resumed it.
    wakeups = cython.declare(Count, visibility="readonly")
    #: The time of its next action, and the window for which it is asleep.
    alarm: Time
    asleep_until: Time
    awaited: Event
    resume: Any

    def __init__(self, clock: Clock, name: str) -> None:
        self.name = name
        self.clock = clock
        self.alarm = self.asleep_until = NEVER
        clock.parts.append(self)

    def disconnect(self) -> None:
        if self.awaited is not None and self.awaited.callbacks:
            self.awaited.callbacks.clear()
        self.awaited = self.resume = None

    @cython.ccall
    def advance(self, horizon: Time) -> Time:
        """Do all that is due before `horizon`, and return the time of the next action."""
        return NEVER

    @cython.final
    @cython.cfunc
    @cython.inline
    def wake_at(self, time: Time) -> cython.void:
        if time < self.alarm:
            self.alarm = time
            if time < self.asleep_until:
                self.asleep_until = RUNNING
                self.clock.stirred.append(self)

    def step(self) -> Event:
        """Handle the current window, and return the event to sleep on."""
        self.wakeups += 1
        self.awaited = None
        self.asleep_until = RUNNING
        self.alarm = self.advance(self.clock.horizon)
        if self.clock.stirred:
            self.clock.rouse_stirred()
        return self.wakeup()

    @cython.ccall
    def wakeup(self) -> Event:
        """The event to sleep on until the next action."""
        self.asleep_until = self.clock.window_of(self.alarm)
        self.awaited = self.clock.event_for(self.asleep_until)
        return self.awaited

    @cython.final
    @cython.cfunc
    @cython.exceptval(check=True)
    def rouse(self) -> cython.void:
        if self.resume is None:
            # A process starts with its first packet, so a part that stays idle costs nothing.
            process = self.clock.simpy.process(live(self))
            self.resume = process.target.callbacks[0]
        elif self.awaited is not None:
            # Moving the process to an earlier event is several times cheaper than an interrupt.
            self.awaited.callbacks.remove(self.resume)
            self.wakeup().callbacks.append(self.resume)
