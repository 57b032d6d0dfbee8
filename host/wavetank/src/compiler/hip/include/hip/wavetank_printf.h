// Goes with any set of HIP headers. The device libraries' own `__printf_alloc` would be inlined, as a loop of atomics
// on a buffer that only a runtime provides. This one takes its place and calls the simulator's, as OpenCL kernels do.
#define __WAVETANK_ALLOCATOR extern "C" __attribute__((device, nodebug)) __attribute__((address_space(1))) char *
__WAVETANK_ALLOCATOR __wavetank_printf_alloc(unsigned);
__WAVETANK_ALLOCATOR __printf_alloc(unsigned bytes) { return __wavetank_printf_alloc(bytes); }
