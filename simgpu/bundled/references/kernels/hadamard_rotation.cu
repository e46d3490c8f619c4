// Rotates groups of 256 half-precision activations by a Walsh-Hadamard transform: a warp a group.
#include <cuda_fp16.h>

struct alignas(16) Eight {
    __half values[8];
};

__global__ void hadamard_rotation(const Eight* __restrict__ input, Eight* __restrict__ output) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    Eight packed = input[i];
    float values[8];
    for (int k = 0; k < 8; k++) values[k] = __half2float(packed.values[k]);
#pragma unroll
    for (int span = 1; span < 8; span *= 2) {
        for (int k = 0; k < 8; k++) {
            if (k & span) continue;
            float low = values[k], high = values[k + span];
            values[k] = low + high;
            values[k + span] = low - high;
        }
    }
#pragma unroll
    for (int span = 1; span < 32; span *= 2) {
        float sign = threadIdx.x & span ? -1.0f : 1.0f;
        for (int k = 0; k < 8; k++)
            values[k] = sign * values[k] + __shfl_xor_sync(~0u, values[k], span);
    }
    for (int k = 0; k < 8; k++) packed.values[k] = __float2half(values[k] / 16);
    output[i] = packed;
}
