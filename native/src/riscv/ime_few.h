/* A row of activations at a time, straight from the panel.
 *
 * A register of quads is taken for a tile as it lies, so each tile row holds one quad of SIDE / 2
 * weight rows. The other tile holds a quad of activations in each of those positions in turn, with
 * zeros around it. That fills every other tile row, and the even sums are then the panel's rows in
 * order. The odd ones serve a step's second group, or the high digits of int4. */
#include "riscv/ime_vector.h"

enum { WORD_TILES = ROWS * sizeof(uint32_t) / TILE_BYTES, TILE_WORDS = TILE_BYTES / 4 };

/* int4 spares the widening of 4-bit weights, but takes two products for 8-bit activations. That
 * pays only here, where nothing shares the widened weights. */
#define TAKES_INT4(NAME)                                                                           \
    (LEVEL == 2 && (EQ_##NAME == EQ_Q4_0 || EQ_##NAME == EQ_Q4_1 || EQ_##NAME == EQ_Q4_K))

static void prepare_row(const eq_format *f, const eq_matmul_args *args, void *activations) {
    eq_kernels_rvv.quantize_activations(f, args->x, args->cols / EQ_STEP, activations, 1);
}

/* Each two quads become their low digits, then their high ones, in the order of the weights. */
static inline void prepare_digits(const eq_format *f, const eq_matmul_args *args, void *out) {
    const uint32_t low = eq_quad_mask(4);
    prepare_row(f, args, out);
    for (eq_activations *a = out; a < (eq_activations *)out + args->cols / EQ_STEP; a++)
        for (int quad = 0; quad < EQ_QUADS; quad += 2) {
            uint32_t in[2];
            __builtin_memcpy(in, a->codes + 4 * quad, sizeof in);
            const uint32_t digits[2] = {(in[0] & low) | (in[1] & low) << 4,
                                        (in[0] >> 4 & low) | (in[1] & ~low)};
            __builtin_memcpy(a->codes + 4 * quad, digits, sizeof digits);
        }
}

/* All ones in the words of a tile that take the quad, for the even or the odd sums. */
EQ_INLINE vuint32m1_t places(uint32_t odd) {
    uint32_t words[TILE_WORDS] = {0};
    for (uint32_t i = 0; i < SIDE / 2; i++) words[(2 * i + odd) * (SIDE / 2) + i] = UINT32_MAX;
    return __riscv_vle32_v_u32m1(words, TILE_WORDS);
}

EQ_INLINE row_pairs dot_step(const eq_format *f, bool int4, eq_step step, const eq_activations *a,
                             vuint32m1_t even, vuint32m1_t odd) {
    row_pairs dots;
    CLEAR(dots, PAIRS);
    EQ_UNROLL
    for (int quad = 0; quad < EQ_QUADS; quad++) {
        uint32_t codes;
        __builtin_memcpy(&codes, __builtin_assume_aligned(a->codes + 4 * quad, 4), sizeof codes);
        const bool is_odd = int4 ? quad % 2 : 4 * quad >= f->group;
        const vuint32m1_t x = __riscv_vand(is_odd ? odd : even, codes, TILE_WORDS);
        const row_words w =
            int4 ? load_words(step.low + eq_quad_word(4, quad)) : widen_quad(f, step, quad);
        if (int4 && is_odd)
            VMADOT(INT4_UNSIGNED_BY_SIGNED, WORD_TILES, dots, w, 1, x, 0);
        else if (int4)
            VMADOT(INT4_UNSIGNED_BY_UNSIGNED, WORD_TILES, dots, w, 1, x, 0);
        else if (eq_code_bits(f) == 8)
            VMADOT(SIGNED_BY_SIGNED, WORD_TILES, dots, w, 1, x, 0);
        else
            VMADOT(UNSIGNED_BY_SIGNED, WORD_TILES, dots, w, 1, x, 0);
    }
    return dots;
}

EQ_INLINE row_ints every_other(row_pairs dots, int odd) {
    return __riscv_vnsra(OF(PAIRS, vreinterpret_i64)(dots), 32 * (size_t)odd, ROWS);
}

EQ_INLINE void multiply_few(const eq_format *f, bool int4, const eq_ime_product *p) {
    const vuint32m1_t even = places(0), odd = places(1);
    const eq_activations *a = (const eq_activations *)p->activations;
    for (size_t row = 0; row < p->args.rows; row++) {
        row_floats sums = OF(WORDS, vfmv_v_f_f32)(0, ROWS);
        for (size_t s = 0; s < p->panel.cols / EQ_STEP; s++, a++) {
            const eq_step step = eq_step_of(f, p->panel, s);
            const row_pairs dots = dot_step(f, int4, step, a, even, odd);
            EQ_UNROLL
            for (int g = 0; g < eq_step_groups(f); g++) {
                row_ints dot = every_other(dots, g);
                if (int4) dot = __riscv_vmacc(dot, 16, every_other(dots, 1), ROWS);
                if (f->zero) dot = __riscv_vadd(dot, a->bias[g], ROWS);
                const row_floats scaled =
                    __riscv_vfmul(__riscv_vfcvt_f(dot, ROWS), load_scales(f, step, g), ROWS);
                sums = __riscv_vfmacc(sums, a->scale, scaled, ROWS);
                if (eq_has_offset(f))
                    sums = __riscv_vfmacc(sums, a->sum[g], load_offsets(f, step, g), ROWS);
            }
        }
        store_row(p, row, sums);
    }
}
