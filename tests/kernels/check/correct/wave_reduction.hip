#include <hip/hip_runtime.h>
#ifndef WEAKEN
#define WEAKEN 0
#endif

// Each wave sums with shuffles. The first then sums the waves' totals in LDS with no barrier, as one wave may.
__global__ void wave_reduction(unsigned *out) {
  __shared__ volatile unsigned totals[32];
  unsigned t = threadIdx.x, waves = blockDim.x / warpSize, sum = blockIdx.x + t;
  for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_down(sum, step);
  if (t % warpSize == 0) totals[t / warpSize] = sum;
  if (WEAKEN != 1) __syncthreads();
  for (unsigned step = waves / 2; step > 0; step /= 2)
    if (t < step) totals[t] = totals[t] + totals[t + step];
  // Most of these lanes hold LDS that was never written, and none of it reaches lane 0.
  unsigned spare = t < 32 ? totals[t] : 0;
  if (t < warpSize) spare = __shfl(spare, 0);
  if (t == 1) out[blockIdx.x] = spare;
}
