/* The only file that sees the version, so a new version recompiles nothing else. */
#include "edgequant.h"

const char *eq_version(void) {
    return EQ_VERSION;
}
