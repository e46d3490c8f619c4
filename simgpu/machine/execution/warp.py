"""A warp's registers. When it issues is decided elsewhere."""

import cython

if not cython.compiled:
    from simgpu.machine.engine.arena import Arena
    from simgpu.machine.engine.builtins import leading_zeros, lowest_bit
    from simgpu.machine.engine.constants import NONE, WORD_BITS
    from simgpu.machine.engine.types import Bytes, Form, Lows, Mask, Time, Word, Words
    from simgpu.machine.execution.code import LANE_SOURCES, Code, new_registers
    from simgpu.machine.execution.constants import LANES
    from simgpu.machine.execution.paths import Paths
    from simgpu.machine.execution.structs import (
        Failure,
        Operands,
        Register,
        ScratchRows,
        Search,
        Step,
    )
    from simgpu.machine.execution.values.forms import (
        WIDE,
        as_lows,
        is_uniform,
        low_lanes,
        make_linear,
        merge_linear,
        merge_low,
        merge_wide,
        nonzero_lanes,
        read_lane,
        wide_lanes,
    )

#: Rows for the three sources and the result of one instruction. They carry nothing between steps.
SCRATCH = cython.declare(ScratchRows)
RESULT_ROW = cython.declare(cython.const[cython.int], 3)


@cython.no_gc
@cython.cclass
class Warp(Paths):
    code: Code
    registers: cython.pointer[Register]
    #: Its number among the warps of its SM.
    slot: cython.int
    block_slot: cython.int
    block: cython.p_void  # the Block that owns it
    #: Its block's turn in the launch, its place in the grid, and what the program is told of that.
    #: They differ only where `Launch.block_indices` says so.
    block_index: Word
    grid_index: cython.uint
    told_index: Word
    first_thread: cython.int
    sm_number: cython.int
    shared: Bytes
    local: Bytes
    #: Whether it has read memory in this pass of a loop, and at which instruction it last did.
    polled: cython.bint
    #: Whether one of those reads was meant to see other threads' writes.
    watched: cython.bint
    last_poll: cython.int
    #: The branch that closed its latest pass.
    loop_end: cython.int
    #: 0 where lanes run in lockstep.
    spins_per_turn: cython.int
    #: When its sleeping lanes wake.
    alarm: Time
    #: The barrier at which its lanes gather, and how many of them vote for it.
    barrier: cython.int
    votes: cython.int
    #: How often it has arrived at its cluster's barrier.
    cluster_arrivals: cython.int
    search = cython.declare(Search)
    failure = cython.declare(Failure)

    def __init__(self, arena: Arena, code: Code, slot: int) -> None:
        self.code, self.slot = code, slot
        counters = arena.allocate(LANES * cython.sizeof(cython.int))
        self.counters = cython.cast(cython.p_int, counters)
        self.registers = new_registers(arena, code.register_count)

    @cython.final
    @cython.cfunc
    def start(self, lanes: Mask) -> cython.void:
        self.start_paths(lanes)
        self.last_poll = self.loop_end = NONE
        self.polled = self.watched = False
        self.cluster_arrivals = 0
        self.search.probes_left, self.search.repeats, self.search.moved = 0, False, True
        for number in range(self.code.register_count):
            register = self.registers + number
            make_linear(register, 0, 0)
            register.ready, register.producer = 0, NONE

    @cython.final
    @cython.cfunc
    def fail(
        self, lane: cython.int, kind: cython.int, buffer: cython.int, operand: Word
    ) -> cython.bint:
        """Note why it must stop for good. Return False, which is how a step says so."""
        self.failure = Failure(kind=kind, lane=lane, buffer=buffer, operand=operand)
        return False

    @cython.final
    @cython.cfunc
    @cython.inline
    def source(self, step: cython.pointer[Step], position: cython.int) -> cython.pointer[Register]:
        return self.code.operand(self.registers, step.sources[position])

    @cython.final
    @cython.cfunc
    @cython.inline
    def operands_of(self, step: cython.pointer[Step]) -> Operands:
        """Of a step that computes: its three sources and its target."""
        target = self.registers + step.operands[LANE_SOURCES]
        return Operands(
            a=self.code.operand(self.registers, step.operands[0]),
            b=self.code.operand(self.registers, step.operands[1]),
            c=self.code.operand(self.registers, step.operands[2]),
            target=target,
        )

    @cython.final
    @cython.cfunc
    @cython.inline
    def lanes_of(self, step: cython.pointer[Step], position: cython.int, row: cython.int) -> Words:
        """A source's value in each lane. One of a smaller form is spread over a scratch row."""
        return wide_lanes(self.source(step, position), scratch_row(row))

    @cython.final
    @cython.cfunc
    @cython.inline
    def low_lanes_of(
        self, step: cython.pointer[Step], position: cython.int, row: cython.int
    ) -> Lows:
        """The same, but only the low 32 bits of each."""
        return low_lanes(self.source(step, position), as_lows(scratch_row(row)))

    @cython.final
    @cython.cfunc
    @cython.inline
    def value_in(self, step: cython.pointer[Step], position: cython.int, lane: cython.int) -> Word:
        return read_lane(self.source(step, position), lane)

    @cython.final
    @cython.cfunc
    @cython.inline
    def lane_span(self) -> cython.int:
        """The lanes up to the highest active one."""
        return WORD_BITS - leading_zeros(self.active)

    @cython.final
    @cython.cfunc
    @cython.inline
    def row_for(self, target: cython.pointer[Register], lanes: Mask) -> Words:
        """Where to put a result before `write`: in place, unless other lanes' values must stay."""
        return scratch_row(RESULT_ROW) if self.live & ~lanes else target.lanes

    @cython.final
    @cython.cfunc
    @cython.inline
    def write(self, target: cython.pointer[Register], values: Words, lanes: Mask) -> cython.void:
        if values == target.lanes:
            target.form = WIDE
        else:
            merge_wide(target, values, lanes)

    @cython.final
    @cython.cfunc
    @cython.inline
    def low_row_for(self, target: cython.pointer[Register], lanes: Mask) -> Lows:
        return as_lows(self.row_for(target, lanes))

    @cython.final
    @cython.cfunc
    @cython.inline
    def write_low(
        self, target: cython.pointer[Register], values: Lows, lanes: Mask, form: Form
    ) -> cython.void:
        """`values` is the row that `low_row_for` gave."""
        if values == as_lows(target.lanes):
            target.form = form
        else:
            merge_low(target, values, lanes, form)

    @cython.final
    @cython.cfunc
    @cython.inline
    def write_linear(
        self, target: cython.pointer[Register], value: Word, stride: cython.short, lanes: Mask
    ) -> cython.void:
        if self.live & ~lanes:
            merge_linear(target, value, stride, lanes)
        else:
            make_linear(target, value, stride)

    @cython.final
    @cython.cfunc
    @cython.inline
    def lanes_where(self, step: cython.pointer[Step], position: cython.int) -> Mask:
        """The active lanes in which a source is not zero."""
        register = self.source(step, position)
        if is_uniform(register):
            return self.active if register.value else 0
        return nonzero_lanes(register, scratch_row(0)) & self.active

    @cython.final
    @cython.cfunc
    def largest(self, step: cython.pointer[Step]) -> Word:
        """The largest value of the first source among the active lanes, and at least zero."""
        values, lanes = self.lanes_of(step, 0, 0), self.active
        found: Word = 0
        while lanes:
            found = max(found, values[lowest_bit(lanes)])
            lanes &= lanes - 1
        return found


@cython.cfunc
@cython.inline
def scratch_row(row: cython.int) -> Words:
    return cython.address(SCRATCH[row * LANES])
