// `opencl WHAT N`: an OpenCL program that makes N launches, buffers, programs, kernels or events, for scaling.py.

#include "../../tests/hosts/common.h"

static const size_t ITEMS = 64;

static cl_kernel adder(void) {
    return kernel_of(built("kernel void add(global int *out) { out[get_global_id(0)] += 1; }", ""), "add");
}

// A program with `count` kernels, called k1 and so on.
static cl_program program_with(int count) {
    char *source = malloc(count * 64 + 1), *end = source;
    while (count > 0) end += sprintf(end, "kernel void k%d(global int *out) { atomic_inc(out); }\n", count--);
    return built(source, "");
}

int main(int count, char **word) {
    if (count != 3) return 64;
    const char *what = word[1];
    start();
    cl_kernel kernel = adder();
    cl_mem buffer = buffer_of(ITEMS * sizeof(cl_int), NULL);
    cl_int error;
    // All the commands of a chain are held back until the last has been enqueued.
    cl_event gate = clCreateUserEvent(context, &error), last = gate;
    int chained = !strcmp(what, "events");
    if (chained) queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    if (!strcmp(what, "queued")) OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL));
    cl_program program = strcmp(what, "kernels") ? NULL : program_with(atoi(word[2]));
    for (int i = atoi(word[2]); i > 0; i--) {
        if (!strcmp(what, "buffers")) buffer = buffer_of(ITEMS * sizeof(cl_int), NULL);
        if (!strcmp(what, "programs")) kernel = adder();
        if (program) {
            char name[16];
            snprintf(name, sizeof name, "k%d", i);
            kernel = kernel_of(program, name);
        }
        pass(kernel, 0, buffer);
        cl_event earlier = last;
        OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &ITEMS, NULL, chained, chained ? &earlier : NULL,
                                  chained ? &last : NULL));
    }
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    TRUE(int_at(buffer, 0));
}
