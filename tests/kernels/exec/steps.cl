kernel void bump(global int *out) {
    out[get_global_id(0)] += 1;
}

kernel void greet() {
    printf("hello from %d\n", (int)get_global_id(0));
}

kernel void overrun(global int *out) {
    out[1024 + get_global_id(0)] = 1;
}

// Leaves a pointer into the third buffer in the second, at an odd address, and bytes beside it that only look like
// a pointer.
typedef struct __attribute__((packed)) {
    char tag;
    ulong pointer;
} link;

kernel void tie(global int *out, global link *links, global int *far) {
    far[5] = 42;
    links->pointer = (ulong)(far + 5);
    ((global ulong *)links)[2] = (ulong)out + 12;
}

kernel void follow(global int *out, global link *links) {
    out[0] = *(global int *)links->pointer;
    out[1] = ((global int *)links)[5];
    out[2] = get_global_id(0);
}
