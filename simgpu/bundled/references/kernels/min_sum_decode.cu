// One layered min-sum pass over a quasi-cyclic LDPC code: a block a codeword, a thread a check.
constexpr int LIFT = 128, COLUMNS = 24, DEGREE = 6;

__global__ void min_sum_decode(signed char* beliefs, signed char* messages,
                               const int2* __restrict__ graph, int layers) {
    __shared__ short belief[COLUMNS * LIFT];
    signed char* codeword = beliefs + blockIdx.x * COLUMNS * LIFT;
    for (int i = threadIdx.x; i < COLUMNS * LIFT; i += LIFT) belief[i] = codeword[i];
    __syncthreads();
    for (int layer = 0; layer < layers; layer++) {
        signed char* mine = messages + (blockIdx.x * layers + layer) * DEGREE * LIFT + threadIdx.x;
        int bits[DEGREE], inputs[DEGREE], least = 127, second = 127, signs = 0;
        for (int k = 0; k < DEGREE; k++) {
            int2 edge = graph[layer * DEGREE + k];
            bits[k] = edge.x * LIFT + (threadIdx.x + edge.y) % LIFT;
            inputs[k] = belief[bits[k]] - mine[k * LIFT];
            second = min(second, max(least, abs(inputs[k])));
            least = min(least, abs(inputs[k]));
            signs ^= inputs[k];
        }
        for (int k = 0; k < DEGREE; k++) {
            int size = (abs(inputs[k]) == least ? second : least) * 3 / 4;
            int message = (signs ^ inputs[k]) < 0 ? -size : size;
            mine[k * LIFT] = message;
            belief[bits[k]] = inputs[k] + message;
        }
        __syncthreads();
    }
    for (int i = threadIdx.x; i < COLUMNS * LIFT; i += LIFT)
        codeword[i] = min(max((int)belief[i], -127), 127);
}
