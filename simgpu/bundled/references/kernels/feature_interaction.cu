// A recommender's dot products between all pairs of a sample's 32 embeddings: a warp a sample.
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda::wmma;

constexpr int FEATURES = 32, WIDTH = 64, PITCH = WIDTH + 8, WARPS = 4;

__global__ void feature_interaction(const uint4* __restrict__ embeddings, __half* pairs) {
    __shared__ __align__(32) __half rows[WARPS][FEATURES][PITCH];
    __shared__ __align__(32) float products[WARPS][FEATURES][FEATURES];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32, sample = blockIdx.x * WARPS + warp;
    for (int i = lane; i < FEATURES * 8; i += 32)
        *(uint4*)&rows[warp][i / 8][i % 8 * 8] = embeddings[sample * FEATURES * 8 + i];
    __syncwarp();
    for (int top = 0; top < FEATURES; top += 16) {
        for (int left = 0; left <= top; left += 16) {
            fragment<matrix_a, 16, 16, 16, __half, row_major> a;
            fragment<matrix_b, 16, 16, 16, __half, col_major> b;
            fragment<accumulator, 16, 16, 16, float> sums;
            fill_fragment(sums, 0.0f);
            for (int k = 0; k < WIDTH; k += 16) {
                load_matrix_sync(a, &rows[warp][top][k], PITCH);
                load_matrix_sync(b, &rows[warp][left][k], PITCH);
                mma_sync(sums, a, b, sums);
            }
            store_matrix_sync(&products[warp][top][left], sums, FEATURES, mem_row_major);
        }
    }
    __syncwarp();
    __half* out = pairs + sample * (FEATURES * (FEATURES - 1) / 2);
    for (int row = 1; row < FEATURES; row++)
        if (lane < row) out[row * (row - 1) / 2 + lane] = __float2half(products[warp][row][lane]);
}
