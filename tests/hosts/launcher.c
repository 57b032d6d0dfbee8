// `launcher STEP...`: an OpenCL program that does what its arguments say, for tests of `wavetank exec`.
//
//   build FILE OPTIONS          builds a program, which the later steps use
//   run KERNEL GRID BLOCK N     launches a kernel N times, and prints what clFinish returns
//   read                        makes later runs wait with a blocking read instead
//   offset N                    sets the global offset of later launches
//   show B                      prints the first element of buffer B
//   release B                   releases buffer B
//   describe                    prints what the device says of itself
//   exit N                      ends with this status
//
// There are four buffers of 1024 ints, and each kernel gets as many of them as it has parameters.

#include "common.h"

static char *contents(const char *path) {
    static char text[1 << 16];
    FILE *file = fopen(path, "rb");
    TRUE(file);
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    return text;
}

static void describe(void) {
    char name[64];
    cl_uint units, images;
    cl_ulong lds, svm;
    size_t lanes;
    cl_int error;
    OK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    OK(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    OK(clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof lds, &lds, NULL));
    OK(clGetDeviceInfo(device, CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof lanes, &lanes, NULL));
    OK(clGetDeviceInfo(device, CL_DEVICE_IMAGE_SUPPORT, sizeof images, &images, NULL));
    OK(clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, NULL));
    TRUE(!images && !svm && !clSVMAlloc(context, 0, 4, 0) && !clCreatePipe(context, 0, 4, 4, NULL, &error));
    EQUAL(error, CL_INVALID_OPERATION);
    printf("%s: %u units, %lu bytes of LDS, %zu lanes\n", name, units, (unsigned long)lds, lanes);
}

int main(int count, char **word) {
    cl_mem buffers[4];
    cl_program program = NULL;
    size_t offset = 0;
    int reads = 0;
    start();
    for (size_t i = 0; i < COUNT(buffers); i++) buffers[i] = buffer_of(1024 * sizeof(cl_int), NULL);
    for (char **end = word++ + count; word < end;) {
        const char *step = *word++;
        if (!strcmp(step, "build")) {
            program = built(contents(word[0]), word[1]);
            word += 2;
        } else if (!strcmp(step, "run")) {
            cl_kernel kernel = kernel_of(program, word[0]);
            size_t grid = atol(word[1]), block = atol(word[2]);
            cl_uint parameters;
            OK(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof parameters, &parameters, NULL));
            for (cl_uint i = 0; i < parameters; i++) pass(kernel, i, buffers[i]);
            for (long i = atol(word[3]); i > 0; i--)
                OK(clEnqueueNDRangeKernel(queue, kernel, 1, &offset, &grid, &block, 0, NULL, NULL));
            int first;
            printf("%s: %d\n", word[0],
                   reads ? clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, sizeof first, &first, 0, NULL, NULL)
                         : clFinish(queue));
            word += 4;
        } else if (!strcmp(step, "read")) {
            reads = 1;
        } else if (!strcmp(step, "offset")) {
            offset = atol(*word++);
        } else if (!strcmp(step, "show")) {
            printf("%d\n", int_at(buffers[atoi(*word++)], 0));
        } else if (!strcmp(step, "release")) {
            cl_mem released = buffers[atoi(*word++)];
            OK(clReleaseMemObject(released));
            EQUAL(clReleaseMemObject(released), CL_INVALID_MEM_OBJECT);
        } else if (!strcmp(step, "describe")) {
            describe();
        } else {
            return strcmp(step, "exit") ? 64 : atoi(*word);
        }
    }
}
