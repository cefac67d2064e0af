/* The one interface to whatever computes: an instruction set or an accelerator. The public
 * API calls a back end a code path. */
#ifndef EQ_BACKEND_H
#define EQ_BACKEND_H

#include "core/matmul.h"
#include "edgequant_ops.h"

typedef struct eq_backend eq_backend;

/* One operator, which is checked and not empty. */
typedef struct {
    const eq_op *op;
    const eq_backend *backend;
    int threads;
    eq_error *error;
} eq_call;

/* Memory for quantized tensors that a device can read in place. */
typedef struct {
    /* Leaves `*memory` NULL while the device is not in use. */
    eq_status (*allocate)(size_t size, void **memory, eq_error *error);
    void (*written)(const void *memory, size_t size);
    /* False for memory from elsewhere. */
    bool (*free)(void *memory);
} eq_tensor_allocator;

/* An on-or-off option of the `edgequant` program. */
typedef struct {
    const char *name, *help;
    eq_status (*set)(const char *value, eq_error *error);
} eq_backend_option;

struct eq_backend {
    const char *name;
    unsigned needs; /* eq_cpu_feature bits */
    const eq_kernels *kernels;
    eq_status (*run_operator)(const eq_call *call); /* any but matmul, on the CPU */

    /* The rest is for accelerators, and each may be NULL. */

    /* Fails for a bad value in one of its environment variables. */
    eq_status (*check_settings)(eq_error *error);
    /* Why it cannot be used, or NULL once it has passed a known-answer check. */
    const char *(*obstacle)(void);
    /* False, with y untouched, leaves the matmul to `kernels`. */
    bool (*offload_matmul)(const eq_tensor *w, const eq_matmul_args *args, int threads);
    /* Runs checked operators in order, up to the first that it cannot take, and returns how many,
     * with their results in memory. May be called from several threads at once. */
    size_t (*offload_operators)(const eq_op *ops, size_t count);
    const eq_backend *fallback; /* runs what offload_operators leaves */
    const eq_tensor_allocator *allocator;
    const eq_backend_option *option;
    /* Prints its part of `edgequant info`, whether or not it is the one in use. */
    void (*describe)(const eq_backend *active);
};

/* Those in this build, fastest first, and then NULL. */
extern const eq_backend *const eq_backends[];
/* Plain C, which every other is tested against. */
extern const eq_backend eq_backend_reference;

bool eq_backend_runs_here(const eq_backend *backend);
/* Fails only if EDGEQUANT_PATH names one that cannot run. */
eq_status eq_active_backend(const eq_backend **backend, eq_error *error);

/* eq_matmul without its checks, on at most `threads` (1 or more). Fails only for lack of memory. */
EQ_INLINE eq_status eq_matmul_on(const eq_backend *backend, const eq_tensor *w,
                                 const eq_matmul_args *args, int threads, eq_error *error) {
    if (!args->rows || !w->rows) return EQ_OK;
    if (backend->offload_matmul && backend->offload_matmul(w, args, threads)) return EQ_OK;
    return eq_matmul_with(backend->kernels, w, args, threads, error);
}

#endif
