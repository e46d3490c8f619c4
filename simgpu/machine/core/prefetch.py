"""Asking the host to bring memory into its cache ahead of use."""

import cython

if not cython.compiled:
    from simgpu.machine.core.builtins import start_prefetch
    from simgpu.machine.core.structs import Bytes, OnePointer

HOST_LINE_BYTES = cython.declare(cython.const[cython.longlong], 64)
#: A burst of prefetches into the first level overflows its buffers, and some hosts drop the rest.
SECOND_LEVEL = cython.declare(cython.const[cython.int], 2)
#: Writing here gives a prefetch an effect. GCC drops calls of a function that seems to have none.
last_prefetched = cython.declare(OnePointer)


@cython.cfunc
@cython.inline
def prefetch(place: cython.p_void) -> cython.void:
    last_prefetched[0] = place
    start_prefetch(place, False, SECOND_LEVEL)


@cython.cfunc
@cython.inline
def prefetch_bytes(start: cython.p_void, size: cython.int) -> cython.void:
    for line in range((size + HOST_LINE_BYTES - 1) // HOST_LINE_BYTES):
        prefetch(cython.cast(Bytes, start) + line * HOST_LINE_BYTES)
