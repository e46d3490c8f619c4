"""`printf`. As in CUDA, the host's C library writes each conversion."""

import re

import cython
from cython.cimports.libc.stdio import snprintf

if not cython.compiled:
    from simgpu.machine.engine.constants import NONE
    from simgpu.machine.engine.types import Bytes, Count, Time, Word
    from simgpu.machine.execution.constants import GLOBAL, LANES, SHARED
    from simgpu.machine.execution.fault import TRAPPED
    from simgpu.machine.execution.kernel import Kernel
    from simgpu.machine.execution.structs import Step
    from simgpu.machine.execution.values.encodings import as_float
    from simgpu.machine.execution.values.formats import read_bits
    from simgpu.machine.execution.warp import RESULT_ROW, Warp, scratch_row

#: Its flags, width, precision, size and type.
CONVERSION = re.compile(rb"%([-+ #0]*)(\*|\d*)(\.\*|\.\d*|)(hh?|ll?|[zjt]|)([diouxXcpsfFeEgGaA%])")
#: CUDA prints the conversions for any further ones as they stand.
MOST_ARGUMENTS = cython.declare(cython.const[cython.int], 32)
#: Of one string or number. The rest is cut off.
LONGEST_FIELD = cython.declare(cython.const[cython.int], 1 << 16)
FIELD = cython.declare(cython.char[65536])  # type: ignore[attr-defined]


@cython.cfunc
def print_lanes(warp: Warp, step: cython.pointer[Step], kernel: Kernel, now: Time) -> cython.bint:
    """Each lane gives a format and its arguments, and learns their number. False if one fails."""
    counts = scratch_row(RESULT_ROW)
    for lane in range(LANES):
        counts[lane] = -1
        if not (warp.active >> lane & 1 and warp.value_in(step, 0, lane)):
            continue
        call: PrintCall = PrintCall(kernel, warp, lane, warp.value_in(step, 1, lane))
        format = call.string_at(warp.value_in(step, 0, lane), LONGEST_FIELD)
        text = CONVERSION.sub(call.converted, format)
        if call.has_strayed:
            return warp.fail(lane, TRAPPED, NONE, 0)  # Its note says why.
        counts[lane], thread = call.taken, warp.first_thread + lane
        kernel.printout.add(now, warp.sm_number, warp.grid_index, thread, step.index, text)
    warp.write(warp.registers + step.targets[0], counts, warp.active)
    warp.go_to(warp.pc + 1)
    return True


@cython.final
@cython.cclass
class PrintCall:
    kernel: Kernel
    warp: Warp
    lane: cython.int
    #: Where the next argument may start, and how many came before.
    place: Word
    taken: cython.int
    has_strayed: cython.bint

    def __init__(self, kernel: Kernel, warp: Warp, lane: int, arguments: int) -> None:
        self.kernel, self.warp, self.lane, self.place = kernel, warp, lane, arguments

    def converted(self, conversion: re.Match[bytes]) -> bytes:
        flags, width, precision, size, kind = conversion.groups()
        if kind == b"%":
            return kind
        if self.taken >= MOST_ARGUMENTS:
            return conversion[0]
        wide = self.field_size(width)
        digits = self.field_size(precision[1:]) if precision else NONE
        is_short: cython.bint = size in (b"", b"h", b"hh") and kind in b"diouxXc"
        value = self.argument(cython.sizeof(cython.int) if is_short else cython.sizeof(Word))
        spec: bytes = b"%" + flags + b"*.*" + (size if kind in b"diouxX" else b"") + kind
        if kind == b"s":
            text = self.string_at(value, digits if digits >= 0 else LONGEST_FIELD)
            text = text if value else b"(null)"
            string: cython.p_char = text
            length = snprintf(FIELD, LONGEST_FIELD, spec, wide, digits, string)
        elif kind in b"fFeEgGaA":
            length = snprintf(FIELD, LONGEST_FIELD, spec, wide, digits, as_float(value))
        else:
            length = snprintf(FIELD, LONGEST_FIELD, spec, wide, digits, value)
        return FIELD[: max(0, min(length, LONGEST_FIELD - 1))]

    @cython.cfunc
    def field_size(self, given: bytes) -> cython.int:
        if given != b"*":
            return int(min(float(b"0" + given), LONGEST_FIELD))
        size: cython.int = self.argument(cython.sizeof(cython.int))
        return max(-LONGEST_FIELD, min(size, LONGEST_FIELD))

    @cython.cfunc
    def argument(self, size: cython.int) -> Word:
        self.place = ((self.place + size - 1) & -size) + size
        self.taken += 1
        return self.read(self.place - size, size)

    @cython.cfunc
    def string_at(self, pointer: Word, longest: Count) -> bytes:
        length: Count = 0
        while pointer and length < longest:
            FIELD[length] = self.read(pointer + length, 1)
            if not FIELD[length]:
                break
            length += 1
        return FIELD[:length]

    @cython.cfunc
    def read(self, pointer: Word, size: cython.int) -> Word:
        """An aligned value through a generic pointer; zero if that is outside every buffer."""
        number = self.kernel.backing.buffer_at(pointer)
        region = self.kernel.regions + max(number, 0)
        if number == NONE or not 0 <= pointer - region.pointer <= region.size - size:
            self.has_strayed = True
            return 0
        address = region.start + (pointer - region.pointer)
        memory: Bytes = self.warp.local + self.lane * self.kernel.local_bytes
        if region.space == SHARED:
            memory = self.warp.shared
        elif region.space == GLOBAL:
            return read_bits(self.kernel.backing.bytes_at(address), size)
        return read_bits(memory + address, size)
