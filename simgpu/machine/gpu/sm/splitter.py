"""Splits an access into the requests that the load/store unit serves."""

import cython

from simgpu.machine.engine.policies import policy
from simgpu.spec.gpu import Gpu

if not cython.compiled:
    from simgpu.machine.engine.arena import Arena, Pool
    from simgpu.machine.engine.builtins import lowest_bit
    from simgpu.machine.engine.types import Mask, Words
    from simgpu.machine.execution.constants import GLOBAL, LANES, LINE_BITS, LINE_BYTES, REMOTE
    from simgpu.machine.execution.copies.small import LANDING
    from simgpu.machine.execution.kinds import is_atomic
    from simgpu.machine.execution.roles import SMALL_COPY
    from simgpu.machine.execution.values.places import list_places
    from simgpu.machine.gpu.network.addresses import AddressMap
    from simgpu.machine.gpu.sm.banks import count_groups, count_passes, lanes_tried
    from simgpu.machine.gpu.sm.coalescing.interface import Coalescing
    from simgpu.machine.gpu.sm.grouping import group_lanes
    from simgpu.machine.gpu.sm.structs import Split
    from simgpu.machine.gpu.sm.tuning.patterns import pattern_of
    from simgpu.machine.gpu.sm.wavefronts import ConstantCache, Wavefronts
    from simgpu.machine.protocol.messages import Payload


@cython.final
@cython.no_gc
@cython.cclass
class Splitter:
    splits: Pool
    coalescing: Coalescing
    request_bits: cython.int
    addresses: AddressMap
    bank_count: cython.int
    pairs_share: cython.bint
    wavefronts: Wavefronts
    constants: ConstantCache

    def __init__(self, arena: Arena, gpu: Gpu, addresses: AddressMap) -> None:
        self.splits = arena.pool(cython.sizeof(Split))
        self.coalescing, self.addresses = policy(gpu.load_store, "coalescing"), addresses
        self.request_bits = lowest_bit(gpu.load_store.request_bytes)
        self.bank_count, self.pairs_share = gpu.shared_memory.banks, gpu.shared_memory.pairs_share
        self.wavefronts, self.constants = Wavefronts(gpu), ConstantCache(arena, gpu)

    @cython.cfunc
    @cython.inline
    def split(
        self, payload: cython.pointer[Payload], lanes: Mask, addresses: Words
    ) -> cython.pointer[Split]:
        split = cython.cast(cython.pointer[Split], self.splits.take())
        split.step, split.payload, split.issued = payload.access.step, payload, payload.issued
        split.lanes, split.space, split.count, split.served = lanes, payload.space, 0, 0
        if payload.space == GLOBAL:
            self.split_globally(split, addresses)
        elif payload.space == REMOTE:
            split_remotely(split, addresses)
        else:
            self.split_by_banks(split, addresses)
        payload.unfinished = payload.request_count = split.count
        return split

    @cython.cfunc
    @cython.inline
    def split_globally(self, split: cython.pointer[Split], addresses: Words) -> cython.void:
        offsets = split.payload.access.offsets
        for lane in range(LANES):
            offsets[lane] = addresses[lane] & (LINE_BYTES - 1)
        self.coalescing.coalesce(split, addresses, self.request_bits)
        split.payload.traced_lane = lowest_bit(split.requests[split.count - 1].lanes)
        split.step.tally.lookups += split.count
        for number in range(split.count):
            split.requests[number].home = self.addresses.home(split.requests[number].line)
        if split.step.is_constant:
            self.constants.time_load(split, addresses)
        elif split.step.cached:
            self.wavefronts.time_load(split, addresses)
        if cython.unlikely(split.step.role == SMALL_COPY):
            split.passes = self.landing_passes(split)

    @cython.cfunc
    def landing_passes(self, split: cython.pointer[Split]) -> cython.int:
        """Those of a `cp.async` into the banks. One that bypasses L1 pays only for conflicts."""
        passes = count_passes(split, LANDING.addresses, self.bank_count, False)
        if split.step.cached:
            return passes
        return passes - count_groups(split, LANDING.addresses, self.bank_count, False)

    @cython.cfunc
    def split_by_banks(self, split: cython.pointer[Split], addresses: Words) -> cython.void:
        places = list_places(split.places, addresses, split.lanes)
        pattern = pattern_of(split, places, self.bank_count, self.pairs_share)
        split.tried = lanes_tried(split, places, self.bank_count)
        if split.step.banked_bytes:
            split.passes = pattern.fewest if split.step.spins else pattern.passes
            split.step.tally.replays += split.passes - pattern.fewest
        else:
            split.passes = 0


@cython.cfunc
def split_remotely(split: cython.pointer[Split], addresses: Words) -> cython.void:
    for lane in range(LANES):
        split.payload.access.offsets[lane] = addresses[lane] & (LINE_BYTES - 1)
    group_lanes(split, addresses, split.lanes, LINE_BITS, is_atomic(split.step.kind))
    split.step.tally.lookups += split.count
