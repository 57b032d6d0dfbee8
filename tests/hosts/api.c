// `api CASE`: holds a part of the OpenCL API to its specification. Any conforming driver passes.

#include "common.h"
#include <pthread.h>
#include <stdatomic.h>

static const char *ADD = "kernel void add(global int *data, int more) { data[get_global_id(0)] += more; }";

static cl_kernel adder(cl_program program, cl_mem buffer, cl_int more) {
    cl_kernel kernel = kernel_of(program, "add");
    pass(kernel, 0, buffer);
    OK(clSetKernelArg(kernel, 1, sizeof more, &more));
    return kernel;
}

static cl_int status_of(cl_event event) {
    cl_int status;
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

static void buffers(void) {
    cl_int error, values[256], pattern[2] = {7, 9};
    for (int i = 0; i < 256; i++) values[i] = i;
    cl_program program = built(ADD, "");
    cl_mem whole = buffer_of(sizeof values, values);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){512, 64}, &error);
    OK(error);
    OK(launch(adder(program, part, 1000), 16, 0));
    OK(clEnqueueFillBuffer(queue, whole, pattern, sizeof pattern, 8, 24, 0, NULL, NULL));
    OK(clEnqueueCopyBuffer(queue, part, whole, 60, 0, 4, 0, NULL, NULL));
    cl_int *mapped = clEnqueueMapBuffer(queue, whole, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, 1024, 0, 0, 0, &error);
    OK(error);
    int wanted[][2] = {{0, 1143}, {1, 1}, {2, 7}, {7, 9}, {8, 8}, {127, 127}, {128, 1128}, {144, 144}};
    for (size_t i = 0; i < COUNT(wanted); i++) EQUAL(mapped[wanted[i][0]], wanted[i][1]);
    mapped[129] = -5;
    OK(clEnqueueUnmapMemObject(queue, whole, mapped, 0, NULL, NULL));
    OK(clReleaseMemObject(whole));
    EQUAL(int_at(part, 1), -5);
    EQUAL(clEnqueueReadBuffer(queue, part, CL_TRUE, 61, 4, values, 0, NULL, NULL), CL_INVALID_VALUE);
    EQUAL(clEnqueueCopyBuffer(queue, part, part, 0, 4, 8, 0, NULL, NULL), CL_MEM_COPY_OVERLAP);

    // The host's own memory, aligned only as its elements need.
    cl_mem lent = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 200 * sizeof *values, values + 1, &error);
    OK(launch(adder(program, lent, 3), 200, 0));
    TRUE(clEnqueueMapBuffer(queue, lent, CL_TRUE, CL_MAP_READ, 4, 796, 0, NULL, NULL, &error) == values + 2);
    EQUAL(values[200], 203);
    EQUAL(values[201], 201);
}

// Random boxes, against loops over their bytes.
static void rectangles(void) {
    enum { SIZE = 4096 };
    static unsigned char model[2][SIZE], host[SIZE], got[SIZE];
    cl_mem buffer[2] = {buffer_of(SIZE, NULL), buffer_of(SIZE, NULL)};
    for (int round = 0; round < 300; round++) {
        size_t region[3], origin[2][3], row[2], slice[2];
        for (int axis = 0; axis < 3; axis++) region[axis] = 1 + rand() % 5;
        for (int side = 0; side < 2; side++) {
            for (int axis = 0; axis < 3; axis++) origin[side][axis] = rand() % 4;
            row[side] = region[0] + rand() % 4;
            slice[side] = row[side] * (region[1] + rand() % 4);
        }
        for (int i = 0; i < SIZE; i++) got[i] = host[i] = rand();
        unsigned char *from = round % 3 == 0 ? host : model[round % 3 - 1], *to = round % 3 == 2 ? host : model[round % 3];
        if (round % 3 == 0)
            OK(clEnqueueWriteBufferRect(queue, buffer[0], CL_TRUE, origin[1], origin[0], region, row[1], slice[1],
                                        row[0], slice[0], host, 0, NULL, NULL));
        else if (round % 3 == 1)
            OK(clEnqueueCopyBufferRect(queue, buffer[0], buffer[1], origin[0], origin[1], region, row[0], slice[0],
                                       row[1], slice[1], 0, NULL, NULL));
        else
            OK(clEnqueueReadBufferRect(queue, buffer[1], CL_TRUE, origin[0], origin[1], region, row[0], slice[0],
                                       row[1], slice[1], got, 0, NULL, NULL));
#define AT(side) (origin[side][0] + x + (origin[side][1] + y) * row[side] + (origin[side][2] + z) * slice[side])
        for (size_t z = 0; z < region[2]; z++)
            for (size_t y = 0; y < region[1]; y++)
                for (size_t x = 0; x < region[0]; x++) to[AT(1)] = from[AT(0)];
        if (to != host) OK(clEnqueueReadBuffer(queue, buffer[round % 3], CL_TRUE, 0, SIZE, got, 0, NULL, NULL));
        EQUAL(memcmp(got, to, SIZE), 0);
    }
    // Columns that interleave do not overlap.
    size_t left[3] = {0}, middle[3] = {3}, right[3] = {4}, column[3] = {4, 8, 1}, past[3] = {0, 505};
    OK(clEnqueueCopyBufferRect(queue, buffer[0], buffer[0], left, right, column, 8, 0, 8, 0, 0, NULL, NULL));
    EQUAL(clEnqueueCopyBufferRect(queue, buffer[0], buffer[0], left, middle, column, 8, 0, 8, 0, 0, NULL, NULL),
          CL_MEM_COPY_OVERLAP);
    EQUAL(clEnqueueCopyBufferRect(queue, buffer[0], buffer[1], left, past, column, 8, 0, 8, 0, 0, NULL, NULL),
          CL_INVALID_VALUE);
}

static void count_event(cl_event event, cl_int status, void *counter) {
    (void)event, (void)status;
    atomic_fetch_add((atomic_int *)counter, 1);
}

static void count_buffer(cl_mem buffer, void *counter) { count_event((cl_event)buffer, 0, counter); }

static void events(void) {
    cl_int error;
    atomic_int completed = 0, destroyed = 0;
    queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_mem buffer = buffer_of(4, NULL);
    cl_kernel kernel = adder(built(ADD, ""), buffer, 1);
    OK(clSetMemObjectDestructorCallback(buffer, count_buffer, &destroyed));

    // Commands keep the arguments that they were enqueued with, and the buffers that the program has let go of.
    cl_event gate = clCreateUserEvent(context, &error), first, read;
    OK(clEnqueueTask(queue, kernel, 1, &gate, &first));
    OK(clSetEventCallback(first, CL_COMPLETE, count_event, &completed));
    OK(clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){2}));
    for (int i = 0; i < 20000; i++) OK(launch(kernel, 1, 1));
    cl_int sum = -1;
    OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 4, &sum, 0, NULL, &read));
    OK(clReleaseMemObject(buffer));
    TRUE(status_of(read) > CL_RUNNING && sum == -1 && !completed && !destroyed);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EQUAL(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    OK(clWaitForEvents(1, &read));
    EQUAL(sum, 40001);
    EQUAL(completed, 1);
    cl_ulong earlier = 0, time;
    for (cl_profiling_info stage = CL_PROFILING_COMMAND_QUEUED; stage <= CL_PROFILING_COMMAND_END; stage++) {
        OK(clGetEventProfilingInfo(first, stage, sizeof time, &time, NULL));
        TRUE(time > 0 && time >= earlier);
        earlier = time;
    }
    OK(clReleaseKernel(kernel));
    OK(clFinish(queue));
    while (!destroyed) {}

    // Out of order, a command passes one that waits, but not a barrier.
    queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event passing, held;
    gate = clCreateUserEvent(context, &error);
    OK(clEnqueueWriteBuffer(queue, buffer_of(4, NULL), CL_FALSE, 0, 4, &sum, 1, &gate, &first));
    OK(clEnqueueWriteBuffer(queue, buffer_of(4, NULL), CL_TRUE, 0, 4, &sum, 0, NULL, &passing));
    OK(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
    OK(clEnqueueWriteBuffer(queue, buffer_of(4, NULL), CL_FALSE, 0, 4, &sum, 0, NULL, &held));
    TRUE(status_of(passing) == CL_COMPLETE && status_of(held) > CL_RUNNING);
    OK(clSetUserEventStatus(gate, -1));
    EQUAL(clWaitForEvents(1, &first), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

static cl_program compiled(const char *source, cl_program header) {
    cl_program program = program_of(source);
    const char *name = "lib/factor.h";
    OK(clCompileProgram(program, 0, NULL, "", !!header, header ? &header : NULL, header ? &name : NULL, NULL, NULL));
    return program;
}

static cl_program through_binary(cl_program program) {
    size_t size;
    cl_int status, error;
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    const unsigned char *binary = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, &status, &error);
    OK(status | error);
    return program;
}

static void programs(void) {
    cl_int error;
    cl_program main = compiled("int scaled(int); kernel void k(global int *out) { *out = scaled(6); }", NULL);
    // The same source with another header is another program, whatever is cached.
    for (int factor = 7; factor < 9; factor++) {
        cl_program header = program_of(factor == 7 ? "#define FACTOR 7" : "#define FACTOR 8");
        cl_program part = compiled("#include \"lib/factor.h\"\nint scaled(int x) { return abs(x) * FACTOR; }", header);
        cl_program library = clLinkProgram(context, 0, NULL, "-create-library", 1, &part, NULL, NULL, &error);
        OK(error);
        cl_program whole = clLinkProgram(context, 0, NULL, "", 2, (cl_program[]){main, library}, NULL, NULL, &error);
        OK(error);
        whole = through_binary(whole);
        OK(clBuildProgram(whole, 0, NULL, NULL, NULL, NULL));
        cl_kernel kernel = kernel_of(whole, "k");
        cl_mem out = buffer_of(4, NULL);
        pass(kernel, 0, out);
        OK(launch(kernel, 1, 1));
        EQUAL(int_at(out, 0), 6 * factor);
        EQUAL(clBuildProgram(whole, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);
    }
    clLinkProgram(context, 0, NULL, "", 1, &main, NULL, NULL, &error);
    EQUAL(error, CL_LINK_PROGRAM_FAILURE);

    cl_program wrong = program_of("\xef\xbb\xbf// one\r\nkernel void k() { nonsense; }\r\n");
    EQUAL(clBuildProgram(wrong, 0, NULL, "", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    TRUE(strstr(log_of(wrong), ":2:19:") && strstr(log_of(wrong), "nonsense"));
    EQUAL(clBuildProgram(program_of(ADD), 0, NULL, "-cl-no-such-option", NULL, NULL), CL_INVALID_BUILD_OPTIONS);
    const unsigned char *foreign = (const unsigned char *)"\177ELF and so on";
    clCreateProgramWithBinary(context, 1, &device, &(size_t){12}, &foreign, NULL, &error);
    EQUAL(error, CL_INVALID_BINARY);
}

static void ranges(void) {
    cl_program program = built(
        "typedef struct { char tag; long more; } pair;\n"
        "kernel void k(global int *out, pair extra, local int *row) {\n"
        "    row[get_local_id(0)] = get_global_id(0) * 100 + get_global_id(1);\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);\n"
        "    out[y * WIDTH + x] = row[get_local_id(0) ^ 1] + extra.more + get_work_dim() * extra.tag;\n"
        "}", "-D WIDTH=\"8\"");
    struct { cl_char tag; cl_long more; } extra = {5, 70000};
    size_t offset[] = {10, 20}, grid[] = {8, 3}, block[] = {4, 1};
    cl_kernel kernel = kernel_of(program, "k");
    cl_mem out = buffer_of(8 * 3 * 4, NULL);
    pass(kernel, 0, out);
    OK(clSetKernelArg(kernel, 1, sizeof extra, &extra));
    EQUAL(clEnqueueNDRangeKernel(queue, kernel, 2, offset, grid, block, 0, NULL, NULL), CL_INVALID_KERNEL_ARGS);
    OK(clSetKernelArg(kernel, 2, 16, NULL));
    EQUAL(launch(kernel, 7, 4), CL_INVALID_WORK_GROUP_SIZE);
    OK(clEnqueueNDRangeKernel(queue, kernel, 2, offset, grid, block, 0, NULL, NULL));
    for (int i = 0; i < 24; i++) EQUAL(int_at(out, i), (10 + (i % 8 ^ 1)) * 100 + 20 + i / 8 + 70010);
}

static void version_two(void) {
    cl_program program = built(
        "global atomic_int total;\n"
        "kernel void count() {\n"
        "    int sum = sub_group_reduce_add(1);\n"
        "    if (get_sub_group_local_id() == 0) atomic_fetch_add_explicit(&total, sum, memory_order_acq_rel);\n"
        "}\n"
        "kernel void tell(global int *out) { out[0] = atomic_load(&total); out[1] = get_num_sub_groups(); }",
        "-cl-std=CL2.0");
    cl_kernel tell = kernel_of(program, "tell");
    cl_mem out = buffer_of(8, NULL);
    pass(tell, 0, out);
    OK(launch(kernel_of(program, "count"), 1000, 128));
    OK(launch(kernel_of(program, "count"), 24, 0));
    size_t block = 130, sub_groups;
    OK(launch(tell, block, block));
    OK(clGetKernelSubGroupInfo(tell, device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, sizeof block, &block,
                               sizeof sub_groups, &sub_groups, NULL));
    EQUAL(int_at(out, 0), 1024);
    EQUAL(int_at(out, 1), sub_groups);
}

static cl_mem shared_total;

static void *work(void *unused) {
    cl_program program = built("kernel void add(global int *data, int more) { atomic_add(data, more); }", "");
    for (int i = 0; i < 200; i++) {
        cl_mem own = buffer_of(4, &i);
        cl_kernel kernels[] = {adder(program, own, 2), adder(program, shared_total, 1)};
        for (int k = 0; k < 2; k++) {
            OK(launch(kernels[k], 3, 0));
            OK(clReleaseKernel(kernels[k]));
        }
        EQUAL(int_at(own, 0), i + 6);
        OK(clReleaseMemObject(own));
    }
    OK(clReleaseProgram(program));
    return unused;
}

static void threads(void) {
    pthread_t workers[4];
    shared_total = buffer_of(4, NULL);
    for (size_t i = 0; i < COUNT(workers); i++) OK(pthread_create(&workers[i], NULL, work, NULL));
    for (size_t i = 0; i < COUNT(workers); i++) OK(pthread_join(workers[i], NULL));
    EQUAL(int_at(shared_total, 0), 4 * 200 * 3);
}

int main(int count, char **arguments) {
#define CASE(name) {#name, name}
    struct { const char *name; void (*run)(void); } cases[] = {
        CASE(buffers), CASE(rectangles), CASE(events), CASE(programs), CASE(ranges), CASE(version_two), CASE(threads),
    };
    start();
    for (size_t i = 0; i < COUNT(cases); i++)
        if (count == 2 && !strcmp(arguments[1], cases[i].name)) return cases[i].run(), 0;
    return 64;
}
