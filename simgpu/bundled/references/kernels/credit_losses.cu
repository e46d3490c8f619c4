// A loan book's expected loss in each economic scenario, under a Gaussian copula with sectors.
struct alignas(16) Loan {
    float threshold, loading, exposure;
    int sector;
};

constexpr int SECTORS = 16;

__global__ void credit_losses(const Loan* __restrict__ loans, const float* __restrict__ factors,
                              double* losses, int count) {
    __shared__ float economy[SECTORS];
    if (threadIdx.x < SECTORS) economy[threadIdx.x] = factors[blockIdx.x * SECTORS + threadIdx.x];
    __syncthreads();
    double loss = 0;
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
        Loan loan = loans[i];
        float margin = loan.threshold - loan.loading * economy[loan.sector];
        loss += loan.exposure * normcdff(margin * rsqrtf(1 - loan.loading * loan.loading));
    }
    for (int offset = 16; offset > 0; offset /= 2) loss += __shfl_down_sync(~0u, loss, offset);
    if (threadIdx.x % 32 == 0) atomicAdd(&losses[blockIdx.x], loss);
}
