// A fused perceptron of 64 neurons a layer on tensor cores. Activations stay in shared memory.
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda::wmma;

constexpr int WIDTH = 64, PITCH = WIDTH + 8, SAMPLES = 64;

__global__ void tiny_network(const uint4* __restrict__ input, const __half* __restrict__ weights,
                             uint4* output, int layers) {
    __shared__ __align__(32) __half active[2][SAMPLES][PITCH];
    int neuron = threadIdx.x / 32 * 16, first = blockIdx.x * SAMPLES * 8;
    for (int i = threadIdx.x; i < SAMPLES * 8; i += blockDim.x)
        *(uint4*)&active[0][i / 8][i % 8 * 8] = input[first + i];
    __syncthreads();
    for (int layer = 0; layer < layers; layer++) {
        fragment<matrix_b, 16, 16, 16, __half, col_major> mine[4];
        for (int k = 0; k < 4; k++)
            load_matrix_sync(mine[k], weights + (layer * WIDTH + neuron) * WIDTH + 16 * k, WIDTH);
        for (int row = 0; row < SAMPLES; row += 16) {
            fragment<matrix_a, 16, 16, 16, __half, row_major> samples;
            fragment<accumulator, 16, 16, 16, __half> sums;
            fill_fragment(sums, __half(0));
            for (int k = 0; k < 4; k++) {
                load_matrix_sync(samples, &active[layer % 2][row][16 * k], PITCH);
                mma_sync(sums, samples, mine[k], sums);
            }
            for (int k = 0; k < sums.num_elements; k++) sums.x[k] = __hmax(sums.x[k], __half(0));
            store_matrix_sync(&active[1 - layer % 2][row][neuron], sums, PITCH, mem_row_major);
        }
        __syncthreads();
    }
    for (int i = threadIdx.x; i < SAMPLES * 8; i += blockDim.x)
        output[first + i] = *(uint4*)&active[layers % 2][i / 8][i % 8 * 8];
}
