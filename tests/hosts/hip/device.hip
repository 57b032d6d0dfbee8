// The device's side of HIP, against results that the host works out.
#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_complex.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>

#include "expect.h"

namespace cg = cooperative_groups;

struct Mixed {
    char tag;
    double scale;
    short offsets[3];
    float *out;
};
struct Empty {};

template <class T, int Times> __global__ void apply(Empty, bool negate, Mixed mixed, T bias) {
    mixed.offsets[1] += threadIdx.x;
    int times = negate ? -Times : Times;
    mixed.out[threadIdx.x] = times * mixed.scale * mixed.offsets[threadIdx.x % 3] + mixed.tag + bias;
}

__global__ void reverse(int *values) {
    extern __shared__ int tile[];
    __shared__ int last;
    int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    if (rank == 0) last = blockDim.x * blockDim.y * blockDim.z - 1;
    tile[rank] = rank + 1000 * blockIdx.y;
    __syncthreads();
    values[blockIdx.y * (last + 1) + rank] = tile[last - rank];
}

__global__ void lanes(long long *out) {
    long long sum = threadIdx.x;
    for (int distance = warpSize / 2; distance; distance /= 2) sum += __shfl_down(sum, distance);
    long long results[] = {warpSize, sum, (long long)__ballot(threadIdx.x % 3 == 0), __any(threadIdx.x == 5),
                           __all(threadIdx.x < 5), __syncthreads_count(threadIdx.x % 2),
                           __shfl_xor(int(threadIdx.x), 6)};
    if (threadIdx.x == 0) memcpy(out, results, sizeof results);
}

__global__ void narrow(float *out, __half h, __hip_bfloat16 b) {
    __half2 pair = __hfma2(__floats2half2_rn(1.5f, -2), __half2half2(h), __float2half2_rn(0.25f));
    float results[] = {h + __float2half(1.0f / 4096), __low2float(pair), __high2float(pair), hsqrt(h * h),
                       b * __float2bfloat16(3.01f), hip_bfloat16(257.0f), __shfl(__half(int(threadIdx.x)), 3)};
    if (threadIdx.x == 0) memcpy(out, results, sizeof results);
}

__global__ void divide(float *out, hipComplex a, hipComplex b) {
    hipComplex quotient = hipCdivf(a, b);
    out[0] = hipCrealf(quotient), out[1] = hipCimagf(quotient), out[2] = hipCabsf(quotient);
}

// Each round reads what another block wrote in the last.
__global__ void rotate(int *values, int rounds) {
    cg::grid_group grid = cg::this_grid();
    int rank = grid.thread_rank();
    values[rank] = rank;
    for (int round = 0; round < rounds; round++) {
        grid.sync();
        int next = values[(rank + blockDim.x) % grid.size()];
        grid.sync();
        values[rank] = next;
    }
}

__global__ void tiles(int *out) {
    auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    int sum = threadIdx.x;
    for (int distance = tile.size() / 2; distance; distance /= 2) sum += tile.shfl_down(sum, distance);
    if (tile.thread_rank() == 0) out[tile.meta_group_rank()] = sum;
    if (threadIdx.x % 5 == 2 && threadIdx.x < 32) {
        cg::coalesced_group some = cg::coalesced_threads();
        out[16 + some.thread_rank()] = some.shfl(int(threadIdx.x), some.size() - 1 - some.thread_rank());
    }
}

struct Shape {
    __device__ virtual int area() const = 0;
    __device__ virtual ~Shape() {}
};
struct Square : Shape {
    int side;
    __device__ Square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }
};
struct Point : Shape {
    __device__ int area() const override { return 0; }
};
__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__global__ void create(Shape **shapes) {
    shapes[threadIdx.x] = threadIdx.x % 2 ? (Shape *)new Square(threadIdx.x) : new Point;
}
__global__ void measure(Shape **shapes, int *out) {
    out[threadIdx.x] = shapes[threadIdx.x]->area() + fibonacci(threadIdx.x % 8);
    delete shapes[threadIdx.x];
}
// Takes far more than the heap holds, a little at a time.
__global__ void churn(int *failures) {
    // Requests that cannot all fit leave room for later ones.
    free(malloc(1));
    free(malloc(20000000));
    for (int round = 0; round < 20; round++) {
        auto block = (volatile char *)malloc(1000000);
        if (block) block[999999] = 1; else atomicAdd(failures, 1);
        free((void *)block);
    }
}

__global__ void talk(long long *elapsed) {
    long long start = clock64(), wall = wall_clock64();
    printf("%s %d %.2f %llx\n", "thread", int(threadIdx.x), 0.5, 1ull << 40);
    assert(threadIdx.x < 2);
    elapsed[threadIdx.x] = min(clock64() - start, wall_clock64() - wall);
}

int main() {
    float *floats = managed<float>(64);
    int *ints = managed<int>(1024);
    auto *longs = managed<long long>(8);

    apply<long, 3><<<1, 5>>>({}, true, Mixed{2, 0.5, {10, 20, 30}, floats}, 100);
    finish();
    EXPECT(floats[0] == 87 && floats[2] == 57 && floats[4] == 66);

    reverse<<<dim3(1, 2), dim3(4, 5, 6), 120 * sizeof(int)>>>(ints);
    finish();
    for (int index = 0; index < 240; index++) EXPECT(ints[index] == index / 120 * 1000 + 119 - index % 120);

    lanes<<<1, 128>>>(longs);
    finish();
    long long size = longs[0], thirds = 0x9249249249249249 & ~0ull >> (64 - size);
    EXPECT(longs[1] == size * (size - 1) / 2 && longs[2] == thirds);
    EXPECT(longs[3] && !longs[4] && longs[5] == 64 && longs[6] == 6);

    narrow<<<1, 8>>>(floats, __float2half(3), __float2bfloat16(1.5f));
    finish();
    float narrowed[] = {3, 4.75f, -5.75f, 3, 4.53125f, 256, 3};
    for (int index = 0; index < 7; index++) EXPECT(floats[index] == narrowed[index]);

    divide<<<1, 1>>>(floats, make_hipComplex(-5, 10), make_hipComplex(1, 2));
    finish();
    EXPECT(floats[0] == 3 && floats[1] == 4 && floats[2] == 5);

    int rounds = 2;
    void *arguments[] = {&ints, &rounds};
    OK(hipLaunchCooperativeKernel((const void *)rotate, 5, 128, arguments, 0, nullptr));
    finish();
    for (int index = 0; index < 640; index++) EXPECT(ints[index] == (index + 256) % 640);

    tiles<<<1, 128>>>(ints);
    finish();
    for (int tile = 0; tile < 16; tile++) EXPECT(ints[tile] == 64 * tile + 28);
    for (int member = 0; member < 6; member++) EXPECT(ints[16 + member] == 27 - 5 * member);

    Shape **shapes = managed<Shape *>(8);
    create<<<1, 8>>>(shapes);
    measure<<<1, 8>>>(shapes, ints);
    OK(hipMemset(ints + 8, 0, sizeof(int)));
    churn<<<2, 4>>>(ints + 8);
    finish();
    EXPECT(ints[6] == 8 && ints[7] == 49 + 13 && ints[8] == 0);

    talk<<<1, 2>>>(longs);
    finish();
    EXPECT(longs[0] > 0);
    std::printf("wave%lld\n", size);
}
