// Decodes chunks of bytes by rANS. A warp's 32 interleaved states share one stream of 16-bit words.
constexpr int BITS = 10, SLOTS = 1 << BITS;

__global__ void rans_decode(const unsigned* __restrict__ table, const unsigned* states,
                            const unsigned short* __restrict__ streams, unsigned char* output,
                            int chunk_bytes) {
    // A slot holds its symbol in 8 bits, its rank in 12, and the symbol's frequency in 12.
    __shared__ unsigned slots[SLOTS];
    for (int i = threadIdx.x; i < SLOTS; i += blockDim.x) slots[i] = table[i];
    __syncthreads();
    int thread = blockIdx.x * blockDim.x + threadIdx.x, chunk = thread / 32, lane = thread % 32;
    const unsigned short* stream = streams + chunk * (chunk_bytes / 2);
    unsigned state = states[thread];
    for (int at = lane; at < chunk_bytes; at += 32) {
        unsigned slot = slots[state % SLOTS];
        output[chunk * chunk_bytes + at] = slot;
        state = (slot >> 20) * (state >> BITS) + (slot >> 8 & 0xFFF);
        bool hungry = state < 1 << 16;
        unsigned readers = __ballot_sync(~0u, hungry);
        if (hungry) state = state << 16 | stream[__popc(readers & ((1u << lane) - 1))];
        stream += __popc(readers);
    }
}
