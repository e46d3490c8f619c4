// The forces of harmonic bond angles, added in 64-bit fixed point so that their order is harmless.
using Fixed = unsigned long long;

__device__ void add_force(Fixed* force, int atoms, float x, float y, float z) {
    atomicAdd(force, (Fixed)(long long)(x * 0x1p32f));
    atomicAdd(force + atoms, (Fixed)(long long)(y * 0x1p32f));
    atomicAdd(force + 2 * atoms, (Fixed)(long long)(z * 0x1p32f));
}

__global__ void angle_forces(const float4* __restrict__ positions, const int4* angles,
                             const float2* kinds, Fixed* forces, int count, int atoms) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    int4 angle = angles[i];
    float4 a = positions[angle.x], centre = positions[angle.y], b = positions[angle.z];
    float3 u = {a.x - centre.x, a.y - centre.y, a.z - centre.z};
    float3 v = {b.x - centre.x, b.y - centre.y, b.z - centre.z};
    float over_u = rsqrtf(u.x * u.x + u.y * u.y + u.z * u.z);
    float over_v = rsqrtf(v.x * v.x + v.y * v.y + v.z * v.z);
    float cosine = (u.x * v.x + u.y * v.y + u.z * v.z) * over_u * over_v;
    cosine = fminf(fmaxf(cosine, -0.9999f), 0.9999f);
    float rest = kinds[angle.w].x, stiffness = kinds[angle.w].y;
    float pull = stiffness * (acosf(cosine) - rest) * rsqrtf(1 - cosine * cosine);
    float across = pull * over_u * over_v;
    float along_u = pull * cosine * over_u * over_u, along_v = pull * cosine * over_v * over_v;
    float3 f = {across * v.x - along_u * u.x, across * v.y - along_u * u.y,
                across * v.z - along_u * u.z};
    float3 g = {across * u.x - along_v * v.x, across * u.y - along_v * v.y,
                across * u.z - along_v * v.z};
    add_force(forces + angle.x, atoms, f.x, f.y, f.z);
    add_force(forces + angle.z, atoms, g.x, g.y, g.z);
    add_force(forces + angle.y, atoms, -f.x - g.x, -f.y - g.y, -f.z - g.z);
}
