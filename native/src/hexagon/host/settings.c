#include "hexagon/host/settings.h"

#include <stdlib.h>

#include "hexagon/hexagon.h"
#include "os/os.h"

static bool dma64_given, dma64_option;

static eq_status parse_switch(const char *name, const char *text, bool *on, eq_error *error) {
    static const char *const words[] = {"0", "1", "off", "on", "no", "yes", "false", "true"};
    for (size_t i = 0; i < EQ_COUNT(words); i++)
        if (eq_names_match(text, words[i])) return *on = i % 2, EQ_OK;
    return eq_fail(error, EQ_ERROR_PATH, "%s takes on or off, not '%.40s'", name, text);
}

static eq_status set_dma64(const char *value, eq_error *error) {
    dma64_given = true;
    return parse_switch("--hex-dma64", value, &dma64_option, error);
}

const eq_backend_option eq_hexagon_dma64_option = {
    "--hex-dma64", "lets a v81 DSP map weights above 4 GiB, as does EDGEQUANT_HEX_DMA64",
    set_dma64};

eq_status eq_read_hexagon_settings(eq_hexagon_settings *settings, eq_error *error) {
    enum { LEAST_MIB = 8, MOST_MIB = 4095 };
    const char *dma64 = eq_os_getenv("EDGEQUANT_HEX_DMA64");
    const char *window = eq_os_getenv("EDGEQUANT_HEX_WINDOW");
    *settings = (eq_hexagon_settings){.dma64 = !dma64_given || dma64_option};
    if (!dma64_given && dma64 && *dma64)
        EQ_TRY(parse_switch("EDGEQUANT_HEX_DMA64", dma64, &settings->dma64, error));
    if (!window || !*window) return EQ_OK;
    char *end;
    const long mib = strtol(window, &end, 10);
    if (*end || mib < LEAST_MIB || mib > MOST_MIB)
        return eq_fail(error, EQ_ERROR_PATH,
                       "EDGEQUANT_HEX_WINDOW takes a number of MiB from %d to %d, not '%.40s'",
                       LEAST_MIB, MOST_MIB, window);
    settings->window = (uint64_t)mib << 20;
    return EQ_OK;
}
