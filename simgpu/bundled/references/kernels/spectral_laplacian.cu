// The Laplacian on spectral elements of 8 by 8 by 8 nodes, in double precision: a block an element.
constexpr int SIDE = 8, NODES = SIDE * SIDE * SIDE;

__global__ void spectral_laplacian(const double* __restrict__ field,
                                   const double* __restrict__ metrics,
                                   const double* __restrict__ derivative, double* result) {
    __shared__ double slope[SIDE][SIDE], values[SIDE][SIDE][SIDE], flux[3][SIDE][SIDE][SIDE];
    int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z, node = (z * SIDE + y) * SIDE + x;
    if (z == 0) slope[y][x] = derivative[node];
    values[z][y][x] = field[blockIdx.x * NODES + node];
    __syncthreads();
    double r = 0, s = 0, t = 0;
    for (int k = 0; k < SIDE; k++) {
        r += slope[x][k] * values[z][y][k];
        s += slope[y][k] * values[z][k][x];
        t += slope[z][k] * values[k][y][x];
    }
    const double* metric = metrics + blockIdx.x * 6 * NODES + node;
    flux[0][z][y][x] = metric[0] * r + metric[NODES] * s + metric[2 * NODES] * t;
    flux[1][z][y][x] = metric[NODES] * r + metric[3 * NODES] * s + metric[4 * NODES] * t;
    flux[2][z][y][x] = metric[2 * NODES] * r + metric[4 * NODES] * s + metric[5 * NODES] * t;
    __syncthreads();
    double sum = 0;
    for (int k = 0; k < SIDE; k++) {
        sum += slope[k][x] * flux[0][z][y][k] + slope[k][y] * flux[1][z][k][x];
        sum += slope[k][z] * flux[2][k][y][x];
    }
    result[blockIdx.x * NODES + node] = sum;
}
