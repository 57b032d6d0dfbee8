#include "board.h"

enum { WRITE_STRING = 0x04, EXIT = 0x18, EXITED = 0x20026, FAILED = 0x20023 };

static const uint32_t PAINT = 0xcccccccc;

// From link.ld.
extern uint32_t data_load[], data_start[], data_end[], bss_end[], stack_top[];

int main(void);

static void semihost(uint32_t operation, uintptr_t argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void print(const char *text) { semihost(WRITE_STRING, (uintptr_t)text); }

void print_number(uint32_t number, uint32_t base, int digits) {
    char text[12] = {}, *start = text + sizeof text - 1;
    for (; number > 0 || digits > 0; number /= base, digits--) *--start = "0123456789abcdef"[number % base];
    *--start = ' ';
    print(start);
}

void abort(void) {
    for (;;) semihost(EXIT, FAILED);
}

void reset(void) {
    // Switches the floating-point unit on, in CPACR.
    *(volatile uint32_t *)0xe000ed88 |= 0xf << 20;
    __asm__ volatile("dsb; isb" ::: "memory");

    volatile uint32_t *word = data_start, *in_use;
    __asm__("mov %0, sp" : "=r"(in_use));
    for (const uint32_t *initial = data_load; word < data_end;) *word++ = *initial++;
    while (word < bss_end) *word++ = 0;
    while (word < in_use) *word++ = PAINT;

    if (main() != 0) abort();

    for (word = bss_end; *word == PAINT; word++) {}
    print("stack");
    print_number((uintptr_t)stack_top - (uintptr_t)word, 10, 1);
    print("\n");
    semihost(EXIT, EXITED);
}

// After the stack pointer, which link.ld puts first: reset, NMI and hard fault.
[[gnu::section(".vectors"), gnu::used]] static void (*const vectors[])(void) = {reset, abort, abort};
