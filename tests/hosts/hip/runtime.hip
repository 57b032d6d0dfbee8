// The host's side of HIP. It prints what the device says of itself, for the test to compare with the config.
#include <cstring>
#include <thread>
#include <vector>

#include "expect.h"

__constant__ int weights[4] = {1, 2, 3, 4};
__device__ int total = 7;
static __device__ int hidden;
__managed__ int shared_count = 5;

__global__ void add(int *values, int amount) { values[blockIdx.x * blockDim.x + threadIdx.x] += amount; }
__global__ void weigh() {
    atomicAdd(&total, weights[threadIdx.x]);
    atomicAdd(&shared_count, hidden);
}
__global__ __launch_bounds__(128) void bounded(int *values) {
    __shared__ int tile[4096];
    tile[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

static void memory() {
    size_t before, after, capacity;
    OK(hipMemGetInfo(&before, &capacity));
    int *device, *pinned, *mapped, back[64];
    OK(hipMalloc(&device, sizeof back));
    OK(hipMemGetInfo(&after, &capacity));
    EXPECT(before - after == sizeof back);
    GIVES(hipErrorOutOfMemory, hipMalloc(&mapped, capacity));
    GIVES(hipErrorOutOfMemory, hipPeekAtLastError());
    EXPECT(!std::strcmp(hipGetErrorName(hipGetLastError()), "hipErrorOutOfMemory"));
    OK(hipGetLastError());

    OK(hipMemset(device, 1, sizeof back));
    OK(hipMemsetD32(device + 8, 9, 2));
    add<<<2, 32>>>(device, 1);
    OK(hipMemcpy(device + 20, device + 7, 4 * sizeof(int), hipMemcpyDeviceToDevice));
    OK(hipMemcpy(back, device, sizeof back, hipMemcpyDefault));
    EXPECT(back[20] == 0x01010102 && back[21] == 10 && back[22] == 10 && back[23] == 0x01010102);

    OK(hipHostMalloc(&pinned, sizeof back));
    OK(hipHostRegister(back, sizeof back, hipHostRegisterMapped));
    OK(hipHostGetDevicePointer((void **)&mapped, back, 0));
    pinned[3] = back[3] = 40;
    add<<<1, 4>>>(pinned, 2);
    add<<<1, 4>>>(mapped, 3);
    finish();
    EXPECT(pinned[3] == 42 && back[3] == 43);
    OK(hipHostUnregister(back));

    hipPointerAttribute_t attributes;
    OK(hipPointerGetAttributes(&attributes, device + 1));
    EXPECT(attributes.type == hipMemoryTypeDevice && !attributes.hostPointer);
    OK(hipPointerGetAttributes(&attributes, pinned));
    EXPECT(attributes.type == hipMemoryTypeHost && attributes.hostPointer == pinned);
    OK(hipHostFree(pinned));
    OK(hipFree(device));
    OK(hipFree(nullptr));

    char *rows, text[] = "abcdef", copied[7] = {};
    size_t pitch;
    OK(hipMallocPitch((void **)&rows, &pitch, 3, 2));
    OK(hipMemcpy2D(rows, pitch, text, 3, 3, 2, hipMemcpyHostToDevice));
    OK(hipMemset2D(rows + 1, pitch, '-', 1, 2));
    OK(hipMemcpy2D(copied, 3, rows, pitch, 3, 2, hipMemcpyDeviceToHost));
    EXPECT(pitch > 3 && !std::strcmp(copied, "a-cd-f"));
}

static void symbols() {
    int ten = 10, result;
    size_t size;
    OK(hipMemcpyToSymbol(HIP_SYMBOL(weights), &ten, sizeof ten, 2 * sizeof(int)));
    OK(hipMemcpyToSymbol(HIP_SYMBOL(hidden), &ten, sizeof ten));
    shared_count += 1;
    weigh<<<1, 4>>>();
    finish();
    OK(hipMemcpyFromSymbol(&result, HIP_SYMBOL(total), sizeof result));
    EXPECT(result == 7 + 1 + 2 + 10 + 4 && shared_count == 46);
    OK(hipGetSymbolSize(&size, HIP_SYMBOL(weights)));
    EXPECT(size == 16);
    GIVES(hipErrorInvalidValue, hipMemcpyToSymbol(HIP_SYMBOL(weights), &ten, 4, 16));
    GIVES(hipErrorInvalidSymbol, hipMemcpyToSymbol(ten, &ten, 4));
    GIVES(hipErrorInvalidSymbol, hipGetLastError());
}

static void streams() {
    int *values = managed<int>(4);
    hipStream_t stream, side;
    hipEvent_t start, stop;
    float milliseconds;
    OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    OK(hipStreamCreate(&side));
    OK(hipEventCreate(&start));
    OK(hipEventCreate(&stop));
    OK(hipEventRecord(start, stream));
    hipLaunchKernelGGL(add, 1, 4, 0, stream, values, 1);
    OK(hipLaunchHostFunc(stream, [](void *values) { *(int *)values *= 10; }, values));
    OK(hipEventRecord(stop, stream));
    OK(hipEventSynchronize(stop));
    OK(hipEventElapsedTime(&milliseconds, start, stop));
    EXPECT(values[0] == 10 && milliseconds > 0);

    hipGraph_t graph;
    hipGraphExec_t executable;
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    OK(hipEventRecord(start, stream));
    OK(hipStreamWaitEvent(side, start, 0));
    add<<<1, 4, 0, side>>>(values, 100);
    OK(hipEventRecord(stop, side));
    OK(hipStreamWaitEvent(stream, stop, 0));
    OK(hipStreamEndCapture(stream, &graph));
    EXPECT(values[0] == 10);
    OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    OK(hipGraphLaunch(executable, side));
    OK(hipGraphLaunch(executable, side));
    OK(hipStreamSynchronize(side));
    EXPECT(values[0] == 210);

    OK(hipStreamDestroy(stream));
    GIVES(hipErrorInvalidHandle, hipStreamSynchronize(stream));
    GIVES(hipErrorInvalidHandle, hipGetLastError());

    std::vector<std::thread> threads;
    for (int index = 0; index < 4; index++)
        threads.emplace_back([=] {
            for (int round = 0; round < 20; round++) add<<<1, 1>>>(values + index, 1);
            finish();
        });
    for (auto &thread : threads) thread.join();
    EXPECT(values[0] == 230 && values[3] == 221);
}

static void properties() {
    hipDeviceProp_t it;
    int count, lanes, units, blocks, threads;
    OK(hipGetDeviceCount(&count));
    OK(hipGetDeviceProperties(&it, 0));
    OK(hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, 0));
    OK(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
    EXPECT(count == 1 && lanes == it.warpSize && units == it.multiProcessorCount);
    EXPECT(it.cooperativeLaunch == 1 && it.managedMemory == 1 && it.maxThreadsPerBlock == 1024);
    EXPECT(it.maxSharedMemoryPerMultiProcessor == it.sharedMemPerMultiprocessor);
    EXPECT(it.clockInstructionRate == it.clockRate);

    hipFuncAttributes needs;
    OK(hipFuncGetAttributes(&needs, (const void *)bounded));
    EXPECT(needs.maxThreadsPerBlock == 128 && needs.sharedSizeBytes == 16384);
    OK(hipOccupancyMaxPotentialBlockSize(&blocks, &threads, add));
    EXPECT(blocks * threads >= units * it.maxThreadsPerMultiProcessor);
    OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 128, 16384));
    std::printf("%s %d.%d wave%d units=%d lds=%zu l2=%d blocks=%d\n", it.gcnArchName, it.major, it.minor, lanes, units,
                it.sharedMemPerBlock, it.l2CacheSize, blocks);
    GIVES(hipErrorInvalidDevice, hipSetDevice(1));
}

int main() {
    memory();
    symbols();
    streams();
    properties();
}
