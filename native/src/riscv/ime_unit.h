/* A unit's known-answer check and its table of kernels. */
#include "riscv/ime_few.h"
#include "riscv/ime_many.h"

static int element(const uint8_t *tile, int index, int bits, bool is_signed) {
    const int value = tile[index * bits / 8] >> index * bits % 8 & ((1 << bits) - 1);
    return is_signed && value >> (bits - 1) ? value - (1 << bits) : value;
}

static bool agrees(vint32m2_t result, const uint8_t *a, const uint8_t *b, int bits, bool a_signed,
                   bool b_signed) {
    const int depth = DEPTH * 8 / bits;
    int32_t sums[TILE_SUMS];
    __riscv_vse32(sums, result, TILE_SUMS);
    for (int i = 0; i < TILE_SUMS; i++) {
        for (int k = 0; k < depth; k++)
            sums[i] -= element(a, i / SIDE * depth + k, bits, a_signed) *
                       element(b, i % SIDE * depth + k, bits, b_signed);
        if (sums[i] != 1) return false;
    }
    return true;
}

/* Every form that the kernels use, against plain arithmetic. A core with another tile shape gives
 * wrong numbers rather than a trap. */
static bool gives_known_answers(void) {
    static volatile uint16_t half = 0xC500;
    uint8_t a[TILE_BYTES], b[TILE_BYTES];
    uint16_t halves[ROWS] = {half};
    for (int i = 0; i < TILE_BYTES; i++)
        a[i] = (uint8_t)(i * 89 + 7), b[i] = (uint8_t)(i * i * 53 + i);
#define CHECK(form, bits, a_signed, b_signed)                                                      \
    do {                                                                                           \
        vint32m2_t sums = __riscv_vmv_v_x_i32m2(1, TILE_SUMS);                                     \
        VMADOT(form, 1, sums, __riscv_vle8_v_u8m1(a, TILE_BYTES), 0,                               \
               __riscv_vle8_v_u8m1(b, TILE_BYTES), 0);                                             \
        if (!agrees(sums, a, b, bits, a_signed, b_signed)) return false;                           \
    } while (0)
    CHECK(SIGNED_BY_SIGNED, 8, true, true);
    CHECK(UNSIGNED_BY_SIGNED, 8, false, true);
#if LEVEL == 2
    CHECK(INT4_UNSIGNED_BY_SIGNED, 4, false, true);
    CHECK(INT4_UNSIGNED_BY_UNSIGNED, 4, false, false);
#endif
    return __riscv_vfmv_f(load_halves(halves)) == -5;
}

#define DEFINE_KERNELS(NAME)                                                                       \
    static void few_##NAME(const eq_ime_product *product) {                                        \
        multiply_few(&eq_format_##NAME, TAKES_INT4(NAME), product);                                \
    }                                                                                              \
    static void many_##NAME(const eq_ime_product *product) {                                       \
        multiply_many(&eq_format_##NAME, product);                                                 \
    }
#define LIST_KERNELS(NAME)                                                                         \
    [EQ_##NAME] = {{TAKES_INT4(NAME) ? "int4 8x8x32" : INT8_NAME, 1, sizeof(eq_activations),       \
                    TAKES_INT4(NAME) ? prepare_digits : prepare_row, few_##NAME},                  \
                   {INT8_NAME, SIDE, sizeof(activation_tiles), prepare_tiles, many_##NAME}},

EQ_EACH_QUANTIZED(DEFINE_KERNELS)
const eq_ime_unit UNIT = {
    LEVEL, 8 * TILE_BYTES, gives_known_answers, {EQ_EACH_QUANTIZED(LIST_KERNELS)}};
