"""A program, decoded into the steps that warps run."""

from typing import Any

import cython
from cython.cimports.libc.string import memcpy

from simgpu.kernel import program as ir
from simgpu.kernel.asynchronous import ARRIVALS
from simgpu.spec.scenario import Space

if not cython.compiled:
    from simgpu.machine.engine.arena import Arena
    from simgpu.machine.engine.builtins import LaneFunction
    from simgpu.machine.engine.constants import BYTE_BITS, NONE, WORD_BITS
    from simgpu.machine.engine.latencies import LATENCY_BUCKETS, bucket_middle
    from simgpu.machine.engine.types import Bytes, Time, Word, Words
    from simgpu.machine.execution.actions import (
        BLOCK_FENCE,
        FENCE,
        FUNCTIONS,
        MEMORY,
        action_of,
        is_cluster_barrier,
        kind_of,
    )
    from simgpu.machine.execution.constants import (
        ALL_LANES,
        GLIMPSES,
        GLOBAL,
        LANES,
        LOCAL,
        PATTERN_BITS,
        SHARED,
        TILE_ROWS,
    )
    from simgpu.machine.execution.kinds import LOAD, is_one_way
    from simgpu.machine.execution.matrices.decoding import ROW_BYTES, new_product
    from simgpu.machine.execution.structs import Glimpse, Pattern, Register, Step
    from simgpu.machine.execution.values.atomics import (
        ATOMIC_ARRIVE,
        ATOMIC_CAS,
        ATOMIC_CODES,
        ATOMIC_EXCH,
    )
    from simgpu.machine.execution.values.encodings import as_word
    from simgpu.machine.execution.values.floats import CONVERSIONS, NARROW_FUNCTIONS, pack_format
    from simgpu.machine.execution.values.formats import FLOAT, format_of, pack_lanes
    from simgpu.machine.execution.values.forms import CONSTANT_WORDS, constant_lanes, make_constant
    from simgpu.machine.execution.values.linear import IRREGULAR, SHAPES
    from simgpu.machine.execution.values.low_steps import plan_lows
    from simgpu.machine.execution.values.modes import new_mode

#: A collective's last source is the mask of the lanes that take part. These may leave it out.
OPERANDS_BEFORE_MASK = {ir.Opcode.SHUFFLE: 2, ir.Opcode.BALLOT: 1, ir.Opcode.MATCH: 1}
SPACE_CODES = {Space.GLOBAL: GLOBAL, Space.SHARED: SHARED, Space.LOCAL: LOCAL, None: NONE}

#: A lane function always takes three sources; missing ones are the constant zero.
LANE_SOURCES = cython.declare(cython.const[cython.int], 3)


@cython.cfunc
@cython.exceptval(check=True)
def word_of(number: Any) -> Word:
    if isinstance(number, float):
        return as_word(number)
    return cython.cast(cython.ulonglong, number & 0xFFFF_FFFF_FFFF_FFFF)


@cython.final
@cython.cclass
class Code:
    source_program: ir.Program
    arena: Arena
    steps: cython.pointer[Step]
    register_count: cython.int
    is_disassembled: cython.bint
    #: Negative sources count back from here. Their lanes are filled in, so they are never spread.
    constants: cython.pointer[Register]
    steering: cython.p_int
    steering_count: cython.int
    #: Whether it has a compare-and-swap.
    swaps: cython.bint
    has_fence: cython.bint
    #: By a fence of any scope.
    orders_memory: cython.bint
    #: Whether it has a `wgmma`.
    multiplies_in_memory: cython.bint
    #: Whether it uses the barrier of a cluster.
    meets_in_cluster: cython.bint
    constant_numbers: dict[int, int]
    #: The first step of each kind that has a mode. The others share it, which the host then keeps.
    first_of_mode: dict[object, int]

    def __init__(self, arena: Arena, program: ir.Program) -> None:
        self.source_program = program
        self.arena = arena
        self.register_count, self.is_disassembled = program.register_count, program.is_disassembled
        self.constant_numbers, self.first_of_mode = {}, {}
        size = len(program.instructions) * cython.sizeof(Step)
        self.steps = cython.cast(cython.pointer[Step], arena.allocate(size))
        for index, instruction in enumerate(program.instructions):
            self.decode_step(self.steps + cython.cast(cython.int, index), instruction)
        self.store_constants()
        for index in range(len(program.instructions)):
            self.pack_constants(self.steps + cython.cast(cython.int, index))

    @cython.cfunc
    @cython.exceptval(check=True)
    def decode_step(self, step: cython.pointer[Step], instruction: ir.Instruction) -> cython.void:
        opcode = instruction.opcode
        step.index = step - self.steps
        step.action = action_of(instruction)
        self.has_fence |= step.action == FENCE
        self.orders_memory |= step.action in (FENCE, BLOCK_FENCE)
        step.slots, step.depth = instruction.slots, instruction.depth
        step.destination, step.yields = instruction.destination, instruction.yields
        step.synchronises = instruction.synchronises
        order = instruction.access.order if instruction.access else instruction.order
        step.scope, step.is_strong = order.scope, order.is_strong
        step.acquires, step.releases = order.acquires, order.releases
        self.meets_in_cluster |= is_cluster_barrier(step)
        step.format = format_of(instruction.dtype)
        step.narrows = step.format.size * BYTE_BITS < WORD_BITS and opcode not in CONVERSIONS
        step.shape = SHAPES.get(opcode, IRREGULAR) if step.format.kind < FLOAT else IRREGULAR
        step.divides = opcode in (ir.Opcode.FLOOR_DIVIDE, ir.Opcode.MODULO)
        function = NARROW_FUNCTIONS.get(opcode) if step.narrows else None
        address: cython.size_t = function or FUNCTIONS.get(opcode, 0)
        step.compute = cython.cast(LaneFunction, address)
        if instruction.mode:
            sort = opcode, instruction.mode, len(instruction.sources)
            first: cython.int = self.first_of_mode.setdefault(sort, step.index)
            step.mode = self.steps[first].mode or new_mode(self.arena, instruction)
        if instruction.product:
            step.product = new_product(self.arena, instruction.product)
            step.kind, step.space, step.lane_bytes = LOAD, SHARED, ROW_BYTES  # for an observer
            self.multiplies_in_memory |= instruction.product.is_async
        if step.compute:
            plan_lows(step, instruction)
        sources = list(instruction.sources)
        if opcode in CONVERSIONS:
            sources.insert(1, pack_format(step.format))
        if len(sources) == OPERANDS_BEFORE_MASK.get(opcode):
            sources.append(ALL_LANES)
        step.source_count, step.target_count = len(sources), len(instruction.targets)
        sources += [0] * (LANE_SOURCES - len(sources))
        step.sources = self.numbers_of([*sources, *instruction.targets])
        step.targets = step.sources + cython.cast(cython.int, len(sources))
        memcpy(step.operands, step.sources, LANE_SOURCES * cython.sizeof(cython.int))
        step.operands[LANE_SOURCES] = step.targets[0] if step.target_count else 0
        if instruction.access is not None:
            self.decode_access(step, opcode, instruction.access)

    @cython.cfunc
    @cython.exceptval(check=True)
    def decode_access(
        self, step: cython.pointer[Step], opcode: ir.Opcode, access: ir.Access
    ) -> cython.void:
        step.kind, step.role = kind_of(opcode, access), access.role
        otherwise = ATOMIC_ARRIVE if access.role in ARRIVALS else ATOMIC_EXCH
        step.operation = ATOMIC_CODES.get(access.operation, otherwise)
        self.swaps |= step.operation == ATOMIC_CAS
        step.format = format_of(access.dtype, access.as_bits)
        step.adds_floats = step.format.kind >= FLOAT and step.operation < ATOMIC_EXCH
        step.adds_doubles = step.adds_floats and step.format.size == cython.sizeof(Word)
        step.narrows = False
        step.width = access.width
        step.lane_bytes = step.width * step.format.size
        is_joined = access.banked_bytes is not None
        step.banked_bytes = access.banked_bytes if is_joined else step.lane_bytes
        step.region = NONE if access.buffer is None else access.buffer
        step.space = SPACE_CODES[access.space]
        step.offset = word_of(access.offset_bytes)
        step.cached, step.merged, step.spins = access.cached, access.merged, access.spins
        step.moves_tiles, step.transposes = access.tiles > 0, access.transposes
        step.pointing_lanes = (1 << access.tiles * TILE_ROWS) - 1 or ALL_LANES
        step.stepped, step.is_constant = access.stepped, access.mnemonic == "LDC"
        step.is_hollow = access.is_hollow
        named = access.named or access
        step.element_bytes, step.named_bytes = named.dtype.size, named.size
        step.part_offset = access.part_offset_bytes
        patterns = self.arena.allocate((1 << PATTERN_BITS) * cython.sizeof(Pattern))
        step.patterns = cython.cast(cython.pointer[Pattern], patterns)
        histogram = self.arena.allocate(LATENCY_BUCKETS * cython.sizeof(Time))
        step.tally.histogram = cython.cast(Words, histogram)
        glimpses = self.arena.allocate(GLIMPSES * cython.sizeof(Glimpse))
        step.tally.glimpses = cython.cast(cython.pointer[Glimpse], glimpses)

    @cython.cfunc
    @cython.exceptval(check=True)
    def numbers_of(self, operands: list[ir.Operand]) -> cython.p_int:
        size = len(operands) * cython.sizeof(cython.int)
        numbers = cython.cast(cython.p_int, self.arena.allocate(size))
        known = self.constant_numbers
        for position, operand in enumerate(operands):
            if isinstance(operand, ir.Register):
                numbers[position] = operand.index
            else:
                numbers[position] = -1 - known.setdefault(word_of(operand), len(known))
        return numbers

    @cython.cfunc
    @cython.exceptval(check=True)
    def store_constants(self) -> cython.void:
        count: cython.int = len(self.constant_numbers)
        self.constants = new_registers(self.arena, count, CONSTANT_WORDS) + count
        for value, number in self.constant_numbers.items():
            constant = self.constants + cython.cast(cython.int, -1 - number)
            make_constant(constant, value)
            constant.producer = NONE

    @cython.cfunc
    def pack_constants(self, step: cython.pointer[Step]) -> cython.void:
        """The accesses of a store or red of constants share their data."""
        if step.action != MEMORY or not is_one_way(step.kind) or step.operation == ATOMIC_CAS:
            return
        for element in range(step.width):
            if step.moves_tiles or step.sources[1 + element] >= 0:
                return
        step.constant_data = cython.cast(Bytes, self.arena.allocate(LANES * step.lane_bytes))
        for element in range(step.width):
            values = constant_lanes(self.constants + step.sources[1 + element])
            place = step.constant_data + element * step.format.size
            pack_lanes(place, step.lane_bytes, values, LANES, step.format)

    @property
    def program(self) -> ir.Program:
        return self.source_program

    def watch(self, registers: list[int], readers: set[int]) -> None:
        """Name the registers that tell whether a warp repeats, and the accesses that fill them."""
        for index in range(len(self.source_program.instructions)):
            self.steps[index].steers = index in readers
        self.steering = self.numbers_of([ir.Register(number) for number in registers])
        self.steering_count = len(registers)

    @cython.cfunc
    @cython.inline
    def operand(
        self, registers: cython.pointer[Register], number: cython.int
    ) -> cython.pointer[Register]:
        return (registers if number >= 0 else self.constants) + number

    def tally(self, index: cython.int) -> dict[str, int]:
        """What has been counted for one instruction."""
        tally = self.steps[index].tally
        return {
            "executed": tally.executed,
            "lanes": tally.lanes,
            "lookups": tally.lookups,
            "requests": tally.requests,
            "sectors": tally.sectors,
            "replays": tally.replays,
            "cas_failures": tally.cas_failures,
            "stall": tally.stall,
            "completed": tally.completed,
            "latency": tally.latency,
        }

    def glimpses(self, index: cython.int) -> list[dict[str, Any]]:
        """What some warps gave a memory instruction: see `Glimpse`."""
        glimpses = self.steps[index].tally.glimpses
        return [glimpses[slot] for slot in range(GLIMPSES) if glimpses[slot].passes]

    def latencies(self, index: cython.int) -> list[tuple[float, int]]:
        """A memory instruction's latencies: the middle of each bucket in cycles, and its count."""
        histogram = self.steps[index].tally.histogram
        return [(bucket_middle(i), histogram[i]) for i in range(LATENCY_BUCKETS) if histogram[i]]


@cython.cfunc
def new_registers(
    arena: Arena, count: cython.int, words: cython.int = LANES
) -> cython.pointer[Register]:
    registers = cython.cast(
        cython.pointer[Register], arena.allocate(count * cython.sizeof(Register))
    )
    lanes = cython.cast(Words, arena.allocate(count * words * cython.sizeof(Word)))
    for number in range(count):
        registers[number].lanes = lanes + number * words
    return registers
