/* The plain version of each operator, with sums in double. Matmul's is the reference path. */
#ifndef EQ_OPS_REFERENCE_H
#define EQ_OPS_REFERENCE_H

#include "ops/view.h"

/* The independent pieces of an operator: mostly the rows of its result. */
int64_t eq_reference_units(const eq_op *op);
void eq_reference_unit(const eq_op *op, int64_t unit);

#endif
