#include <hip/hip_runtime.h>

__device__ int shift(int value, int by);
__device__ int factor = 2;
__device__ int scale(int value) {
    printf("scaling %d\n", value);
    return shift(factor * value, 0);
}
