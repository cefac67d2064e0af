#include "simulator.h"

#include <string.h>
#include <unistd.h>

static char **find(char **environment, const char *prefix) {
    while (*environment && strncmp(*environment, prefix, strlen(prefix))) environment++;
    return environment;
}

static const char *variable(char **environment, const char *prefix) {
    const char *entry = *find(environment, prefix);
    return entry ? entry + strlen(prefix) : NULL;
}

// Linked to run before every other initialiser, even libc's, so getenv does not work yet.
__attribute__((constructor)) static void start(int count, char **arguments, char **environment) {
    (void)count, (void)arguments;
    // The programs that this one starts may be the host's.
    for (char **entry = find(environment, "LD_PRELOAD="); *entry; entry++) entry[0] = entry[1];
    take_illegal_instructions();
    if (!passes_self_check()) {
        say("error: the matrix unit's emulation fails its own check under this QEMU");
        _exit(1);
    }
    forget_vector_state();
    start_cores(variable(environment, "CROSSDOCK_CPUSET="));
    start_counting(variable(environment, "CROSSDOCK_COUNTS="));
}
