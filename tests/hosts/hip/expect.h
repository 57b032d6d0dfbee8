// What the HIP programs here check their results with.
#pragma once
#include <hip/hip_runtime.h>

#include <cassert>
#include <cstdio>
#include <cstdlib>

#define EXPECT(holds)                                                        \
    do                                                                       \
        if (!(holds)) {                                                      \
            std::fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #holds); \
            std::exit(9);                                                    \
        }                                                                    \
    while (0)
#define GIVES(status, ...) EXPECT((__VA_ARGS__) == status)
#define OK(...) GIVES(hipSuccess, __VA_ARGS__)

template <class T> T *managed(size_t count) {
    T *values;
    OK(hipMallocManaged(&values, count * sizeof(T)));
    OK(hipMemset(values, 0, count * sizeof(T)));
    return values;
}

inline void finish() {
    OK(hipGetLastError());
    OK(hipDeviceSynchronize());
}
