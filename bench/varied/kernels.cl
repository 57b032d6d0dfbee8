// Kernels of the kinds that a simulator finds hard. Launches are in kernels.toml.

// 8-bit vectors, with saturation.
kernel void blend(global uchar4* out, global const uchar4* a, global const uchar4* b) {
    size_t i = get_global_id(0);
    out[i] = add_sat(rhadd(a[i], b[i]), a[i] >> (uchar4)(3));
}

// 16-bit integers, and overlapping loads.
kernel void fir(global short* out, global const short* in) {
    size_t i = get_global_id(0);
    int sum = 0;
    for (int tap = 0; tap < 12; tap++) sum += in[i + tap] * (7 - tap);
    out[i] = sum >> 6;
}

// 64-bit multiplies and shifts.
kernel void splitmix(global ulong* out, global const ulong* in) {
    size_t i = get_global_id(0);
    ulong state = in[i], sum = 0;
    for (int round = 0; round < 16; round++) {
        ulong z = state += 0x9e3779b97f4a7c15;
        z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
        z = (z ^ z >> 27) * 0x94d049bb133111eb;
        sum += z ^ z >> 31;
    }
    out[i] = sum;
}

// Doubles, and lanes that leave a loop far apart.
kernel void mandelbrot(global uint* out, uint n) {
#pragma OPENCL FP_CONTRACT OFF
    double cx = 3.0 * get_global_id(0) / n - 2, cy = 3.0 * (get_global_id(1) % 32 * 8) / n - 1.5, x = 0, y = 0;
    uint steps = 0;
    for (; steps < 200 && x * x + y * y < 4; steps++) {
        double next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    out[get_global_id(1) * n + get_global_id(0)] = steps;
}

// Halves in memory.
kernel void halves(global float* out, global const float* in, global half* scratch) {
    size_t i = get_global_id(0);
    vstore_half4(vload4(i, in), i, scratch);
    float4 rounded = vload_half4(i, scratch);
    out[i] = dot(rounded, rounded);
}

// Division by a variable.
kernel void gcd(global uint* out, global const uint* in) {
    size_t i = get_global_id(0);
    uint a = in[2 * i], b = in[2 * i + 1];
    while (b != 0) {
        uint rest = a % b;
        a = b;
        b = rest;
    }
    out[i] = a;
}

// A private array, indexed differently in each lane.
kernel void median(global uint* out, global const uint* in, uint n) {
    uint i = get_global_id(0), sorted[15];
    for (int count = 0; count < 15; count++) {
        uint next = in[count * n + i];
        int place = count;
        for (; place > 0 && sorted[place - 1] > next; place--) sorted[place] = sorted[place - 1];
        sorted[place] = next;
    }
    out[i] = sorted[7];
}

// Strided stores.
kernel void transpose(global float* out, global const float* in, uint n) {
    uint x = get_global_id(0), y = get_global_id(1);
    out[x * n + y] = in[y * n + x];
}

// Scattered global atomics.
kernel void scatter(global uint* out, global const uint* in) {
    uint value = in[get_global_id(0)];
    atomic_max(&out[value & 0xffff], value);
}

// Deep divergence: a different program in each lane.
kernel void machine(global uint* out, global const uint* in) {
    size_t i = get_global_id(0);
    uint code = in[i], a = i, b = 1;
    for (int step = 0; step < 24; step++, code = rotate(code, 5u) + a) {
        switch (code & 7) {
        case 0: a += b; break;
        case 1: b ^= a >> 3; break;
        case 2: if (a & 8) a *= 3; else if (b & 4) b += in[a & 1023]; break;
        case 3: for (uint k = 0; k < (b & 3); k++) a = a * 5 + k; break;
        case 4: if (a > b) { if (a & 1) continue; b = a - b; } break;
        case 5: a = ~a; break;
        default: b += step;
        }
    }
    out[i] = a ^ b;
}

// Workgroups of four.
kernel void tiny(global uint* out, global const uint* in) {
    local uint shared[4];
    uint l = get_local_id(0);
    shared[l] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = shared[l] + shared[3 - l] * 3;
}

// Workgroups of 1024.
__attribute__((reqd_work_group_size(1024, 1, 1))) kernel void scan(global uint* out, global const uint* in) {
    local uint sums[2][1024];
    uint l = get_local_id(0), side = 0;
    sums[0][l] = in[get_global_id(0)];
    for (uint distance = 1; distance < 1024; distance *= 2, side ^= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[side ^ 1][l] = sums[side][l] + (l >= distance ? sums[side][l - distance] : 0);
    }
    out[get_global_id(0)] = sums[side][l];
}

// Calls that are not inlined, through flat pointers where the device has them.
#if defined(__AMDGCN__) && __OPENCL_C_VERSION__ >= 200
#define ANYWHERE
#else
#define ANYWHERE global
#endif
__attribute__((noinline)) uint checksum(ANYWHERE const uint* words, uint stride, uint count) {
    uint sum = 0;
    for (uint k = 0; k < count; k++) sum = sum * 31 + words[k * stride];
    return sum;
}

kernel void flat(global uint* out, global const uint* in, uint n) {
    uint i = get_global_id(0);
    out[i] = checksum(in + i, n, 8) ^ checksum(in + 8 * n + i, n, 8);
}

// Code as at -O0.
__attribute__((optnone, noinline)) float polynomial(float x, int degree) {
    float sum = 0, power = 1;
    for (int k = 0; k <= degree; k++) {
        sum += power * (k + 1);
        power *= x;
    }
    return sum;
}

kernel void unoptimized(global float* out, global const float* in) {
    size_t i = get_global_id(0);
    out[i] = polynomial(in[i], 12);
}

// A private array too large for registers.
kernel void tally(global uint* out, global const uint* in) {
    uint counts[64] = {0}, state = in[get_global_id(0)], best = 0;
    for (int draw = 0; draw < 64; draw++) {
        state = state * 1664525 + 1013904223;
        counts[state >> 26]++;
    }
    for (int bin = 0; bin < 64; bin++) best = max(best, counts[bin] * 64 + bin);
    out[get_global_id(0)] = best;
}

// Private bytes.
kernel void permute(global uint* out, global const uint* in) {
    uint key = in[get_global_id(0)];
    uchar box[256], other = 0;
    for (int place = 0; place < 256; place++) box[place] = place;
    for (int place = 0; place < 256; place++) {
        uchar held = box[place];
        other += held + (key >> (place & 24));
        box[place] = box[other];
        box[other] = held;
    }
    out[get_global_id(0)] = box[key & 255] | box[1] << 8;
}

// 64-bit division by a variable.
kernel void power(global ulong* out, global const ulong* in) {
    size_t i = get_global_id(0);
    ulong modulus = in[i] >> 33 | 1, square = in[i] % modulus, result = 1;
    for (uint exponent = 69633; exponent != 0; exponent >>= 1) {
        if (exponent & 1) result = result * square % modulus;
        square = square * square % modulus;
    }
    out[i] = result;
}

// 64-bit division by a constant.
kernel void digits(global uint* out, global const ulong* in) {
    uint sum = 0;
    for (ulong rest = in[get_global_id(0)]; rest != 0; rest /= 10) sum += rest % 10;
    out[get_global_id(0)] = sum;
}

// Transcendental functions of doubles.
kernel void decay(global double* out, global const double* in) {
    double t = in[get_global_id(0)] + 0.5;
    out[get_global_id(0)] = exp(-t) * sin(t) + log(t + 1) / sqrt(t);
}

// A row of a matrix in each lane.
kernel void rows(global float* out, global const float* matrix, global const float* x, int n) {
    int row = get_global_id(0);
    float sum = 0;
    for (int column = 0; column < n; column++) sum += matrix[row * n + column] * x[column];
    out[row] = sum;
}

// An array of structs.
typedef struct {
    float x, y, z, vx, vy, vz;
} Particle;

kernel void particles(global Particle* out, global const Particle* in, float dt) {
    Particle p = in[get_global_id(0)];
    p.x += p.vx * dt;
    p.y += p.vy * dt;
    p.z += p.vz * dt;
    out[get_global_id(0)] = p;
}

// Bytes in two dimensions, through pointer arithmetic.
kernel void sobel(global uchar* out, global const uchar* in, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
    global const uchar* p = in + y * n + x;
    int across = p[1 - n] + 2 * p[1] + p[n + 1] - p[-n - 1] - 2 * p[-1] - p[n - 1];
    int down = p[n - 1] + 2 * p[n] + p[n + 1] - p[-n - 1] - 2 * p[-n] - p[1 - n];
    out[y * n + x] = min(255u, abs(across) + abs(down));
}

// Workgroups of 8 by 8.
kernel void heat(global float* out, global const float* in, int n) {
    int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = 0.5f * in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

// A table in constant memory.
kernel void crc(global uint* out, global const uchar* in, constant uint* table) {
    size_t i = get_global_id(0);
    uint crc = ~0u;
    for (int byte = 0; byte < 32; byte++) crc = table[(crc ^ in[i * 32 + byte]) & 255] ^ crc >> 8;
    out[i] = crc;
}

// Loads whose addresses depend on each other.
kernel void search(global uint* out, global const uint* in, uint n) {
    uint key = in[get_global_id(0)], low = 0, high = n;
    while (low < high) {
        uint middle = (low + high) / 2;
        if (in[middle] < key) low = middle + 1;
        else high = middle;
    }
    out[get_global_id(0)] = low;
}

// A long loop in few workgroups.
kernel void squares(global float* out, global const float* in, uint rounds) {
    float sum = 0;
    for (size_t i = get_global_id(0); rounds > 0; rounds--, i += get_global_size(0)) sum += in[i] * in[i];
    out[get_global_id(0)] = sum;
}
