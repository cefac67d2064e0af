#include "arm/backends.h"
#include "arm/neon.h"
#include "os/cpu.h"

enum { TILES = 2, ROWS = 2 };
/* A second row pays only where it spills no register and needs no pointer of its own. */
#define ROWS_FOR(format) ((format)->zero || (format)->group < EQ_STEP ? 1 : ROWS)
#include "simd/kernels.h"

#include "simd/batch.h"

#include "arm/sdot.h"

EQ_DEFINE_KERNELS(eq_kernels_neon_dotprod, quantize_activations, NULL);

const eq_backend eq_backend_neon_dotprod = {
    .name = "neon-dotprod",
    .needs = EQ_CPU_NEON | EQ_CPU_DOTPROD,
    .kernels = &eq_kernels_neon_dotprod,
    .run_operator = eq_run_neon,
};
