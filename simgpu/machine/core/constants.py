"""Sizes that no config changes, and the kinds of packet."""

import cython
from cython.cimports.libc.math import llrint

TICK_BITS = cython.declare(cython.const[cython.int], 10)
#: Fine enough for the other clock domains to be within 0.05% of their rate.
TICKS_PER_CYCLE = cython.declare(cython.const[cython.longlong], 1 << 10)
NEVER = cython.declare(cython.const[cython.longlong], 1 << 62)
NO_TIME = int(NEVER)  # the same, for plain Python
NONE = cython.declare(cython.const[cython.int], -1)

LANES = cython.declare(cython.const[cython.int], 32)
HALF_WARP = cython.declare(cython.const[cython.int], 16)
ALL_LANES = cython.declare(cython.const[cython.uint], 0xFFFF_FFFF)
ONE = cython.declare(cython.const[cython.ulonglong], 1)
WORD_BITS = cython.declare(cython.const[cython.int], 64)
BYTE_BITS = cython.declare(cython.const[cython.int], 8)

LINE_BITS = cython.declare(cython.const[cython.int], 7)
LINE_BYTES = cython.declare(cython.const[cython.int], 128)
SECTOR_BITS = cython.declare(cython.const[cython.int], 5)
SECTOR_BYTES = cython.declare(cython.const[cython.int], 32)
SECTORS = cython.declare(cython.const[cython.int], 4)
ALL_SECTORS = cython.declare(cython.const[cython.uint], 0b1111)
#: Banks, locks and masks of written data work in words of this size.
BANK_BYTES = cython.declare(cython.const[cython.int], 4)
WORDS_PER_LINE = cython.declare(cython.const[cython.int], 32)
#: A page is 2 MiB.
PAGE_LINE_BITS = cython.declare(cython.const[cython.int], 14)

# From an SM toward a slice.
LOAD = cython.declare(cython.const[cython.int], 0)
FETCH = cython.declare(cython.const[cython.int], 1)  # whole sectors, for a cache to keep
STORE = cython.declare(cython.const[cython.int], 2)
REDUCE = cython.declare(cython.const[cython.int], 3)
ATOMIC = cython.declare(cython.const[cython.int], 4)
# From a slice to a controller.
READ = cython.declare(cython.const[cython.int], 5)
WRITE = cython.declare(cython.const[cython.int], 6)
MODIFY = cython.declare(cython.const[cython.int], 7)  # a read, and a write straight after it
PATCH = cython.declare(cython.const[cython.int], 8)  # a write, and a read that goes with others

#: Of each memory instruction: one for each pairing of an even or odd block and warp.
GLIMPSES = cython.declare(cython.const[cython.int], 4)

GLOBAL = cython.declare(cython.const[cython.int], 0)
SHARED = cython.declare(cython.const[cython.int], 1)
LOCAL = cython.declare(cython.const[cython.int], 2)
MERGED = cython.declare(cython.const[cython.int], 3)  # global, and really a MergedStore


@cython.ccall
def to_ticks(cycles: cython.double) -> cython.longlong:
    return llrint(cycles * TICKS_PER_CYCLE)


@cython.ccall
def to_cycles(ticks: cython.double) -> cython.double:
    return ticks / TICKS_PER_CYCLE
