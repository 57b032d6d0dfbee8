global int counter = 10;
global int *global aim = &counter;

kernel void advance(global int *out, global ulong *saved) {
    if (*saved) *(global int *)*saved += 100;
    *saved = (ulong)&counter;
    *aim += 1;
    out[0] = counter;
}
