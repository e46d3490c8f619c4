// The forward pass of the CTC loss: a block for each utterance, and a thread for each state.
constexpr float NEVER = -1e30f;

__device__ float log_sum(float a, float b, float c) {
    float top = fmaxf(a, fmaxf(b, c));
    return top + logf(expf(a - top) + expf(b - top) + expf(c - top));
}

__global__ void ctc_forward(const float* __restrict__ scores, const int* labels, const int* lengths,
                            float* alphas, float* losses, int frames, int classes, int longest) {
    __shared__ float alpha[2][64];
    int utterance = blockIdx.x, state = threadIdx.x, states = 2 * lengths[utterance] + 1;
    const int* text = labels + utterance * longest;
    int label = state < states && state % 2 ? text[state / 2] : 0;
    bool may_skip = label != 0 && state > 1 && label != text[state / 2 - 1];
    alpha[0][state] = state == 0 ? 0 : NEVER;
    __syncthreads();
    for (int frame = 0; frame < frames; frame++) {
        const float* before = alpha[frame % 2];
        int row = frame * gridDim.x + utterance;
        if (state < states) {
            float value = log_sum(before[state], state > 0 ? before[state - 1] : NEVER,
                                  may_skip ? before[state - 2] : NEVER);
            value += scores[row * classes + label];
            alpha[1 - frame % 2][state] = value;
            alphas[row * blockDim.x + state] = value;
        }
        __syncthreads();
    }
    const float* last = alpha[frames % 2];
    if (state == 0) losses[utterance] = -log_sum(last[states - 1], last[states - 2], NEVER);
}
