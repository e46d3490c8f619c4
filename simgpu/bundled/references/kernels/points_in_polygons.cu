// Refines a spatial join: whether each point lies in its candidate polygon, by counting crossings.
__global__ void points_in_polygons(const double2* __restrict__ points, const int* candidates,
                                   const int* starts, const double2* __restrict__ vertices,
                                   bool* inside, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    double2 point = points[i];
    int first = starts[candidates[i]], end = starts[candidates[i] + 1];
    double2 from = vertices[end - 1];
    bool odd = false;
    for (int k = first; k < end; k++) {
        double2 to = vertices[k];
        if ((from.y > point.y) != (to.y > point.y)) {
            double crossing = from.x + (point.y - from.y) * (to.x - from.x) / (to.y - from.y);
            odd ^= point.x < crossing;
        }
        from = to;
    }
    inside[i] = odd;
}
