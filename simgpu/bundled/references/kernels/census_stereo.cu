// The disparity of each pixel: the shift at which five census signatures of a row differ least.
constexpr int TILE = 128, SHIFTS = 32, WINDOW = 5;

__global__ void census_stereo(const unsigned* __restrict__ left, const unsigned* __restrict__ right,
                              unsigned char* disparities, int width) {
    __shared__ unsigned strip[TILE + SHIFTS + WINDOW];
    int first = blockIdx.x * TILE, x = first + threadIdx.x, row = blockIdx.y * width;
    for (int i = threadIdx.x; i < TILE + SHIFTS + WINDOW; i += TILE)
        strip[i] = right[row + min(max(first + i - SHIFTS - WINDOW / 2, 0), width - 1)];
    unsigned mine[WINDOW];
    for (int k = 0; k < WINDOW; k++)
        mine[k] = left[row + min(max(x + k - WINDOW / 2, 0), width - 1)];
    __syncthreads();
    int least = 1000, runner_up = 1000, best = 0;
    for (int shift = 0; shift < SHIFTS; shift++) {
        int cost = 0;
        for (int k = 0; k < WINDOW; k++)
            cost += __popc(mine[k] ^ strip[threadIdx.x + SHIFTS - shift + k]);
        if (cost < least) runner_up = least, least = cost, best = shift;
        else runner_up = min(runner_up, cost);
    }
    disparities[row + x] = 10 * least < 9 * runner_up ? best : 255;
}
