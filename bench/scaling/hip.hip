// `hip WHAT N`: a HIP program that makes N launches, buffers, streams or graph nodes, for scaling.py.

#include <hip/hip_runtime.h>

#include <cstdlib>
#include <string>

__global__ void add(int *out) { out[threadIdx.x] += 1; }

static void ok(hipError_t status) {
    if (status != hipSuccess) std::exit(70);
}

int main(int count, char **word) {
    if (count != 3) return 64;
    const std::string what = word[1];
    int *buffer;
    hipStream_t stream;
    ok(hipMalloc(&buffer, 256));
    ok(hipStreamCreate(&stream));
    if (what == "graph") ok(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    for (int i = std::atoi(word[2]); i > 0; i--) {
        if (what == "buffers") ok(hipMalloc(&buffer, 256));
        if (what == "streams") {
            hipEvent_t event;
            ok(hipEventCreate(&event));
            ok(hipEventRecord(event, stream));
            ok(hipStreamCreate(&stream));
            ok(hipStreamWaitEvent(stream, event, 0));
        }
        add<<<1, 64, 0, stream>>>(buffer);
    }
    if (what == "graph") {
        hipGraph_t graph;
        hipGraphExec_t ready;
        ok(hipStreamEndCapture(stream, &graph));
        ok(hipGraphInstantiate(&ready, graph, nullptr, nullptr, 0));
        ok(hipGraphLaunch(ready, stream));
    }
    ok(hipDeviceSynchronize());
}
