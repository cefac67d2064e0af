/* The memory pool: large blocks are cut from chunks of the back end in SPACEMIT_MEM_BACKEND. */
#ifndef EQ_SPACEMIT_MEMORY_H
#define EQ_SPACEMIT_MEMORY_H

#include "riscv/spacemit/board.h"

/* The back end in use: HPAGE stands in where the device for HPAGE1GB cannot be opened. */
eq_pool_backend eq_pool_backend_in_use(void);

#endif
