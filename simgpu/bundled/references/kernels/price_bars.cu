// Folds a tape of trades into one-second bars for each symbol: high, low, volume and turnover.
struct alignas(16) Trade {
    int millisecond, symbol, cents, shares;
};

struct Bar {
    int high, low;
    unsigned long long volume;
    double turnover;
};

__global__ void price_bars(const Trade* __restrict__ tape, Bar* bars, int count, int seconds) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        Trade trade = tape[i];
        Bar& bar = bars[trade.symbol * seconds + trade.millisecond / 1000];
        atomicMax(&bar.high, trade.cents);
        atomicMin(&bar.low, trade.cents);
        atomicAdd(&bar.volume, (unsigned long long)trade.shares);
        atomicAdd(&bar.turnover, (double)trade.cents * trade.shares);
    }
}
