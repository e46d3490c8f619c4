// Upwind fluxes of a tracer through the east and north faces of each cell, by fifth-order WENO.
__device__ double square(double x) { return x * x; }

__device__ double reconstruct(const double* cell, int step) {
    double a = cell[-2 * step], b = cell[-step], c = cell[0], d = cell[step], e = cell[2 * step];
    double behind = 13.0 / 12 * square(a - 2 * b + c) + 0.25 * square(a - 4 * b + 3 * c);
    double middle = 13.0 / 12 * square(b - 2 * c + d) + 0.25 * square(b - d);
    double ahead = 13.0 / 12 * square(c - 2 * d + e) + 0.25 * square(3 * c - 4 * d + e);
    behind = 0.1 / square(1e-6 + behind);
    middle = 0.6 / square(1e-6 + middle);
    ahead = 0.3 / square(1e-6 + ahead);
    double sum = behind * (2 * a - 7 * b + 11 * c) + middle * (5 * c - b + 2 * d) +
                 ahead * (2 * c + 5 * d - e);
    return sum / (6 * (behind + middle + ahead));
}

__device__ double flux(const double* cell, int step, double speed) {
    return speed * (speed > 0 ? reconstruct(cell, step) : reconstruct(cell + step, -step));
}

__global__ void weno_fluxes(const double* __restrict__ tracer, const double2* __restrict__ wind,
                            double* east, double* north, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 2 || y < 2 || x >= width - 3 || y >= height - 3) return;
    int at = y * width + x;
    double2 speed = wind[at];
    east[at] = flux(tracer + at, 1, speed.x);
    north[at] = flux(tracer + at, width, speed.y);
}
