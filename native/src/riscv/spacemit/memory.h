/* The memory pool: large blocks are cut from chunks of the back end in SPACEMIT_MEM_BACKEND. */
#ifndef EQ_SPACEMIT_MEMORY_H
#define EQ_SPACEMIT_MEMORY_H

#include "riscv/spacemit/board.h"

/* NULL if the block is left to malloc: the pool is off or out of memory, or the block is small. */
void *eq_pool_allocate(size_t size);
/* False if the memory is not the pool's. */
bool eq_pool_free(void *memory);

/* The back end in use: HPAGE stands in where the device for HPAGE1GB cannot be opened. */
eq_pool_backend eq_pool_backend_in_use(void);

#endif
