// Finds the range of a genome's suffixes that start with each seed, in an FM-index.
struct alignas(32) Bucket {
    unsigned before[4];
    unsigned long long low_bits, high_bits;
};

__device__ unsigned occurrences(const Bucket* index, int base, unsigned position) {
    const Bucket& bucket = index[position / 64];
    unsigned long long same = base & 1 ? bucket.low_bits : ~bucket.low_bits;
    same &= base & 2 ? bucket.high_bits : ~bucket.high_bits;
    return bucket.before[base] + __popcll(same & ((1ull << position % 64) - 1));
}

__global__ void backward_search(const Bucket* __restrict__ index, const unsigned* firsts,
                                const unsigned* seeds, uint2* ranges, int* matched,
                                unsigned length) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, taken = 0;
    unsigned seed = seeds[i], low = 0, high = length;
    for (; taken < 16; taken++, seed >>= 2) {
        int base = seed & 3;
        unsigned next_low = firsts[base] + occurrences(index, base, low);
        unsigned next_high = firsts[base] + occurrences(index, base, high);
        if (next_low >= next_high) break;
        low = next_low, high = next_high;
    }
    ranges[i] = {low, high};
    matched[i] = taken;
}
