// Counts the well-read bases at each position of a genome, from sorted reads: a warp a read.
__global__ void pileup(const unsigned char* __restrict__ bases,
                       const unsigned char* __restrict__ qualities, const int* positions,
                       const unsigned char* confidences, unsigned* counts, int reads, int length) {
    int read = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (read >= reads || confidences[read] < 10) return;
    int position = positions[read];
    for (int k = threadIdx.x % 32; k < length; k += 32) {
        int at = read * length + k;
        if (qualities[at] >= 20) atomicAdd(&counts[4 * (position + k) + bases[at]], 1);
    }
}
