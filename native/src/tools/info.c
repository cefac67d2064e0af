#include "core/cpu.h"
#include "hexagon/hexagon.h"
#include "riscv/spacemit/offload.h"
#include "tools/tools.h"

static void list_paths(const char *label, bool runs_here) {
    bool any = false;
    for (size_t i = 0; eq_built_path(i); i++) {
        if (eq_path_runs_here(eq_built_path(i)) != runs_here) continue;
        eq_print(EQ_STDOUT, "%s %s", any ? "" : label, eq_built_path(i)->name);
        any = true;
    }
    if (any) eq_print(EQ_STDOUT, "\n");
}

int eq_info(const eq_path *path, const eq_options *options) {
    (void)options;
    eq_print(EQ_STDOUT, "version: %s\npath: %s\n", eq_version(), path->name);
    if (eq_cpu_vlen()) eq_print(EQ_STDOUT, "vlen: %u\n", eq_cpu_vlen());
    list_paths("usable:", true);
    list_paths("needs another CPU:", false);
    eq_print(EQ_STDOUT, "threads: %d\nformats:", eq_default_threads());
    for (size_t i = 0; i < EQ_COUNT(eq_all_types); i++)
        eq_print(EQ_STDOUT, " %s", eq_type_name(eq_all_types[i]));
    eq_print(EQ_STDOUT, "\n");
#ifdef EQ_HAVE_IME
    eq_describe_board(path);
#endif
#ifdef EQ_HAVE_HEXAGON
    eq_describe_dsp();
#endif
    return EQ_EXIT_OK;
}
