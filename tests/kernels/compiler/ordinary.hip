// What ordinary HIP kernels use, beside a host program. Each work-item writes a row of `out`.
#include <assert.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

constexpr int ROW = 16;

__global__ __launch_bounds__(256) void ordinary(int *out, unsigned *counters, float *sum) {
    __shared__ int tile[256];
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    int *row = out + id * ROW;
    assert(threadIdx.y == 0);

    tile[threadIdx.x] = id;
    __syncthreads();
    row[0] = tile[blockDim.x - 1 - threadIdx.x];
    row[1] = gridDim.x;
    row[2] = warpSize;
    row[3] = __shfl(id, 3, 16);
    row[4] = __shfl_up(id, 2, 16);
    row[5] = __shfl_down(id, 2, 16);
    row[6] = __shfl_xor(double(id), 5);
    row[7] = __popcll(__ballot(id % 4 == 0));
    row[8] = __any(id == 1) + 2 * __all(id < 64);
    row[9] = __syncthreads_count(id % 2);
    row[10] = sqrtf(float(id * id)) + fmaxf(0.5f, 0.25f);
    float4 v = 2 * make_float4(id, 1, 2, 3) + make_float4(1, 1, 1, 1);
    row[11] = v.x + v.w;
    row[12] = __half2float(__hadd(__float2half(id), __float2half(1)));
    row[13] = min(id, 7) + __clz(id) + __ffs(id);
    row[14] = __shfl_down_sync(~0ull, id, 1, 32);
    row[15] = __float_as_int(__int_as_float(id));

    atomicAdd(&counters[0], 1);
    atomicMax(&counters[1], id);
    atomicInc(&counters[2], 9);
    atomicCAS(&counters[3], 0, 42);
    __threadfence();
    atomicAdd(sum, 0.5f);
    if (id == 0) printf("%d workgroups of %s\n", gridDim.x, "work");
}

int main() {
    int *out;
    hipMalloc(&out, 1 << 16);
    ordinary<<<2, 64>>>(out, nullptr, nullptr);
    hipLaunchKernelGGL(ordinary, dim3(2), dim3(64), 0, 0, out, nullptr, nullptr);
    return hipDeviceSynchronize() != hipSuccess;
}
