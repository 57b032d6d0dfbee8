// Does the one wrong thing that its argument names, and prints what HIP says of it.
#include <hip/hip_cooperative_groups.h>

#include <string>

#include "expect.h"

extern "C" hipError_t hipMemAddressFree(void *, size_t);

__global__ void overrun(int *values) { values[threadIdx.x] = 1; }
__global__ void insist(int *values) { assert(values[0] == 1); }
__global__ __launch_bounds__(64) void small() {}
__global__ void meet() { cooperative_groups::this_grid().sync(); }

int main(int, char **arguments) {
    std::string fault = arguments[1];
    int *values, back[8];
    OK(hipMalloc(&values, 4 * sizeof(int)));
    std::puts("loaded");
    if (fault == "nothing") overrun<<<1, 4>>>(values);
    if (fault == "overrun") overrun<<<1, 5>>>(values);
    if (fault == "assert") insist<<<1, 1>>>(values);
    if (fault == "block") small<<<1, 128>>>();
    if (fault == "lds") small<<<1, 1, 1 << 20>>>();
    if (fault == "plain-launch") meet<<<2, 64>>>();
    if (fault == "too-many") (void)hipLaunchCooperativeKernel((const void *)meet, 60000, 64, nullptr, 0, nullptr);
    if (fault == "copy") (void)hipMemcpy(back, values + 1, 4 * sizeof(int), hipMemcpyDeviceToHost);
    if (fault == "freed") OK(hipFree(values));
    if (fault == "freed") (void)hipMemset(values, 0, 4);
    if (fault == "absent") (void)hipMemAddressFree(values, 4);
    const char *at_once = hipGetErrorName(hipGetLastError());
    std::printf("%s %s\n", at_once, hipGetErrorName(hipDeviceSynchronize()));
}
