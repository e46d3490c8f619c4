// The radial distribution of atoms in a periodic box: a histogram of the distances of all pairs.
constexpr int TILE = 128, BINS = 256;

__global__ void pair_distances(const float4* __restrict__ atoms, unsigned* histogram, float box) {
    __shared__ float4 others[TILE];
    __shared__ unsigned counts[BINS];
    if (blockIdx.y > blockIdx.x) return;
    for (int bin = threadIdx.x; bin < BINS; bin += TILE) counts[bin] = 0;
    others[threadIdx.x] = atoms[blockIdx.y * TILE + threadIdx.x];
    float4 mine = atoms[blockIdx.x * TILE + threadIdx.x];
    __syncthreads();
    int partners = blockIdx.x == blockIdx.y ? threadIdx.x : TILE;
    float scale = 2 * BINS / box;
    for (int k = 0; k < partners; k++) {
        float x = fabsf(mine.x - others[k].x), y = fabsf(mine.y - others[k].y);
        float z = fabsf(mine.z - others[k].z);
        x = fminf(x, box - x), y = fminf(y, box - y), z = fminf(z, box - z);
        int bin = sqrtf(x * x + y * y + z * z) * scale;
        if (bin < BINS) atomicAdd(&counts[bin], 1);
    }
    __syncthreads();
    for (int bin = threadIdx.x; bin < BINS; bin += TILE)
        if (counts[bin]) atomicAdd(&histogram[bin], counts[bin]);
}
