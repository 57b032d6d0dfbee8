// The part of HIP that ordinary programs use, for machines with no HIP headers. The maths comes from clang's own
// headers and the ROCm device libraries.
#pragma once
#include "hip_runtime_api.h"

#ifndef __HIPCC_RTC__
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <chrono>
#include <thread>
#endif

#ifdef __HIP__
#include "hip_device.h"

#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define __HIP_LAUNCH(kernel, groups, block, lds, stream, ...) \
    do kernel<<<(groups), (block), (lds), (stream)>>>(__VA_ARGS__); while (0)
#define hipLaunchKernelGGL(kernel, ...) __HIP_LAUNCH((kernel), __VA_ARGS__)
#endif
