// The board: output and an exit through semihosting. It prints the most stack that main() used.

#pragma once

#include <stdint.h>

void print(const char *text);
// Prints a space, then at least `digits` digits.
void print_number(uint32_t number, uint32_t base, int digits);
[[noreturn]] void abort(void);
