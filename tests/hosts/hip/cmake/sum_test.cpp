#include <hip/hip_runtime_api.h>

void sum(const int *values, int blocks, int *parts, int *total);

int main() {
    constexpr int BLOCKS = 16, COUNT = BLOCKS * 128;
    int *values;
    if (hipMallocManaged(&values, (COUNT + BLOCKS + 1) * sizeof(int)) != hipSuccess) return 2;
    for (int index = 0; index < COUNT; index++) values[index] = index;
    sum(values, BLOCKS, values + COUNT, values + COUNT + BLOCKS);
    return hipDeviceSynchronize() != hipSuccess || values[COUNT + BLOCKS] != COUNT * (COUNT - 1) / 2;
}
