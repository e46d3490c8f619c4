// One AdamW step on float master weights, from bf16 gradients, with a bf16 copy for the model.
#include <cuda_bf16.h>

__global__ void adamw_step(float* weights, float* means, float* squares,
                           const __nv_bfloat16* gradients, __nv_bfloat16* model, int count,
                           float rate, float decay, float mean_bias, float square_bias) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        float gradient = __bfloat162float(gradients[i]), weight = weights[i];
        float mean = 0.9f * means[i] + 0.1f * gradient;
        float square = 0.95f * squares[i] + 0.05f * gradient * gradient;
        float step = (mean / mean_bias) / (sqrtf(square / square_bias) + 1e-8f);
        weight -= rate * (step + decay * weight);
        means[i] = mean;
        squares[i] = square;
        weights[i] = weight;
        model[i] = __float2bfloat16(weight);
    }
}
