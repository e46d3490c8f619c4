// Lists the boxes that each body overlaps, by walking a complete tree of boxes with a stack.
struct Box {
    float low[3], high[3];
};

__device__ bool overlap(const Box& a, const Box& b) {
    for (int axis = 0; axis < 3; axis++)
        if (a.low[axis] > b.high[axis] || b.low[axis] > a.high[axis]) return false;
    return true;
}

__global__ void broad_phase(const Box* __restrict__ tree, const Box* __restrict__ bodies,
                            int* contacts, int* counts, int leaves, int most) {
    int body = blockIdx.x * blockDim.x + threadIdx.x, stack[32], depth = 0, found = 0;
    Box mine = bodies[body];
    stack[depth++] = 1;
    while (depth > 0) {
        int parent = stack[--depth];
        for (int node = 2 * parent; node < 2 * parent + 2; node++) {
            Box box = tree[node];
            if (!overlap(mine, box)) continue;
            if (node < leaves) stack[depth++] = node;
            else if (found < most) contacts[body * most + found++] = node - leaves;
        }
    }
    counts[body] = found;
}
