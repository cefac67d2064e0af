/* The Hexagon back end, and the parts that it is put together from. */
#ifndef EQ_HEXAGON_H
#define EQ_HEXAGON_H

#include "backend/backend.h"

/* The fastest CPU back end, with its matmuls and operators offered to the DSP first. */
extern eq_backend eq_backend_hexagon;

extern const eq_tensor_allocator eq_hexagon_allocator;
/* Overrides the environment. It must be set before the DSP's first use. */
extern const eq_backend_option eq_hexagon_dma64_option;
void eq_describe_dsp(const eq_backend *active);

#endif
