/* edgequant's operators. Each is a plain record, run at once or as part of a list.
 *
 * Shapes are written fastest dimension first, as in ggml, and unused dimensions have size 1. */
#ifndef EDGEQUANT_OPS_H
#define EDGEQUANT_OPS_H

#include <stdint.h>

#include "edgequant.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { EQ_DIMS = 4, EQ_OUTPUTS = 2, EQ_INPUTS = 6 };

typedef enum {
    EQ_VIEW_NONE, /* an operand that is left out */
    EQ_VIEW_F32,
    EQ_VIEW_F16,
    EQ_VIEW_BF16,
    EQ_VIEW_F64, /* only as the source of a copy */
    EQ_VIEW_I32,
    EQ_VIEW_I64,
    EQ_VIEW_WEIGHTS, /* an eq_tensor, of size [cols, rows] */
    EQ_VIEW_TYPES,
} eq_view_type;

/* An array that the caller owns. Strides may be zero or negative, but the floats of a row must be
 * adjacent, except in a copy. */
typedef struct {
    union {
        void *data;
        const eq_tensor *weights;
        uint64_t address; /* fixes the width */
    };
    uint32_t type; /* eq_view_type */
    /* On an output: only the next operator reads it, so fusion may leave it unwritten. */
    uint32_t temporary;
    int64_t size[EQ_DIMS];
    int64_t stride[EQ_DIMS]; /* in bytes */
} eq_view;

/* The inputs are listed in order; `?` marks optional ones. All are F32 unless noted: `16` also
 * allows F16, `any` F16 and BF16, and `int` is I32 or I64. A size in lower case divides the one in
 * upper case. The result has the first input's shape unless noted, and may then be that input. */
typedef enum {
    EQ_OP_ADD, /* a [A,B,C,D], b [a,b,c,d], which repeats */
    EQ_OP_SUB,
    EQ_OP_MUL,
    EQ_OP_DIV,
    EQ_OP_UNARY,      /* x */
    EQ_OP_GLU,        /* x, gate of the same shape: function(x) * gate */
    EQ_OP_RMS_NORM,   /* x [C,...], weight? [C] */
    EQ_OP_L2_NORM,    /* the same */
    EQ_OP_LAYER_NORM, /* the same */
    EQ_OP_SOFTMAX,    /* x [C,N,H,B], mask? 16 [C,N,h,b], sinks? [H] */
    EQ_OP_ROPE,       /* x [D,H,T,B], positions int [T], factors? [dims / 2] */
    /* q [D,N,H,B], k any [D,L,h,b], v any [E,L,h,b], mask? 16 [L,N,h',b'], sinks? [H],
     * positions? int [N] -> [E,H,N,B]. With positions, query n sees keys 0 to positions[n]. */
    EQ_OP_ATTENTION,
    EQ_OP_SSM_CONV, /* x [K-1+T,C,B], w [K,C] -> [C,T,B] */
    /* q [S,h,T,b], k [S,h,T,b], v [S,H,T,B], g [1 or S,H,T,B], beta [1,H,T,B], state [S*S,H,B]
     * -> [S,H,T,B] and states [S*S,H,B,K]. Slot s gets the state s tokens before the last, if there
     * are that many; slot 0 may be `state` itself. */
    EQ_OP_DELTA_NET,
    EQ_OP_ADD_ID,   /* x [C,A,B], table [C,R], ids int [A,B]; an id of -1 adds nothing */
    EQ_OP_GET_ROWS, /* table any or weights [C,R,a,b], ids int [N,A,B] -> [C,N,A,B] */
    EQ_OP_SET_ROWS, /* x [C,N,A,B], ids int [N] -> those rows of any [C,R,A,B], in order */
    EQ_OP_CONCAT,   /* a any, b any -> any */
    EQ_OP_COPY,     /* x any or F64 -> any, of any shape with as many elements */
    EQ_OP_MATMUL,   /* x [K,N], weights [K,M], addend? [M, N or 1] -> [M,N] */
    EQ_OP_KINDS,
} eq_op_kind;

typedef enum {
    EQ_FN_NEG,
    EQ_FN_ABS,
    EQ_FN_RELU,
    EQ_FN_STEP,
    EQ_FN_EXP,
    EQ_FN_LOG,
    EQ_FN_TANH,
    EQ_FN_SIGMOID,
    EQ_FN_SQR,
    EQ_FN_SQRT,
    EQ_FN_SILU,
    EQ_FN_GELU,
    EQ_FN_GELU_QUICK,
    EQ_FN_GELU_ERF,
    EQ_FN_SOFTPLUS,
    EQ_FN_SCALE,      /* alpha * x + beta */
    EQ_FN_SWIGLU_OAI, /* only in a GLU; beta is the limit */
    EQ_FUNCTIONS,
} eq_function;

typedef struct {
    uint32_t function; /* eq_function */
    float alpha, beta;
} eq_map_params;

typedef struct {
    float scale;
    float max_bias; /* ALiBi; 0 for none */
    float softcap;  /* attention only; 0 for none */
} eq_softmax_params;

typedef struct {
    uint32_t dims; /* the channels that rotate; the others are copied */
    uint32_t neox; /* pairs are (i, i + dims / 2) instead of (2i, 2i + 1) */
    float base, freq_scale, attn_factor;
    float ext_factor; /* YaRN; at 0 the fields below are not read */
    float beta_fast, beta_slow;
    uint32_t original_context;
} eq_rope_params;

typedef union {
    eq_map_params map;         /* unary and GLU */
    float eps;                 /* norms */
    eq_softmax_params softmax; /* and attention */
    eq_rope_params rope;
    uint32_t dimension; /* concat */
    uint32_t words[11]; /* fixes the width */
} eq_op_params;

typedef struct {
    uint32_t kind; /* eq_op_kind */
    eq_op_params params;
    eq_view out[EQ_OUTPUTS], in[EQ_INPUTS];
} eq_op;

/* A view of an array with no gaps. */
EQ_API eq_view eq_dense_view(eq_view_type type, const void *data, int64_t size0, int64_t size1,
                             int64_t size2, int64_t size3);
EQ_API eq_view eq_weights_view(const eq_tensor *weights);

/* "rms_norm", or NULL past the last kind. */
EQ_API const char *eq_op_name(uint32_t kind);
/* Checks all but the values of indices, and reads no array. */
EQ_API eq_status eq_op_check(const eq_op *op, eq_error *error);
EQ_API eq_status eq_op_run(const eq_op *op, int threads, eq_error *error);

/* Operators that were checked and fused once. Their arrays must outlive the list; what the arrays
 * hold may change between runs. */
typedef struct eq_list eq_list;

EQ_API eq_status eq_list_create(const eq_op *ops, size_t count, eq_list **list, eq_error *error);
/* Accepts NULL. */
EQ_API void eq_list_free(eq_list *list);
/* Checks every index first, so a bad one leaves all arrays as they were. While one thread runs a
 * list, another gets EQ_ERROR_ARGUMENT. */
EQ_API eq_status eq_list_run(eq_list *list, int threads, eq_error *error);
/* The operators that are left after fusion; NULL past the last. */
EQ_API const eq_op *eq_list_op(const eq_list *list, size_t index);
/* The path or accelerator that last ran that operator, or NULL. */
EQ_API const char *eq_list_ran_on(const eq_list *list, size_t index);

#ifdef __cplusplus
}
#endif
#endif
