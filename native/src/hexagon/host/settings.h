/* What the user may choose, from the environment and the command line. */
#ifndef EQ_HEXAGON_SETTINGS_H
#define EQ_HEXAGON_SETTINGS_H

#include "core/error.h"

typedef struct {
    bool dma64;
    uint64_t window; /* bytes; 0 for the architecture's */
} eq_hexagon_settings;

eq_status eq_read_hexagon_settings(eq_hexagon_settings *settings, eq_error *error);

#endif
