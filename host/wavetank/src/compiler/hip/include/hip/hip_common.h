// The qualifiers of HIP, which mean nothing to a compiler of plain C++.
#pragma once

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif

#ifdef __HIP__
// With no C++ library on the host, clang's headers can stand alone, as they do for run-time compilation.
#if !__has_include(<cstdlib>)
#define __HIPCC_RTC__ 1
#endif
#include <__clang_hip_runtime_wrapper.h>
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#endif
#include <stddef.h>

#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
