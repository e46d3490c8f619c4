"""Facts about machine instructions, measured on an H200: their pipes and their latencies."""

from simgpu.kernel.operations import Pipe

_MNEMONICS = {
    Pipe.INTEGER: (
        "IADD3 IADD IABS IMNMX VIMNMX VIMNMX3 VIADDMNMX ISETP LEA LOP3 PLOP3 SHF SGXT BMSK PRMT "
        "SEL FSEL FSET FSETP FMNMX HMNMX2 MOV P2R R2P I2FP F2FP F2IP VOTE VABSDIFF VABSDIFF4"
    ),
    Pipe.MULTIPLY: "IMAD IMUL IDP VIADD",
    Pipe.FLOAT: "FADD FMUL FFMA HADD2 HMUL2 HFMA2 HSET2 HSETP2",
    Pipe.DOUBLE: "DADD DMUL DFMA DSETP",
    Pipe.SPECIAL: "MUFU F2F F2I I2F FRND POPC FLO BREV FCHK",
    Pipe.LOAD_STORE: (
        "SHFL REDUX MATCH LDS STS LDG STG LD ST LDL STL LDSM STSM LDGSTS ATOMS ATOMG ATOM REDG RED"
    ),
}
_PIPES = {name: pipe for pipe, names in _MNEMONICS.items() for name in names.split()}
_WIDE_PRODUCTS = ("IMAD.WIDE", "IMAD.HI")
_TWO_PASSES = (*_WIDE_PRODUCTS, "REDUX")

ACCESSES = frozenset(["LDS", "STS", "LDG", "STG", "LD", "ST", "LDL", "STL", "SHFL"])
FAR_ACCESSES = frozenset(["LDG", "LD", "ATOMG", "ATOM"])
TRANSFERS = frozenset(["BRA", "BRX", "EXIT", "RET", "CALL"])

#: In cycles, of those whose result is not timed by a stall count.
_LATENCIES = {"REDUX": 42, "SHFL": 24, "MATCH": 40, "S2UR": 30, "DEPBAR": 0, "BAR": 0, "MEMBAR": 0}
_SPECIAL_LATENCY, _OTHER_LATENCY = 17, 23
#: Until such an instruction has read its operands, so that their registers can be written again.
OPERAND_READ_CYCLES = 12
#: Added to a branch's stall count if it is taken, and to its scheduler's time.
TAKEN_CYCLES, TAKEN_CONFLICT_CYCLES = 6, 1.4
#: These take a warp every other cycle at best, straight from the scheduler.
HALF_RATE_PIPES = (Pipe.INTEGER, Pipe.MULTIPLY, Pipe.DOUBLE)
HALF_RATE_CYCLES = 2
_WIDE_PRODUCT_CYCLES = 3


def pipe_of(name: str) -> tuple[Pipe | None, int]:
    """The pipe of an instruction such as IMAD.WIDE, and how many passes it takes there."""
    return _PIPES.get(name.partition(".")[0]), 1 + name.startswith(_TWO_PASSES)


def latency_of(name: str) -> int:
    usual = _SPECIAL_LATENCY if pipe_of(name)[0] is Pipe.SPECIAL else _OTHER_LATENCY
    return _LATENCIES.get(name.partition(".")[0], usual)


def issue_cycles(name: str) -> int:
    return _WIDE_PRODUCT_CYCLES if name.startswith(_WIDE_PRODUCTS) else 1


def lane_bytes(name: str) -> int:
    """Of an access such as LDS.128, if that is a word or more."""
    return 16 if ".128" in name else 8 if ".64" in name else 4
