// Half precision, as the compiler's own 16-bit float.
#pragma once
#include "hip_runtime.h"

using __half = _Float16;
using half = __half;
using __half2 = HIP_vector_type<__half, 2>;
using half2 = __half2;

__HIP_BOTH __half __float2half(float x) { return x; }
__HIP_BOTH __half __float2half_rn(float x) { return x; }
__HIP_BOTH float __half2float(__half x) { return x; }
__HIP_BOTH __half __ushort_as_half(unsigned short x) { return __builtin_bit_cast(__half, x); }
__HIP_BOTH unsigned short __half_as_ushort(__half x) { return __builtin_bit_cast(unsigned short, x); }
__HIP_BOTH __half __hadd(__half a, __half b) { return a + b; }
__HIP_BOTH __half __hsub(__half a, __half b) { return a - b; }
__HIP_BOTH __half __hmul(__half a, __half b) { return a * b; }
__HIP_BOTH __half __hdiv(__half a, __half b) { return a / b; }
__HIP_BOTH __half __hneg(__half x) { return -x; }
__HIP_INLINE __half __habs(__half x) { return __builtin_fabsf16(x); }
__HIP_INLINE __half __hmax(__half a, __half b) { return __builtin_fmaxf16(a, b); }
__HIP_INLINE __half __hmin(__half a, __half b) { return __builtin_fminf16(a, b); }
__HIP_INLINE __half __hfma(__half a, __half b, __half c) { return __builtin_fmaf16(a, b, c); }

__HIP_BOTH __half2 make_half2(__half x, __half y) { return {x, y}; }
__HIP_BOTH __half2 __halves2half2(__half x, __half y) { return {x, y}; }
__HIP_BOTH __half2 __floats2half2_rn(float x, float y) { return {__half(x), __half(y)}; }
__HIP_BOTH __half2 __float2half2_rn(float x) { return __floats2half2_rn(x, x); }
__HIP_BOTH float2 __half22float2(__half2 pair) { return {pair.x, pair.y}; }
__HIP_BOTH float __low2float(__half2 pair) { return pair.x; }
__HIP_BOTH float __high2float(__half2 pair) { return pair.y; }
__HIP_BOTH __half2 __hadd2(__half2 a, __half2 b) { return a + b; }
__HIP_BOTH __half2 __hsub2(__half2 a, __half2 b) { return a - b; }
__HIP_BOTH __half2 __hmul2(__half2 a, __half2 b) { return a * b; }
__HIP_INLINE __half2 __hfma2(__half2 a, __half2 b, __half2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
