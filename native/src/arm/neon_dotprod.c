#include "arm/neon.h"

enum { TILES = 2, ROWS = 1 };
#include "simd/kernels.h"

#include "simd/batch.h"

#include "arm/sdot.h"

EQ_DEFINE_PATH(eq_path_neon_dotprod, "neon-dotprod", EQ_CPU_NEON | EQ_CPU_DOTPROD,
               quantize_activations);
