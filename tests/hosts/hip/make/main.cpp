// Calls a device function of another file, and then a kernel of a module that it loads.
#include "../expect.h"

extern __device__ int factor;
__device__ int scale(int value);
__global__ void apply(int *value) { *value = scale(*value) + factor; }

int main() {
    int *value = managed<int>(1), three = 3;
    *value = 10;
    OK(hipMemcpyToSymbol(HIP_SYMBOL(factor), &three, sizeof three));
    apply<<<1, 1>>>(value);
    finish();
    EXPECT(*value == 33);

    hipModule_t module;
    hipFunction_t advance;
    hipDeviceptr_t step;
    OK(hipModuleLoad(&module, "module.co"));
    GIVES(hipErrorNotFound, hipModuleGetFunction(&advance, module, "retreat"));
    OK(hipModuleGetFunction(&advance, module, "advance"));
    OK(hipModuleGetGlobal(&step, nullptr, module, "step"));
    OK(hipMemcpyHtoD(step, &three, sizeof three));
    struct {
        char times;
        int *value;
    } packed{2, value};
    size_t size = sizeof packed;
    void *arguments[] = {&packed.times, &packed.value};
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     HIP_LAUNCH_PARAM_END};
    OK(hipModuleLaunchKernel(advance, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    OK(hipModuleLaunchKernel(advance, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
    OK(hipDeviceSynchronize());
    OK(hipModuleUnload(module));
    EXPECT(*value == 45);
}
