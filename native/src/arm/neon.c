/* Armv8.0 has no dot product: smlal gathers 16-bit products for as long as they cannot overflow. */
#include "arm/neon.h"
#include "arm/backends.h"
#include "os/cpu.h"

enum { TILES = 2, ROWS = 1 };
#include "simd/kernels.h"

#include "simd/batch.h"

EQ_INLINE void dot_group(const eq_format *f, const tile *tiles, const eq_activations *a, int rows,
                         int group, vint dots[ROWS][TILES]) {
    const int quads = f->group / 4, run = eq_code_bits(f) == 8 ? 2 : quads;
    (void)rows;
    EQ_UNROLL
    for (int t = 0; t < TILES; t++) {
        /* `front` has the tile's first two rows of weights, `back` the other two. */
        vint front = vint_splat(0), back = front;
        int16x8_t narrow_front = vdupq_n_s16(0), narrow_back = narrow_front;
        EQ_UNROLL
        for (int i = 0; i < quads; i++) {
            const int quad = group * quads + i;
            const vint four_quads = vreinterpretq_s32_s8(vld1q_s8(a->codes + quad / 4 * 16));
            const int8x16_t x = as_bytes(vint_splat(four_quads[quad % 4]));
            const int8x16_t codes = as_bytes(tiles[t].codes[quad]);
            narrow_front = vmlal_s8(narrow_front, vget_low_s8(codes), vget_low_s8(x));
            narrow_back = vmlal_high_s8(narrow_back, codes, x);
            if ((i + 1) % run) continue;
            front = vpadalq_s16(front, narrow_front);
            back = vpadalq_s16(back, narrow_back);
            narrow_front = narrow_back = vdupq_n_s16(0);
        }
        dots[0][t] = vpaddq_s32(front, back) + starting_dot(f, a, group);
    }
}

EQ_DEFINE_KERNELS(eq_kernels_neon, quantize_activations, NULL);

const eq_backend eq_backend_neon = {
    .name = "neon",
    .needs = EQ_CPU_NEON,
    .kernels = &eq_kernels_neon,
    .run_operator = eq_run_neon,
};
