"""What an instruction's handler works with: its modifiers, its operands, and an emitter."""

from simgpu.errors import ScenarioError
from simgpu.expression.dtypes import DType
from simgpu.expression.numbers import from_bits, to_bits, wrap
from simgpu.kernel.bounds import BOOLEAN
from simgpu.kernel.chip import CLUSTERS_SINCE, require
from simgpu.kernel.cost import ONE, Cost
from simgpu.kernel.program import Opcode, Operand
from simgpu.kernel.ptx.flow.scopes import written_name
from simgpu.kernel.ptx.reading.syntax import (
    SINK,
    TYPE_BITS,
    Address,
    FloatBits,
    Not,
    Statement,
    Term,
    items_of,
)
from simgpu.kernel.ptx.symbols import Symbols
from simgpu.kernel.ptx.values.emitter import Emitter
from simgpu.kernel.ptx.values.registers import RegisterFile, Value
from simgpu.kernel.ptx.values.special import SpecialRegisters
from simgpu.kernel.ptx.values.types import FLOAT_TYPES, integer_dtype, integer_dtype_of

_CLUSTER_REGISTERS = ("%cluster", "%ncluster", "%is_explicit_cluster")


class Context:
    statement: Statement

    def __init__(
        self, registers: RegisterFile, special: SpecialRegisters, symbols: Symbols
    ) -> None:
        self.registers, self.special, self.symbols = registers, special, symbols
        self.emitter: Emitter = special.emitter
        self.op = self.emitter.op
        self.in_loop = False
        #: What has been divided by so far.
        self.divisors: set[Operand] = set()

    def start(self, statement: Statement) -> None:
        self.statement = statement
        self.emitter.builder.line, self.emitter.header = (
            statement.place.line,
            statement.place.header,
        )

    # The instruction itself

    @property
    def name(self) -> str:
        return self.statement.name

    @property
    def type(self) -> str:
        """The last type that it names, which is that of its sources."""
        return self.statement.types[-1]

    @property
    def width(self) -> int:
        return TYPE_BITS[self.type]

    @property
    def is_signed(self) -> bool:
        return self.type.startswith("s")

    def has(self, *modifiers: str) -> bool:
        return not set(modifiers).isdisjoint(self.statement.modifiers)

    def which(self, choices: str, default: str | None = None) -> str:
        """The first of its modifiers that is among `choices`."""
        found = next(
            (each for each in self.statement.modifiers if each in choices.split()), default
        )
        if found is None:
            raise self.error(f"needs one of .{choices.replace(' ', ', .')}")
        return found

    def cost(self, opcode: Opcode) -> Cost:
        """The table's cost of an operation, at this instruction's width."""
        return opcode.traits.cost_at(self.width)

    def error(self, message: str) -> ScenarioError:
        return self.statement.place.error(f"{self.statement.text} {message}")

    def refusal(self, reason: str = "") -> ScenarioError:
        return self.error("is not supported" + (f": {reason}" if reason else ""))

    def needs(self, capability: int) -> None:
        place = self.statement.place
        require(self.special.gpu, capability, self.statement.text, f"{place.file}:{place.line}")

    def given(self, term: Term | None) -> Term:
        """An operand that only some forms of the instruction have."""
        if term is None:
            raise self.error("needs one more operand")
        return term

    def items(self, term: Term, count: int) -> tuple[Term, ...]:
        items = items_of(term)
        if len(items) != count:
            raise self.error(f"needs a vector of {count} here, not of {len(items)}")
        return items

    # Reading operands

    def value(self, term: Term, type_name: str | None = None) -> Value:
        if isinstance(term, str):
            return self._named(term)
        match term:
            case int(number):
                return Value(wrap(number), is_literal=True)
            case FloatBits(bits, kind):
                stated = type_name or "".join(self.statement.types[-1:])
                wanted = FLOAT_TYPES.get(stated, FLOAT_TYPES[kind])
                if wanted is not FLOAT_TYPES[kind]:
                    bits = to_bits(from_bits(bits, FLOAT_TYPES[kind]), wanted)
                return Value(wrap(bits), is_literal=True)
            case Not():
                return Value(self.predicate(term))
            case Address(base, offset):
                return Value(self.op(Opcode.ADD, self.bits(base), wrap(offset)))
        raise self.error("cannot take a vector or a selector here")

    def _named(self, name: str) -> Value:
        if name in self.registers.types:
            return self.registers[name]
        if name.startswith(_CLUSTER_REGISTERS):
            self.needs(CLUSTERS_SINCE)
        operand = self.special.read(name)
        operand = self.symbols.value_of(name) if operand is None else operand
        if operand is None:
            problem = "which is not declared, or is a special register that is not simulated"
            raise self.error(f"uses {written_name(name)}, {problem}")
        return Value(operand)

    def bits(self, term: Term) -> Operand:
        """An integer or a float, whose bits above the register's width may be anything."""
        return self.value(term).operand

    def integer(self, term: Term, type_name: str | None = None) -> Operand:
        """An integer, extended as the type says."""
        kind = type_name or self.type
        return self.emitter.narrow(self.value(term, kind).operand, integer_dtype_of(kind))

    def predicate(self, term: Term) -> Operand:
        """0 or 1."""
        if isinstance(term, Not):
            return self.op(Opcode.XOR, self.predicate(term.predicate), 1)
        operand = self.value(term, "pred").operand
        if self.emitter.bounds(operand).within(BOOLEAN):
            return operand
        return self.op(Opcode.NOT_EQUAL, operand, 0)

    # Writing results

    def form(self, term: Term) -> DType | None:
        """The form that a result's uses want."""
        return self.registers.forms.get(term) if isinstance(term, str) else None

    def wrapping(self, term: Term, bits: int | None = None) -> DType:
        """The dtype for a result that may be extended either way."""
        form = self.form(term)
        return integer_dtype(bits or self.width, signed=bool(form and form.is_signed))

    def write(self, term: Term, operand: Operand, cost: Cost = ONE) -> None:
        """Give a register the result of the instructions just emitted, and them their cost."""
        self.emitter.charge(operand, cost)
        self.bind(term, Value(operand))

    def bind(self, term: Term, value: Value) -> None:
        if term == SINK:
            return
        if not isinstance(term, str) or term not in self.registers.types:
            raise self.error("must write to a declared register")
        if self.registers.types[term] == "pred":
            operand = value.operand
            boolean = self.emitter.bounds(operand).within(BOOLEAN)
            value = Value(operand if boolean else self.op(Opcode.NOT_EQUAL, operand, 0))
        self.registers[term] = value
