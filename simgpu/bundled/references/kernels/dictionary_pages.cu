// Builds each page's dictionary: sorts its 1024 keys by radix, and keeps the distinct ones.
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>

constexpr int THREADS = 128, EACH = 8, PAGE = THREADS * EACH;

struct Differ {
    __device__ bool operator()(unsigned a, unsigned b) const { return a != b; }
};

__global__ void dictionary_pages(const unsigned* __restrict__ column, unsigned* dictionaries,
                                 int* sizes, int key_bits) {
    using Sort = cub::BlockRadixSort<unsigned, THREADS, EACH>;
    using Heads = cub::BlockDiscontinuity<unsigned, THREADS>;
    using Scan = cub::BlockScan<int, THREADS>;
    __shared__ Sort::TempStorage sort;
    __shared__ Heads::TempStorage heads;
    __shared__ Scan::TempStorage scan;
    unsigned keys[EACH];
    int fresh[EACH], slots[EACH], total, page = blockIdx.x * PAGE;
    for (int k = 0; k < EACH; k++) keys[k] = column[page + k * THREADS + threadIdx.x];
    Sort(sort).Sort(keys, 0, key_bits);
    Heads(heads).FlagHeads(fresh, keys, Differ());
    Scan(scan).ExclusiveSum(fresh, slots, total);
    for (int k = 0; k < EACH; k++)
        if (fresh[k]) dictionaries[page + slots[k]] = keys[k];
    if (threadIdx.x == 0) sizes[blockIdx.x] = total;
}
