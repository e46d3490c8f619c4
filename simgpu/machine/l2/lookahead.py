"""Asks the host to fetch what a slice is about to touch. It changes no result, only the speed.

A request follows a chain of pointers through memory far larger than the host's caches. Taking each
step for a whole batch of requests lets those cache misses overlap.
"""

import cython

if not cython.compiled:
    from simgpu.machine.core.builtins import lowest_bit
    from simgpu.machine.core.constants import FETCH, NONE, STORE
    from simgpu.machine.core.link import Link
    from simgpu.machine.core.prefetch import HOST_LINE_BYTES, prefetch
    from simgpu.machine.core.structs import (
        Bytes,
        Count,
        LaneInts,
        LanePointers,
        Packet,
        Time,
        Waiter,
    )
    from simgpu.machine.l2.hot_spots import HotSpots, bucket_of
    from simgpu.machine.memory.addresses import AddressMap
    from simgpu.machine.memory.backing import Backing
    from simgpu.machine.memory.cache import Cache
    from simgpu.machine.values.accesses import access_of, fetch_of

BATCH_SIZE = cython.declare(cython.const[cython.int], 32)
SMALLEST_BATCH = cython.declare(cython.const[cython.int], 12)
FIRST_HALF_SECTORS = cython.declare(cython.const[cython.int], 0b0011)


@cython.cfunc
def look_ahead(
    link: Link,
    from_sms: cython.bint,
    horizon: Time,
    cache: Cache,
    addresses: AddressMap,
    backing: Backing,
    hot_spots: HotSpots,
) -> cython.void:
    packets = cython.declare(LanePointers)
    slots = cython.declare(LaneInts)
    link.foresee_receiving()
    count: cython.int = 0
    number: Count = link.served
    batch = min(BATCH_SIZE, max(SMALLEST_BATCH, link.served_before + link.pace - number))
    while number < min(link.sent, link.served + batch) and link.at(number).time < horizon:
        packet = link.at(number)
        number += 1
        if not (from_sms and packet.far and packet.kind >= STORE):
            packets[count], slots[count] = packet, cache.set_of(addresses.local_line(packet.line))
            prefetch(cache.tags + slots[count])
            prefetch(cache.stamps + slots[count])
            if cache.was_missing:
                prefetch(cache.dirty_ways(slots[count]))
            prefetch(packet.payload)
            prefetch(hot_spots.lines + bucket_of(packet.line))
            count += 1
    link.foreseen, cache.was_missing = number, False
    for i in range(count):
        packet = cython.cast(cython.pointer[Packet], packets[i])
        slots[i] = expect_line(packet, slots[i], cache, backing)
    for i in range(count):
        if slots[i] != NONE:
            expect_bytes(
                cython.cast(cython.pointer[Packet], packets[i]), cache.lines[slots[i]].bytes
            )


@cython.cfunc
@cython.inline
def expect_line(
    packet: cython.pointer[Packet], first: cython.int, cache: Cache, backing: Backing
) -> cython.int:
    if packet.kind != FETCH:
        access = access_of(packet)
        operands = access.data + lowest_bit(packet.lanes) * access.step.lane_bytes
        prefetch(operands)
        if packet.sectors > FIRST_HALF_SECTORS and packet.sectors & FIRST_HALF_SECTORS:
            prefetch(operands + HOST_LINE_BYTES)
    slot = cache.find(first, packet.line)
    if slot == NONE:
        cache.was_missing = True
        backing.expect(packet.line)
        prefetch(cache.lines + cache.victim(first))
        if packet.kind >= STORE and cache.dirty_ways(first)[0]:
            prefetch(cache.lines + cache.oldest_dirty(first))
    else:
        prefetch(cache.lines + slot)
    return slot


@cython.cfunc
@cython.inline
def expect_bytes(packet: cython.pointer[Packet], line: Bytes) -> cython.void:
    prefetch(line + (0 if packet.sectors & FIRST_HALF_SECTORS else HOST_LINE_BYTES))
    prefetch(line + (HOST_LINE_BYTES if packet.sectors > FIRST_HALF_SECTORS else 0))


@cython.cfunc
def foresee_fills(link: Link, horizon: Time, cache: Cache, addresses: AddressMap) -> cython.void:
    end: Count = link.served
    while end < link.sent and link.at(end).time < horizon:
        fill = link.at(end)
        prefetch(cython.address(fetch_of(fill).first))
        prefetch(cache.tags + cache.set_of(addresses.local_line(fill.line)))
        end += 1
    for number in range(link.served, end):
        fill = link.at(number)
        prefetch(fetch_of(fill).cause)
        prefetch(cache.lines + cache.find(cache.set_of(addresses.local_line(fill.line)), fill.line))
    for number in range(link.served, end):
        prefetch(
            cython.cast(cython.pointer[Waiter], fetch_of(link.at(number)).cause).packet.payload
        )
