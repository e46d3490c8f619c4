# cython: language_level=3, infer_types=True, cdivision=True, boundscheck=False, wraparound=False
# cython: legacy_implicit_noexcept=True, auto_pickle=False, binding=False
"""The compiled part of the machine: ordinary Python files, built as one so that calls are direct.

A `cfunc` cannot raise, so it records a fault as data and never calls Python code.
"""

cdef extern from *:
    const char* SOURCE_DIGEST
    int lowest_bit "__builtin_ctzll" (unsigned long long) noexcept
    int leading_zeros "__builtin_clzll" (unsigned long long) noexcept
    int count_bits "__builtin_popcountll" (unsigned long long) noexcept
    void start_prefetch "__builtin_prefetch" (const void*, int, int) noexcept

cdef enum:
    SECOND_LEVEL = 2  # of the host's caches. Clang takes only a true constant for it.

ctypedef void (*LaneFunction)(long long*, long long*, long long*, long long*, int) noexcept

BUILT_FROM = SOURCE_DIGEST.decode()

include "core/structs.py"
include "core/constants.py"
include "core/prefetch.py"
include "core/arena.py"
include "core/heap.py"
include "core/foresight.py"
include "core/clock.py"
include "core/tracer.py"
include "core/meter.py"
include "core/link.py"
include "core/acks.py"
include "core/gate.py"

include "values/formats.py"
include "values/integers.py"
include "values/floats.py"
include "values/collectives.py"
include "values/linear.py"
include "values/atomics.py"
include "values/accesses.py"
include "values/actions.py"
include "values/latencies.py"
include "values/code.py"
include "values/initial.py"

include "memory/addresses.py"
include "memory/backing.py"
include "memory/cache.py"
include "memory/misses.py"

include "interconnect/tlb.py"
include "interconnect/backlog.py"
include "interconnect/crossbar.py"

include "dram/controller.py"

include "l2/alu.py"
include "l2/atomic_line.py"
include "l2/stores.py"
include "l2/hot_spots.py"
include "l2/ports.py"
include "l2/write_backs.py"
include "l2/slice.py"
include "l2/lookahead.py"
include "l2/tagged.py"
include "l2/cached.py"
include "l2/paired.py"
include "l2/uncached.py"
include "l2/open.py"

include "sm/kernel.py"
include "sm/paths.py"
include "sm/warp.py"
include "sm/repeats.py"
include "sm/glimpses.py"
include "sm/block.py"
include "sm/fault.py"
include "sm/coalescer.py"
include "sm/locator.py"
include "sm/banks.py"
include "sm/agenda.py"
include "sm/fences.py"
include "sm/splitter.py"
include "sm/accesses.py"
include "sm/write_buffer.py"
include "sm/port.py"
include "sm/l1.py"
include "sm/load_store.py"
include "sm/scoreboard.py"
include "sm/issue.py"
include "sm/lookahead.py"
include "sm/host.py"
include "sm/sm.py"
include "sm/probes.py"
include "sm/dispatcher.py"
