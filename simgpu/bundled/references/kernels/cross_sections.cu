// The cross sections that each neutron meets, interpolated for every nuclide of its material.
struct Point {
    double energy, total, elastic, absorption;
};

__global__ void cross_sections(const double* energies, const int* materials, const int* starts,
                               const int* nuclides, const double* densities,
                               const Point* __restrict__ tables, double3* sections, int points) {
    int neutron = blockIdx.x * blockDim.x + threadIdx.x, material = materials[neutron];
    double energy = energies[neutron];
    double3 sum = {0, 0, 0};
    for (int k = starts[material]; k < starts[material + 1]; k++) {
        const Point* table = tables + nuclides[k] * points;
        int low = 0, high = points - 1;
        while (high - low > 1) {
            int middle = (low + high) / 2;
            if (table[middle].energy > energy) high = middle;
            else low = middle;
        }
        Point below = table[low], above = table[high];
        double share = (energy - below.energy) / (above.energy - below.energy);
        sum.x += densities[k] * (below.total + share * (above.total - below.total));
        sum.y += densities[k] * (below.elastic + share * (above.elastic - below.elastic));
        sum.z += densities[k] * (below.absorption + share * (above.absorption - below.absorption));
    }
    sections[neutron] = sum;
}
