#include <hip/hip_runtime.h>

__device__ unsigned finished;

// Each block sums its own values, and the last to finish adds up the parts.
__global__ void sum_kernel(const int *values, int *parts, int *total) {
    __shared__ int part;
    if (threadIdx.x == 0) part = 0;
    __syncthreads();
    atomicAdd(&part, values[blockIdx.x * blockDim.x + threadIdx.x]);
    __syncthreads();
    if (threadIdx.x != 0) return;
    parts[blockIdx.x] = part;
    __threadfence(); // release
    if (atomicInc(&finished, gridDim.x - 1) != gridDim.x - 1) return;
    __threadfence();
    int all = 0;
    for (unsigned block = 0; block < gridDim.x; block++) all += parts[block];
    *total = all;
}

void sum(const int *values, int blocks, int *parts, int *total) { sum_kernel<<<blocks, 128>>>(values, parts, total); }
