#ifndef PADDING
#define PADDING 0
#endif

// Each workgroup turns one tile over in LDS. With no padding, a column of the tile lies in one bank.
kernel void transpose(global float *out, global const float *in, uint n) {
    local float tile[32][32 + PADDING];
    uint x = get_local_id(0), y = get_local_id(1), left = 32 * get_group_id(0), top = 32 * get_group_id(1);
    for (uint row = y; row < 32; row += 8) tile[row][x] = in[(top + row) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint row = y; row < 32; row += 8) out[(left + row) * n + top + x] = tile[x][row];
}
