/* What SpacemiT board this is, and what the SPACEMIT_* variables ask of it. Read once. */
#ifndef EQ_SPACEMIT_BOARD_H
#define EQ_SPACEMIT_BOARD_H

#include "core/error.h"

enum { EQ_MAX_CORES = 64 };

typedef enum { EQ_POOL_NONE, EQ_POOL_POSIX, EQ_POOL_HPAGE, EQ_POOL_HPAGE1GB } eq_pool_backend;
extern const char *const eq_pool_backend_names[4];

typedef struct {
    eq_status status; /* not EQ_OK if a variable has a bad value */
    eq_error error;
    uint16_t arch[EQ_MAX_CORES]; /* by CPU number, as SPACEMIT_CORE_ARCH spells it; 0 if unknown */
    uint64_t known, preferred;   /* masks of CPUs */
    int level;                   /* the IME of the preferred cores: 0, 1 or 2 */
    eq_pool_backend backend;
    bool tcm_disabled;
} eq_board;

const eq_board *eq_spacemit_board(void);
/* "X60", or NULL. */
const char *eq_core_name(uint16_t arch);
uint64_t eq_cores_of_arch(const eq_board *board, uint16_t arch);

#endif
