// Fuses a depth image into a volume of truncated signed distances: a thread for each column.
#include <cuda_fp16.h>

__global__ void fuse_depth(const unsigned short* __restrict__ millimetres, __half2* volume,
                           int side, int layers, float cell, int width, int height, float focal) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float right = (x - side / 2) * cell, down = (y - side / 2) * cell, band = 4 * cell;
    for (int z = 0; z < layers; z++) {
        float ahead = 2 + z * cell;
        int column = __float2int_rn(focal * right / ahead) + width / 2;
        int row = __float2int_rn(focal * down / ahead) + height / 2;
        if (column < 0 || column >= width || row < 0 || row >= height) continue;
        float depth = millimetres[row * width + column] * 0.001f;
        if (depth == 0 || depth - ahead < -band) continue;
        int at = (z * side + y) * side + x;
        float distance = __low2float(volume[at]), weight = __high2float(volume[at]);
        distance = (distance * weight + fminf((depth - ahead) / band, 1)) / (weight + 1);
        volume[at] = __floats2half2_rn(distance, fminf(weight + 1, 64));
    }
}
