/* TCM: a block of on-chip scratch memory for each matrix core, lent by the vendor's library. */
#ifndef EQ_SPACEMIT_TCM_H
#define EQ_SPACEMIT_TCM_H

#include "core/base.h"

/* Why there is none, or NULL. */
const char *eq_tcm_obstacle(void);
void eq_tcm_layout(size_t *blocks, size_t *block_size);

/* EQ_IME_SCRATCH bytes for the worker on `cpu`; NULL if there is no TCM, or it is in use. */
void *eq_tcm_borrow(int cpu);
void eq_tcm_return(int cpu);

#endif
