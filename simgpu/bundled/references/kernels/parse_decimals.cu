// Casts a column of strings to doubles, with a bit for each row that says whether it was a number.
__global__ void parse_decimals(const char* __restrict__ text, const int* __restrict__ offsets,
                               double* values, unsigned* validity) {
    int row = blockIdx.x * blockDim.x + threadIdx.x, at = offsets[row], end = offsets[row + 1];
    bool negative = at < end && text[at] == '-', fraction = false;
    at += negative;
    bool valid = at < end;
    long long digits = 0;
    double divisor = 1;
    for (; at < end && valid; at++) {
        char letter = text[at];
        if (letter >= '0' && letter <= '9') {
            digits = 10 * digits + (letter - '0');
            if (fraction) divisor *= 10;
        } else if (letter == '.' && !fraction) {
            fraction = true;
        } else {
            valid = false;
        }
    }
    values[row] = valid ? (negative ? -digits : digits) / divisor : 0;
    unsigned mask = __ballot_sync(~0u, valid);
    if (row % 32 == 0) validity[row / 32] = mask;
}
