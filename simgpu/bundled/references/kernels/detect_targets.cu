// A radar's CFAR detector: marks the cells whose power stands out from a ring of cells around them.
constexpr int WIDE = 32, TALL = 8, REACH = 4, GUARD = 1;

__global__ void detect_targets(const float2* __restrict__ echoes, float* decibels, int ranges,
                               int speeds, float threshold) {
    __shared__ float power[TALL + 2 * REACH][WIDE + 2 * REACH];
    int left = blockIdx.x * WIDE, top = blockIdx.y * TALL;
    for (int y = threadIdx.y; y < TALL + 2 * REACH; y += TALL) {
        for (int x = threadIdx.x; x < WIDE + 2 * REACH; x += WIDE) {
            int range = min(max(left + x - REACH, 0), ranges - 1);
            float2 echo = echoes[(top + y - REACH + speeds) % speeds * ranges + range];
            power[y][x] = echo.x * echo.x + echo.y * echo.y;
        }
    }
    __syncthreads();
    int x = threadIdx.x + REACH, y = threadIdx.y + REACH, cells = 0;
    float noise = 0;
    for (int down = -REACH; down <= REACH; down++)
        for (int across = -REACH; across <= REACH; across++)
            if (abs(down) > GUARD || abs(across) > GUARD)
                noise += power[y + down][x + across], cells++;
    float ratio = power[y][x] * cells / noise;
    int at = (top + threadIdx.y) * ranges + left + threadIdx.x;
    decibels[at] = ratio > threshold ? 10 * log10f(ratio) : 0;
}
