"""The keys of a GPU config. Cycles are SM cycles; clocks are those of the component itself.

A new key needs a default, so that stored configs still open: here if one suits every chip, and
otherwise in configs/defaults/generations.yaml. A key that goes is listed in `migration`.
"""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from simgpu.spec.keys import Policy, Role

Units = Annotated[int, Field(ge=1, le=4096)]
Depth = Annotated[int, Field(ge=1, le=65536), Role.QUEUE]
Buffering = Annotated[int, Field(ge=0, le=65536), Role.QUEUE]
Bytes = Annotated[int, Field(ge=0, le=2**32)]
Megahertz = Annotated[float, Field(ge=1, le=100_000)]
Delay = Annotated[float, Field(ge=0, le=1_000_000)]
Latency = Annotated[Delay, Role.LATENCY]
Rate = Annotated[float, Field(ge=0.001, le=1_000_000)]
Replacement = Annotated[str, Policy("gpu/cache/replacement")]
Granule = Literal[32, 64, 128]

ANY_SECTORS = 2**20


def power_of_two(number: int) -> int:
    if number.bit_count() != 1:
        raise ValueError("should be a power of two")
    return number


class Block(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Sm(Block):
    count: Units = Field(description="Streaming multiprocessors")
    clock_mhz: Megahertz = Field(description="The clock that `clock()` and all cycles count")
    tensor_clock_share: Annotated[float, Field(ge=0.5, le=1)] = Field(
        description="What is left of that clock in a run that uses tensor cores"
    )
    max_warps: Units = Field(description="Resident warps per SM")
    max_blocks: Units = Field(description="Resident blocks per SM")
    max_threads_per_block: Units = Field(description="The largest block")
    registers: Annotated[int, Field(ge=1)] = Field(description="32-bit registers per SM")
    lockstep: bool = Field(description="Whether lanes that leave a loop must wait at its end")
    spins_per_turn: Units = Field(
        description="Without lockstep: passes of a spin loop before waiting lanes get a turn"
    )


class Issue(Block):
    schedulers: Units = Field(description="Warp schedulers per SM")
    warp_scheduler: Annotated[str, Policy("gpu/sm/warp_scheduler")] = Field(
        default="greedy", description="How long a warp keeps its scheduler"
    )
    costs: Literal["machine_code", "estimates"] = Field(
        default="machine_code",
        description="Where a CUDA or PTX kernel's costs come from, if ptxas can assemble it",
    )
    slot_cycles: Rate = Field(
        description="A scheduler's time per instruction, where costs are estimates"
    )
    machine_slot_cycles: Rate = Field(
        default=1, description="A scheduler's time per instruction of machine code"
    )
    alu_latency_cycles: Delay = Field(
        description="From an arithmetic instruction until its result can be used"
    )
    tensor_latency_cycles: Delay = Field(
        default=18, description="From when an `mma` leaves its pipe until its result can be used"
    )
    warpgroup_latency_cycles: Delay = Field(
        default=50, description="From when a `wgmma` leaves its pipe until its result can be used"
    )
    predicate_latency_cycles: Delay = Field(
        description="Added to an arithmetic result's latency when a branch uses it"
    )
    branch_cycles: Delay = Field(description="From a taken branch to the next instruction")
    loop_test_cycles: Delay = Field(
        default=0, description="From the last global result in a loop's pass to its branch"
    )
    reconvergence_cycles: Delay = Field(
        default=0, description="Added to a forward branch on which lanes could disagree"
    )
    divergence_cycles: Delay = Field(
        default=0, description="Added to any branch on which lanes do disagree"
    )
    operand_read_cycles: Delay = Field(
        description="How long a memory instruction holds its registers"
    )
    address_instructions: Annotated[int, Field(ge=0, le=64)] = Field(
        description="Instructions that turn an index of kernel code into a global address"
    )
    address_latency_cycles: Delay = Field(
        description="From an index of kernel code until its global access can issue"
    )
    shared_address_instructions: Annotated[int, Field(ge=0, le=64)] = Field(
        default=1, description="Instructions that turn such an index into a shared or local address"
    )
    clock_read_cycles: Delay = Field(default=0, description="Added to each reading of the clock")
    barrier_cycles: Delay = Field(description="From the last arrival at a barrier to the release")
    barrier_arrival_cycles: Latency = Field(description="A barrier's time to count one warp")
    sleep_tick_ns: Annotated[int, Field(ge=0, le=1_000_000)] = Field(
        description="The finest step of the timer that ends sleeps; 0 if they are exact"
    )
    fence_cycles: Latency = Field(description="The least time that a fence takes")
    fence_drain_cycles: Latency = Field(
        default=0,
        description="From the end of the SM's writes to the end of a fence that waits for them",
    )
    system_fence_cycles: Latency = Field(
        description="The least time that a fence takes at system scope"
    )
    fence_flushes: bool = Field(
        default=False,
        description="Whether a fence also makes a round trip to each slice used since the last",
    )


class Pipes(Block):
    integer_lanes: Rate = Field(description="Integer sums, logic and comparisons per SM and cycle")
    multiply_lanes: Rate = Field(description="32-bit integer products per SM and cycle")
    float_lanes: Rate = Field(description="Operations on f32, or on pairs of f16, per SM and cycle")
    double_lanes: Rate = Field(description="Operations on f64 per SM and cycle")
    special_lanes: Rate = Field(
        description="Special functions, conversions and bit counts per SM and cycle"
    )
    tensor_lanes: Rate = Field(
        description="Multiply-adds of `mma` and `wmma` per SM and cycle, on f16 with f16 sums"
    )
    tensor_single_lanes: Rate = Field(
        description="Multiply-adds of `mma` and `wmma` per SM and cycle, on f16 with f32 sums"
    )
    tensor_double_lanes: Rate = Field(
        description="Multiply-adds of `mma` and `wmma` per SM and cycle, on f64"
    )
    warpgroup_lanes: Rate = Field(
        default=2048, description="Multiply-adds of `wgmma` per SM and cycle, on f16"
    )
    load_store_lanes: Rate = Field(description="Lanes of accesses and shuffles per SM and cycle")


class Dispatch(Block):
    start_cycles: Latency = Field(
        description="The wait before the first kernel can use its arguments"
    )
    launch_cycles: Delay = Field(description="From the end of a kernel to the start of the next")
    block_cycles: Delay = Field(
        description="The dispatcher's time for each block. It takes one at a time"
    )
    hand_out_cycles: Delay = Field(
        default=0,
        description="If not 0, blocks start this far apart, and take `block_cycles` as they end",
    )
    latency_cycles: Annotated[float, Field(ge=1, le=1_000_000), Role.LATENCY] = Field(
        description="From the dispatcher to an SM, and back"
    )
    warp_cycles: Delay = Field(description="The time between the starts of a block's warps")
    sm_start_cycles: Delay = Field(
        default=0, description="Added to `block_cycles` for each SM's first block of a kernel"
    )
    in_waves: bool = Field(
        default=False, description="Whether a full chip takes no more blocks until it is idle"
    )
    jitter_cycles: Delay = Field(description="A warp starts up to this late, by the seed")


class LoadStore(Block):
    coalescing: Annotated[str, Policy("gpu/sm/coalescing")] = Field(
        description="How a warp's lanes become requests"
    )
    request_bytes: Granule = Field(
        description="With `coalescing: line`, the most that one request covers"
    )
    queue_depth: Depth = Field(description="Warp instructions waiting for the load/store unit")
    request_cycles: Rate = Field(description="The load/store unit's time per request")
    cas_cycles: Delay = Field(
        default=0, description="Its time per request of a CAS, if that is longer"
    )
    return_cycles: Delay = Field(
        description="The time that a word for each lane takes on a scheduler's path from L1"
    )
    result_cycles: Delay = Field(
        default=0,
        description="Added after an instruction's last reply, for each request but the first",
    )
    write_buffer_lines: Annotated[int, Field(ge=0, le=64)] = Field(
        default=0, description="Lines in which stores merge before they leave the SM"
    )
    write_hold_cycles: Delay = Field(
        default=0, description="The write buffer empties once no write has come for this long"
    )
    write_merge_cycles: Delay = Field(
        default=0, description="The unit's time to merge a warp's store to one line"
    )
    indivisible_bytes: Literal[4, 8, 16] = Field(
        default=16, description="A lane's wider load or store goes in parts, and so can tear"
    )


class SharedMemory(Block):
    size_bytes: Bytes = Field(description="Shared memory per SM")
    banks: Literal[16, 32] = Field(description="Banks of 4 bytes; 16 serve a half-warp at a time")
    latency_cycles: Latency = Field(description="The latency of a load with no bank conflict")
    pass_cycles: Rate = Field(
        description="The time of one pass, which serves a word from every bank"
    )
    atomic_pass_cycles: Rate = Field(description="The time of one pass of an atomic")
    pairs_share: bool = Field(description="Whether wide loads go twice as fast if lanes pair up")
    cas_passes: Units = Field(
        default=1, description="How many atomic passes one pass of a compare-and-swap takes"
    )
    atomic_latency_cycles: Latency = Field(
        default=0, description="What an atomic adds to a load's latency"
    )


class L1(Block):
    size_bytes: Bytes = Field(description="L1 per SM; 0 if global loads are never cached there")
    unified_bytes: Bytes = Field(
        description="The size of the array that L1 shares with shared memory; 0 if it has its own"
    )
    tag_banks: Literal[1, 2, 4] = Field(description="Lines that L1 can look up at once")
    on_write: Literal["drop", "update", "allocate"] = Field(
        description="What a plain store does to its line in L1. `allocate` also brings one in"
    )
    ways: Annotated[int, Field(ge=1, le=64)] = Field(description="Lines per set")
    replacement: Replacement = Field(default="lru", description="Which line a full set evicts")
    latency_cycles: Latency = Field(description="The latency of a hit")
    fetch_bytes: Granule = Field(description="A miss fetches aligned pieces of this size")
    misses: Depth = Field(description="Requests that may wait for a fetch")


class ConstantCache(Block):
    size_bytes: Bytes = Field(description="The constant cache of one SM")
    address_cycles: Delay = Field(
        description="The cache's time for each different address among a warp's lanes"
    )
    address_latency_cycles: Latency = Field(
        description="Added to a load's latency for each such address but the first"
    )
    miss_cycles: Delay = Field(description="The cache's time for each line that it lacks")
    miss_latency_cycles: Latency = Field(description="Added to a load's latency if it misses")
    cold_cycles: Latency = Field(
        description="The wait when a kernel first uses each 256 bytes of constants as operands"
    )


class CopyEngine(Block):
    """From compute capability 9.0. The defaults are an H200's."""

    latency_cycles: Latency = Field(default=30, description="From a bulk copy to its first request")
    lane_cycles: Delay = Field(
        default=50, description="A warp's time to start the copy of each lane but the first"
    )
    copy_cycles: Delay = Field(default=3, description="The engine's time for each copy")
    request_cycles: Rate = Field(
        default=1, description="The engine's time for each cache line of each row of a copy"
    )
    queue_depth: Depth = Field(
        default=32, description="Copies of one warp that may wait for the engine"
    )
    requests: Depth = Field(default=1024, description="Reads that the engine may have under way")
    map_latency_cycles: Latency = Field(
        default=110, description="The wait at a tensor map's first use"
    )
    try_wait_cycles: Annotated[float, Field(ge=1, le=1_000_000)] = Field(
        default=7750, description="The longest that a warp sleeps in `mbarrier.try_wait`"
    )


class SmNetwork(Block):
    """Between the blocks of a cluster. The defaults are an H200's."""

    latency_cycles: Annotated[float, Field(ge=2, le=100_000), Role.LATENCY] = Field(
        default=82, description="One way, from one SM to another"
    )
    bytes_per_cycle: Rate = Field(
        default=21, description="The rate of an SM's link to other SMs, each way"
    )
    queue_depth: Depth = Field(default=16, description="Packets waiting at each end of a link")


class InstructionCache(Block):
    size_bytes: Bytes = Field(description="The instruction cache of one SM")
    instruction_cycles: Delay = Field(
        description="The time to fetch each instruction that the cache lacks"
    )


class Interconnect(Block):
    latency_cycles: Annotated[float, Field(ge=2, le=100_000), Role.LATENCY] = Field(
        description="One way, between an SM and a slice"
    )
    queue_depth: Depth = Field(description="Packets waiting at each input of the crossbar")
    blocked_flits: Depth = Field(
        default=1,
        description="An SM's requests can pass its blocked ones until this many flits wait",
    )
    clock_mhz: Megahertz = Field(description="The crossbar's clock")
    headers_beside_data: bool = Field(
        default=False, description="Whether a request's header has wires of its own"
    )
    sm_request_bytes_per_cycle: Rate = Field(
        description="The rate at which an SM can send requests"
    )
    sm_reply_bytes_per_cycle: Rate = Field(description="The rate at which an SM can take replies")
    slice_request_bytes_per_clock: Rate = Field(
        description="The rate at which a slice can take requests"
    )
    slice_reply_bytes_per_clock: Rate = Field(
        description="The rate at which a slice can send replies"
    )
    queue_flits: Buffering = Field(
        default=0, description="A limit in flits on an SM's queue at the crossbar; 0 for none"
    )
    output_buffer_packets: Buffering = Field(
        default=0, description="Requests that the crossbar holds for each slice"
    )
    output_buffer_flits: Buffering = Field(
        default=0,
        description="A limit in flits on what the crossbar holds for each slice; 0 for none",
    )
    latency_spread_cycles: Latency = Field(
        default=0, description="The farthest SM's way is this much longer than the nearest's"
    )
    cluster_map: str = Field(
        default="",
        pattern=r"^[\w-]*$",
        description="Measured clusters in configs/maps, used if the SM count matches",
    )
    sms_per_cluster: Units = Field(
        description="SMs that share one port, and so form a cluster (a GPC or a TPC)"
    )
    cluster_parts: Annotated[int, Field(ge=0, le=4096)] = Field(
        default=0,
        description="Groups in a cluster (CPCs) that a busy slice serves in turn; 0 for each SM",
    )
    cluster_request_bytes_per_clock: Rate = Field(
        description="The rate at which a cluster can send requests"
    )
    cluster_reply_bytes_per_clock: Rate = Field(
        description="The rate at which a cluster can take replies"
    )
    reads_apart: bool = Field(
        default=False, description="Whether reads leave a cluster apart from its port and trunks"
    )
    cluster_trunks: Annotated[int, Field(ge=0, le=4096)] = Field(
        default=0,
        description="Ways out of a cluster, each of which leads to some of the slices; 0 for none",
    )
    branch_bytes_per_clock: Rate = Field(
        default=32, description="The rate from a trunk to one slice"
    )
    trunk_wait_clocks: Delay = Field(
        default=0, description="How long a request can wait in a trunk without holding up its SM"
    )


class Tlb(Block):
    reach_bytes: Annotated[int, Field(ge=2**21, le=2**40)] = Field(
        description="Memory that the last-level TLB covers"
    )
    miss_cycles: Latency = Field(description="The time of a page walk")
    walkers: Units = Field(description="Page walks that can be under way at once")
    micro_pages: Annotated[int, Field(ge=0, le=2**20)] = Field(
        default=0, description="Pages in the micro-TLB of each part of a cluster; 0 for none"
    )
    micro_miss_cycles: Delay = Field(
        default=1, description="The least time between two misses of a micro-TLB"
    )


class L2(Block):
    slices: Units = Field(
        description="The parts of L2. With no L2 there is one, of size 0, per DRAM channel"
    )
    size_bytes: Bytes = Field(description="The size of all slices together")
    queue_depth: Depth = Field(description="Requests waiting at a slice")
    clock_mhz: Megahertz = Field(description="A slice looks up one request per clock")
    ways: Annotated[int, Field(ge=1, le=64)] = Field(description="Lines per set")
    replacement: Replacement = Field(default="lru", description="Which line a full set evicts")
    reserved_share: Annotated[float, Field(ge=0, le=0.9)] = Field(
        default=0, description="The share of L2 that holds other things than a kernel's data"
    )
    dirty_ways: Annotated[int, Field(ge=1, le=64)] = Field(
        description="Dirty lines that a set may hold before the oldest is written back"
    )
    partial_ways: Annotated[int, Field(ge=0, le=64)] = Field(
        default=0,
        description="Lines with a partly stored sector that a set may hold; 0 for no limit",
    )
    patch_write_cycles: Latency = Field(
        default=0,
        description="How long such a line takes no store, once it has been completed from DRAM",
    )
    latency_cycles: Latency = Field(description="The latency of a hit, within the slice")
    fetch_bytes: Granule = Field(description="An SM's miss fetches aligned pieces of this size")
    misses: Depth = Field(description="Requests per slice that may wait for a fetch")
    write_back_batch: Annotated[int, Field(ge=1, le=1024)] = Field(
        default=1, description="Write-backs that a slice gathers before it sends them to DRAM"
    )
    store_sector_clocks: Delay = Field(default=0, description="A slice's time per stored sector")
    repeated_store_clocks: Delay = Field(
        default=0, description="The least time between successive stores to one line"
    )
    store_lock_clocks: Delay = Field(
        default=0,
        description="The least time between stores to one line, if others came between them",
    )
    store_wait_clocks: Delay = Field(
        default=1_000_000, description="The longest that a store then waits after the one before it"
    )
    stores_wait_for_fills: bool = Field(
        default=False,
        description="Whether a store stalls its slice while part of its line is being fetched",
    )
    merged_reads: Units = Field(
        default=1, description="Equal reads, close in time, that share one reply's time on the wire"
    )
    merged_reads_per_clock: Annotated[int, Field(ge=1, le=8)] = Field(
        default=1, description="Merged reads that a slice takes in a clock, if their lines differ"
    )
    halves: Literal[1, 2] = Field(description="With 2, an SM reaches far slices through near ones")
    bridge_latency_cycles: Annotated[float, Field(ge=2, le=100_000), Role.LATENCY] = Field(
        description="One way, between the halves"
    )
    slices_per_bridge_port: Units = Field(
        description="Neighbouring slices that share one port to the other half"
    )
    bridge_reads_per_flit: Units = Field(
        default=1, description="Read requests that share one flit on their way to the other half"
    )
    bridge_bytes_per_clock: Rate = Field(
        description="The rate of one port between the halves, for requests and replies"
    )

    @property
    def pairs(self) -> int:
        """Slices per half that have a partner in the other. An odd one out is near to every SM."""
        return self.slices // 2 if self.halves == 2 and self.size_bytes else 0

    def bridge_port(self, slice_number: int) -> int:
        """A slice and its partner have the same."""
        return slice_number % (self.pairs or self.slices) // self.slices_per_bridge_port


class Atomics(Block):
    lock_bytes: Literal[4, 8, 16, 32, 64, 128] = Field(
        description="The bytes that one atomic operation locks"
    )
    latency_cycles: Latency = Field(description="Added to a load's latency")
    f64_latency_cycles: Latency = Field(default=0, description="Added to that for f64 values")
    miss_sectors: Annotated[int, Field(ge=4, le=ANY_SECTORS), Role.QUEUE] = Field(
        default=ANY_SECTORS,
        description="Sectors that a slice's atomics behind a miss may bring or evict. At the "
        "default, `l2.misses` limits them instead",
    )
    miss_requests_per_line: Depth = Field(
        default=65536, description="Atomics on one line that may wait behind a miss"
    )
    sector_clocks: Delay = Field(description="The ALU's time for a full sector")
    partial_sector_clocks: Delay = Field(description="The ALU's time for part of a sector")
    partial_hazard_lines: Annotated[int, Field(ge=0, le=32)] = Field(
        default=0,
        description="That time applies only to this many of the latest lines; 0 for any line",
    )
    f64_sector_clocks: Delay = Field(description="The ALU's time for a full sector of f64 values")
    f64_granule_bytes: Literal[8, 16, 32] = Field(
        default=8,
        description="An f64 atomic pays its share of that for each piece of this size it touches",
    )
    cas_sector_clocks: Delay = Field(
        description="The ALU's time per sector for a CAS of several lanes"
    )
    lane_clocks: Delay = Field(description="The ALU's time per lane, where that is longer")
    integer_lock_clocks: Delay = Field(description="How long an integer operation holds its lock")
    float_lock_clocks: Delay = Field(description="How long a float operation holds its lock")
    lock_queue_clocks: Delay = Field(
        default=0, description="A request can wait this long for a lock without stalling others"
    )
    red_locks_out_stores: bool = Field(
        description="Whether a `red` keeps stores from falling between its read and its write"
    )


class Dram(Block):
    channels: Units = Field(description="Channels, each with its own memory controller")
    queue_depth: Depth = Field(description="Requests that a controller chooses among")
    scheduler: Annotated[str, Policy("gpu/dram/scheduler")] = Field(
        description="How a controller chooses the next request"
    )
    channel_gb_per_s: Rate = Field(description="A channel's peak rate")
    refresh_share: Annotated[float, Field(ge=0, le=0.9)] = Field(
        description="The share of the time that a whole channel loses"
    )
    bank_refresh_ns: Delay = Field(default=0, description="How long a bank is closed to refresh")
    bank_refresh_interval_ns: Rate = Field(
        default=3900, description="The time from one refresh of a bank to its next"
    )
    channels_in_step: Units = Field(
        default=1, description="Neighbouring channels that refresh the same bank at the same time"
    )
    burst_bytes: Granule = Field(description="The smallest transfer")
    latency_cycles: Annotated[float, Field(ge=2, le=100_000), Role.LATENCY] = Field(
        description="From a slice to an open row and back"
    )
    banks: Units = Field(description="Banks per channel")
    row_bytes: Annotated[int, Field(ge=128, le=2**20, multiple_of=128)] = Field(
        description="The size of a row, which is what a bank holds open"
    )
    row_miss_ns: Latency = Field(description="The time to close a row and open another")
    activate_gap_ns: Delay = Field(
        description="The least time between two row openings in a channel"
    )
    activate_sector_ns: Delay = Field(
        default=0, description="Added to that gap for each sector of the request that opened a row"
    )
    turnaround_ns: Delay = Field(
        description="The time lost between a read and a write, in either order"
    )

    @property
    def sector_ns(self) -> float:
        """A channel's time for 32 bytes."""
        return 32 / (self.channel_gb_per_s * (1 - self.refresh_share))


class AddressMap(Block):
    scheme: Annotated[str, Policy("gpu/network/interleaving")] = Field(
        description="How addresses spread over slices"
    )
    interleave_bytes: Annotated[int, Field(ge=128, le=2**21), AfterValidator(power_of_two)] = Field(
        description="Consecutive bytes in one slice; a power of two"
    )
    page_map: str = Field(
        default="",
        pattern=r"^[\w-]*$",
        description="For `hashed`: a measured map in configs/maps, used if the slice count matches",
    )


class Gpu(Block):
    name: str = Field(description="What results call it")
    description: str = Field(default="", description="One line, for `simgpu gpus`")
    checked: Literal["measured", "published", "datasheet"] = Field(
        description="Against what the config has been checked"
    )
    checked_detail: str = Field(default="", description="What was checked and what not, in a line")
    compute_capability: Annotated[int, Field(ge=10, le=200)] = Field(
        description="90 for sm_90. It decides which instructions exist"
    )
    sm: Sm
    issue: Issue
    pipes: Pipes
    dispatch: Dispatch
    load_store: LoadStore
    shared_memory: SharedMemory
    l1: L1
    constant_cache: ConstantCache
    instruction_cache: InstructionCache
    copy_engine: CopyEngine = CopyEngine()
    sm_network: SmNetwork = SmNetwork()
    interconnect: Interconnect
    tlb: Tlb
    l2: L2
    atomics: Atomics
    dram: Dram
    address_map: AddressMap
