#include <hip/hip_runtime.h>

__device__ int factor = 2;
__device__ int scale(int value) {
    printf("scaling %d\n", value);
    return factor * value;
}
