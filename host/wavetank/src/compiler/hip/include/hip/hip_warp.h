// Votes and shuffles across the lanes of a wave.
#pragma once

static constexpr __device__ int warpSize = __AMDGCN_WAVEFRONT_SIZE;

__HIP_INLINE unsigned __lane_id() { return __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0)); }

__HIP_INLINE unsigned long long __ballot(int holds) { return __builtin_amdgcn_ballot_w64(holds != 0); }
__HIP_INLINE unsigned long long __ballot64(int holds) { return __ballot(holds); }
__HIP_INLINE unsigned long long __activemask() { return __ballot(1); }
__HIP_INLINE int __any(int holds) { return __ballot(holds) != 0; }
__HIP_INLINE int __all(int holds) { return __ballot(!holds) == 0; }

__HIP_INLINE void __syncwarp(unsigned long long = ~0ull) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

template <class T> __HIP_INLINE T __hip_from_lane(T value, int lane) {
    int words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
    for (int &word : words) word = __builtin_amdgcn_ds_bpermute(lane * 4, word);
    __builtin_memcpy(&value, words, sizeof(T));
    return value;
}

// A shuffle works within runs of `width` lanes. A lane whose source lies outside keeps its own value.
template <class T> __HIP_INLINE T __shfl(T value, int lane, int width = warpSize) {
    return __hip_from_lane(value, (__lane_id() & -width) + (lane & (width - 1)));
}
template <class T> __HIP_INLINE T __shfl_up(T value, unsigned distance, int width = warpSize) {
    unsigned self = __lane_id();
    return __hip_from_lane(value, (self & (width - 1)) >= distance ? self - distance : self);
}
template <class T> __HIP_INLINE T __shfl_down(T value, unsigned distance, int width = warpSize) {
    unsigned self = __lane_id();
    return __hip_from_lane(value, (self & (width - 1)) + distance < unsigned(width) ? self + distance : self);
}
template <class T> __HIP_INLINE T __shfl_xor(T value, int bits, int width = warpSize) {
    int self = __lane_id();
    return __hip_from_lane(value, (self ^ bits) < (self & -width) + width ? self ^ bits : self);
}

// As in HIP, a mask must have 64 bits: CUDA's 0xffffffff would silently leave out half of a wave.
template <class Mask> __HIP_INLINE unsigned long long __hip_lanes(Mask mask) {
    static_assert(sizeof(Mask) == 8, "a lane mask must be a 64-bit integer, such as ~0ull");
    return mask;
}
template <class Mask> __HIP_INLINE unsigned long long __ballot_sync(Mask mask, int holds) {
    return __ballot(holds) & __hip_lanes(mask);
}
template <class Mask> __HIP_INLINE int __any_sync(Mask mask, int holds) { return __ballot_sync(mask, holds) != 0; }
template <class Mask> __HIP_INLINE int __all_sync(Mask mask, int holds) { return __ballot_sync(mask, !holds) == 0; }

#define __HIP_MASKED(shuffle)                                                                               \
    template <class Mask, class T>                                                                          \
    __HIP_INLINE T shuffle##_sync(Mask mask, T value, int source, int width = warpSize) {                   \
        __hip_lanes(mask);                                                                                  \
        return shuffle(value, source, width);                                                               \
    }
__HIP_MASKED(__shfl)
__HIP_MASKED(__shfl_up)
__HIP_MASKED(__shfl_down)
__HIP_MASKED(__shfl_xor)
