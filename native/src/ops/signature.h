/* What each kind of operator calls its operands, and the types that it takes. */
#ifndef EQ_SIGNATURE_H
#define EQ_SIGNATURE_H

#include "core/error.h"
#include "ops/view.h"

typedef struct {
    const char *name; /* NULL for an operand that the operator lacks */
    unsigned types;   /* a bit for each eq_view_type; that of NONE makes it optional */
    bool in_place;    /* the result may be this very array */
} eq_operand;

typedef struct {
    const char *name;
    eq_operand in[EQ_INPUTS];
    unsigned out_types;
} eq_signature;

extern const eq_signature eq_signatures[EQ_OP_KINDS];

/* The parts of eq_op_check that differ from kind to kind. The views are known to be sound. */
eq_status eq_check_shapes(const eq_op *op, eq_error *error);
eq_status eq_check_params(const eq_op *op, eq_error *error);

/* Reads the indices of an operator that has passed eq_op_check. */
eq_status eq_check_indices(const eq_op *op, eq_error *error);

/* Puts "NAME: " or, where `position` is not negative, "operator 3 (NAME): " before a message. */
eq_status eq_blame(const eq_op *op, int64_t position, eq_status status, eq_error *error);
/* eq_op_check without the name in front. */
eq_status eq_check_op(const eq_op *op, eq_error *error);

#endif
