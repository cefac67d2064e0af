#include <string.h>

#include "core/error.h"
#include "tools/tools.h"

static const char usage[] =
    "usage: edgequant COMMAND [OPTIONS]\n"
    "\n"
    "  info       show the version, the code path in use and the formats\n"
    "  selftest   check every code path that this CPU runs\n"
    "               --full        more and larger shapes\n"
    "  bench      time matmul\n"
    "               --type NAME   one format, such as Q4_K (default: all)\n"
    "               --rows N      rows of weights (default: 4096)\n"
    "               --cols N      columns of weights (default: 4096)\n"
    "               --batch N     rows of activations (default: 1 and 128)\n"
    "               --threads N   (default: the CPUs this process may use)\n"
    "\n";

void eq_print(eq_os_stream stream, const char *format, ...) {
    char text[512];
    va_list values;
    va_start(values, format);
    eq_os_format(text, sizeof text, format, values);
    va_end(values);
    eq_os_write(stream, text);
}

static void print_usage(eq_os_stream stream) {
    eq_os_write(stream, usage);
    for (size_t i = 0; eq_backends[i]; i++) {
        const eq_backend_option *option = eq_backends[i]->option;
        if (option) eq_print(stream, "%s [on|off] %s.\n", option->name, option->help);
    }
    eq_os_write(stream, "EDGEQUANT_PATH=NAME forces a code path.\n");
}

static bool is(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static const eq_backend_option *backend_option(const char *name) {
    for (size_t i = 0; eq_backends[i]; i++)
        if (eq_backends[i]->option && is(name, eq_backends[i]->option->name))
            return eq_backends[i]->option;
    return NULL;
}

static eq_status parse_count(const char *option, const char *text, size_t *count, eq_error *error) {
    enum { LIMIT = 1 << 24 };
    const char *digit = text;
    for (*count = 0; *digit >= '0' && *digit <= '9' && *count <= LIMIT; digit++)
        *count = *count * 10 + (size_t)(*digit - '0');
    if (!*digit && *count >= 1 && *count <= LIMIT) return EQ_OK;
    return eq_fail(error, EQ_ERROR_ARGUMENT, "%s takes a number from 1 to %d, not '%.40s'", option,
                   LIMIT, text);
}

static eq_status parse_type(const char *text, eq_type *type, eq_error *error) {
    eq_fail(error, EQ_ERROR_TYPE, "unknown format '%.40s'; choose from:", text);
    for (size_t i = 0; i < EQ_COUNT(eq_all_types); i++) {
        *type = eq_all_types[i];
        if (eq_names_match(text, eq_type_name(*type))) return EQ_OK;
        eq_append_word(error, eq_type_name(*type));
    }
    return EQ_ERROR_TYPE;
}

static eq_status parse_options(int argc, const char *const *argv, eq_options *o, eq_error *error) {
    const bool bench = is(argv[1], "bench");
    for (int i = 2; i < argc; i++) {
        const char *option = argv[i], *value = i + 1 < argc ? argv[i + 1] : "";
        size_t *count = is(option, "--rows")      ? &o->rows
                        : is(option, "--cols")    ? &o->cols
                        : is(option, "--batch")   ? &o->batch
                        : is(option, "--threads") ? &o->threads
                                                  : NULL;
        if (is(argv[1], "selftest") && is(option, "--full")) {
            o->full = true;
        } else if (backend_option(option)) {
            EQ_TRY(backend_option(option)->set(*value && *value != '-' ? argv[++i] : "on", error));
        } else if (bench && (count || is(option, "--type"))) {
            EQ_TRY(count ? parse_count(option, value, count, error)
                         : parse_type(value, &o->type, error));
            i++;
        } else {
            return eq_fail(error, EQ_ERROR_ARGUMENT, "%s has no option '%.40s'; see --help",
                           argv[1], option);
        }
    }
    return EQ_OK;
}

int eq_main(int argc, const char *const *argv) {
    static const struct {
        const char *name;
        int (*run)(const eq_backend *, const eq_options *);
    } commands[] = {{"info", eq_info}, {"selftest", eq_selftest}, {"bench", eq_bench}};

    for (int i = 1; i < argc; i++) {
        if (is(argv[i], "--help") || is(argv[i], "-h"))
            print_usage(EQ_STDOUT);
        else if (is(argv[i], "--version"))
            eq_print(EQ_STDOUT, "edgequant %s\n", eq_version());
        else
            continue;
        return EQ_EXIT_OK;
    }
    for (size_t i = 0; argc > 1 && i < EQ_COUNT(commands); i++) {
        if (!is(argv[1], commands[i].name)) continue;
        eq_options options = {.rows = 4096, .cols = 4096, .type = EQ_TYPE_LIMIT};
        const eq_backend *backend;
        eq_error error;
        if (!parse_options(argc, argv, &options, &error) && !eq_active_backend(&backend, &error))
            return commands[i].run(backend, &options);
        eq_print(EQ_STDERR, "edgequant: %s\n", error.message);
        return EQ_EXIT_USAGE;
    }
    if (argc > 1) eq_print(EQ_STDERR, "edgequant: unknown command '%.40s'\n", argv[1]);
    print_usage(EQ_STDERR);
    return EQ_EXIT_USAGE;
}
