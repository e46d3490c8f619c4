// The squared correlation of every pair of genetic variants, from haplotypes packed as bits.
constexpr int TILE = 16;

__global__ void linkage(const unsigned long long* __restrict__ haplotypes, float* correlations,
                        int variants, int words) {
    __shared__ unsigned long long rows[TILE][TILE + 1], columns[TILE][TILE + 1];
    int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    if (left < top) return;
    int first = 0, second = 0, both = 0;
    for (int start = 0; start < words; start += TILE) {
        rows[y][x] = haplotypes[(top + y) * words + start + x];
        columns[y][x] = haplotypes[(left + y) * words + start + x];
        __syncthreads();
        for (int k = 0; k < TILE; k++) {
            first += __popcll(rows[y][k]);
            second += __popcll(columns[x][k]);
            both += __popcll(rows[y][k] & columns[x][k]);
        }
        __syncthreads();
    }
    float each = 1.0f / (64 * words), p = first * each, q = second * each;
    float excess = both * each - p * q;
    correlations[(top + y) * variants + left + x] = excess * excess / (p * (1 - p) * q * (1 - q));
}
