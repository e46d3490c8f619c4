// One level of the backward sweep of Brandes's betweenness: vertices gather from their successors.
__global__ void betweenness_level(const int* starts, const int* neighbours, const int* depths,
                                  const float* paths, float* dependencies, float* centrality,
                                  int count, int level) {
    int vertex = blockIdx.x * blockDim.x + threadIdx.x;
    if (vertex >= count || depths[vertex] != level) return;
    float sum = 0;
    for (int edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
        int other = neighbours[edge];
        if (depths[other] == level + 1) sum += (1 + dependencies[other]) / paths[other];
    }
    sum *= paths[vertex];
    dependencies[vertex] = sum;
    centrality[vertex] += sum;
}
