/* A kernel computes one tile, all in VTCM. Rows start on a vector and are padded to one. The
 * padding holds anything, and may be overwritten. */
#ifndef EQ_HEXAGON_KERNELS_H
#define EQ_HEXAGON_KERNELS_H

#include "hexagon/dsp/maths.h"

typedef struct {
    const eq_job *job;
    uint32_t start[EQ_TILE_DIMS], extent[EQ_TILE_DIMS];
    uint8_t *data[EQ_JOB_STREAMS]; /* NULL for a stream that is left out */
    vec *scratch;
} eq_tile;

EQ_INLINE void *row_of(const eq_tile *t, int stream, uint32_t row) {
    return t->data[stream] ? t->data[stream] + row * t->job->streams[stream].pitch : NULL;
}

/* Of a stream that has one float per row. */
EQ_INLINE float float_of(const eq_tile *t, int stream, uint32_t row, float if_left_out) {
    return t->data[stream] ? *(const float *)row_of(t, stream, row) : if_left_out;
}

EQ_INLINE bool ends_dimension_0(const eq_tile *t) {
    return t->start[0] + t->extent[0] == t->job->size[0];
}

typedef void eq_kernel(const eq_tile *t);
eq_kernel eq_kernel_binary, eq_kernel_map, eq_kernel_norm, eq_kernel_softmax, eq_kernel_rope,
    eq_kernel_convert, eq_kernel_transpose, eq_kernel_quantize, eq_kernel_matmul,
    eq_kernel_attention, eq_kernel_ssm_conv, eq_kernel_delta_net;

/* Copies `from`, or zeros if it is NULL. */
void eq_fill_vectors(vec *to, const vec *from, uint32_t vectors);
/* A row as float32: itself, or `spare` once it is filled. NULL stays NULL. */
const vec *eq_as_floats(uint32_t type, const void *row, uint32_t vectors, vec *spare);

/* Turns up to 32 rows of 32 floats into 32 vectors, a column in each. Missing rows are zeros. The
 * result lies in `scratch`, which has EQ_TRANSPOSE_SCRATCH bytes. */
const vec *eq_transpose_block(uint32_t type, const uint8_t *from, uint32_t pitch, uint32_t rows,
                              vec *scratch);
/* The same for any number of columns, into `to`. */
void eq_transpose_rows(uint32_t type, const uint8_t *from, uint32_t pitch, uint32_t rows,
                       uint32_t columns, vec *to, vec *scratch);
enum { EQ_TRANSPOSE_VECTORS = EQ_TRANSPOSE_SCRATCH / EQ_VECTOR };

/* False if the rows hold NaN, an infinity, or a number large enough to lead to one. */
bool eq_rows_are_tame(const eq_stream *stream, const uint8_t *rows, uint32_t count, uint32_t bytes);

#endif
