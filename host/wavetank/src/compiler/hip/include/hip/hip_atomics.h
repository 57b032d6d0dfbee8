// HIP's atomics: relaxed, at the scope of the device, or of the system with the suffix `_system`.
#pragma once

#define __HIP_RMW(name, T, builtin, scope) \
    __HIP_INLINE T name(T *address, T value) { return builtin(address, value, __ATOMIC_RELAXED, scope); }

#define __HIP_ARITHMETIC_ATOMICS(T, suffix, scope)                                                         \
    __HIP_RMW(atomicAdd##suffix, T, __hip_atomic_fetch_add, scope)                                         \
    __HIP_RMW(atomicMin##suffix, T, __hip_atomic_fetch_min, scope)                                         \
    __HIP_RMW(atomicMax##suffix, T, __hip_atomic_fetch_max, scope)                                         \
    __HIP_RMW(atomicExch##suffix, T, __hip_atomic_exchange, scope)                                         \
    __HIP_INLINE T atomicSub##suffix(T *address, T value) { return atomicAdd##suffix(address, -value); }   \
    __HIP_INLINE T atomicCAS##suffix(T *address, T seen, T value) {                                        \
        __hip_atomic_compare_exchange_strong(address, &seen, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope); \
        return seen;                                                                                       \
    }

#define __HIP_INTEGER_ATOMICS(T, suffix, scope)                    \
    __HIP_ARITHMETIC_ATOMICS(T, suffix, scope)                     \
    __HIP_RMW(atomicAnd##suffix, T, __hip_atomic_fetch_and, scope) \
    __HIP_RMW(atomicOr##suffix, T, __hip_atomic_fetch_or, scope)   \
    __HIP_RMW(atomicXor##suffix, T, __hip_atomic_fetch_xor, scope)

#define __HIP_ATOMICS(suffix, scope)                         \
    __HIP_INTEGER_ATOMICS(int, suffix, scope)                \
    __HIP_INTEGER_ATOMICS(unsigned, suffix, scope)           \
    __HIP_INTEGER_ATOMICS(long long, suffix, scope)          \
    __HIP_INTEGER_ATOMICS(unsigned long, suffix, scope)      \
    __HIP_INTEGER_ATOMICS(unsigned long long, suffix, scope) \
    __HIP_ARITHMETIC_ATOMICS(float, suffix, scope)           \
    __HIP_ARITHMETIC_ATOMICS(double, suffix, scope)
__HIP_ATOMICS(, __HIP_MEMORY_SCOPE_AGENT)
__HIP_ATOMICS(_system, __HIP_MEMORY_SCOPE_SYSTEM)

__HIP_RMW(atomicInc, unsigned, __builtin_amdgcn_atomic_inc32, "agent")
__HIP_RMW(atomicDec, unsigned, __builtin_amdgcn_atomic_dec32, "agent")
__HIP_RMW(unsafeAtomicAdd, float, __hip_atomic_fetch_add, __HIP_MEMORY_SCOPE_AGENT)
__HIP_RMW(unsafeAtomicAdd, double, __hip_atomic_fetch_add, __HIP_MEMORY_SCOPE_AGENT)
