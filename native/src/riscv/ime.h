/* Matmul on SpacemiT's matrix unit. These kernels run only on the pinned workers. */
#ifndef EQ_IME_H
#define EQ_IME_H

#include "riscv/backends.h"

enum {
    EQ_IME_FEW_ROWS = 2,       /* up to here, weights are not worth arranging into tiles */
    EQ_IME_SCRATCH = 48 << 10, /* bytes that a kernel may use */
};

/* A panel of weights times up to EQ_BATCH rows of activations. */
typedef struct {
    eq_panel panel;
    size_t width;
    eq_matmul_args args;
    const uint8_t *activations;
    void *scratch;
} eq_ime_product;

typedef struct {
    const char *name;
    size_t rows, step_bytes; /* activations are prepared so many rows at a time, into so much */
    void (*prepare)(const eq_format *f, const eq_matmul_args *args, void *activations);
    void (*multiply)(const eq_ime_product *product);
} eq_ime_kernel;

typedef struct {
    int level;
    unsigned vlen;
    bool (*gives_known_answers)(void);
    struct {
        eq_ime_kernel few, many;
    } kernels[EQ_Q6_K + 1]; /* by eq_type */
} eq_ime_unit;

extern const eq_ime_unit eq_ime1, eq_ime2;

#endif
