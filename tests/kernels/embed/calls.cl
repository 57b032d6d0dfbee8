// Recursion, a private array, a constant table, lanes that read each other, and a 64-bit atomic.
constant uint primes[] = {2, 3, 5, 7, 11};

__attribute__((noinline)) uint climb(uint n, private uint *seen) {
    seen[n % 4]++;
    return n < 2 ? n : climb(n / 2, seen) * primes[n % 5] + climb(n / 3, seen);
}

kernel void calls(global ulong *out) {
    uint self = get_global_id(0), seen[4] = {0};
    uint value = climb(self % 6, seen);
    atomic_fetch_add((global atomic_ulong *)out + self / 2, (ulong)sub_group_reduce_add(value) + seen[self % 4]);
}
