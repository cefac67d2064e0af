/* vpmaddubsw multiplies unsigned weights by signed activations into 16-bit sums of pairs. The
 * narrower the codes, the more of those can be added before they must be widened. */
#include "x86/avx2.h"
#include "os/cpu.h"
#include "x86/backends.h"

enum { TILES = 1, ROWS = 2 };
#include "simd/kernels.h"

#include "simd/batch.h"

EQ_INLINE vint pair_products(const eq_format *f, vint codes, vint x) {
    if (eq_code_bits(f) < 8) return _mm256_maddubs_epi16(codes, x);
    /* Unsigned 8-bit codes would saturate, so their signs move to the activations. */
    return _mm256_maddubs_epi16(_mm256_abs_epi8(codes), _mm256_sign_epi8(x, codes));
}

EQ_INLINE void dot_group(const eq_format *f, const tile *tiles, const eq_activations *a, int rows,
                         int group, vint dots[ROWS][TILES]) {
    const int quads = f->group / 4, bits = eq_code_bits(f);
    const int run = bits == 8 ? 1 : (int)eq_min((size_t)quads, 128u >> bits);
    EQ_UNROLL
    for (int r = 0; r < rows; r++) {
        vint dot = vint_splat(f->zero ? a[r].bias[group] : 0), pairs = vint_splat(0);
        EQ_UNROLL
        for (int i = 0; i < quads; i++) {
            const int quad = group * quads + i;
            const vint x = vint_splat(activation_quad(a + r, quad));
            pairs = _mm256_add_epi16(pairs, pair_products(f, tiles->codes[quad], x));
            if ((i + 1) % run) continue;
            dot = _mm256_add_epi32(dot, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
            pairs = vint_splat(0);
        }
        dots[r][0] = dot;
    }
}

EQ_DEFINE_KERNELS(eq_kernels_avx2, quantize_activations, NULL);

const eq_backend eq_backend_avx2 = {
    .name = "avx2",
    .needs = EQ_CPU_AVX2,
    .kernels = &eq_kernels_avx2,
    .run_operator = eq_run_avx2,
};
