"""Write the instructions of one block, each into a new register, and only those that are needed."""

import math
from dataclasses import dataclass, field
from itertools import repeat

from simgpu.expression.dtypes import DType
from simgpu.kernel.bounds import ANY, BOOLEAN, Bounds, dtype_bounds
from simgpu.kernel.builder import Builder, registers_read
from simgpu.kernel.cost import ONE, Cost
from simgpu.kernel.float_modes import FloatMode, Sign
from simgpu.kernel.operations import Law, Opcode, fold, result_bounds, simplify
from simgpu.kernel.passes.scheduling import (
    ARITHMETIC_LATENCY,
    Reach,
    Task,
    access_latency,
    schedule,
)
from simgpu.kernel.passes.scheduling import Order as Order
from simgpu.kernel.program import Instruction, Operand, Register
from simgpu.kernel.records import replace


@dataclass(eq=False)
class Step:
    instruction: Instruction
    order: Order = Order.NOTHING
    #: Of an access: the lanes that make it, and what its targets hold in the others if not 0.
    guard: Operand = 1
    otherwise: dict[Register, Operand] = field(default_factory=dict)

    def task(self) -> Task:
        instruction, access = self.instruction, self.instruction.access
        latency = access_latency(access) if access else instruction.depth * ARITHMETIC_LATENCY
        reach = Reach(access, instruction.sources[0], access.offset_bytes) if access else None
        results = [target.index for target in instruction.targets]
        reads = registers_read(instruction)
        if self.guard != 1:
            more = (self.guard, *self.otherwise.values())
            reads = [*reads, *(each.index for each in more if isinstance(each, Register))]
        return Task(
            reads,
            results,
            latency,
            instruction.slots,
            self.order,
            reach,
            instruction.synchronises,
        )


#: ptxas puts the later of the first two sources second, which decides between two f64 NaNs.
_REORDERED = (Opcode.FLOAT_ADD, Opcode.FLOAT_MULTIPLY, Opcode.FLOAT_MULTIPLY_ADD)


def _age(source: tuple[Operand, Sign]) -> float:
    return source[0].index if isinstance(source[0], Register) else math.inf


class Emitter:
    """Instructions start out free; `charge` puts a PTX instruction's cost on its last one."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        #: That of the statement which is being translated: see `Place`.
        self.header = ""
        self.steps: list[Step] = []
        #: These two are by the index of a register.
        self._bounds: dict[int, Bounds] = {}
        self._definitions: dict[int, Step] = {}
        self._computed: dict[object, Register] = {}

    def start_block(self) -> None:
        self.steps, self._computed = [], {}

    def scheduled(self) -> list[Instruction]:
        """The block's instructions, in the order in which ptxas would issue them."""
        return [self.steps[at].instruction for at in schedule([step.task() for step in self.steps])]

    def register(self, bounds: Bounds = ANY) -> Register:
        register = self.builder.register()
        self._bounds[register.index] = bounds
        return register

    def bounds(self, operand: Operand) -> Bounds:
        if isinstance(operand, Register):
            return self._bounds[operand.index]
        return Bounds(operand, operand) if isinstance(operand, int) else ANY

    def step_of(self, operand: Operand) -> Step | None:
        return self._definitions.get(operand.index) if isinstance(operand, Register) else None

    def definition(self, operand: Operand) -> Instruction | None:
        step = self.step_of(operand)
        return step.instruction if step else None

    def add(self, instruction: Instruction, order: Order = Order.NOTHING) -> None:
        if instruction.access and self.header:
            instruction = replace(
                instruction, access=replace(instruction.access, header=self.header)
            )
        self._append(Step(replace(instruction, line=self.builder.line), order))

    def _append(self, step: Step) -> None:
        self.steps.append(step)
        for target in step.instruction.targets:
            self._definitions[target.index] = step

    def effect(self, opcode: Opcode, *sources: Operand, cost: Cost = ONE, note: str = "") -> None:
        """An instruction with no result, which nothing may move across."""
        instruction = Instruction(
            opcode, (), sources, slots=cost.slots, depth=cost.depth, note=note
        )
        self.add(instruction, Order.EVERYTHING)

    def fresh(
        self,
        opcode: Opcode,
        *sources: Operand,
        dtype: DType = DType.I64,
        bounds: Bounds = ANY,
        order: Order = Order.NOTHING,
        mode: FloatMode | None = None,
    ) -> Register:
        """An instruction that is neither folded nor shared with an equal one."""
        target, line = self.register(bounds), self.builder.line
        made = Instruction(
            opcode, (target,), sources, dtype, line, slots=0, depth=0, mode=mode, bounds=bounds
        )
        self._append(Step(made, order))
        return target

    def charge(self, operand: Operand, cost: Cost) -> None:
        step = self.step_of(operand)
        if step and not step.instruction.slots and not step.instruction.depth:
            step.instruction = replace(step.instruction, slots=cost.slots, depth=cost.depth)

    def op(self, opcode: Opcode, *sources: Operand, dtype: DType = DType.I64) -> Operand:
        """The result of a lane-by-lane instruction on integers."""
        if isinstance(sources[0], int) and Law.COMMUTES in opcode.traits.laws:
            sources = sources[::-1]
        known = self._constant(opcode, sources, dtype)
        known = self._simpler(opcode, sources, dtype) if known is None else known
        if known is not None:
            return known
        key = (opcode, dtype, *sources)
        if not (result := self._computed.get(key)):
            bounds = result_bounds(opcode, [self.bounds(source) for source in sources], dtype)
            result = self._computed[key] = self.fresh(opcode, *sources, dtype=dtype, bounds=bounds)
        return result

    def floating(
        self, opcode: Opcode, mode: FloatMode, *sources: Operand, dtype: DType | None = None
    ) -> Operand:
        """The result of one on the bits of floats. The machine works it out even for constants.

        `dtype` is that of an integer result.
        """
        given = zip(sources, mode.signs or repeat(Sign.KEPT), strict=False)
        signed = [self.signed_source(operand, sign, mode) for operand, sign in given]
        if opcode in _REORDERED:
            signed[:2] = sorted(signed[:2], key=_age)
        sources, signs = zip(*signed, strict=True)
        mode = replace(mode, signs=signs)
        key = (opcode, mode, dtype, *sources)
        if not (result := self._computed.get(key)):
            bounds = dtype_bounds(dtype or mode.storage)
            bounds = BOOLEAN if Law.COMPARES in opcode.traits.laws else bounds
            dtype = dtype or mode.dtype
            result = self.fresh(opcode, *sources, dtype=dtype, bounds=bounds, mode=mode)
            self._computed[key] = result
        return result

    def signed_source(self, operand: Operand, sign: Sign, mode: FloatMode) -> tuple[Operand, Sign]:
        """Take in a `neg` or an `abs` that made the operand, as the machine's instructions do."""
        made = self.definition(operand)
        if not made or not made.mode or made.opcode is not Opcode.FLOAT_CONVERT:
            return operand, sign
        inner = made.mode
        plain = FloatMode(mode.source, mode.source, mode.paired, signs=inner.signs)
        if not inner.signs[0] or inner not in (plain, replace(plain, flushes=mode.flushes)):
            return operand, sign
        return made.sources[0], sign if Sign.CLEARED in sign else sign ^ inner.signs[0]

    def index(self, opcode: Opcode, count: int) -> Register:
        """The index of the thread, block or SM, of which there are `count`."""
        if opcode not in self._computed:
            self._computed[opcode] = self.fresh(opcode, bounds=Bounds(0, count - 1))
        return self._computed[opcode]

    def narrow(self, operand: Operand, dtype: DType) -> Operand:
        """The low bits of an integer, read as `dtype`."""
        return self.op(Opcode.MOVE, operand, dtype=dtype)

    def _constant(
        self, opcode: Opcode, sources: tuple[Operand, ...], dtype: DType
    ) -> Operand | None:
        numbers = [source for source in sources if not isinstance(source, Register)]
        if len(numbers) < len(sources):
            return None
        return fold(opcode, numbers, dtype)

    def _simpler(
        self, opcode: Opcode, sources: tuple[Operand, ...], dtype: DType
    ) -> Operand | None:
        first = sources[0]
        if opcode is Opcode.SELECT and not isinstance(first, Register):
            return self.narrow(sources[1] if first else sources[2], dtype)
        if opcode is Opcode.MOVE:
            return first if self.bounds(first).within(dtype_bounds(dtype)) else None
        if opcode is Opcode.MULTIPLY_ADD:
            product = self._constant(Opcode.MULTIPLY, sources[:2], DType.I64)
            return (
                None if product is None else self.op(Opcode.ADD, product, sources[2], dtype=dtype)
            )
        if len(sources) != 2 or not isinstance(sources[1], int):
            return None
        simpler = simplify(opcode, self.bounds(first), sources[1])
        if isinstance(simpler, tuple):
            return self.op(simpler[0], first, *simpler[1:], dtype=dtype)
        return simpler
