#ifndef EQ_RISCV_BACKENDS_H
#define EQ_RISCV_BACKENDS_H

#include "backend/backend.h"

extern const eq_backend eq_backend_rvv;
extern const eq_kernels eq_kernels_rvv;

eq_status eq_run_rvv(const eq_call *call);
eq_status eq_run_rvv128(const eq_call *call);
eq_status eq_run_rvv256(const eq_call *call);

#endif
