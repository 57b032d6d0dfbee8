#include <hip/hip_runtime.h>

__device__ int step = 1;
extern "C" __global__ void advance(char times, int *value) { *value += times * step; }
