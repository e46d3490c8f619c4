// Encodes chunks of 1024 bytes with a prefix code: a scan of the lengths places each thread's bits.
constexpr int THREADS = 256, WORDS = 512;

__global__ void pack_codes(const uchar4* __restrict__ input, const ushort2* __restrict__ codebook,
                           unsigned* output, int* sizes) {
    __shared__ unsigned packed[WORDS], totals[THREADS / 32];
    int me = threadIdx.x, lane = me % 32, warp = me / 32;
    for (int i = me; i < WORDS; i += THREADS) packed[i] = 0;
    uchar4 four = input[blockIdx.x * THREADS + me];
    ushort2 codes[4] = {codebook[four.x], codebook[four.y], codebook[four.z], codebook[four.w]};
    unsigned length = codes[0].y + codes[1].y + codes[2].y + codes[3].y, end = length;
    for (int offset = 1; offset < 32; offset *= 2) {
        unsigned earlier = __shfl_up_sync(~0u, end, offset);
        if (lane >= offset) end += earlier;
    }
    if (lane == 31) totals[warp] = end;
    __syncthreads();
    unsigned bit = end - length, size = 0;
    for (int other = 0; other < THREADS / 32; other++) {
        if (other < warp) bit += totals[other];
        size += totals[other];
    }
    for (ushort2 code : codes) {
        unsigned word = bit / 32, shift = bit % 32;
        atomicOr(&packed[word], (unsigned)code.x << shift);
        if (shift + code.y > 32) atomicOr(&packed[word + 1], code.x >> (32 - shift));
        bit += code.y;
    }
    __syncthreads();
    for (int i = me; 32 * i < size; i += THREADS) output[blockIdx.x * WORDS + i] = packed[i];
    if (me == 0) sizes[blockIdx.x] = size;
}
