// Complex numbers, as pairs of a real and an imaginary part.
#pragma once
#include <hip/hip_runtime.h>
#include <math.h>

#define __HIP_COMPLEX_FUNCTION __host__ __device__ inline
#define __HIP_COMPLEX(C, T, f)                                                                      \
    using C = T##2;                                                                                 \
    __HIP_COMPLEX_FUNCTION C make_##C(T x, T y) { return make_##T##2(x, y); }                       \
    __HIP_COMPLEX_FUNCTION T hipCreal##f(C z) { return z.x; }                                       \
    __HIP_COMPLEX_FUNCTION T hipCimag##f(C z) { return z.y; }                                       \
    __HIP_COMPLEX_FUNCTION T hipCsqabs##f(C z) { return z.x * z.x + z.y * z.y; }                    \
    __HIP_COMPLEX_FUNCTION T hipCabs##f(C z) { return sqrt##f(hipCsqabs##f(z)); }                   \
    __HIP_COMPLEX_FUNCTION C hipConj##f(C z) { return make_##C(z.x, -z.y); }                        \
    __HIP_COMPLEX_FUNCTION C hipCadd##f(C a, C b) { return make_##C(a.x + b.x, a.y + b.y); }        \
    __HIP_COMPLEX_FUNCTION C hipCsub##f(C a, C b) { return make_##C(a.x - b.x, a.y - b.y); }        \
    __HIP_COMPLEX_FUNCTION C hipCmul##f(C a, C b) {                                                 \
        return make_##C(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                              \
    }                                                                                               \
    __HIP_COMPLEX_FUNCTION C hipCfma##f(C a, C b, C c) { return hipCadd##f(hipCmul##f(a, b), c); }  \
    __HIP_COMPLEX_FUNCTION C hipCdiv##f(C a, C b) {                                                 \
        C scaled = hipCmul##f(a, hipConj##f(b));                                                    \
        return make_##C(scaled.x / hipCsqabs##f(b), scaled.y / hipCsqabs##f(b));                    \
    }
__HIP_COMPLEX(hipFloatComplex, float, f)
__HIP_COMPLEX(hipDoubleComplex, double, )

using hipComplex = hipFloatComplex;
__HIP_COMPLEX_FUNCTION hipComplex make_hipComplex(float x, float y) { return make_float2(x, y); }
__HIP_COMPLEX_FUNCTION hipComplex hipComplexDoubleToFloat(hipDoubleComplex z) { return make_float2(z.x, z.y); }
__HIP_COMPLEX_FUNCTION hipDoubleComplex hipComplexFloatToDouble(hipComplex z) { return make_double2(z.x, z.y); }
