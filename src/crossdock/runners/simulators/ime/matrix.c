// The integer dot products of SpacemiT's AI Matrix Extension, v0.6.
#include "simulator.h"

enum { CUSTOM_1 = 0x2B, INT8 = 0x71, INT4 = 0x61, SLIDING = 0x73 };
enum { SEW_BITS = 0x38, LMUL_BITS = 0x07, LONGEST_ROW = 32 };

bool is_matrix_word(uint32_t word) {
    return (word & 0x7F) == CUSTOM_1;
}

static inline int element(const uint8_t *row, int index, bool is_int4, bool is_signed) {
    if (!is_int4) return is_signed ? (int8_t)row[index] : row[index];
    int nibble = row[index / 2] >> (index % 2 * 4) & 15;
    return is_signed ? (nibble ^ 8) - 8 : nibble;
}

// C[i][j] += A[i] . B[j]. Inlined for each shape, because QEMU is slow at loops.
static inline __attribute__((always_inline)) void
multiply(uint32_t *c, const uint8_t *a, const uint8_t *b, int side, bool is_int4, unsigned signs) {
    const int row_bytes = 2 * side, depth = is_int4 ? 2 * row_bytes : row_bytes;
    int16_t left[8][LONGEST_ROW], right[8][LONGEST_ROW];
    for (int i = 0; i < side; i++)
#pragma clang loop unroll(full)
        for (int k = 0; k < depth; k++) {
            left[i][k] = element(a + i * row_bytes, k, is_int4, signs & 2);
            right[i][k] = element(b + i * row_bytes, k, is_int4, signs & 1);
        }
    for (int i = 0; i < side; i++)
        for (int j = 0; j < side; j++) {
            int sum = 0;
#pragma clang loop unroll(full)
            for (int k = 0; k < depth; k++) sum += left[i][k] * right[j][k];
            c[i * side + j] += (uint32_t)sum;
        }
}

static const char *check_vtype(const VectorState *state, bool is_a100) {
    if ((long)state->vtype < 0) return "no vsetvli came before it";
    if (state->vtype & LMUL_BITS) return "LMUL must be 1";
    unsigned log_sew = (state->vtype & SEW_BITS) >> 3;
    // The vendor's two specifications disagree on these, so only what both allow is run.
    if (log_sew && !is_a100) return "SEW must be 8";
    if (state->vl << log_sew != state->vlenb) return "vl must be VLMAX";
    return NULL;
}

const char *execute(uint32_t word, VectorState *state) {
    const bool is_a100 = state->vlenb == 128;
    unsigned form = word >> 25, vd = word >> 7 & 31, vs1 = word >> 15 & 31, vs2 = word >> 20 & 31;
    unsigned slide = 0;
    if (form == SLIDING) {
        slide = (word >> 14 & 3) + 1;
        vs1 &= ~1u;
    }
    bool is_plain = (form == INT8 || form == INT4) && !(word >> 14 & 1);
    if (!is_plain && !(slide >= 1 && slide <= 3))
        return "it is not modelled; only the integer vmadot forms are";
    if (form == INT4 && !is_a100) return "int4 needs an A100 core";
    if (vd % 2) return "vd must be even";
    if (vd == (vs1 & ~1u) || vd == (vs2 & ~1u)) return "vd overlaps a source";
    const char *mistake = check_vtype(state, is_a100);
    if (mistake) return mistake;

    uint32_t *c = (uint32_t *)(state->registers + vd * state->vlenb);
    const uint8_t *a = state->registers + vs1 * state->vlenb + slide * (is_a100 ? 16 : 8);
    const uint8_t *b = state->registers + vs2 * state->vlenb;
    unsigned signs = word >> 12 & 3;
    if (!is_a100)
        multiply(c, a, b, 4, false, signs);
    else if (form == INT4)
        multiply(c, a, b, 8, true, signs);
    else
        multiply(c, a, b, 8, false, signs);
    return NULL;
}
