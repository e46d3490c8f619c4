// A round of label propagation: a warp gives its vertex the commonest label of up to 32 neighbours.
__global__ void propagate_labels(const int* __restrict__ starts, const int* __restrict__ neighbours,
                                 const int* __restrict__ labels, int* next, int* changes) {
    int vertex = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    int edge = starts[vertex] + lane, old = labels[vertex];
    bool present = edge < starts[vertex + 1];
    int label = present ? labels[neighbours[edge]] : old;
    int votes = __popc(__match_any_sync(~0u, label) & __ballot_sync(~0u, present));
    int most = __reduce_max_sync(~0u, votes);
    int winner = __reduce_min_sync(~0u, votes == most ? label : INT_MAX);
    if (lane == 0) next[vertex] = winner;
    int changed = __syncthreads_count(lane == 0 && winner != old);
    if (threadIdx.x == 0 && changed) atomicAdd(changes, changed);
}
