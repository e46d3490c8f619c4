// Tests each instance's bounding sphere against the view, and lists it under its level of detail.
__global__ void cull_instances(const float4* __restrict__ transforms, const int* meshes,
                               const float4* spheres, const float4* planes, int* totals,
                               int* lists, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    float4 sphere = spheres[meshes[i]];
    float centre[3], scale = 0;
    for (int axis = 0; axis < 3; axis++) {
        float4 row = transforms[3 * i + axis];
        centre[axis] = row.x * sphere.x + row.y * sphere.y + row.z * sphere.z + row.w;
        scale = fmaxf(scale, row.x * row.x + row.y * row.y + row.z * row.z);
    }
    float radius = sphere.w * sqrtf(scale);
    for (int side = 0; side < 6; side++) {
        float4 plane = planes[side];
        float height = plane.x * centre[0] + plane.y * centre[1] + plane.z * centre[2] + plane.w;
        if (height < -radius) return;
    }
    float distance = norm3df(centre[0], centre[1], centre[2]);
    int level = min(max((int)log2f(distance / (16 * radius)), 0), 3);
    unsigned peers = __match_any_sync(__activemask(), level);
    int lane = threadIdx.x % 32, leader = __ffs(peers) - 1, first = 0;
    if (lane == leader) first = atomicAdd(&totals[level], __popc(peers));
    first = __shfl_sync(peers, first, leader);
    lists[level * count + first + __popc(peers & ((1u << lane) - 1))] = i;
}
