# The measurements and fits are those of an H200.
compute_capability: 90

sm:
  max_warps: 64                       # datasheet
  max_blocks: 32                      # datasheet
  max_threads_per_block: 1024         # datasheet
  registers: 65536                    # datasheet
  lockstep: false                     # datasheet
  spins_per_turn: 16                  # assumed

issue:
  schedulers: 4                       # datasheet
  slot_cycles: 1.23                   # fitted: integer pipes take a warp every two cycles
  alu_latency_cycles: 4.5             # measured: the compiler's stall counts, 4 or 5
  predicate_latency_cycles: 8.5       # measured: 13 in all
  branch_cycles: 10                   # fitted
  loop_test_cycles: 12                # measured: the compiler's stall counts
  reconvergence_cycles: 11            # fitted
  divergence_cycles: 8                # fitted
  operand_read_cycles: 20             # fitted
  address_instructions: 4             # measured
  address_latency_cycles: 15          # measured
  shared_address_instructions: 2      # measured
  clock_read_cycles: 18               # fitted
  barrier_cycles: 12                  # fitted
  fence_cycles: 260                   # measured
  fence_drain_cycles: 70              # measured
  fence_flushes: true                 # measured

dispatch:
  block_cycles: 1.15                  # measured
  hand_out_cycles: 0.2                # measured: by when the first blocks start
  latency_cycles: 140                 # measured: from a block's end to the next one's start
  jitter_cycles: 16                   # assumed

load_store:
  coalescing: line                    # measured
  request_bytes: 128                  # measured
  queue_depth: 21                     # measured
  request_cycles: 1                   # measured
  cas_cycles: 2                       # measured
  result_cycles: 1.2                  # fitted
  write_buffer_lines: 24              # measured: stores to 24 lines all merge
  write_hold_cycles: 9                # fitted: to the count of stores that reach L2
  write_merge_cycles: 2               # measured
  indivisible_bytes: 16               # measured

shared_memory:
  size_bytes: 233472                  # datasheet
  banks: 32                           # datasheet
  latency_cycles: 23                  # fitted
  pass_cycles: 1                      # datasheet
  atomic_pass_cycles: 1               # measured
  cas_passes: 2                       # fitted
  atomic_latency_cycles: 23           # fitted

l1:
  size_bytes: 229376                  # assumed
  ways: 8                             # assumed
  latency_cycles: 30                  # fitted
  fetch_bytes: 32                     # datasheet
  misses: 1024                        # assumed

interconnect:
  latency_cycles: 130                 # fitted
  queue_depth: 96                     # fitted
  blocked_flits: 96                   # measured: a load passes that many blocked reds
  clock_mhz: 1706                     # assumed
  sm_request_bytes_per_cycle: 32      # measured
  sm_reply_bytes_per_cycle: 110       # measured: by one SM alone
  slice_request_bytes_per_clock: 64   # fitted: to loads beside wide writes
  slice_reply_bytes_per_clock: 64     # assumed
  queue_flits: 300                    # fitted: to how many stores a flooded chip holds
  output_buffer_packets: 240          # fitted: to how far a lone warp runs ahead
  output_buffer_flits: 240            # assumed: the same room, in flits
  latency_spread_cycles: 12           # fitted
  cluster_map: h200                   # measured
  sms_per_cluster: 18                 # datasheet
  cluster_parts: 3                    # measured
  cluster_request_bytes_per_clock: 400 # fitted
  cluster_reply_bytes_per_clock: 768  # fitted
  reads_apart: true                   # measured: loads overlap wide writes
  cluster_trunks: 4                   # measured: a quarter of all pairs of slices hinder each other
  branch_bytes_per_clock: 32          # measured
  trunk_wait_clocks: 80               # fitted: to runs of requests from one SM

tlb:
  reach_bytes: 68719476736            # assumed
  miss_cycles: 600                    # assumed
  walkers: 64                         # assumed
  micro_pages: 88                     # fitted: to scattered accesses over 64 to 1,024 pages
  micro_miss_cycles: 1                # measured

l2:
  queue_depth: 32                     # assumed
  ways: 16                            # assumed
  reserved_share: 0.035               # fitted: to the DRAM counters
  dirty_ways: 7                       # fitted
  partial_ways: 2                     # measured: by the DRAM counters
  patch_write_cycles: 300             # fitted: to scattered stores over 8 to 32 MiB
  latency_cycles: 20                  # assumed
  fetch_bytes: 64                     # measured
  misses: 200                         # fitted
  write_back_batch: 256               # fitted: to a read's latency among writes
  store_sector_clocks: 1              # measured
  repeated_store_clocks: 2            # measured
  store_lock_clocks: 64               # fitted
  store_wait_clocks: 3                # measured: stores to four lines of a slice
  stores_wait_for_fills: true         # measured: by loads and stores that share lines
  merged_reads: 4                     # measured
  merged_reads_per_clock: 2           # measured
  halves: 2                           # measured
  bridge_latency_cycles: 97           # measured
  slices_per_bridge_port: 2           # measured
  bridge_bytes_per_clock: 32          # measured
  bridge_reads_per_flit: 2            # fitted: to kernels that stream

atomics:
  lock_bytes: 32                      # measured
  latency_cycles: 6                   # assumed
  f64_latency_cycles: 32              # measured
  miss_sectors: 364                   # fitted: to streams of reductions
  miss_requests_per_line: 40          # fitted: to a busy line beside atomics that miss
  sector_clocks: 1                    # measured
  partial_sector_clocks: 1.25         # measured
  partial_hazard_lines: 3             # fitted
  f64_sector_clocks: 2                # measured
  f64_granule_bytes: 16               # measured
  cas_sector_clocks: 2                # measured
  lane_clocks: 0                      # measured
  integer_lock_clocks: 1              # measured
  float_lock_clocks: 3                # measured
  lock_queue_clocks: 1.4              # fitted
  red_locks_out_stores: true          # measured

dram:
  queue_depth: 48                     # fitted
  scheduler: ready_first              # assumed
  refresh_share: 0.02                 # fitted
  bank_refresh_ns: 280                # measured: the tail of cold loads' latency
  bank_refresh_interval_ns: 2900      # measured: that tail holds a tenth of them
  channels_in_step: 16                # fitted: a stack, by cold loads of neighbouring lines
  burst_bytes: 64                     # assumed
  latency_cycles: 212                 # fitted
  banks: 64                           # fitted
  row_bytes: 1024                     # assumed
  row_miss_ns: 32                     # fitted
  activate_gap_ns: 2.02               # fitted
  activate_sector_ns: 0.5             # fitted
  turnaround_ns: 6                    # fitted

address_map:
  scheme: hashed                      # measured
  interleave_bytes: 256               # measured
