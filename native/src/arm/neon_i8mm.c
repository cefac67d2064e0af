/* smmla multiplies two rows of activations by two rows of weights, eight columns deep. */
#ifndef __ARM_FEATURE_MATMUL_INT8
#error "compile this file with +i8mm"
#endif

#include "arm/neon.h"

enum { TILES = 2, ROWS = 2 };
#include "simd/kernels.h"

/* Two quads of four rows become eight columns of rows 0 and 1, and of rows 2 and 3. */
EQ_INLINE void arrange_codes(const eq_format *f, vint codes[EQ_QUADS], int rows) {
    (void)rows;
    EQ_UNROLL
    for (int quad = 0; quad < EQ_QUADS; quad += 2) {
        const vint a = vreinterpretq_s32_s8(as_bytes(codes[quad]) - (int8_t)f->zero);
        const vint b = vreinterpretq_s32_s8(as_bytes(codes[quad + 1]) - (int8_t)f->zero);
        codes[quad] = vzip1q_s32(a, b);
        codes[quad + 1] = vzip2q_s32(a, b);
    }
}

EQ_INLINE void dot_group(const eq_format *f, const tile *tiles, const eq_activations *a, int rows,
                         int group, vint dots[ROWS][TILES]) {
    EQ_UNROLL
    for (int t = 0; t < TILES; t++) {
        vint front = vint_splat(0), back = front;
        EQ_UNROLL
        for (int i = 0; i < f->group; i += 8) {
            const int col = group * f->group + i;
            const int8x16_t x =
                vcombine_s8(vld1_s8(a[0].codes + col), vld1_s8(a[rows - 1].codes + col));
            front = vmmlaq_s32(front, x, as_bytes(tiles[t].codes[col / 4]));
            back = vmmlaq_s32(back, x, as_bytes(tiles[t].codes[col / 4 + 1]));
        }
        dots[0][t] = vcombine_s32(vget_low_s32(front), vget_low_s32(back));
        dots[1][t] = vcombine_s32(vget_high_s32(front), vget_high_s32(back));
    }
}

EQ_DEFINE_PATH(eq_path_neon_i8mm, "neon-i8mm", EQ_CPU_NEON | EQ_CPU_DOTPROD | EQ_CPU_I8MM,
               quantize_activations);
