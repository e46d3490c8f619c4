// Screen-space ambient occlusion, from twelve depths on a spiral that is turned for each pixel.
__global__ void ambient_occlusion(const float* __restrict__ depths, unsigned char* light,
                                  int width, int height, float focal, float radius) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float depth = depths[y * width + x], reach = focal * radius / depth, shade = 0;
    float turn = (x % 4 * 4 + y % 4) * 0.3927f;
    for (int tap = 0; tap < 12; tap++) {
        float sine, cosine, part = (tap + 0.5f) / 12;
        __sincosf(turn + tap * 2.39996f, &sine, &cosine);
        int column = min(max(x + __float2int_rn(cosine * part * reach), 0), width - 1);
        int row = min(max(y + __float2int_rn(sine * part * reach), 0), height - 1);
        float rise = depth - depths[row * width + column], run = part * radius;
        if (rise > 0.01f && rise < 2 * radius) shade += rise * rsqrtf(rise * rise + run * run);
    }
    light[y * width + x] = 255 * __saturatef(1 - shade / 12);
}
