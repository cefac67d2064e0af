/* The sdot micro-kernel: a quad of weights times a quad of activations in each lane. */
#ifndef __ARM_FEATURE_DOTPROD
#error "compile this file with +dotprod"
#endif

EQ_INLINE void sdot_group(const eq_format *f, const tile *tiles, const eq_activations *a, int group,
                          vint dots[TILES]) {
    EQ_UNROLL
    for (int t = 0; t < TILES; t++) {
        vint dot = starting_dot(f, a, group);
        EQ_UNROLL
        for (int i = 0; i < f->group; i += 16) {
            const int col = group * f->group + i;
            const int8x16_t x = vld1q_s8(a->codes + col);
            const vint *codes = tiles[t].codes + col / 4;
            dot = vdotq_laneq_s32(dot, as_bytes(codes[0]), x, 0);
            dot = vdotq_laneq_s32(dot, as_bytes(codes[1]), x, 1);
            dot = vdotq_laneq_s32(dot, as_bytes(codes[2]), x, 2);
            dot = vdotq_laneq_s32(dot, as_bytes(codes[3]), x, 3);
        }
        dots[t] = dot;
    }
}
