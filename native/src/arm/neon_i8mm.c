/* smmla multiplies two rows of activations by two rows of weights, eight columns deep, into a 2 x 2
 * block. Activations, scales and sums are all kept in that shape, so the inner loop shuffles
 * nothing. A row without a partner goes to sdot. */
#ifndef __ARM_FEATURE_MATMUL_INT8
#error "compile this file with +i8mm"
#endif

#include "arm/backends.h"
#include "arm/neon.h"
#include "os/cpu.h"

enum { TILES = 2, ROWS = 1 };
#include "simd/kernels.h"

#include "arm/sdot.h"

enum { BLOCKS = 2 * TILES, PANEL_BLOCKS = EQ_PANEL / 2, DEPTH = 8 };

/* What takes the place of one step of two neighbouring rows, a and b. */
typedef struct __attribute__((may_alias)) {
    int8x16_t codes[EQ_STEP / DEPTH]; /* eight of a's, eight of b's */
    vfloat scale;                     /* a a b b */
    vfloat sums;                      /* a a b b; with two groups, a0 b0 a1 b1 */
} row_pair;
_Static_assert(sizeof(row_pair) == 2 * sizeof(eq_activations), "a pair replaces its rows");

static void pair_activations(const eq_format *f, eq_activations *a, size_t steps, size_t stride) {
    const bool two_groups = eq_step_groups(f) == 2;
    for (size_t s = 0; s < steps; s++, a += stride) {
        row_pair pair;
        EQ_UNROLL
        for (int i = 0; i < EQ_STEP / DEPTH; i++)
            pair.codes[i] =
                vcombine_s8(vld1_s8(a[0].codes + i * DEPTH), vld1_s8(a[1].codes + i * DEPTH));
        pair.scale = vcombine_f32(vdup_n_f32(a[0].scale), vdup_n_f32(a[1].scale));
        pair.sums = two_groups ? (vfloat){a[0].sum[0], a[1].sum[0], a[0].sum[1], a[1].sum[1]}
                               : vcombine_f32(vdup_n_f32(a[0].sum[0]), vdup_n_f32(a[1].sum[0]));
        *(row_pair *)a = pair;
    }
}

/* One step of two rows of weights, v and w. */
typedef struct {
    int8x16_t codes[EQ_STEP / DEPTH]; /* eight of v's, eight of w's, less their zero point */
    vfloat scale[2], offset[2];       /* v w v w */
} weight_pair;

EQ_INLINE vfloat join_halves(vfloat a, vfloat b, int half) {
    return half ? vcombine_f32(vget_high_f32(a), vget_high_f32(b))
                : vcombine_f32(vget_low_f32(a), vget_low_f32(b));
}

EQ_INLINE void pair_weights(const eq_format *f, const tile *t, int half, weight_pair *pair) {
    EQ_UNROLL
    for (int i = 0; i < EQ_STEP / DEPTH; i++) {
        const vint early = t->codes[2 * i], late = t->codes[2 * i + 1];
        const vint codes = half ? vzip2q_s32(early, late) : vzip1q_s32(early, late);
        pair->codes[i] = vsubq_s8(as_bytes(codes), vdupq_n_s8((int8_t)f->zero));
    }
    EQ_UNROLL
    for (int g = 0; g < eq_step_groups(f); g++) {
        pair->scale[g] = join_halves(t->scale[g], t->scale[g], half);
        pair->offset[g] = join_halves(t->offset[g], t->offset[g], half);
    }
}

/* Rounds exactly as `accumulate` does. */
EQ_INLINE vfloat add_block(const eq_format *f, const weight_pair *w, const row_pair *x,
                           vfloat sum) {
    const int depths = f->group / DEPTH;
    vfloat scaled = vfloat_splat(0);
    EQ_UNROLL
    for (int g = 0; g < eq_step_groups(f); g++) {
        vint dot = vint_splat(0);
        EQ_UNROLL
        for (int i = 0; i < depths; i++)
            dot = vmmlaq_s32(dot, x->codes[g * depths + i], w->codes[g * depths + i]);
        scaled = g ? vfloat_add_product(scaled, vfloat_from_int(dot), w->scale[g])
                   : vfloat_mul(vfloat_from_int(dot), w->scale[g]);
    }
    sum = vfloat_add_product(sum, scaled, x->scale);
    if (!eq_has_offset(f)) return sum;
    if (eq_step_groups(f) == 1) return add_offset(f, sum, w->offset[0], x->sums);
    sum = add_offset(f, sum, w->offset[0], vzip1q_f32(x->sums, x->sums));
    return add_offset(f, sum, w->offset[1], vzip2q_f32(x->sums, x->sums));
}

EQ_INLINE void add_pair(const eq_format *f, const weight_pair *weights, row_pair x, vfloat *sums) {
    EQ_UNROLL
    for (int b = 0; b < BLOCKS; b++) sums[b] = add_block(f, weights + b, &x, sums[b]);
}

EQ_INLINE void multiply_pairs(const eq_format *f, const eq_product *p) {
    const size_t rows = p->args.rows, pairs = rows / 2;
    vfloat sums[EQ_BATCH / 2][PANEL_BLOCKS];
    __builtin_memset(sums, 0, pairs * sizeof *sums);
    for (size_t s = 0; s < p->panel.cols / EQ_STEP; s++) {
        const eq_step step = eq_step_of(f, p->panel, s);
        const row_pair *x = (const row_pair *)(p->activations + s * rows);
        prefetch_ahead(f, step);
        for (int t = 0; t * LANES < (int)p->width; t += TILES) {
            tile tiles[TILES];
            weight_pair weights[BLOCKS];
            widen(f, step, t, tiles);
            EQ_UNROLL
            for (int b = 0; b < BLOCKS; b++) pair_weights(f, tiles + b / 2, b % 2, weights + b);
            for (size_t i = 0; i < pairs; i++) add_pair(f, weights, x[i], sums[i] + 2 * t);
        }
    }
    for (size_t row = 0; row < 2 * pairs; row++) {
        const vfloat *blocks = sums[row / 2];
        vfloat line[PANEL_TILES];
        EQ_UNROLL
        for (int t = 0; t < PANEL_TILES; t++)
            line[t] = join_halves(blocks[2 * t], blocks[2 * t + 1], row % 2);
        store_row(p, row, line);
    }
}

EQ_INLINE void multiply_quantized(const eq_format *f, const eq_product *p) {
    const size_t rows = p->args.rows;
    if (rows > 1) multiply_pairs(f, p);
    if (rows % 2) multiply_one_row(f, p, rows - 1, rows);
}

EQ_DEFINE_KERNELS(eq_kernels_neon_i8mm, quantize_activations, pair_activations);

const eq_backend eq_backend_neon_i8mm = {
    .name = "neon-i8mm",
    .needs = EQ_CPU_NEON | EQ_CPU_DOTPROD | EQ_CPU_I8MM,
    .kernels = &eq_kernels_neon_i8mm,
    .run_operator = eq_run_neon,
};
