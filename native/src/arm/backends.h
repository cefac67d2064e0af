#ifndef EQ_ARM_BACKENDS_H
#define EQ_ARM_BACKENDS_H

#include "backend/backend.h"

extern const eq_backend eq_backend_neon, eq_backend_neon_dotprod, eq_backend_neon_i8mm;

eq_status eq_run_neon(const eq_call *call);

#endif
