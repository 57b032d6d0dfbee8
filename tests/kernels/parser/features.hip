// C++ that needs no headers, for what it makes clang write: comdats, vtables, aliases, byref and inline assembly.
#define DEVICE __attribute__((device))
#define KERNEL __attribute__((global))

struct Shape {
    DEVICE virtual float area() const { return 0; }
    DEVICE virtual void grow(float) {}
};
template <int Sides> struct Polygon : Shape {
    float side = 1.5f;
    DEVICE float area() const override { return Sides * side * side; }
    DEVICE void grow(float by) override { side += by; }
};
struct Options { int bits : 3; bool flag; __int128 wide; double weights[9]; };

DEVICE int counter = 7;
DEVICE int *pointer = &counter + 1;
extern __attribute__((shared)) double dynamic[];

extern "C" DEVICE int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
extern "C" DEVICE int rabbits(int n) __attribute__((alias("fibonacci")));

template <typename T> KERNEL void features(T *out, Options options, Shape *other) {
    static __attribute__((shared)) T tile[4][33];
    Polygon<4> square;
    Shape *shape = options.flag ? &square : other;
    auto größe = [&](int i) { return shape->area() * options.weights[i] + tile[1][i] + dynamic[i]; };
    int lane = __builtin_amdgcn_workitem_id_x(), expected = 0;
    asm volatile("v_mov_b32 %0, %1 ; {\n" : "=v"(lane) : "v"(lane));
    __hip_atomic_compare_exchange_weak(pointer, &expected, lane, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED, 3);
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    tile[2][lane] = rabbits(options.bits) + (long)(options.wide * -3 >> 70) + __builtin_amdgcn_read_exec();
    __builtin_nontemporal_store((T)größe(lane), out + lane);
}
template KERNEL void features<float>(float *, Options, Shape *);
