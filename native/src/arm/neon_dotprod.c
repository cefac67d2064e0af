#include "arm/neon.h"

enum { TILES = 2, ROWS = 2 };
#include "simd/kernels.h"

#include "arm/sdot.h"

EQ_INLINE void arrange_codes(const eq_format *f, vint codes[EQ_QUADS], int rows) {
    (void)f, (void)codes, (void)rows;
}

EQ_INLINE void dot_group(const eq_format *f, const tile *tiles, const eq_activations *a, int rows,
                         int group, vint dots[ROWS][TILES]) {
    EQ_UNROLL
    for (int r = 0; r < rows; r++) sdot_group(f, tiles, a + r, group, dots[r]);
}

EQ_DEFINE_PATH(eq_path_neon_dotprod, "neon-dotprod", EQ_CPU_NEON | EQ_CPU_DOTPROD,
               quantize_activations);
