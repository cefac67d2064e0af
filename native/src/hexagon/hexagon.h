/* What the rest of the library sees of the Hexagon back end. */
#ifndef EQ_HEXAGON_H
#define EQ_HEXAGON_H

#include "ops/run.h"

/* The fastest CPU path, with its matmuls and operators offered to the DSP first. */
extern eq_path eq_path_hexagon;
extern eq_accelerator eq_hexagon_accelerator;

/* Memory for a tensor that the DSP can read in place. It stays NULL if the DSP is not in use. */
eq_status eq_hexagon_allocate(size_t size, void **memory, eq_error *error);
/* These two take any memory. Freeing gives false for memory from elsewhere. */
void eq_hexagon_written(const void *memory, size_t size);
bool eq_hexagon_free(void *memory);

/* --hex-dma64, which overrides the environment. It must come before the DSP's first use. */
eq_status eq_hexagon_set_dma64(const char *value, eq_error *error);
/* The DSP's part of `edgequant info`. */
void eq_describe_dsp(void);

#endif
