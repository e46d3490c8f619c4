"""The plain records of a decoded program and of a running warp."""

import cython

if not cython.compiled:
    from simgpu.machine.engine.builtins import LaneFunction, LowFunction
    from simgpu.machine.engine.types import Bits, Bytes, Count, LineNumber, Mask, Time, Word, Words
    from simgpu.machine.execution.matrices.structs import Product

# Arrays of a fixed size.
LaneWords = cython.typedef(Word[32])
LaneMasks = cython.typedef(Mask[32])
LanePointers = cython.typedef(cython.p_void[32])
LaneNumbers = cython.typedef(cython.schar[32])
Samples = cython.typedef(Word[3][3])
ScratchRows = cython.typedef(Word[128])
FloatRows = cython.typedef(Word[160])
ShortRow = cython.typedef(cython.ushort[64])
PairedRow = cython.typedef(cython.uint[64])
Planes = cython.typedef(cython.uint[512])  # see elements.py
SpaceMasks = cython.typedef(Mask[4])

Format = cython.struct(size=cython.int, kind=cython.int)

#: A `FloatFormat`. `largest` is the bits of its largest finite number.
Layout = cython.struct(exponent_bits=cython.int, fraction_bits=cython.int, largest=Word)

#: A decoded `FloatMode`. An integer has the layout of an f64, so that nothing converts it.
Mode = cython.struct(
    shortcut=cython.int,  # see singles.py
    is_plain=cython.bint,  # from f64 to f64, as the host does it
    source_element=cython.int,
    result_element=cython.int,
    paired=cython.bint,
    changes_signs=cython.bint,
    kept=Bits[3],  # of each source
    flipped=Bits[3],
    source=Layout,
    result=Layout,
    float_sources=cython.int,
    gives_float=cython.bint,
    rounding=cython.int,  # as the host names it
    flushes=cython.bint,
    clamps=cython.bint,
    lowest=cython.double,
    highest=cython.double,
    keeps_payloads=cython.bint,
    divides=cython.bint,
    nan=Word,  # unless it keeps payloads
)

Register = cython.struct(
    value=Word,  # of lane 0, while it is linear: see linear.py
    lanes=Words,  # otherwise: see forms.py
    # Execution leaves `ready`, `producer` and `pending` to the SM's scoreboard.
    ready=Time,
    producer=cython.int,  # the memory instruction that wrote it last, or NONE
    stride=cython.short,
    pending=cython.uchar,  # accesses that have yet to fill it
    form=cython.uchar,
)

#: One warp's first executions of a memory instruction: the lanes, and their indices or pointers.
Glimpse = cython.struct(
    block=Word, thread=cython.int, passes=cython.int, lanes=Mask[2], operands=Word[64]
)

Operands = cython.struct(
    a=cython.pointer[Register],
    b=cython.pointer[Register],
    c=cython.pointer[Register],
    target=cython.pointer[Register],
)

#: A way in which an instruction's lanes met the banks: see gpu/sm/tuning/patterns.py.
Pattern = cython.struct(lanes=Mask, passes=cython.int, fewest=cython.int, places=cython.uint[32])

#: The registers that a warp reads from some instruction on, and then those that it only writes.
Footprint = cython.struct(
    read_count=cython.uchar,
    count=cython.uchar,
    may_part=cython.uchar,  # whether lanes may have to wait on the way
    numbers=cython.ushort[30],
)

#: What all the SMs have counted for one instruction.
Tally = cython.struct(
    executed=Count,
    lanes=Count,
    lookups=Count,  # requests, with those that L1 answered
    requests=Count,
    sectors=Count,
    replays=Count,  # passes through shared memory beyond the fewest possible
    cas_failures=Count,
    l1_time=Time,  # of the loads that L1 answered
    stall=Time,
    completed=Count,
    latency=Time,
    histogram=cython.p_longlong,
    glimpses=cython.pointer[Glimpse],
)

#: A decoded instruction. A negative source is a constant.
Step = cython.struct(
    # All that most steps read stands first, in two of the host's cache lines.
    action=cython.int,
    operands=cython.int[4],  # the first three sources and the first target, close at hand
    low_sources=cython.uchar,  # the forms of sources for which their low halves are enough
    form=cython.uchar,  # of its result, or WIDE if that depends on the sources
    wraps_lows=cython.uchar,
    divides=cython.uchar,
    compute_lows=LowFunction,
    mode=cython.pointer[Mode],  # or NULL
    slots=cython.int,
    depth=cython.int,
    issued=Count,  # how often so far, and with how many lanes in all
    issued_lanes=Count,
    usage=Words,  # of an SM's pipes, if any
    hold=Time,  # until its warp can issue again
    compute=LaneFunction,
    format=Format,
    shape=cython.int,
    narrows=cython.bint,
    footprint=cython.pointer[Footprint],  # or NULL: see gpu/sm/tuning/runs.py
    source_count=cython.int,
    target_count=cython.int,
    sources=cython.p_int,
    targets=cython.p_int,
    product=cython.pointer[Product],  # or NULL
    is_paced=cython.bint,  # whether machine code has told that
    destination=cython.int,
    yields=cython.bint,
    synchronises=cython.bint,
    # Of an access or a fence: see simgpu/kernel/ordering.py.
    scope=cython.uchar,
    is_strong=cython.uchar,
    acquires=cython.uchar,
    releases=cython.uchar,
    steers=cython.bint,  # whether a loop depends on what it reads: see repeats.py
    index=cython.int,
    # The rest is for memory instructions.
    kind=cython.int,
    role=cython.int,
    operation=cython.int,
    width=cython.int,
    lane_bytes=cython.int,
    region=cython.int,
    space=cython.int,
    offset=Word,
    cached=cython.bint,
    is_constant=cython.bint,
    banked_bytes=cython.int,
    # What a WAIT needs fetched: a line's number plus one, or 0.
    code_line=cython.int,
    constant_line=cython.int,
    merged=cython.bint,
    spins=cython.bint,
    stepped=cython.bint,
    moves_tiles=cython.uchar,
    transposes=cython.uchar,
    pointing_lanes=Mask,  # those that give an address, if they are active
    is_hollow=cython.uchar,
    adds_floats=cython.bint,
    adds_doubles=cython.bint,
    stand_in=cython.p_void,  # NULL, except in an experiment
    keeps_subnormals=cython.bint,  # as only a bulk reduction of f32 does in global memory
    constant_data=Bytes,  # like an Access's data, if its operands are all constants
    # What the source names, which may be more or less than the lane reaches.
    element_bytes=cython.int,
    named_bytes=cython.int,
    part_offset=cython.int,
    tally=Tally,
    patterns=cython.pointer[Pattern],
)

#: One of a block's barriers. It counts warps, and the threads that vote for it.
Barrier = cython.struct(
    expected=cython.int, arrived=cython.int, waiting=cython.int, votes=cython.int
)
Barriers = cython.typedef(Barrier[16])

#: Why a thread cannot go on. For a bad access: the buffer, and the index or pointer that it gave.
Failure = cython.struct(kind=cython.int, lane=cython.int, buffer=cython.int, operand=Word)

#: A warp's search for a state that repeats: see repeats.py.
Search = cython.struct(
    probes_left=cython.int,
    probes_made=cython.int,
    repeats=cython.bint,
    moved=cython.bint,  # past a barrier, since the search began
    has_woken=cython.bint,  # lanes, since the last probe
    remembered=Bits,
    # A bit for each buffer that steers its loops, and for each that it writes.
    steered_by=Bits,
    written=Bits,
)

#: Bytes that one lane names.
Range = cython.struct(pointer=Word, size=Word, alignment=Word)

#: A buffer as an SM sees it.
Region = cython.struct(start=Word, pointer=Word, size=Word, space=cython.int)
#: Memory that a program has allocated: its pointer, its address, and where the host keeps it.
AllocationRow = cython.struct(pointer=Word, start=Word, size=Word, bytes=Bytes, is_writable=Word)

#: One memory instruction of one warp: all that it takes to perform it.
Access = cython.struct(
    step=cython.pointer[Step],
    offsets=cython.uchar[32],  # of each lane within its line
    # Those whose step has constant data end here.
    lanes=Mask,
    padding=cython.uchar[52],  # in a Payload, with the next field to a new cache line of the host
    owner=cython.p_void,  # what an SM keeps for a `cp.async`
    # Most others need, and get, only the first 128 bytes from here.
    data=cython.uchar[512],  # each lane's operand, and then its result
    expected=cython.uchar[512],  # what a CAS compares with
)

#: Touched lines are numbered from 1, in the order in which they were first touched.
TouchedLine = cython.struct(number=cython.uint, line=LineNumber)

#: The lines of one access, each with the words that are touched and its first lane.
AccessLines = cython.struct(
    count=cython.int,
    lines=LineNumber[32],
    words=Mask[32],
    lanes=cython.uchar[32],
    guesses=cython.uchar[256],  # by a line's hash, its place if it has one
)

#: What a census has counted for one block.
BlockCounts = cython.struct(
    slots=cython.double,
    pauses=cython.double,  # instructions of `work`, and nanoseconds of sleep
    # Requests to global memory, and their sectors.
    reads=cython.double,
    stores=cython.double,
    atomics=cython.double,
    sectors=cython.double,
    collisions=cython.double,  # lanes that share a bank of shared memory
    # Requests by where their lines lie.
    hot=cython.double,
    near=cython.double,
    far=cython.double,
    trips=cython.double,  # of its longest loop that skips passes
)

#: And for one instruction. All but `real_runs` count the skipped passes too.
StepCounts = cython.struct(
    real_runs=cython.double,
    runs=cython.double,
    requests=cython.double,
    pauses=cython.double,
    trips=cython.double,  # of its loop, added up over `runs`
    address=cython.double,  # the latest
)
