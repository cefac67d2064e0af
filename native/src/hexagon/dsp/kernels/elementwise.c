/* Binary and unary operators, and GLU. */
#include "hexagon/dsp/kernels/kernels.h"

EQ_INLINE vec f_divide(vec a, vec b) {
    return nan_where(f_below(f_abs(b), 0x1p-60f), f_mul(a, f_reciprocal(f_abs(b)) | f_sign(b)));
}

/* With `single`, b is one float. */
EQ_LEAF void combine(uint32_t kind, vec *y, const vec *a, const vec *b, bool single,
                     uint32_t vectors) {
    const vec repeated = splat(*(const int32_t *)b);
#define COMBINE(KIND, operation)                                                                   \
    for (uint32_t i = 0; kind == EQ_OP_##KIND && i < vectors; i++)                                 \
    y[i] = operation(a[i], single ? repeated : b[i])
    COMBINE(ADD, f_add);
    COMBINE(SUB, f_sub);
    COMBINE(MUL, f_mul);
    COMBINE(DIV, f_divide);
}

void eq_kernel_binary(const eq_tile *t) {
    const bool single = t->job->streams[2].row_bytes == sizeof(float);
    for (uint32_t row = 0; row < t->extent[1]; row++)
        combine(t->job->variant, row_of(t, 0, row), row_of(t, 1, row), row_of(t, 2, row), single,
                vectors_for(t->extent[0]));
}

EQ_INLINE vec square_root(vec x) {
    return (f_abs(x) != 0) & nan_where(f_below(x, EQ_TINY), f_mul(x, f_inverse_root(x)));
}

EQ_INLINE vec gelu(vec x) {
    const vec slope = f_mul_add(f_mul(x, x), f_splat(0.0713548163f), f_splat(1.59576912f));
    return f_mul(x, f_sigmoid(f_mul(x, slope)));
}

/* The normal distribution's tail, by formula 7.1.26 of Abramowitz and Stegun. */
EQ_INLINE vec gelu_erf(vec x) {
    static const float halved[] = {0.530702715f, -0.726576014f, 0.710706871f, -0.142248368f,
                                   0.127414796f};
    const vec t = f_reciprocal(f_mul_add(f_abs(x), f_splat(0.231641888f), f_splat(1)));
    const vec bell = f_exp(f_scale(f_mul(x, x), -0.5f));
    const vec tail = f_mul(f_mul(t, polynomial(t, halved, EQ_COUNT(halved))), bell);
    return f_mul(x, choose(x < 0, tail, f_sub(f_splat(1), tail)));
}

EQ_INLINE vec swish(vec x, float slope) {
    return f_mul(x, f_sigmoid(f_scale(x, slope)));
}

/* clang-format off */
#define EACH_FUNCTION(X) \
    X(NEG,        f_negate(x)) \
    X(ABS,        f_abs(x)) \
    X(RELU,       (x > 0) & x) \
    X(STEP,       (x > 0) & f_splat(1)) \
    X(EXP,        f_exp(x)) \
    X(LOG,        f_log(x)) \
    X(TANH,       f_tanh(x)) \
    X(SIGMOID,    f_sigmoid(x)) \
    X(SQR,        f_mul(x, x)) \
    X(SQRT,       square_root(x)) \
    X(SILU,       f_mul(x, f_sigmoid(x))) \
    X(GELU,       gelu(x)) \
    X(GELU_QUICK, swish(x, 1.702f)) \
    X(GELU_ERF,   gelu_erf(x)) \
    X(SOFTPLUS,   f_add((x > 0) & x, f_log_one_plus(f_exp(x | INT32_MIN)))) \
    X(SCALE,      f_mul_add(x, f_splat(p.alpha), f_splat(p.beta))) \
    X(SWIGLU_OAI, swish(f_min(x, f_splat(p.beta)), p.alpha))
/* clang-format on */

#define DEFINE_FUNCTION(NAME, value)                                                               \
    static void map_##NAME(vec *y, const vec *row, uint32_t vectors, eq_map_params p) {            \
        (void)p;                                                                                   \
        for (uint32_t i = 0; i < vectors; i++) {                                                   \
            const vec x = row[i];                                                                  \
            y[i] = (value);                                                                        \
        }                                                                                          \
    }
EACH_FUNCTION(DEFINE_FUNCTION)

EQ_LEAF void apply_gate(vec *y, const vec *gates, uint32_t vectors, eq_map_params p) {
    for (uint32_t i = 0; i < vectors; i++) {
        vec gate = gates[i];
        if (p.function == EQ_FN_SWIGLU_OAI)
            gate = f_add(f_min(f_abs(gate), f_splat(p.beta)) | f_sign(gate), f_splat(1));
        /* An exponential that was cut short must not come back into range. */
        y[i] = nan_where(~f_below(f_abs(y[i]), 0x1p80f), f_mul(y[i], gate));
    }
}

void eq_kernel_map(const eq_tile *t) {
#define LIST_FUNCTION(NAME, value) [EQ_FN_##NAME] = map_##NAME,
    static void (*const functions[])(vec *, const vec *, uint32_t,
                                     eq_map_params) = {EACH_FUNCTION(LIST_FUNCTION)};
    const eq_map_params p = t->job->params.map;
    const uint32_t vectors = vectors_for(t->extent[0]);
    for (uint32_t row = 0; row < t->extent[1]; row++) {
        functions[p.function](row_of(t, 0, row), row_of(t, 1, row), vectors, p);
        if (t->data[2]) apply_gate(row_of(t, 0, row), row_of(t, 2, row), vectors, p);
    }
}
