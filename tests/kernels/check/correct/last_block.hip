#include <hip/hip_runtime.h>
#ifndef WEAKEN
#define WEAKEN 0
#endif
#define SYNC(n) if (WEAKEN != n) __syncthreads()
#define FENCE(n, narrowed) if (WEAKEN == narrowed) __threadfence_block(); else if (WEAKEN != n) __threadfence()

// Each block sums its share, and the last to finish sums the sums.
__global__ void last_block(unsigned *total, unsigned *partial, unsigned *done) {
  __shared__ unsigned sums[128];
  __shared__ bool is_last;
  unsigned t = threadIdx.x;
  sums[t] = blockIdx.x * blockDim.x + t;
  for (unsigned step = 64; step > 0; step /= 2) {
    SYNC(1);
    if (t < step) sums[t] += sums[t + step];
  }
  if (t == 0) {
    partial[blockIdx.x] = sums[0];
    FENCE(2, 3);
    is_last = atomicAdd(done, 1) == gridDim.x - 1;
    FENCE(4, 5);
  }
  SYNC(6);
  if (is_last && t < gridDim.x) atomicAdd(total, partial[t]);
}
