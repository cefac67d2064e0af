/* SIDE rows of activations at a time, against a run of steps that is widened once for them all.
 * Scales are stored spread out over a tile's sums, so that applying them needs no shuffle. */
#include "riscv/ime_vector.h"

enum { STEP_TILES = EQ_STEP / DEPTH, STRIP = 4 * SIDE, STRIP_SUMS = 4 * TILE_SUMS, RUN = 8 };

typedef struct {
    int8_t codes[STEP_TILES][SIDE][DEPTH];
    float scale[TILE_SUMS], sum[2][TILE_SUMS];
} activation_tiles;

typedef struct {
    int8_t codes[STEP_TILES][ROWS][DEPTH];
    float scale[2][ROWS * SIDE], offset[2][ROWS * SIDE];
} weight_tiles;

typedef struct {
    weight_tiles weights[RUN];
    float sums[EQ_BATCH / SIDE][ROWS * SIDE]; /* [tile][activation row][weight row] in each */
} workspace;
_Static_assert(sizeof(workspace) <= EQ_IME_SCRATCH, "the scratch memory is too small");

EQ_INLINE void spread_activation(float *tile, size_t row, float value) {
    __riscv_vse32(tile + row * SIDE, __riscv_vfmv_v_f_f32m1(value, SIDE), SIDE);
}

static void prepare_tiles(const eq_format *f, const eq_matmul_args *args, void *activations) {
    enum { AT_ONCE = 32 };
    const size_t steps = args->cols / EQ_STEP;
    activation_tiles *tiles = activations;
    if (args->rows < SIDE) __builtin_memset(tiles, 0, steps * sizeof *tiles);
    for (size_t row = 0; row < args->rows; row++)
        for (size_t start = 0; start < steps; start += AT_ONCE) {
            eq_activations a[AT_ONCE];
            const size_t count = eq_min(AT_ONCE, steps - start);
            const float *x = args->x + row * args->x_stride + start * EQ_STEP;
            eq_kernels_rvv.quantize_activations(f, x, count, a, 1);
            for (size_t s = 0; s < count; s++) {
                activation_tiles *t = tiles + start + s;
                for (size_t k = 0; k < STEP_TILES; k++)
                    __riscv_vse8(t->codes[k][row],
                                 __riscv_vle8_v_i8m1(a[s].codes + k * DEPTH, DEPTH), DEPTH);
                spread_activation(t->scale, row, a[s].scale);
                for (int g = 0; eq_has_offset(f) && g < eq_step_groups(f); g++)
                    spread_activation(t->sum[g], row, a[s].sum[g]);
            }
        }
}

/* For each sum of a strip, the byte offset of its weight row's float. */
EQ_INLINE vuint16m4_t weight_rows(void) {
    const size_t vl = STRIP_SUMS;
    const vuint16m4_t sum = __riscv_vid_v_u16m4(vl);
    const vuint16m4_t tile = __riscv_vsrl(sum, __builtin_ctz(TILE_SUMS), vl);
    return __riscv_vsll(__riscv_vmacc(__riscv_vand(sum, SIDE - 1, vl), SIDE, tile, vl), 2, vl);
}

EQ_INLINE void spread_weights(float *spread, row_floats values, vuint16m4_t rows) {
    float plain[ROWS];
    __riscv_vse32(plain, values, ROWS);
    EQ_UNROLL
    for (int row = 0; row < ROWS; row += STRIP)
        __riscv_vse32(spread + row * SIDE, __riscv_vluxei16(plain + row, rows, STRIP_SUMS),
                      STRIP_SUMS);
}

EQ_INLINE void widen_step(const eq_format *f, eq_step step, vuint16m4_t rows, weight_tiles *t) {
    EQ_UNROLL
    for (int quad = 0; quad < EQ_QUADS; quad++) {
        row_words codes = widen_quad(f, step, quad);
        if (f->zero) {
            const size_t vl = 4 * ROWS;
            codes = OF(WORDS, vreinterpret_u32)(
                __riscv_vsub(OF(WORDS, vreinterpret_u8)(codes), f->zero, vl));
        }
        __riscv_vsse32((uint32_t *)&t->codes[4 * quad / DEPTH][0][4 * quad % DEPTH], DEPTH, codes,
                       ROWS);
    }
    EQ_UNROLL
    for (int g = 0; g < eq_step_groups(f); g++) {
        spread_weights(t->scale[g], load_scales(f, step, g), rows);
        if (eq_has_offset(f)) spread_weights(t->offset[g], load_offsets(f, step, g), rows);
    }
}

#define EACH_TILE(X) X(0) X(1) X(2) X(3)
/* Finishes the sums before the next eight registers are loaded, for which there is no room. */
#define SETTLE() __asm__ volatile("" : "+vr"(sum0), "+vr"(sum1), "+vr"(sum2), "+vr"(sum3)::"memory")

/* The micro-kernel: SIDE rows of activations by the STRIP weight rows from `row`. */
EQ_INLINE void accumulate(const eq_format *f, const weight_tiles *w, const activation_tiles *a,
                          size_t steps, size_t row, float *sums) {
#define LOAD(t) vfloat32m2_t sum##t = __riscv_vle32_v_f32m2(sums + t * TILE_SUMS, TILE_SUMS);
#define ADD(t) sum##t = __riscv_vfmacc(sum##t, __riscv_vget_f32m2(terms, t), factors, TILE_SUMS);
#define STORE(t) __riscv_vse32(sums + t * TILE_SUMS, sum##t, TILE_SUMS);
    EACH_TILE(LOAD)
    for (const weight_tiles *end = w + steps; w < end; w++, a++) {
        EQ_UNROLL
        for (int g = 0; g < eq_step_groups(f); g++) {
            vint32m8_t dots;
            CLEAR(dots, m8);
            EQ_UNROLL
            for (int k = g * f->group / DEPTH; k < (g + 1) * f->group / DEPTH; k++) {
                const vint8m1_t x = WHOLE(vint8m1_t, a->codes[k]);
                const vint8m4_t weights = WHOLE(vint8m4_t, w->codes[k][row]);
                VMADOT(SIGNED_BY_SIGNED, 4, dots, x, 0, weights, 1);
            }
            vfloat32m8_t terms = __riscv_vle32_v_f32m8(w->scale[g] + row * SIDE, STRIP_SUMS);
            terms = __riscv_vfmul(terms, __riscv_vfcvt_f(dots, STRIP_SUMS), STRIP_SUMS);
            vfloat32m2_t factors = __riscv_vle32_v_f32m2(a->scale, TILE_SUMS);
            EACH_TILE(ADD)
            SETTLE();
            if (!eq_has_offset(f)) continue;
            terms = __riscv_vle32_v_f32m8(w->offset[g] + row * SIDE, STRIP_SUMS);
            factors = __riscv_vle32_v_f32m2(a->sum[g], TILE_SUMS);
            EACH_TILE(ADD)
            SETTLE();
        }
    }
    EACH_TILE(STORE)
}

static void store_sums(const eq_ime_product *p, const workspace *space) {
    const row_words lane = OF(WORDS, vid_v_u32)(ROWS);
    const row_words tile = __riscv_vand(lane, ~(SIDE - 1u), ROWS);
    const row_words at = __riscv_vsll(__riscv_vmacc(lane, SIDE - 1, tile, ROWS), 2, ROWS);
    for (size_t row = 0; row < p->args.rows; row++)
        store_row(p, row, __riscv_vluxei32(space->sums[row / SIDE] + row % SIDE * SIDE, at, ROWS));
}

EQ_INLINE void multiply_many(const eq_format *f, const eq_ime_product *p) {
    const size_t steps = p->panel.cols / EQ_STEP, tiles = eq_ceil_div(p->args.rows, SIDE);
    const activation_tiles *a = (const activation_tiles *)p->activations;
    workspace *space = p->scratch;
    for (size_t at = 0; at < tiles * ROWS * SIDE; at += STRIP_SUMS)
        __riscv_vse32((float *)space->sums + at, __riscv_vfmv_v_f_f32m8(0, STRIP_SUMS), STRIP_SUMS);
    for (size_t start = 0; start < steps; start += RUN) {
        const size_t run = eq_min(RUN, steps - start);
        const vuint16m4_t rows = weight_rows();
        for (size_t s = 0; s < run; s++)
            widen_step(f, eq_step_of(f, p->panel, start + s), rows, space->weights + s);
        for (size_t tile = 0; tile < tiles; tile++)
            for (size_t row = 0; row < p->width; row += STRIP)
                accumulate(f, space->weights, a + tile * steps + start, run, row,
                           space->sums[tile] + row * SIDE);
    }
    store_sums(p, space);
}
