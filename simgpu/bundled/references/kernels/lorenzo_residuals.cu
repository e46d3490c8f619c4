// Lossy compression of a 3D field: rounds it to an error bound, and codes Lorenzo's residuals.
constexpr int WIDE = 32, SIDE = 8, RADIUS = 512;

__global__ void lorenzo_residuals(const float* __restrict__ field, unsigned short* codes,
                                  int* outliers, int width, int height, float scale) {
    __shared__ int levels[SIDE + 1][SIDE + 1][WIDE + 1];
    int x = threadIdx.x, y = threadIdx.y, plane = width * height;
    int first = blockIdx.z * SIDE * plane + (blockIdx.y * SIDE + y) * width + blockIdx.x * WIDE + x;
    for (int i = y * WIDE + x; i < sizeof(levels) / sizeof(int); i += WIDE * SIDE)
        (&levels[0][0][0])[i] = 0;
    __syncthreads();
    for (int z = 0; z < SIDE; z++)
        levels[z + 1][y + 1][x + 1] = __float2int_rn(field[first + z * plane] * scale);
    __syncthreads();
    int below = 0;
    for (int z = 0; z < SIDE; z++) {
        auto& layer = levels[z + 1];
        int here = layer[y + 1][x + 1] - layer[y + 1][x] - layer[y][x + 1] + layer[y][x];
        int residual = here - below;
        bool small = abs(residual) < RADIUS;
        codes[first + z * plane] = small ? residual + RADIUS : 0;
        if (!small) outliers[first + z * plane] = residual;
        below = here;
    }
}
