// A unit with no kernel and no variable, in an archive that is named before its caller.
#include <hip/hip_runtime.h>

__device__ int shift(int value, int by) { return value + by; }
