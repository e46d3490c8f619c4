// A pulsar search: for each trial dispersion, sums the channels of a spectrogram at their delays.
constexpr int CHANNELS = 128;
__constant__ float delays[CHANNELS];

__global__ void dedisperse(const unsigned char* __restrict__ power, float* series, int pitch,
                           int samples, float spacing) {
    int time = blockIdx.x * blockDim.x + threadIdx.x, trial = blockIdx.y * blockDim.y + threadIdx.y;
    if (time >= samples) return;
    float dispersion = trial * spacing;
    unsigned sum = 0;
#pragma unroll 8
    for (int channel = 0; channel < CHANNELS; channel++)
        sum += power[channel * pitch + time + __float2int_rn(dispersion * delays[channel])];
    series[trial * samples + time] = (float)sum / CHANNELS;
}
