// As much of OpenCL C as fits on a page, for what it makes clang write.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

typedef struct Node { global struct Node *next; float3 position; char tag[3]; } Node;
typedef union { long whole; short parts[4]; } Split;
typedef struct __attribute__((packed)) { char c; double d; } Packed;

constant Packed table[2] = {{1, 0.1}, {-2, -1e300}};
constant char *constant names[] = {"zero", "o\"ne\n" + 1};
global atomic_uint tickets;

__attribute__((noinline)) Node advance(Node node, int steps) {
    while (steps-- > 0 && node.next) node = *node.next;
    return node;
}

static half pick(int which, half4 h) {
    switch (which) {
    case 0: case 7: return h.x;
    case -1: return h.w * 0.333h;
    default: return -h.y;
    }
}

__attribute__((reqd_work_group_size(64, 2, 1)))
kernel void features(global Node *nodes, local float *scratch, Packed packed, uchar3 small, constant half4 *h,
                     read_only image2d_t image) {
    local Split shared[64];
    size_t id = get_global_id(0);
    int private_table[5] = {3, 1, 4, 1, 5};
    shared[id % 64].whole = atomic_fetch_add_explicit(&tickets, 1, memory_order_acq_rel, memory_scope_device);
    barrier(CLK_LOCAL_MEM_FENCE);
    Node node = advance(nodes[id], shared[3].parts[id & 3] + private_table[id % 5]);
    node.position.zyx = select(node.position, sin(node.position), node.position > 0.1f) + (float)pick(small.z, *h);
    scratch[id] = table[id & 1].d + packed.d + names[id & 1][0] + read_imagef(image, (int2)(0)).x + INFINITY;
    nodes[id] = node;
    printf("%v3f %s\n", node.position, "done");
}
