// rocPRIM's device-wide scan, reduce and radix sort, against the C++ library's. The argument is the number of values.
#include <algorithm>
#include <numeric>
#include <random>
#include <rocprim/rocprim.hpp>

#include "expect.h"

// Calls `algorithm` once to size its scratch memory, and once to run.
template <class Algorithm> void run(Algorithm algorithm) {
    void *scratch = nullptr;
    size_t bytes = 0;
    OK(algorithm(scratch, bytes));
    OK(hipMalloc(&scratch, bytes));
    OK(algorithm(scratch, bytes));
    finish();
    OK(hipFree(scratch));
}

int main(int, char **arguments) {
    size_t count = std::atoi(arguments[1]);
    unsigned *in = managed<unsigned>(count), *out = managed<unsigned>(count);
    std::generate(in, in + count, std::mt19937(count));
    std::vector<unsigned> expected(count);

    run([&](void *scratch, size_t &bytes) { return rocprim::inclusive_scan(scratch, bytes, in, out, count); });
    std::partial_sum(in, in + count, expected.begin());
    EXPECT(std::equal(out, out + count, expected.begin()));

    run([&](void *scratch, size_t &bytes) { return rocprim::reduce(scratch, bytes, in, out, count); });
    EXPECT(out[0] == expected.back());

    run([&](void *scratch, size_t &bytes) { return rocprim::radix_sort_keys(scratch, bytes, in, out, count); });
    std::sort(in, in + count);
    EXPECT(std::equal(in, in + count, out));
}
