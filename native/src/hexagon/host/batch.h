/* A batch: the jobs of consecutive operators, and the memory that they touch. It is one RPC. */
#ifndef EQ_HEXAGON_BATCH_H
#define EQ_HEXAGON_BATCH_H

#include "hexagon/host/buffer.h"

enum { EQ_MOST_JOBS = 512, EQ_MOST_ACCESSES = 4 * EQ_MOST_JOBS, EQ_MOST_ROW_OFFSETS = 1 << 18 };

typedef enum { EQ_READ, EQ_WRITE, EQ_SCRATCH } eq_direction;

/* An array that jobs touch. Unless it is read from a buffer, it is staged: copied to the staging
 * buffer before the batch, or back after it. */
typedef struct {
    eq_view view;
    eq_span span;
    eq_direction direction;
    bool staged;
    bool known;               /* an earlier access already brings it to the staging buffer */
    bool owned;               /* the memory is the batch's own */
    uint32_t first_row, rows; /* if there are any, only these of the row offsets are touched */
    size_t staging_offset;
} eq_access;

/* How full a batch is. Restoring an earlier value takes operators out again. */
typedef struct {
    size_t jobs, accesses, row_offsets, buffers, staging;
} eq_batch_level;

typedef struct {
    eq_batch_level level;
    eq_request *request;
    const void *origins[EQ_MOST_JOBS][EQ_JOB_STREAMS]; /* where each stream starts, on the host */
    eq_access accesses[EQ_MOST_ACCESSES];
    uint32_t row_offsets[EQ_MOST_ROW_OFFSETS];
    eq_buffer *buffers[EQ_MOST_MAPPINGS]; /* the first is the staging buffer */
} eq_batch;

/* Runs operators in order, and returns how many. The next one is for the CPU, and is untouched. */
size_t eq_run_on_dsp(const eq_op *ops, size_t count);

/* These give false or NULL if the batch is full, or the array is one that DMA cannot follow. */
bool eq_touch(eq_batch *batch, const eq_view *view, eq_direction direction);
/* Only some rows of a view. The caller fills in their offsets from its start. */
uint32_t *eq_touch_rows(eq_batch *batch, const eq_view *view, eq_direction direction, size_t rows);
/* Memory for the batch's duration: a table that the host fills, or scratch for the DSP. */
void *eq_batch_memory(eq_batch *batch, size_t size, eq_direction direction);
/* Whether the host may read an array now: no job of the batch writes it. */
bool eq_is_settled(const eq_batch *batch, const eq_view *view);

/* The size of the staging buffer that a batch needs. */
size_t eq_staging_size(const eq_batch *batch);
/* Lays the staged arrays out, copies the inputs in, and tells each stream where its array is. */
void eq_stage(eq_batch *batch);
void eq_unstage(const eq_batch *batch);

#endif
