/* Chooses the back end in use. */
#include <stdatomic.h>

#include "backend/backend.h"
#include "core/error.h"
#include "os/cpu.h"
#include "os/os.h"

static _Atomic(const eq_backend *) active;

static const char *obstacle_to(const eq_backend *backend) {
    if ((eq_cpu_features() & backend->needs) != backend->needs)
        return "needs instructions that this CPU lacks";
    return backend->obstacle ? backend->obstacle() : NULL;
}

bool eq_backend_runs_here(const eq_backend *backend) {
    return !obstacle_to(backend);
}

const char *eq_usable_path(size_t index) {
    for (size_t i = 0; eq_backends[i]; i++)
        if (eq_backend_runs_here(eq_backends[i]) && index-- == 0) return eq_backends[i]->name;
    return NULL;
}

static eq_status find_backend(const char *name, const char *origin, const eq_backend **backend,
                              eq_error *error) {
    const char *problem = "is not in this build";
    for (size_t i = 0; eq_backends[i]; i++)
        if (eq_backends[i]->check_settings) EQ_TRY(eq_backends[i]->check_settings(error));
    for (size_t i = 0; eq_backends[i]; i++) {
        if (name && *name && !eq_names_match(name, eq_backends[i]->name)) continue;
        *backend = eq_backends[i];
        if (!(problem = obstacle_to(*backend))) return EQ_OK;
    }
    eq_fail(error, EQ_ERROR_PATH, "%s '%.40s' %s; choose from:", origin, name, problem);
    for (size_t i = 0; eq_usable_path(i); i++) eq_append_word(error, eq_usable_path(i));
    return EQ_ERROR_PATH;
}

eq_status eq_active_backend(const eq_backend **backend, eq_error *error) {
    *backend = atomic_load(&active);
    if (*backend) return EQ_OK;
    EQ_TRY(find_backend(eq_os_getenv("EDGEQUANT_PATH"), "EDGEQUANT_PATH", backend, error));
    const eq_backend *chosen_meanwhile = NULL;
    if (!atomic_compare_exchange_strong(&active, &chosen_meanwhile, *backend))
        *backend = chosen_meanwhile;
    return EQ_OK;
}

eq_status eq_current_path(const char **name, eq_error *error) {
    const eq_backend *backend;
    EQ_TRY(eq_check_pointer("name", name, 1, 1, error));
    EQ_TRY(eq_active_backend(&backend, error));
    *name = backend->name;
    return EQ_OK;
}

eq_status eq_use_path(const char *name, eq_error *error) {
    const eq_backend *backend;
    EQ_TRY(find_backend(name, "the path", &backend, error));
    atomic_store(&active, backend);
    return EQ_OK;
}
