#include "hexagon/hexagon.h"
#include "hexagon/host/session.h"
#include "tools/tools.h"

static const char *dma64_state(void) {
    if (eq_session.dma64)
        return eq_dsp.mapper == EQ_MAPPER_SDK ? "on" : "on, by a simulator's service";
    if (eq_dsp.arch < 81) return "off: it needs v81";
    return eq_dsp.mapper ? "off: it was switched off"
                         : "off: it needs a build with the Hexagon SDK";
}

void eq_describe_dsp(const eq_backend *active) {
    (void)active;
    const char *obstacle = eq_dsp_obstacle();
    if (obstacle)
        eq_print(EQ_STDOUT, "dsp: not used: %s\n", obstacle);
    else
        eq_print(EQ_STDOUT,
                 "dsp: v%u\ndsp library: v%u\nhvx threads: %u\nvtcm: %u KiB\nwindow: %u MiB\n"
                 "dma64: %s\n",
                 eq_dsp.arch, eq_dsp.library_arch, eq_dsp.workers, eq_dsp.vtcm >> 10,
                 (unsigned)(eq_session.window >> 20), dma64_state());
#ifdef EQ_HEXAGON_SDK
    eq_print(EQ_STDOUT, "maps above 4 GiB on a device: yes\n");
#else
    eq_print(EQ_STDOUT, "maps above 4 GiB on a device: no\n");
#endif
}
