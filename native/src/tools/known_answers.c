#include "core/error.h"
#include "core/shape.h"
#include "tools/checks.h"
#include "tools/sample.h"

enum { COLS = 256 };

/* For the row that eq_sample_blocks makes from seed 1: a hash of its values as the gguf package
 * dequantizes them, and their float64 product with known_activation. tests/test_selftest.py works
 * these out again. */
static const struct {
    uint32_t hash;
    float product;
} answers[] = {
    [EQ_Q4_0] = {0x137BC992, -3.84927368e+02f}, [EQ_Q4_1] = {0x4EE429B6, 6.11587524e-01f},
    [EQ_Q5_0] = {0xDACEF63A, 1.72395813e+02f},  [EQ_Q5_1] = {0x5E94B3C7, 1.12677165e+03f},
    [EQ_Q8_0] = {0xF70FBA23, 3.03690965e+03f},  [EQ_Q2_K] = {0xA428BFCD, 1.39413628e+03f},
    [EQ_Q3_K] = {0xDC1EDF40, 2.77007446e+02f},  [EQ_Q4_K] = {0x4A69C883, 2.43957504e+02f},
    [EQ_Q5_K] = {0x18852E5E, 1.68910866e+04f},  [EQ_Q6_K] = {0xD333E356, -2.42062974e+04f},
    [EQ_F16] = {0xF33BEEE1, 8.02378464e+01f},   [EQ_BF16] = {0xEF9B70A0, 6.59261658e+02f},
    [EQ_F32] = {0x1DCA5651, 6.59218994e+02f},
};

/* Integers that reach 127 in every step, so that quantizing them loses nothing. */
static float known_activation(int col) {
    return col % EQ_STEP ? (float)(col * 37 % 255 - 127) : 127;
}

eq_status eq_check_known_answers(const eq_backend *backend, const eq_format *f, eq_error *error) {
    const size_t size = eq_row_bytes(f, COLS);
    uint8_t blocks[COLS * sizeof(float)];
    float values[COLS], x[COLS], y = 0, magnitude = 0;
    uint32_t seed = 1, hash = 0;
    eq_tensor *w;
    eq_sample_blocks(&seed, f, -1, blocks, size);
    EQ_TRY(eq_tensor_create(f->type, blocks, size, 1, COLS, 1, &w, error));
    eq_dequantize_row(backend->kernels, w, 0, values);
    for (int col = 0; col < COLS; col++) {
        const uint32_t bits = eq_float_bits(values[col]);
        hash = hash * 31 + (bits ^ bits >> 16);
        x[col] = known_activation(col);
        magnitude += __builtin_fabsf(x[col] * values[col]);
    }
    const eq_matmul_args args = {.rows = 1, .cols = COLS, .x = x, .y = &y};
    const eq_status status = eq_matmul_on(backend, w, &args, 1, error);
    eq_tensor_free(w);
    EQ_TRY(status);
    if (hash != answers[f->type].hash)
        return eq_fail(error, EQ_ERROR_VALUE, "dequantizing misses the known answer");
    if (!(__builtin_fabsf(y - answers[f->type].product) <= 1e-6f * magnitude))
        return eq_fail(error, EQ_ERROR_VALUE, "matmul gives %g, but the known answer is %g",
                       (double)y, (double)answers[f->type].product);
    return EQ_OK;
}

eq_status eq_check_quantizer(const eq_format *f, eq_error *error) {
    const size_t size = eq_row_bytes(f, COLS);
    uint8_t blocks[COLS * sizeof(float)];
    float values[COLS], restored[COLS], squares = 0;
    uint32_t seed = 3;
    eq_tensor *w;
    eq_sample_floats(&seed, values, COLS);
    EQ_TRY(eq_quantize(f->type, values, 1, COLS, blocks, size, 1, error));
    EQ_TRY(eq_tensor_create(f->type, blocks, size, 1, COLS, 1, &w, error));
    eq_dequantize_row(eq_backend_reference.kernels, w, 0, restored);
    eq_tensor_free(w);
    for (int col = 0; col < COLS; col++)
        squares += (restored[col] - values[col]) * (restored[col] - values[col]);
    /* Rounding to even steps across -1 to 1 has a mean squared error of step^2 / 12. */
    const float step = 2.0f / (float)((1 << (eq_is_float(f) ? 8 : eq_code_bits(f))) - 1);
    if (squares / COLS <= 1.5f * step * step / 12) return EQ_OK;
    return eq_fail(error, EQ_ERROR_VALUE, "quantizing has a mean squared error of %g",
                   (double)(squares / COLS));
}
