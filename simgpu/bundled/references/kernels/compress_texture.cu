// Compresses each block of 4 by 4 texels to BC1, with the corners of its colours' box as ends.
__device__ unsigned to_565(unsigned colour) {
    return (colour & 0xF8) << 8 | (colour & 0xFC00) >> 5 | (colour & 0xF80000) >> 19;
}

__global__ void compress_texture(const uint4* __restrict__ image, uint2* blocks, int across) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    unsigned texels[16], low = ~0u, high = 0, choices = 0;
    for (int row = 0; row < 4; row++) {
        uint4 four = image[(4 * y + row) * across + x];
        texels[4 * row] = four.x, texels[4 * row + 1] = four.y;
        texels[4 * row + 2] = four.z, texels[4 * row + 3] = four.w;
    }
    for (unsigned texel : texels) low = __vminu4(low, texel), high = __vmaxu4(high, texel);
    unsigned axis = __vsub4(high, low) & 0xFFFFFF;
    float scale = 3.0f / max(__dp4a(axis, axis, 0u), 1u);
    for (int k = 0; k < 16; k++) {
        int step = __float2int_rn(__dp4a(__vsub4(texels[k], low), axis, 0u) * scale);
        choices |= (0x2Du >> 2 * step & 3) << 2 * k;
    }
    unsigned first = to_565(high), second = to_565(low);
    blocks[y * across + x] = {first | second << 16, first == second ? 0 : choices};
}
