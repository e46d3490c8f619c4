// The mean and variance of each channel of NCHW images by Welford's method: a block a channel.
struct Moments {
    float count, mean, squares;
};

__device__ Moments merge_warp(Moments mine) {
    for (int offset = 16; offset > 0; offset /= 2) {
        float count = __shfl_down_sync(~0u, mine.count, offset);
        float gap = __shfl_down_sync(~0u, mine.mean, offset) - mine.mean;
        float squares = __shfl_down_sync(~0u, mine.squares, offset);
        float share = count / fmaxf(mine.count + count, 1);
        mine.squares += squares + gap * gap * mine.count * share;
        mine.mean += gap * share;
        mine.count += count;
    }
    return mine;
}

__global__ void batch_statistics(const float* __restrict__ images, float* means, float* variances,
                                 int batch, int area) {
    __shared__ Moments partial[32];
    int channel = blockIdx.x, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    Moments mine = {};
    for (int i = threadIdx.x; i < batch * area; i += blockDim.x) {
        float value = images[(i / area * gridDim.x + channel) * area + i % area];
        float gap = value - mine.mean;
        mine.count += 1;
        mine.mean += gap / mine.count;
        mine.squares += gap * (value - mine.mean);
    }
    mine = merge_warp(mine);
    if (lane == 0) partial[warp] = mine;
    __syncthreads();
    if (warp > 0) return;
    mine = merge_warp(lane < blockDim.x / 32 ? partial[lane] : Moments{});
    if (lane == 0) {
        means[channel] = mine.mean;
        variances[channel] = mine.squares / mine.count;
    }
}
