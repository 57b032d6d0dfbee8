// What the OpenCL programs of the tests share: one context, one queue, and checks that end the program.

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define EQUAL(got, wanted)                                                                                     \
    do {                                                                                                       \
        long long got_ = (long long)(got), wanted_ = (long long)(wanted);                                      \
        if (got_ != wanted_) {                                                                                 \
            fprintf(stderr, "%s:%d: %s is %lld, not %lld\n", __FILE__, __LINE__, #got, got_, wanted_);         \
            exit(70);                                                                                          \
        }                                                                                                      \
    } while (0)

#define TRUE(condition) EQUAL(!!(condition), 1)
#define OK(call) EQUAL(call, CL_SUCCESS)

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static inline cl_command_queue new_queue(cl_command_queue_properties properties) {
    cl_int error;
    cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, properties, 0};
    cl_command_queue made = clCreateCommandQueueWithProperties(context, device, list, &error);
    OK(error);
    return made;
}

static inline void start(void) {
    cl_int error;
    cl_platform_id platform;
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    OK(error);
    queue = new_queue(0);
}

static inline cl_program program_of(const char *source) {
    cl_int error;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
    OK(error);
    return program;
}

static inline const char *log_of(cl_program program) {
    static _Thread_local char log[1 << 16];
    OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    return log;
}

static inline cl_program built(const char *source, const char *options) {
    cl_program program = program_of(source);
    cl_int error = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    if (error) fputs(log_of(program), stderr);
    OK(error);
    return program;
}

static inline cl_kernel kernel_of(cl_program program, const char *name) {
    cl_int error;
    cl_kernel kernel = clCreateKernel(program, name, &error);
    OK(error);
    return kernel;
}

// A buffer of zeros, or with a copy of `contents`.
static inline cl_mem buffer_of(size_t size, const void *contents) {
    cl_int error;
    void *zeros = calloc(size, 1);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, contents ? (void *)contents : zeros, &error);
    OK(error);
    free(zeros);
    return buffer;
}

static inline void pass(cl_kernel kernel, cl_uint index, cl_mem buffer) {
    OK(clSetKernelArg(kernel, index, sizeof buffer, &buffer));
}

// A `block` of 0 leaves its size to the driver.
static inline cl_int launch(cl_kernel kernel, size_t grid, size_t block) {
    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &grid, block ? &block : NULL, 0, NULL, NULL);
}

static inline cl_int int_at(cl_mem buffer, size_t index) {
    cl_int value;
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, index * sizeof value, sizeof value, &value, 0, NULL, NULL));
    return value;
}
