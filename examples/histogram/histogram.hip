#include <hip/hip_runtime.h>

constexpr unsigned BINS = 10;

// Counts the last decimal digits of the squares of `values`.
__global__ void histogram(unsigned *bins, const unsigned *values) {
    __shared__ unsigned counts[BINS];
    if (threadIdx.x < BINS) counts[threadIdx.x] = 0;
    __syncthreads();
    unsigned value = values[blockIdx.x * blockDim.x + threadIdx.x];
    atomicAdd(&counts[value * value % BINS], 1);
    __syncthreads();
    if (threadIdx.x < BINS) atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}
