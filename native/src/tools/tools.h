/* The commands of the `edgequant` program. They live in the library, so that Python runs the same
 * code, and each returns an exit code. */
#ifndef EQ_TOOLS_H
#define EQ_TOOLS_H

#include "backend/backend.h"
#include "os/os.h"

enum { EQ_EXIT_OK, EQ_EXIT_FAILED, EQ_EXIT_USAGE };

typedef struct {
    bool full;
    size_t rows, cols, batch, threads; /* batch and threads are 0 unless given */
    eq_type type;                      /* EQ_TYPE_LIMIT for all */
} eq_options;

int eq_info(const eq_backend *backend, const eq_options *options);
int eq_selftest(const eq_backend *backend, const eq_options *options);
int eq_bench(const eq_backend *backend, const eq_options *options);

__attribute__((format(printf, 2, 3))) void eq_print(eq_os_stream stream, const char *format, ...);

#define EQ_LIST_TYPE(NAME) EQ_##NAME,
static const eq_type eq_all_types[] = {EQ_EACH_FORMAT(EQ_LIST_TYPE)};

#endif
