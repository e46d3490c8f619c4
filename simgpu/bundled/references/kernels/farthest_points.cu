// Samples each point cloud by repeatedly taking the point farthest from all those already taken.
constexpr int THREADS = 256;

__global__ void farthest_points(const float3* __restrict__ clouds, float* gaps, int* chosen,
                                int count, int wanted) {
    __shared__ float widest[THREADS];
    __shared__ int owner[THREADS];
    const float3* points = clouds + blockIdx.x * count;
    float* gap = gaps + blockIdx.x * count;
    int me = threadIdx.x, latest = 0;
    for (int round = 0; round < wanted; round++) {
        float3 taken = points[latest];
        float best = -1;
        int best_point = 0;
        for (int i = me; i < count; i += THREADS) {
            float x = points[i].x - taken.x, y = points[i].y - taken.y, z = points[i].z - taken.z;
            float distance = fminf(gap[i], x * x + y * y + z * z);
            gap[i] = distance;
            if (distance > best) best = distance, best_point = i;
        }
        widest[me] = best;
        owner[me] = best_point;
        __syncthreads();
        for (int half = THREADS / 2; half > 0; half /= 2) {
            if (me < half && widest[me + half] > widest[me]) {
                widest[me] = widest[me + half];
                owner[me] = owner[me + half];
            }
            __syncthreads();
        }
        latest = owner[0];
        if (me == 0) chosen[blockIdx.x * wanted + round] = latest;
        __syncthreads();
    }
}
