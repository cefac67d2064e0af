#ifndef EQ_FIT_H
#define EQ_FIT_H

#include "core/block.h"

/* Chooses the scales and codes for one block of weights. Fails if one is not finite, or is so large
 * that a scale would overflow its half. Every platform makes the same choice. */
bool eq_fit_block(const eq_format *f, const float *values, eq_block *block);

#endif
