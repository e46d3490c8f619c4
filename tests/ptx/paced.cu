// Kernels that ptxas unrolls, predicates or joins, and some that each lean on one unit.
#define KERNEL extern "C" __global__ void

KERNEL strided_sums(const int* x, const int* ends, int* sums) {
  int sum = 0;
  for (int i = threadIdx.x; i < ends[threadIdx.x]; i += 32) sum += x[i];
  sums[threadIdx.x] = sum;
}

KERNEL clipped_sums(const signed char* x, int* sums, int n) {
  const int t = threadIdx.x;
  int sum = 0, last = -1;
#pragma unroll
  for (int k = -4; k <= 4; k++)
    if (t + 1000 * k >= 0 && t + 1000 * k < n) sum += k * (last = x[t + 1000 * k]);
  sums[t] = sum + last;
}

KERNEL rows_of_four(float* y) {
  __shared__ float tile[32][4];
  for (int k = 0; k < 4; k++) tile[threadIdx.x][k] = y[threadIdx.x] + k;
  __syncthreads();
  const float* row = tile[threadIdx.x ^ 5];
  y[threadIdx.x] = row[0] * row[1] + row[2] * row[3];
}

template <class Step> __device__ void repeat(float* y, int n, Step step) {
  float x = threadIdx.x;
#pragma unroll 1
  for (int i = 0; i < n; i++) x = step(x);
  y[threadIdx.x] = x;
}

KERNEL chain(float* y, int n) { repeat(y, n, [](float x) { return x * .5f + 1.5f; }); }
KERNEL sines(float* y, int n) { repeat(y, n, [](float x) { return __sinf(__sinf(__sinf(__sinf(x)))); }); }
KERNEL powers(float* y, int n) { repeat(y, n, [](float x) { return pow(x + 1.0, 0.3) + pow(x + 2.0, 0.4); }); }
KERNEL naps(float* y, int n) { repeat(y, n, [](float x) { __nanosleep(300); return x; }); }

KERNEL spills(float* y, int n) {
  float own[64];
  for (int i = 0; i < n; i++) own[i] = i;
  y[threadIdx.x] = own[threadIdx.x];
}

KERNEL copies_beside_arithmetic(float* y, int n) {
  __shared__ float tile[32];
  const unsigned place = __cvta_generic_to_shared(tile + threadIdx.x);
  repeat(y, n, [=](float x) {
    asm volatile("cp.async.wait_all; cp.async.ca.shared.global [%0], [%1], 4;" : : "r"(place), "l"(y));
    for (int i = 0; i < 60; i++) x = x * x + .25f;
    return x;
  });
}

KERNEL uneven_sums(const int* x, const int* ends, int* sums) {
  int sum = 0;
#pragma unroll 1
  for (int i = 0; i < ends[threadIdx.x]; i++) sum += x[i];
  sums[threadIdx.x] = sum;
  __syncthreads();
}

KERNEL timed_products(float* y, int n) {
  unsigned long long start, end;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  float sums[4] = {};
#pragma unroll 1
  for (int i = 0; i < n; i++)
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]) : "r"(0));
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(end));
  y[threadIdx.x] = end - start + sums[0];
}
