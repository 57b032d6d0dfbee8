// Cooperative groups: the grid, the block, and groups of lanes within a wave.
#pragma once
#include <hip/hip_runtime.h>
#ifdef __HIP__

namespace cooperative_groups {

class thread_group {
  public:
    __device__ unsigned size() const { return count; }
    __device__ unsigned num_threads() const { return count; }
    __device__ unsigned thread_rank() const { return rank; }
    __device__ bool is_valid() const { return level != Level::grid || __wavetank_grid(); }
    __device__ void sync() const {
        level == Level::grid ? __ockl_grid_sync() : level == Level::block ? __syncthreads() : sync_lanes();
    }

  protected:
    enum class Level { grid, block, lanes };
    __device__ thread_group(Level level, unsigned count, unsigned rank) : level(level), count(count), rank(rank) {}
    static __device__ void sync_lanes() {
        __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
        __builtin_amdgcn_wave_barrier();
        __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
    }
    static __device__ unsigned volume(dim3 size) { return size.x * size.y * size.z; }
    static __device__ unsigned flat(dim3 index, dim3 size) { return (index.z * size.y + index.y) * size.x + index.x; }
    static __device__ dim3 threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
    static __device__ dim3 blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
    static __device__ dim3 thread() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
    static __device__ dim3 block() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }

    Level level;
    unsigned count, rank;
};

struct thread_block : thread_group {
    __device__ thread_block() : thread_group(Level::block, volume(threads()), flat(thread(), threads())) {}
    static __device__ void sync() { __syncthreads(); }
    static __device__ dim3 group_index() { return block(); }
    static __device__ dim3 thread_index() { return thread(); }
    static __device__ dim3 group_dim() { return threads(); }
    static __device__ dim3 dim_threads() { return threads(); }
};

struct grid_group : thread_group {
    __device__ grid_group()
        : thread_group(Level::grid, num_blocks() * volume(threads()),
                       block_rank() * volume(threads()) + flat(thread(), threads())) {}
    static __device__ void sync() { __ockl_grid_sync(); }
    static __device__ unsigned num_blocks() { return volume(blocks()); }
    static __device__ unsigned block_rank() { return flat(block(), blocks()); }
    static __device__ dim3 group_dim() { return blocks(); }
};

// Any set of a wave's lanes, ranked in their order.
class coalesced_group : public thread_group {
  public:
    using Lanes = unsigned long long;
    __device__ coalesced_group(Lanes lanes, unsigned part = 0, unsigned parts = 1)
        : thread_group(Level::lanes, __popcll(lanes), __popcll(lanes & below(__lane_id()))), lanes(lanes), part(part),
          parts(parts) {}
    static __device__ void sync() { sync_lanes(); }
    __device__ unsigned meta_group_rank() const { return part; }
    __device__ unsigned meta_group_size() const { return parts; }

    template <class T> __device__ T shfl(T value, int source) const { return __shfl(value, lane(source % count)); }
    template <class T> __device__ T shfl_up(T value, unsigned by) const { return from(value, rank - by); }
    template <class T> __device__ T shfl_down(T value, unsigned by) const { return from(value, rank + by); }
    template <class T> __device__ T shfl_xor(T value, unsigned bits) const { return from(value, rank ^ bits); }
    __device__ int any(int holds) const { return (__ballot(holds) & lanes) != 0; }
    __device__ int all(int holds) const { return !any(!holds); }
    __device__ Lanes ballot(int holds) const {
        Lanes votes = __ballot(holds), by_rank = 0;
        for (unsigned member = 0; member < count; member++) by_rank |= (votes >> lane(member) & 1) << member;
        return by_rank;
    }

    // The members whose ranks have the same quotient by `size` as the caller's.
    __device__ coalesced_group __tile(unsigned size) const {
        unsigned first = rank / size * size;
        Lanes before_end = first + size < count ? below(lane(first + size)) : ~0ull;
        return {lanes & before_end & ~below(lane(first)), rank / size, (count + size - 1) / size};
    }
    __device__ coalesced_group __those_like(bool holds) const {
        Lanes votes = __ballot(holds);
        return {lanes & (holds ? votes : ~votes), holds, 2};
    }
    static __device__ coalesced_group __tile_of(const thread_group &parent, unsigned size) {
        unsigned first = parent.thread_rank() / size * size, members = min(size, parent.size() - first);
        Lanes lanes = ~0ull >> (64 - members) << (__lane_id() - parent.thread_rank() % size);
        return {lanes, first / size, (parent.size() + size - 1) / size};
    }

  private:
    static __device__ Lanes below(unsigned lane) { return (1ull << lane) - 1; }
    __device__ int lane(unsigned member) const {
        Lanes rest = lanes;
        if (Lanes run = rest >> __builtin_ctzll(rest); (run & (run + 1)) == 0) return __builtin_ctzll(rest) + member;
        while (member--) rest &= rest - 1;
        return __builtin_ctzll(rest);
    }
    // A member whose source lies outside the group keeps its own value.
    template <class T> __device__ T from(T value, unsigned source) const {
        return shfl(value, source < count ? source : rank);
    }

    Lanes lanes;
    unsigned part, parts;
};

template <unsigned Size, class Parent = void> struct thread_block_tile : thread_block_tile<Size> {
    using thread_block_tile<Size>::thread_block_tile;
};
template <unsigned Size> struct thread_block_tile<Size> : coalesced_group {
    static_assert(Size && (Size & (Size - 1)) == 0 && Size <= 64, "a tile is a power of two of lanes");
    __device__ explicit thread_block_tile(const thread_group &parent) : coalesced_group(__tile_of(parent, Size)) {
        if (Size > unsigned(warpSize)) __builtin_trap();
    }
    static constexpr __device__ unsigned size() { return Size; }
    static constexpr __device__ unsigned num_threads() { return Size; }
};

__device__ inline thread_block this_thread_block() { return {}; }
__device__ inline grid_group this_grid() { return {}; }
__device__ inline coalesced_group coalesced_threads() { return __ballot(1); }
__device__ inline coalesced_group binary_partition(const coalesced_group &parent, bool holds) {
    return parent.__those_like(holds);
}
__device__ inline coalesced_group tiled_partition(const coalesced_group &parent, unsigned size) {
    return parent.__tile(size);
}
__device__ inline coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
    if (size > unsigned(warpSize)) __builtin_trap();
    return coalesced_group::__tile_of(parent, size);
}
template <unsigned Size, class Parent>
__device__ thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    return thread_block_tile<Size, Parent>(static_cast<const thread_group &>(parent));
}

template <class Group> __device__ void sync(const Group &group) { group.sync(); }
template <class Group> __device__ unsigned group_size(const Group &group) { return group.size(); }
template <class Group> __device__ unsigned thread_rank(const Group &group) { return group.thread_rank(); }

} // namespace cooperative_groups
#endif
