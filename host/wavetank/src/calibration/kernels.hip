// The microbenchmarks of docs/calibration.md, written from the descriptions of the published ones.
#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__ void
#define GLOBAL __attribute__((address_space(1)))

typedef unsigned long long u64;
typedef unsigned u32;
typedef u32 u32x2 __attribute__((ext_vector_type(2)));
typedef float f32x4 __attribute__((ext_vector_type(4)));

extern __shared__ __attribute__((aligned(16))) char lds[];

__device__ static u32 item() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Latency

// Goes once round a chain, then times `steps` more links.
template <class Link, class Follow>
__device__ static void time_chain(u64* out, Link link, u32 links, u32 steps, Follow follow) {
    for (u32 i = 0; i < links; i++) link = follow(link);
    u64 start = __builtin_readcyclecounter();
    for (u32 i = 0; i < steps; i += 64) {
#pragma unroll
        for (u32 j = 0; j < 64; j++) link = follow(link);
    }
    out[0] = __builtin_readcyclecounter() - start;
    out[1] = (u64)link;
}

KERNEL chase(u64* out, u64 first, u32 links, u32 steps) {
    time_chain(out, first + threadIdx.x, links, steps, [](u64 link) { return *(GLOBAL u64*)link; });
}

KERNEL chase_scalar(u64* out, u64 first, u32 links, u32 steps) {
    time_chain(out, first, links, steps, [](u64 link) { return *(__attribute__((address_space(4))) u64*)link; });
}

KERNEL chase_lds(u64* out, u64, u32 links, u32 steps) {
    for (u32 i = 0; i < links; i++) *(u32*)&lds[4 * i] = 4 * ((i + 1) % links);
    time_chain(out, threadIdx.x, links, steps, [](u32 link) { return *(u32*)&lds[link]; });
}

// LDS conflicts

// Fills 32 KiB of LDS, then times 64 independent reads at lane * stride.
template <class T>
__device__ static void time_reads(u64* out, u32 stride) {
    for (u32 i = threadIdx.x; i < 32768 / sizeof(T); i += blockDim.x) ((T*)lds)[i] = 1;
    __syncthreads();
    T* from = (T*)&lds[threadIdx.x * stride];
    T values[64], sum = 0;
    u64 start = __builtin_readcyclecounter();
#pragma unroll
    for (u32 i = 0; i < 64; i++) {
        values[i] = *from;
        asm volatile("" ::: "memory");
    }
    __syncthreads();
    u64 cycles = __builtin_readcyclecounter() - start;
#pragma unroll
    for (u32 i = 0; i < 64; i++) sum += values[i];
    out[blockIdx.x] = cycles;
    ((T*)lds)[threadIdx.x] = sum;
}

KERNEL read_b32(u64* out, u32 stride) { time_reads<u32>(out, stride); }
KERNEL read_b64(u64* out, u32 stride) { time_reads<u32x2>(out, stride); }

KERNEL one_bank(u32* out, u32 lanes) {
    if (threadIdx.x < lanes) out[threadIdx.x] = *(u32*)&lds[threadIdx.x * 128];
}

// Bandwidth

KERNEL init(double* a, const double*) { a[item()] = 0.23; }

KERNEL read(double* a, const double* b) {
    double value = b[item()];
    if (value == 123.0) a[item()] = value;
}

KERNEL scale(double* a, const double* b) { a[item()] = b[item()] * 1.2; }

KERNEL three_point(double* a, const double* b) {
    u32 i = item();
    if (i > 0 && i < gridDim.x * blockDim.x - 1) a[i] = 0.5 * b[i - 1] - b[i] + 0.5 * b[i + 1];
}

KERNEL copy(double* a, const double* b) { a[item()] = b[item()]; }

// Each workgroup of 256 reads `rounds` blocks of 16 KiB, out of `blocks`.
__device__ static void sum_blocks(u32x2* out, const u32x2* data, u32 blocks, u32 rounds) {
    u32x2 sum = 0;
    for (u32 round = 0; round < rounds; round++) {
        const u32x2* block = data + (round * gridDim.x + blockIdx.x * 37 + round) % blocks * 2048 + threadIdx.x;
#pragma unroll
        for (u32 i = 0; i < 8; i++) sum += block[i * 256];
    }
    if (sum.x == 123 && sum.y == 456) *out = sum;
}

KERNEL sweep(u32x2* out, const u32x2* data, u32 blocks, u32 rounds) { sum_blocks(out, data, blocks, rounds); }
KERNEL sweep_lds(u32x2* out, const u32x2*, u32 blocks, u32 rounds) { sum_blocks(out, (u32x2*)lds, blocks, rounds); }

KERNEL strided(float* out, const float* data, u32 stride, u32 rounds) {
    float sum = 0;
    for (u32 round = 0; round < rounds; round += 8) {
#pragma unroll
        for (u32 i = 0; i < 8; i++) {
            sum += data[threadIdx.x % 64 * stride];
            asm volatile("" ::: "memory");
        }
    }
    out[threadIdx.x] = sum;
}

// Whole kernels

KERNEL vector_add(float* sum, const float* a, const float* b, u32 n) {
    if (item() < n) sum[item()] = a[item()] + b[item()];
}

KERNEL fir(float* out, const float* weights, const float* in, const float* history, u32 taps) {
    float sum = 0;
    for (u32 tap = 0; tap < taps; tap++) sum += weights[tap] * (item() >= tap ? in[item() - tap] : history[taps + item() - tap]);
    out[item()] = sum;
}

// `width` counts vectors. Workgroups take their tiles along diagonals.
KERNEL transpose(f32x4* __restrict__ out, const f32x4* __restrict__ in, u32 width) {
    f32x4(*tile)[16] = (f32x4(*)[16])lds;
    u32 x = threadIdx.x, y = threadIdx.y, tile_row = blockIdx.x, tile_column = (blockIdx.x + blockIdx.y) % gridDim.x;
    for (u32 row = 0; row < 4; row++) tile[4 * y + row][x] = in[(tile_row * 64 + 4 * y + row) * width + tile_column * 16 + x];
    __syncthreads();
    f32x4 a = tile[4 * x][y], b = tile[4 * x + 1][y], c = tile[4 * x + 2][y], d = tile[4 * x + 3][y];
    for (u32 row = 0; row < 4; row++) {
        out[(tile_column * 64 + 4 * y + row) * width + tile_row * 16 + x] = f32x4{a[row], b[row], c[row], d[row]};
    }
}

KERNEL clear(float* out, const float*, const float*, int n) {
    if ((int)item() < n) out[item()] = 0;
}

// The sums stay in memory, since `out` may alias the others.
KERNEL by_rows(float* out, const float* matrix, const float* vector, int n) {
    int row = item();
    for (int column = 0; row < n && column < n; column++) out[row] += matrix[row * n + column] * vector[column];
}

KERNEL by_columns(float* out, const float* matrix, const float* vector, int n) {
    int column = item();
    for (int row = 0; column < n && row < n; row++) out[column] += matrix[row * n + column] * vector[row];
}

// As in the measured kernel, all workgroups share one `tile` in global memory, and race on it.
KERNEL nbody(f32x4* out, const f32x4* bodies, f32x4* tile, u32 n, float softening) {
    f32x4 own = bodies[item()];
    float ax = 0, ay = 0, az = 0;
    for (u32 first = 0; first < n; first += blockDim.x) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
        for (u32 i = 0; i < blockDim.x; i++) {
            f32x4 other = tile[i];
            float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
            float inverse = 1.0f / __builtin_sqrtf(x * x + y * y + z * z + softening);
            float pull = other.w * (inverse * inverse * inverse);
            ax += pull * x, ay += pull * y, az += pull * z;
        }
        __syncthreads();
    }
    out[item()] = own + f32x4{ax, ay, az, 0};
}

// The same goes for this `tile`, which every workgroup fills from the first rows of `a`. `width` counts vectors.
KERNEL multiply(f32x4* out, const f32x4* a, const f32x4* b, f32x4* tile, int width) {
    int side = blockDim.x, x = threadIdx.x, rows = 4 * threadIdx.y, column = item();
    f32x4 sums[4] = {};
    for (int first = 0; first < width; first += side) {
        for (int row = 0; row < 4; row++) tile[(rows + row) * side + x] = a[(rows + row) * width + first + x];
        __syncthreads();
        for (int k = 0; k < side; k++) {
            f32x4 left[4], right[4];
            for (int row = 0; row < 4; row++) left[row] = tile[(rows + row) * side + k];
            for (int row = 0; row < 4; row++) right[row] = b[(4 * (first + k) + row) * width + column];
            for (int row = 0; row < 4; row++) {
                f32x4 of = left[row];
                sums[row] += of.x * right[0] + of.y * right[1] + of.z * right[2] + of.w * right[3];
            }
        }
        __syncthreads();
    }
    for (int row = 0; row < 4; row++) out[(4 * blockIdx.y * blockDim.y + rows + row) * width + column] = sums[row];
}
