// The hopping term of staggered quarks on a periodic 4D lattice, with the phases in the links.
#include <cuComplex.h>

__global__ void staggered_hopping(const cuComplex* __restrict__ links,
                                  const cuComplex* __restrict__ quarks, cuComplex* result,
                                  int4 extent) {
    int site = blockIdx.x * blockDim.x + threadIdx.x, stride = 1;
    int sizes[4] = {extent.x, extent.y, extent.z, extent.w};
    int volume = extent.x * extent.y * extent.z * extent.w;
    cuComplex sum[3] = {};
#pragma unroll
    for (int axis = 0; axis < 4; axis++) {
        int last = sizes[axis] - 1, place = site / stride % sizes[axis];
        int ahead = site + (place == last ? -last : 1) * stride;
        int behind = site + (place == 0 ? last : -1) * stride;
        const cuComplex* link = links + axis * 9 * volume;
        for (int column = 0; column < 3; column++) {
            cuComplex next = quarks[column * volume + ahead];
            cuComplex previous = quarks[column * volume + behind];
            for (int row = 0; row < 3; row++) {
                cuComplex forward = link[(3 * row + column) * volume + site];
                cuComplex backward = cuConjf(link[(3 * column + row) * volume + behind]);
                sum[row] = cuCsubf(cuCfmaf(forward, next, sum[row]), cuCmulf(backward, previous));
            }
        }
        stride *= sizes[axis];
    }
    for (int row = 0; row < 3; row++) result[row * volume + site] = sum[row];
}
