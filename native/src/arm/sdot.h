/* The sdot micro-kernel: a quad of weights times a quad of activations in each lane. */
#ifndef __ARM_FEATURE_DOTPROD
#error "compile this file with +dotprod"
#endif

EQ_INLINE void dot_group(const eq_format *f, const tile *tiles, const eq_activations *a, int rows,
                         int group, vint dots[ROWS][TILES]) {
    EQ_UNROLL
    for (int i = 0; i < rows * TILES; i++) {
        const int r = i / TILES, t = i % TILES;
        vint dot = starting_dot(f, a + r, group);
        EQ_UNROLL
        for (int done = 0; done < f->group; done += 16) {
            const int col = group * f->group + done;
            const int8x16_t x = vld1q_s8(a[r].codes + col);
            const vint *codes = tiles[t].codes + col / 4;
            dot = vdotq_laneq_s32(dot, as_bytes(codes[0]), x, 0);
            dot = vdotq_laneq_s32(dot, as_bytes(codes[1]), x, 1);
            dot = vdotq_laneq_s32(dot, as_bytes(codes[2]), x, 2);
            dot = vdotq_laneq_s32(dot, as_bytes(codes[3]), x, 3);
        }
        dots[r][t] = dot;
    }
}
