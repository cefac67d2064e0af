/* Direct control of the memory that a Hexagon DSP reads. Only a build with that back end has these.
 *
 * Most programs need none of it: on the path "hexagon", eq_tensor_create puts weights in buffers of
 * its own, and any other array is copied to the DSP and back. */
#ifndef EDGEQUANT_HEXAGON_H
#define EDGEQUANT_HEXAGON_H

#include <stdint.h>

#include "edgequant.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Memory that the host writes and the DSP reads in place. It is mapped when an operator first uses
 * it, above 4 GiB if that is possible, and may be evicted while idle. */
typedef struct eq_buffer eq_buffer;

/* Fails with EQ_ERROR_PATH where there is no DSP, and with EQ_ERROR_MEMORY for a size that could
 * never be mapped. */
EQ_API eq_status eq_buffer_create(size_t size, eq_buffer **buffer, eq_error *error);
/* Adds an owner, who shares the memory and its mapping, and must free it too. */
EQ_API eq_buffer *eq_buffer_clone(eq_buffer *buffer);
/* The memory goes with its last owner. Accepts NULL. */
EQ_API void eq_buffer_free(eq_buffer *buffer);

/* Operators may take arrays in here as inputs. */
EQ_API void *eq_buffer_data(const eq_buffer *buffer);
/* Call it after each write: the range is flushed once, before the DSP next reads the buffer. */
EQ_API void eq_buffer_written(eq_buffer *buffer, size_t offset, size_t size);
/* Copies a tensor to `offset`, a multiple of 128, where it takes 128 + eq_tensor_memory bytes. The
 * copy is an owner of the buffer. */
EQ_API eq_status eq_buffer_place(eq_buffer *buffer, size_t offset, const eq_tensor *tensor,
                                 eq_tensor **copy, eq_error *error);

/* Totals for this process. */
typedef struct {
    uint64_t batches, operators; /* that the DSP finished */
    uint64_t mappings, evictions, defragmentations;
    uint64_t flushes; /* of written ranges in buffers */
} eq_hexagon_counts;

EQ_API eq_hexagon_counts eq_hexagon_count(void);

#ifdef __cplusplus
}
#endif
#endif
