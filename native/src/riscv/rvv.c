/* vwmacc.vx multiplies one column of weights, a row in each lane, by one scalar activation. */
#include "riscv/rvv.h"
#include "riscv/backends.h"

#include "os/cpu.h"
#include "simd/dequantize.h"

static void quantize_activations(const eq_format *f, const float *x, size_t steps,
                                 eq_activations *out, size_t stride) {
    /* Eight registers hold a whole step even at the smallest VLEN, 128. */
    const size_t vl = EQ_STEP;
    for (size_t s = 0; s < steps; s++, x += EQ_STEP) {
        const vfloat32m8_t values = __riscv_vle32_v_f32m8(x, vl);
        const vuint32m8_t bits = __riscv_vreinterpret_u32m8(__riscv_vfabs(values, vl));
        const eq_step_scale scale =
            eq_scale_for(__riscv_vmv_x(__riscv_vredmaxu(bits, __riscv_vmv_s_x_u32m1(0, 1), vl)));
        const vint16m4_t rounded = __riscv_vfncvt_x(__riscv_vfmul(values, scale.inverse, vl), vl);
        const vint8m2_t codes = __riscv_vncvt_x(rounded, vl);
        __riscv_vse8(out[s * stride].codes, codes, vl);
        const vint16m1_t zero = __riscv_vmv_s_x_i16m1(0, 1);
        const int32_t all = __riscv_vmv_x(__riscv_vwredsum(codes, zero, vl));
        const int32_t first = __riscv_vmv_x(__riscv_vwredsum(codes, zero, vl / 2));
        eq_finish_step(f, scale.scale, first, all - first, out + s * stride);
    }
}

/* A step of a panel, with a signed byte per code and a float per scale. */
typedef struct {
    int8_t codes[EQ_STEP][EQ_PANEL];
    float scale[2][EQ_PANEL], offset[2][EQ_PANEL];
} tile;

/* Left alone, the compiler starts all the loads of a step at once and spills them. The empty
 * statements of assembly in this file hold each load back until it is needed. */
EQ_INLINE bool word_ends(const eq_format *f, int col) {
    return (col + 1) % (32 / f->low.bits) == 0;
}

EQ_INLINE void widen(const eq_format *f, eq_step step, size_t lane, size_t vl, tile *t) {
    EQ_UNROLL
    for (int col = 0; col < EQ_STEP; col++) {
        const vint8m1_t codes = load_codes(f, step, col, lane, vl);
        __riscv_vse8(t->codes[col], f->zero ? __riscv_vsub(codes, (int8_t)f->zero, vl) : codes, vl);
        if (word_ends(f, col)) __asm__ volatile("" : : "r"(t) : "memory");
    }
    EQ_UNROLL
    for (int g = 0; g < eq_step_groups(f); g++) {
        __riscv_vse32(t->scale[g], load_scales(f, step, g, lane, vl), vl);
        if (eq_has_offset(f)) __riscv_vse32(t->offset[g], load_offsets(f, step, g, lane, vl), vl);
    }
}

/* How many products of a code and an activation fit 16 bits. */
EQ_INLINE int narrow_run(const eq_format *f, bool signed_codes) {
    return (int)eq_min(f->group, 256u >> (eq_code_bits(f) - signed_codes));
}

EQ_INLINE void add_group(const eq_format *f, const tile *t, const eq_activations *a, int group,
                         vint32m4_t dot, float *sums, size_t vl) {
    const vfloat32m4_t scaled =
        __riscv_vfmul(__riscv_vfcvt_f(dot, vl), __riscv_vle32_v_f32m4(t->scale[group], vl), vl);
    vfloat32m4_t sum = __riscv_vfmacc(__riscv_vle32_v_f32m4(sums, vl), a->scale, scaled, vl);
    if (eq_has_offset(f))
        sum = __riscv_vfmacc(sum, a->sum[group], __riscv_vle32_v_f32m4(t->offset[group], vl), vl);
    __riscv_vse32(sums, sum, vl);
}

/* The micro-kernel, for one row or two. */
EQ_INLINE void accumulate(const eq_format *f, const tile *t, const eq_activations *a, int rows,
                          float *sums, size_t vl) {
    const int run = narrow_run(f, !eq_has_offset(f));
    for (int g = 0; g < eq_step_groups(f); g++) {
        vint32m4_t dot0 = __riscv_vmv_v_x_i32m4(0, vl), dot1 = dot0;
        for (int col = g * f->group; col < (g + 1) * f->group; col += run) {
            const int8_t *column = t->codes[col];
            vint8m1_t codes = __riscv_vle8_v_i8m1(column, vl);
            vint16m2_t narrow0 = __riscv_vwmul(codes, a[0].codes[col], vl);
            vint16m2_t narrow1 = __riscv_vwmul(codes, a[rows - 1].codes[col], vl);
            EQ_UNROLL
            for (int i = 1; i < run; i++) {
                column += EQ_PANEL;
                __asm__ volatile("" : "+r"(column), "+vr"(narrow0) : : "memory");
                if (rows == 2) __asm__ volatile("" : "+vr"(narrow1));
                codes = __riscv_vle8_v_i8m1(column, vl);
                narrow0 = __riscv_vwmacc(narrow0, a[0].codes[col + i], codes, vl);
                narrow1 = __riscv_vwmacc(narrow1, a[rows - 1].codes[col + i], codes, vl);
            }
            dot0 = __riscv_vwadd_wv(dot0, narrow0, vl);
            dot1 = __riscv_vwadd_wv(dot1, narrow1, vl);
        }
        add_group(f, t, a, g, dot0, sums, vl);
        if (rows == 2) add_group(f, t, a + 1, g, dot1, sums + EQ_PANEL, vl);
    }
}

/* vsetvl may split what is left evenly; a fixed count keeps every pass the same. */
EQ_INLINE size_t lanes_from(const eq_product *p, size_t lane) {
    return eq_min(p->width - lane, __riscv_vsetvlmax_e32m4());
}

EQ_INLINE vint32m4_t dot_stored(const eq_format *f, eq_step step, int group,
                                const eq_activations *a, size_t lane, size_t vl) {
    const int run = narrow_run(f, eq_code_bits(f) == 8);
    vint32m4_t dot = __riscv_vmv_v_x_i32m4(f->zero ? a->bias[group] : 0, vl);
    vint16m2_t narrow = __riscv_vundefined_i16m2();
    EQ_UNROLL
    for (int i = 0; i < f->group; i++) {
        const int col = group * f->group + i;
        const vint8m1_t codes = load_codes(f, step, col, lane, vl);
        narrow = i % run ? __riscv_vwmacc(narrow, a->codes[col], codes, vl)
                         : __riscv_vwmul(codes, a->codes[col], vl);
        if (word_ends(f, col)) __asm__ volatile("" : "+vr"(narrow) : : "memory");
        if ((i + 1) % run == 0) dot = __riscv_vwadd_wv(dot, narrow, vl);
    }
    return dot;
}

/* A lone row meets each code once, so it skips the tile. */
EQ_INLINE void multiply_one_row(const eq_format *f, const eq_product *p) {
    float sums[EQ_PANEL];
    for (size_t lane = 0; lane < p->width; lane += lanes_from(p, lane)) {
        const size_t vl = lanes_from(p, lane);
        vfloat32m4_t sum = __riscv_vfmv_v_f_f32m4(0, vl);
        for (size_t s = 0; s < p->panel.cols / EQ_STEP; s++) {
            const eq_step step = eq_step_of(f, p->panel, s);
            const eq_activations *a = p->activations + s;
            EQ_UNROLL
            for (int g = 0; g < eq_step_groups(f); g++) {
                const vfloat32m4_t dot = __riscv_vfcvt_f(dot_stored(f, step, g, a, lane, vl), vl);
                sum = __riscv_vfmacc(sum, a->scale,
                                     __riscv_vfmul(dot, load_scales(f, step, g, lane, vl), vl), vl);
                if (eq_has_offset(f))
                    sum = __riscv_vfmacc(sum, a->sum[g], load_offsets(f, step, g, lane, vl), vl);
            }
        }
        __riscv_vse32(sums + lane, sum, vl);
    }
    eq_store_sums(p, 0, sums);
}

EQ_INLINE void multiply_rows(const eq_format *f, const eq_product *p) {
    const size_t rows = p->args.rows;
    float sums[EQ_BATCH][EQ_PANEL];
    __builtin_memset(sums, 0, rows * sizeof *sums);
    for (size_t s = 0; s < p->panel.cols / EQ_STEP; s++)
        for (size_t lane = 0, vl; lane < p->width; lane += vl) {
            const eq_activations *a = p->activations + s * rows;
            tile t;
            vl = lanes_from(p, lane);
            widen(f, eq_step_of(f, p->panel, s), lane, vl, &t);
            size_t row = 0;
            for (; row + 2 <= rows; row += 2) accumulate(f, &t, a + row, 2, sums[row] + lane, vl);
            if (row < rows) accumulate(f, &t, a + row, 1, sums[row] + lane, vl);
        }
    for (size_t row = 0; row < rows; row++) eq_store_sums(p, row, sums[row]);
}

EQ_INLINE void multiply_quantized(const eq_format *f, const eq_product *p) {
    if (p->args.rows == 1)
        multiply_one_row(f, p);
    else
        multiply_rows(f, p);
}

EQ_INLINE void add_to(float *totals, vfloat32m4_t sum, size_t vl) {
    __riscv_vse32(totals, __riscv_vfadd(__riscv_vle32_v_f32m4(totals, vl), sum, vl), vl);
}

/* Adds columns start to end, for one row or four, to their totals. */
EQ_INLINE void add_run(const eq_format *f, const eq_product *p, size_t start, size_t end,
                       size_t row, int rows, size_t lane, float totals[][EQ_PANEL]) {
    const size_t vl = lanes_from(p, lane), stride = p->args.x_stride;
    const float *x = p->args.x + row * stride;
    vfloat32m4_t sum0 = __riscv_vfmv_v_f_f32m4(0, vl), sum1 = sum0, sum2 = sum0, sum3 = sum0;
    for (size_t col = start; col < end; col++) {
        const vfloat32m4_t weights = load_floats(f, p->panel, col, lane, vl);
        sum0 = __riscv_vfmacc(sum0, x[col], weights, vl);
        if (rows == 1) continue;
        sum1 = __riscv_vfmacc(sum1, x[stride + col], weights, vl);
        sum2 = __riscv_vfmacc(sum2, x[2 * stride + col], weights, vl);
        sum3 = __riscv_vfmacc(sum3, x[3 * stride + col], weights, vl);
    }
    add_to(totals[row] + lane, sum0, vl);
    if (rows == 1) return;
    add_to(totals[row + 1] + lane, sum1, vl);
    add_to(totals[row + 2] + lane, sum2, vl);
    add_to(totals[row + 3] + lane, sum3, vl);
}

EQ_INLINE void multiply_float(const eq_format *f, const eq_product *p) {
    enum { RUN = 64 }; /* short runs keep rounding errors small, and the weights in cache */
    const size_t rows = p->args.rows;
    float totals[EQ_BATCH][EQ_PANEL];
    __builtin_memset(totals, 0, rows * sizeof *totals);
    for (size_t start = 0; start < p->panel.cols; start += RUN)
        for (size_t lane = 0; lane < p->width; lane += lanes_from(p, lane)) {
            const size_t end = eq_min(start + RUN, p->panel.cols);
            size_t row = 0;
            for (; row + 4 <= rows; row += 4) add_run(f, p, start, end, row, 4, lane, totals);
            for (; row < rows; row++) add_run(f, p, start, end, row, 1, lane, totals);
        }
    for (size_t row = 0; row < rows; row++) eq_store_sums(p, row, totals[row]);
}

EQ_DEFINE_KERNELS(eq_kernels_rvv, quantize_activations, NULL);

/* Asked on each call: a board's cores may differ in VLEN. */
eq_status eq_run_rvv(const eq_call *call) {
    return eq_cpu_vlen() >= 256 ? eq_run_rvv256(call) : eq_run_rvv128(call);
}

const eq_backend eq_backend_rvv = {
    .name = "rvv",
    .needs = EQ_CPU_RVV,
    .kernels = &eq_kernels_rvv,
    .run_operator = eq_run_rvv,
};
