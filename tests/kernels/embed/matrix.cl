// One matrix instruction of CDNA.
kernel void matrix(global float4 *out) {
    float self = get_local_id(0);
    out[get_local_id(0)] = __builtin_amdgcn_mfma_f32_16x16x4f32(self, 1 / (self + 1), (float4)(self), 0, 0, 0);
}
