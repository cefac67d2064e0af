/* The operator cases of `selftest`, which check any back end against the reference. */
#ifndef EQ_OP_CASES_H
#define EQ_OP_CASES_H

#include "ops/run.h"

typedef enum {
    EQ_FILL_SIGNED,   /* -1 to 1; for integers, 0 to `limit` - 1 */
    EQ_FILL_WIDE,     /* -8 to 8 */
    EQ_FILL_POSITIVE, /* 0.5 to 2.5 */
    EQ_FILL_NEGATIVE, /* -2 to 0; integers start at -1 */
    EQ_FILL_MASK,     /* -1 to 1, with a quarter at -infinity */
} eq_fill;

/* An operand. Its rows lie a little apart, unless it is `dense`. */
typedef struct {
    uint8_t type;           /* eq_view_type */
    uint16_t size[EQ_DIMS]; /* 0 stands for 1 */
    uint8_t fill;           /* eq_fill */
    bool dense, transposed;
    uint16_t limit; /* of integers; for weights, their eq_type */
} eq_case_operand;

/* What follows the operator in its list, and must be fused with it. */
typedef enum { EQ_THEN_NOTHING, EQ_THEN_ADD, EQ_THEN_COPY } eq_sequel;

typedef struct {
    const char *name;
    eq_op_kind kind;
    eq_op_params params;
    eq_case_operand in[EQ_INPUTS];
    eq_case_operand out[EQ_OUTPUTS]; /* if left out, like the first input */
    eq_sequel sequel;
    bool in_place;
} eq_op_case;

/* NULL past the last. */
const eq_op_case *eq_op_case_at(size_t index);

/* Runs a case as a list, and on the reference one operator at a time, and compares the results and
 * the gaps between their rows. `ran_on`, unless NULL, gets the name of what ran the list. */
eq_status eq_check_op_case(const eq_executor *executor, const eq_op_case *c, const char **ran_on,
                           eq_error *error);

#endif
