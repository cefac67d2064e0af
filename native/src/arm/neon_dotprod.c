#include "arm/neon.h"

enum { TILES = 2, ROWS = 2 };
/* A second row pays only where it spills no register and needs no pointer of its own. */
#define ROWS_FOR(format) ((format)->zero || (format)->group < EQ_STEP ? 1 : ROWS)
#include "simd/kernels.h"

#include "simd/batch.h"

#include "arm/sdot.h"

EQ_DEFINE_PATH(eq_path_neon_dotprod, "neon-dotprod", EQ_CPU_NEON | EQ_CPU_DOTPROD,
               quantize_activations);
