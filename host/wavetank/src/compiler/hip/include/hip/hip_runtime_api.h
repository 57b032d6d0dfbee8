// The commonest of HIP's host functions.
#pragma once
#include "hip_runtime_types.h"
#include "hip_version.h"

#define hipGetDeviceProperties hipGetDevicePropertiesR0600
#define HIP_SYMBOL(name) name

extern "C" {
const char *hipGetErrorName(hipError_t);
const char *hipGetErrorString(hipError_t);
int hipGetStreamDeviceId(hipStream_t);
hipError_t hipInit(unsigned);
hipError_t hipDriverGetVersion(int *);
hipError_t hipRuntimeGetVersion(int *);
hipError_t hipGetDeviceCount(int *);
hipError_t hipGetDevice(int *);
hipError_t hipSetDevice(int);
hipError_t hipDeviceGet(hipDevice_t *, int);
hipError_t hipDeviceSynchronize();
hipError_t hipDeviceReset();
hipError_t hipDeviceGetName(char *, int, hipDevice_t);
hipError_t hipGetDeviceProperties(hipDeviceProp_t *, int);
hipError_t hipDeviceGetAttribute(int *, hipDeviceAttribute_t, int);
hipError_t hipDeviceGetLimit(size_t *, hipLimit_t);
hipError_t hipDeviceSetLimit(hipLimit_t, size_t);
hipError_t hipSetDeviceFlags(unsigned);
hipError_t hipDeviceSetCacheConfig(hipFuncCache_t);
hipError_t hipDeviceCanAccessPeer(int *, int, int);
hipError_t hipDeviceEnablePeerAccess(int, unsigned);
hipError_t hipGetLastError();
hipError_t hipPeekAtLastError();

hipError_t hipMalloc(void **, size_t);
hipError_t hipMallocAsync(void **, size_t, hipStream_t);
hipError_t hipExtMallocWithFlags(void **, size_t, unsigned);
hipError_t hipMallocManaged(void **, size_t, unsigned = 1);
hipError_t hipMallocPitch(void **, size_t *, size_t, size_t);
hipError_t hipHostMalloc(void **, size_t, unsigned = 0);
hipError_t hipHostAlloc(void **, size_t, unsigned = 0);
hipError_t hipMallocHost(void **, size_t);
hipError_t hipFree(void *);
hipError_t hipFreeAsync(void *, hipStream_t);
hipError_t hipHostFree(void *);
hipError_t hipFreeHost(void *);
hipError_t hipHostRegister(void *, size_t, unsigned);
hipError_t hipHostUnregister(void *);
hipError_t hipHostGetDevicePointer(void **, void *, unsigned);
hipError_t hipMemGetInfo(size_t *, size_t *);
hipError_t hipPointerGetAttributes(hipPointerAttribute_t *, const void *);
hipError_t hipMemPrefetchAsync(const void *, size_t, int, hipStream_t = nullptr);
hipError_t hipMemAdvise(const void *, size_t, hipMemoryAdvise, int);

hipError_t hipMemcpy(void *, const void *, size_t, hipMemcpyKind);
hipError_t hipMemcpyAsync(void *, const void *, size_t, hipMemcpyKind, hipStream_t = nullptr);
hipError_t hipMemcpyWithStream(void *, const void *, size_t, hipMemcpyKind, hipStream_t);
hipError_t hipMemcpyHtoD(void *, const void *, size_t);
hipError_t hipMemcpyDtoH(void *, void *, size_t);
hipError_t hipMemcpyDtoD(void *, void *, size_t);
hipError_t hipMemcpy2D(void *, size_t, const void *, size_t, size_t, size_t, hipMemcpyKind);
hipError_t hipMemcpy2DAsync(void *, size_t, const void *, size_t, size_t, size_t, hipMemcpyKind, hipStream_t = nullptr);
hipError_t hipMemset(void *, int, size_t);
hipError_t hipMemsetAsync(void *, int, size_t, hipStream_t = nullptr);
hipError_t hipMemsetD32(void *, int, size_t);
hipError_t hipMemset2D(void *, size_t, int, size_t, size_t);
hipError_t hipMemcpyToSymbol(const void *, const void *, size_t, size_t = 0, hipMemcpyKind = {});
hipError_t hipMemcpyFromSymbol(void *, const void *, size_t, size_t = 0, hipMemcpyKind = {});
hipError_t hipMemcpyToSymbolAsync(const void *, const void *, size_t, size_t, hipMemcpyKind, hipStream_t = nullptr);
hipError_t hipMemcpyFromSymbolAsync(void *, const void *, size_t, size_t, hipMemcpyKind, hipStream_t = nullptr);
hipError_t hipGetSymbolAddress(void **, const void *);
hipError_t hipGetSymbolSize(size_t *, const void *);

hipError_t hipStreamCreate(hipStream_t *);
hipError_t hipStreamCreateWithFlags(hipStream_t *, unsigned);
hipError_t hipStreamCreateWithPriority(hipStream_t *, unsigned, int);
hipError_t hipDeviceGetStreamPriorityRange(int *, int *);
hipError_t hipStreamSynchronize(hipStream_t);
hipError_t hipStreamQuery(hipStream_t);
hipError_t hipStreamWaitEvent(hipStream_t, hipEvent_t, unsigned = 0);
hipError_t hipStreamAddCallback(hipStream_t, hipStreamCallback_t, void *, unsigned);
hipError_t hipLaunchHostFunc(hipStream_t, hipHostFn_t, void *);
hipError_t hipStreamDestroy(hipStream_t);
hipError_t hipEventCreate(hipEvent_t *);
hipError_t hipEventCreateWithFlags(hipEvent_t *, unsigned);
hipError_t hipEventRecord(hipEvent_t, hipStream_t = nullptr);
hipError_t hipEventSynchronize(hipEvent_t);
hipError_t hipEventQuery(hipEvent_t);
hipError_t hipEventElapsedTime(float *, hipEvent_t, hipEvent_t);
hipError_t hipEventDestroy(hipEvent_t);
hipError_t hipStreamBeginCapture(hipStream_t, hipStreamCaptureMode);
hipError_t hipStreamEndCapture(hipStream_t, hipGraph_t *);
hipError_t hipGraphInstantiate(hipGraphExec_t *, hipGraph_t, hipGraphNode_t *, char *, size_t);
hipError_t hipGraphLaunch(hipGraphExec_t, hipStream_t);
hipError_t hipGraphExecDestroy(hipGraphExec_t);
hipError_t hipGraphDestroy(hipGraph_t);

hipError_t __hipPushCallConfiguration(dim3, dim3, size_t = 0, hipStream_t = nullptr);
hipError_t hipLaunchKernel(const void *, dim3, dim3, void **, size_t = 0, hipStream_t = nullptr);
hipError_t hipLaunchCooperativeKernel(const void *, dim3, dim3, void **, unsigned, hipStream_t);
hipError_t hipFuncGetAttributes(hipFuncAttributes *, const void *);
hipError_t hipFuncSetAttribute(const void *, hipFuncAttribute, int);
hipError_t hipFuncSetCacheConfig(const void *, hipFuncCache_t);
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *, const void *, int, size_t);
hipError_t hipOccupancyMaxPotentialBlockSize(int *, int *, const void *, size_t = 0, int = 0);
hipError_t hipModuleLoad(hipModule_t *, const char *);
hipError_t hipModuleLoadData(hipModule_t *, const void *);
hipError_t hipModuleUnload(hipModule_t);
hipError_t hipModuleGetFunction(hipFunction_t *, hipModule_t, const char *);
hipError_t hipModuleGetGlobal(void **, size_t *, hipModule_t, const char *);
hipError_t hipModuleLaunchKernel(hipFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
    hipStream_t, void **, void **);

hipError_t hipCreateTextureObject(hipTextureObject_t *, const hipResourceDesc *, const hipTextureDesc *, const void *);
hipError_t hipDestroyTextureObject(hipTextureObject_t);
}
template <class T> hipChannelFormatDesc hipCreateChannelDesc() { return {}; }

// The same for typed pointers, kernels and variables.
template <class T> hipError_t hipMalloc(T **pointer, size_t bytes) { return hipMalloc((void **)pointer, bytes); }
template <class T> hipError_t hipMallocAsync(T **pointer, size_t bytes, hipStream_t stream) {
    return hipMallocAsync((void **)pointer, bytes, stream);
}
template <class T> hipError_t hipMallocManaged(T **pointer, size_t bytes, unsigned flags = 1) {
    return hipMallocManaged((void **)pointer, bytes, flags);
}
template <class T> hipError_t hipHostMalloc(T **pointer, size_t bytes, unsigned flags = 0) {
    return hipHostMalloc((void **)pointer, bytes, flags);
}
template <class T> hipError_t hipMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height) {
    return hipMallocPitch((void **)pointer, pitch, width, height);
}
template <class... P>
hipError_t hipLaunchCooperativeKernel(void (*kernel)(P...), dim3 groups, dim3 block, void **arguments, unsigned lds,
                                      hipStream_t stream) {
    return hipLaunchCooperativeKernel((const void *)kernel, groups, block, arguments, lds, stream);
}
template <class... P>
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *groups, void (*kernel)(P...), int threads, size_t lds) {
    return hipOccupancyMaxActiveBlocksPerMultiprocessor(groups, (const void *)kernel, threads, lds);
}
template <class... P>
hipError_t hipOccupancyMaxPotentialBlockSize(int *groups, int *threads, void (*kernel)(P...), size_t lds = 0,
                                             int most = 0) {
    return hipOccupancyMaxPotentialBlockSize(groups, threads, (const void *)kernel, lds, most);
}
template <class T>
hipError_t hipMemcpyToSymbol(const T &variable, const void *from, size_t bytes, size_t offset = 0,
                             hipMemcpyKind kind = {}) {
    return hipMemcpyToSymbol((const void *)&variable, from, bytes, offset, kind);
}
template <class T>
hipError_t hipMemcpyFromSymbol(void *to, const T &variable, size_t bytes, size_t offset = 0, hipMemcpyKind kind = {}) {
    return hipMemcpyFromSymbol(to, (const void *)&variable, bytes, offset, kind);
}
template <class T>
hipError_t hipMemcpyToSymbolAsync(const T &variable, const void *from, size_t bytes, size_t offset, hipMemcpyKind kind,
                                  hipStream_t stream = nullptr) {
    return hipMemcpyToSymbolAsync((const void *)&variable, from, bytes, offset, kind, stream);
}
template <class T>
hipError_t hipMemcpyFromSymbolAsync(void *to, const T &variable, size_t bytes, size_t offset, hipMemcpyKind kind,
                                    hipStream_t stream = nullptr) {
    return hipMemcpyFromSymbolAsync(to, (const void *)&variable, bytes, offset, kind, stream);
}
template <class T> hipError_t hipGetSymbolAddress(void **address, const T &variable) {
    return hipGetSymbolAddress(address, (const void *)&variable);
}
template <class T> hipError_t hipGetSymbolSize(size_t *bytes, const T &variable) {
    return hipGetSymbolSize(bytes, (const void *)&variable);
}
