uint checked(uint index, uint count) {
    if (index >= count) __builtin_trap();
    return index;
}

kernel void reverse(global uint *out) {
    uint id = get_local_id(0);
    out[checked(64 - FIXED - id, 64)] = id;
}
