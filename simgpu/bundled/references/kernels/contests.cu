// Kernels in which two things compete: loads and stores for a line, or warps and blocks for a turn.
#include <cuda_pipeline_primitives.h>

#define KERNEL extern "C" __global__ void
#define GID (blockIdx.x * blockDim.x + threadIdx.x)

__device__ unsigned mix(unsigned x) {
  x = (x ^ x >> 16) * 0x85ebca6bu;
  x = (x ^ x >> 13) * 0xc2b2ae35u;
  return x ^ x >> 16;
}

// Groups of lanes load from one random place and store to another, which differ in the bit `apart`.
KERNEL load_then_store(unsigned* words, unsigned mask, int passes, int group_bits, unsigned apart) {
  const unsigned group = GID >> group_bits, lane = GID - (group << group_bits);
#pragma unroll 1
  for (int pass = 0; pass < passes; pass++) {
    const unsigned from = (mix(group + pass * 1000003) << group_bits | lane) & mask;
    const unsigned to = (mix(group + pass * 1000003 + 77777777) << group_bits | lane) & mask;
    words[to | apart] = __ldcg(words + (from & ~apart));
  }
}

KERNEL some_linger(unsigned* out, int first, int last, int steps) {
  unsigned x = threadIdx.x;
  if (x < 32 && first <= blockIdx.x && blockIdx.x <= last) {
#pragma unroll 1
    for (int k = 0; k < steps; k++) x = x * x + 1;
  }
  if (x == 0xfffffff3) *out = x;
}

template <class Float, class Step> __device__ void repeat(unsigned* out, int passes, Step step) {
  Float x = threadIdx.x * .001f;
#pragma unroll 1
  for (int pass = 0; pass < passes; pass++) x = step(x);
  if (x == Float(.123)) *out = 1;
}
KERNEL log_f32(unsigned* o, int p) { repeat<float>(o, p, [](float x) { return logf(x + 2.5f); }); }
KERNEL exp_f32(unsigned* o, int p) { repeat<float>(o, p, [](float x) { return expf(x * -.3f); }); }
KERNEL log_f64(unsigned* o, int p) { repeat<double>(o, p, [](double x) { return log(x + 2.5); }); }

// A chain of arithmetic with a few matrix products in it, or none.
KERNEL chain_with_products(float* out, int passes, int products) {
  float x = threadIdx.x, sums[4] = {};
#pragma unroll 1
  for (int pass = 0; pass < passes; pass++) {
#pragma unroll 1
    for (int k = 0; k < products; k++)
      asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};"
                   : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]) : "r"(threadIdx.x));
    for (int k = 0; k < 100; k++) x = x * x + .1f;
  }
  if (x + sums[0] + sums[1] + sums[2] + sums[3] == .123f) *out = x;
}

// The lanes' copies land `pitch` bytes apart.
template <int BYTES> __device__ void land(const char* source, int passes, int pitch) {
  __shared__ __align__(16) char tile[32768];
  const int place = threadIdx.x % 32 * pitch + threadIdx.x / 32 * 1024;
#pragma unroll 4
  for (int pass = 0; pass < passes; pass++)
    __pipeline_memcpy_async(tile + place % 32768, source + (pass % 8 * 256 + threadIdx.x) * BYTES, BYTES);
  __pipeline_commit();
  __pipeline_wait_prior(0);
}
KERNEL land_4(const char* s, int passes, int pitch) { land<4>(s, passes, pitch); }
KERNEL land_8(const char* s, int passes, int pitch) { land<8>(s, passes, pitch); }
KERNEL land_16(const char* s, int passes, int pitch) { land<16>(s, passes, pitch); }

KERNEL naps(int passes, int nanoseconds) {
#pragma unroll 1
  for (int pass = 0; pass < passes; pass++) __nanosleep(nanoseconds);
}
