#ifndef EQ_X86_BACKENDS_H
#define EQ_X86_BACKENDS_H

#include "backend/backend.h"

extern const eq_backend eq_backend_avx2, eq_backend_avx512_vnni;

eq_status eq_run_avx2(const eq_call *call);
eq_status eq_run_avx512(const eq_call *call);

#endif
