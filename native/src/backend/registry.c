/* The only file that names the back ends. */
#include "arm/backends.h"
#include "hexagon/hexagon.h"
#include "riscv/backends.h"
#include "riscv/spacemit/backend.h"
#include "x86/backends.h"

const eq_backend *const eq_backends[] = {
#ifdef EQ_HAVE_HEXAGON
    &eq_backend_hexagon,
#endif
#ifdef EQ_HAVE_AVX512_VNNI
    &eq_backend_avx512_vnni,
#endif
#ifdef EQ_HAVE_AVX2
    &eq_backend_avx2,
#endif
#ifdef EQ_HAVE_NEON_I8MM
    &eq_backend_neon_i8mm,
#endif
#ifdef EQ_HAVE_NEON_DOTPROD
    &eq_backend_neon_dotprod,
#endif
#ifdef EQ_HAVE_NEON
    &eq_backend_neon,
#endif
#ifdef EQ_HAVE_IME
    &eq_backend_ime2,         &eq_backend_ime1,
#endif
#ifdef EQ_HAVE_RVV
    &eq_backend_rvv,
#endif
    &eq_backend_reference,    NULL,
};
