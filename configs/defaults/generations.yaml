# Defaults that depend on a chip's compute capability, for keys that its config leaves out.
# Each value holds from its capability on. What was measured, was measured on an H200, and is
# assumed for later chips. A new key belongs here, so that older configs still open:
#
# tlb.walkers:
#   sm_10: 8                            # assumed
#   sm_20: 64                           # assumed

pipes.integer_lanes:
  sm_10: 8                            # datasheet
  sm_20: 32                           # datasheet
  sm_30: 160                          # datasheet
  sm_50: 128                          # datasheet
  sm_60: 64                           # datasheet
  sm_61: 128                          # datasheet
  sm_70: 64                           # datasheet
  sm_90: 64                           # measured

pipes.multiply_lanes:
  sm_10: 2                            # datasheet
  sm_20: 16                           # datasheet
  sm_30: 32                           # datasheet
  sm_70: 64                           # datasheet
  sm_90: 64                           # measured

pipes.float_lanes:
  sm_10: 8                            # datasheet
  sm_20: 32                           # datasheet
  sm_30: 192                          # datasheet
  sm_50: 128                          # datasheet
  sm_60: 64                           # datasheet
  sm_61: 128                          # datasheet
  sm_70: 64                           # datasheet
  sm_86: 128                          # datasheet
  sm_90: 128                          # measured

pipes.double_lanes:
  sm_10: 1                            # datasheet
  sm_20: 16                           # datasheet
  sm_30: 8                            # datasheet
  sm_35: 64                           # datasheet
  sm_50: 4                            # datasheet
  sm_60: 32                           # datasheet
  sm_61: 4                            # datasheet
  sm_70: 32                           # datasheet
  sm_75: 2                            # datasheet
  sm_80: 32                           # datasheet
  sm_86: 2                            # datasheet
  sm_90: 64                           # measured
  sm_100: 64                          # datasheet
  sm_103: 2                           # datasheet

pipes.special_lanes:
  sm_10: 2                            # datasheet
  sm_20: 4                            # datasheet
  sm_30: 32                           # datasheet
  sm_60: 16                           # datasheet
  sm_61: 32                           # datasheet
  sm_70: 16                           # datasheet
  sm_90: 16                           # measured

# A datasheet gives dense TFLOPS, which is lanes times 2 times the SMs times the boost clock.
pipes.tensor_lanes:
  sm_10: 512                          # unused: there are no tensor cores
  sm_70: 512                          # datasheet: V100 125 TFLOPS, T4 65
  sm_80: 1024                         # datasheet: A100 312
  sm_86: 512                          # datasheet: RTX 4090 330, L40S 362, L4 121
  sm_90: 1350                         # measured
  sm_100: 1350                        # assumed: as on an H200, since the datasheet's rate is tcgen05's
  sm_120: 512                         # datasheet: RTX 5090 419

# GeForce cards from sm_75 on have half of this, and so has the L40. Their configs must say so.
pipes.tensor_single_lanes:
  sm_10: 512                          # unused: there are no tensor cores
  sm_70: 512                          # datasheet: V100 125 TFLOPS, T4 65
  sm_80: 1024                         # datasheet: A100 312
  sm_86: 512                          # datasheet: L40S 362, L4 121
  sm_90: 1300                         # measured
  sm_100: 1300                        # assumed: as on an H200, since the datasheet's rate is tcgen05's
  sm_120: 512                         # assumed: as with sums in f16

pipes.tensor_double_lanes:
  sm_10: 64                           # unused: they take f64 from sm_80
  sm_80: 64                           # datasheet: A100 19.5 TFLOPS
  sm_86: 2                            # assumed: as other f64
  sm_90: 128                          # measured
  sm_100: 64                          # datasheet: B200 37
  sm_103: 2                           # assumed: as other f64

pipes.load_store_lanes:
  sm_10: 8                            # assumed
  sm_20: 16                           # datasheet
  sm_30: 32                           # datasheet
  sm_75: 16                           # datasheet
  sm_80: 32                           # datasheet
  sm_90: 32                           # measured

sm.tensor_clock_share:
  sm_10: 1                            # assumed
  sm_90: 0.91                         # measured: 1,800 MHz of 1,980
  sm_100: 1                           # assumed

dispatch.launch_cycles:
  sm_10: 3000                         # assumed: as on an H200
  sm_90: 2800                         # measured: between launches in one stream

issue.system_fence_cycles:
  sm_10: 1030                         # assumed: as on an H200
  sm_90: 1030                         # measured

shared_memory.pairs_share:
  sm_10: false                        # assumed
  sm_70: true                         # assumed: as on an H200
  sm_90: true                         # measured

l1.unified_bytes:
  sm_10: 0                            # datasheet
  sm_70: 131072                       # datasheet
  sm_75: 98304                        # datasheet
  sm_80: 196608                       # datasheet
  sm_86: 131072                       # datasheet
  sm_90: 262144                       # datasheet
  sm_120: 131072                      # datasheet

l1.tag_banks:
  sm_10: 1                            # assumed
  sm_70: 4                            # assumed: as on an H200
  sm_90: 4                            # measured

l1.on_write:
  sm_10: drop                         # assumed
  sm_70: allocate                     # assumed: as on an H200
  sm_90: allocate                     # measured

load_store.return_cycles:
  sm_10: 0                            # assumed
  sm_70: 2                            # assumed: as on an H200
  sm_90: 2                            # measured

dispatch.warp_cycles:
  sm_10: 0                            # assumed
  sm_90: 2                            # measured

constant_cache.size_bytes:
  sm_10: 2048                         # assumed: as on an H200
  sm_90: 2048                         # measured

constant_cache.address_cycles:
  sm_10: 2                            # assumed: as on an H200
  sm_90: 2                            # measured

constant_cache.address_latency_cycles:
  sm_10: 11                           # assumed: as on an H200
  sm_90: 11                           # measured

constant_cache.miss_cycles:
  sm_10: 11                           # assumed: as on an H200
  sm_90: 11                           # measured

constant_cache.miss_latency_cycles:
  sm_10: 72                           # assumed: as on an H200
  sm_90: 72                           # measured

dispatch.start_cycles:
  sm_10: 0                            # assumed
  sm_90: 260                          # measured: against an empty kernel

issue.barrier_arrival_cycles:
  sm_10: 0                            # assumed
  sm_70: 2                            # assumed: as on an H200
  sm_90: 2                            # measured

issue.sleep_tick_ns:
  sm_10: 0                            # assumed
  sm_90: 64                           # measured

constant_cache.cold_cycles:
  sm_10: 850                          # assumed: as on an H200
  sm_90: 850                          # measured

instruction_cache.size_bytes:
  sm_10: 32768                        # assumed: as on an H200
  sm_90: 32768                        # measured

instruction_cache.instruction_cycles:
  sm_10: 2.6                          # assumed: as on an H200
  sm_90: 2.6                          # measured
