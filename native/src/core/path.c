#include "core/path.h"

#include <stdatomic.h>

#include "core/cpu.h"
#include "core/error.h"
#include "hexagon/hexagon.h"
#include "os/os.h"

static const eq_path *const built[] = {
#ifdef EQ_HAVE_HEXAGON
    &eq_path_hexagon,
#endif
#ifdef EQ_HAVE_AVX512_VNNI
    &eq_path_avx512_vnni,
#endif
#ifdef EQ_HAVE_AVX2
    &eq_path_avx2,
#endif
#ifdef EQ_HAVE_NEON_I8MM
    &eq_path_neon_i8mm,
#endif
#ifdef EQ_HAVE_NEON_DOTPROD
    &eq_path_neon_dotprod,
#endif
#ifdef EQ_HAVE_NEON
    &eq_path_neon,
#endif
#ifdef EQ_HAVE_IME
    &eq_path_ime2,         &eq_path_ime1,
#endif
#ifdef EQ_HAVE_RVV
    &eq_path_rvv,
#endif
    &eq_path_reference,
};

static _Atomic(const eq_path *) active;

const eq_path *eq_built_path(size_t index) {
    return index < EQ_COUNT(built) ? built[index] : NULL;
}

static const char *obstacle_to(const eq_path *path) {
    if ((eq_cpu_features() & path->needs) != path->needs)
        return "needs instructions that this CPU lacks";
    return path->offload ? path->offload->obstacle() : NULL;
}

bool eq_path_runs_here(const eq_path *path) {
    return !obstacle_to(path);
}

const char *eq_usable_path(size_t index) {
    for (size_t i = 0; i < EQ_COUNT(built); i++)
        if (eq_path_runs_here(built[i]) && index-- == 0) return built[i]->name;
    return NULL;
}

static eq_status find_path(const char *name, const char *origin, const eq_path **path,
                           eq_error *error) {
    const char *problem = "is not in this build";
    for (size_t i = 0; i < EQ_COUNT(built); i++)
        if (built[i]->offload) EQ_TRY(built[i]->offload->check_settings(error));
    for (size_t i = 0; i < EQ_COUNT(built); i++) {
        if (name && *name && !eq_names_match(name, built[i]->name)) continue;
        *path = built[i];
        if (!(problem = obstacle_to(*path))) return EQ_OK;
    }
    eq_fail(error, EQ_ERROR_PATH, "%s '%.40s' %s; choose from:", origin, name, problem);
    for (size_t i = 0; eq_usable_path(i); i++) eq_append_word(error, eq_usable_path(i));
    return EQ_ERROR_PATH;
}

eq_status eq_active_path(const eq_path **path, eq_error *error) {
    *path = atomic_load(&active);
    if (*path) return EQ_OK;
    EQ_TRY(find_path(eq_os_getenv("EDGEQUANT_PATH"), "EDGEQUANT_PATH", path, error));
    const eq_path *chosen_meanwhile = NULL;
    if (!atomic_compare_exchange_strong(&active, &chosen_meanwhile, *path))
        *path = chosen_meanwhile;
    return EQ_OK;
}

eq_status eq_current_path(const char **name, eq_error *error) {
    const eq_path *path;
    EQ_TRY(eq_check_pointer("name", name, 1, 1, error));
    EQ_TRY(eq_active_path(&path, error));
    *name = path->name;
    return EQ_OK;
}

eq_status eq_use_path(const char *name, eq_error *error) {
    const eq_path *path;
    EQ_TRY(find_path(name, "the path", &path, error));
    atomic_store(&active, path);
    return EQ_OK;
}
