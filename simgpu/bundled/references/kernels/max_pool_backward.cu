// The gradient of 3 by 3 max pooling with stride 2, for half-precision NHWC images.
#include <cuda_fp16.h>

__global__ void max_pool_backward(const __half2* above, const uchar2* winners, __half2* below,
                                  int side, int pairs, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    int pair = i % pairs, x = i / pairs % side, y = i / pairs / side % side;
    int image = i / pairs / side / side, pooled = side / 2;
    float2 sum = {0, 0};
    for (int row = y / 2; row <= min((y + 1) / 2, pooled - 1); row++) {
        for (int column = x / 2; column <= min((x + 1) / 2, pooled - 1); column++) {
            int at = ((image * pooled + row) * pooled + column) * pairs + pair;
            int place = (y - 2 * row + 1) * 3 + x - 2 * column + 1;
            uchar2 winner = winners[at];
            float2 gradient = __half22float2(above[at]);
            if (winner.x == place) sum.x += gradient.x;
            if (winner.y == place) sum.y += gradient.y;
        }
    }
    below[i] = __float22half2_rn(sum);
}
