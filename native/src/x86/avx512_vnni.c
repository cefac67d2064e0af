/* vpdpbusd multiplies a quad of unsigned weights by a quad of signed activations in each lane. */
#ifndef __AVX512VNNI__
#error "compile this file with AVX-512 VNNI"
#endif

#include "os/cpu.h"
#include "x86/avx512.h"
#include "x86/backends.h"

enum { TILES = 2, ROWS = 4 };
#include "simd/kernels.h"

#include "simd/batch.h"

EQ_INLINE vint as_unsigned(const eq_format *f, vint codes) {
    return eq_code_bits(f) == 8 ? _mm512_xor_si512(codes, _mm512_set1_epi8(-128)) : codes;
}

EQ_INLINE void dot_group(const eq_format *f, const tile *tiles, const eq_activations *a, int rows,
                         int group, vint dots[ROWS][TILES]) {
    const int quads = f->group / 4;
    EQ_UNROLL
    for (int i = 0; i < rows * TILES; i++)
        dots[i / TILES][i % TILES] = vint_splat(eq_has_offset(f) ? 0 : a[i / TILES].bias[group]);
    EQ_UNROLL
    for (int i = 0; i < quads; i++) {
        const int quad = group * quads + i;
        EQ_UNROLL
        for (int r = 0; r < rows; r++) {
            const vint x = vint_splat(activation_quad(a + r, quad));
            EQ_UNROLL
            for (int t = 0; t < TILES; t++)
                dots[r][t] =
                    _mm512_dpbusd_epi32(dots[r][t], as_unsigned(f, tiles[t].codes[quad]), x);
        }
    }
}

EQ_DEFINE_KERNELS(eq_kernels_avx512_vnni, quantize_activations, NULL);

const eq_backend eq_backend_avx512_vnni = {
    .name = "avx512-vnni",
    .needs = EQ_CPU_AVX512_VNNI,
    .kernels = &eq_kernels_avx512_vnni,
    .run_operator = eq_run_avx512,
};
