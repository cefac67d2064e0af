#include "os/cpu.h"
#include "tools/tools.h"

static void list_paths(const char *label, bool runs_here) {
    bool any = false;
    for (size_t i = 0; eq_backends[i]; i++) {
        if (eq_backend_runs_here(eq_backends[i]) != runs_here) continue;
        eq_print(EQ_STDOUT, "%s %s", any ? "" : label, eq_backends[i]->name);
        any = true;
    }
    if (any) eq_print(EQ_STDOUT, "\n");
}

int eq_info(const eq_backend *backend, const eq_options *options) {
    (void)options;
    eq_print(EQ_STDOUT, "version: %s\npath: %s\n", eq_version(), backend->name);
    if (eq_cpu_vlen()) eq_print(EQ_STDOUT, "vlen: %u\n", eq_cpu_vlen());
    list_paths("usable:", true);
    list_paths("needs another CPU:", false);
    eq_print(EQ_STDOUT, "threads: %d\nformats:", eq_default_threads());
    for (size_t i = 0; i < EQ_COUNT(eq_all_types); i++)
        eq_print(EQ_STDOUT, " %s", eq_type_name(eq_all_types[i]));
    eq_print(EQ_STDOUT, "\n");
    for (size_t i = 0; eq_backends[i]; i++)
        if (eq_backends[i]->describe) eq_backends[i]->describe(backend);
    return EQ_EXIT_OK;
}
