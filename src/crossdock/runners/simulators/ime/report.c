// Messages, and counters in mapped files, which outlive a crash and add up over processes.
#include "simulator.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *const names[COUNTERS] = {
    [EXECUTED] = "matrix-instructions",
    [UNPINNED] = "unpinned-matrix-instructions",
    [REJECTED] = "rejected-matrix-instructions",
    [LATE_MOVES] = "late-moves",
    [TRAPS] = "traps",
};
static _Atomic uint64_t *counters[COUNTERS];

void start_counting(const char *folder) {
    for (int i = 0; folder && i < COUNTERS; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, names[i]);
        int file = open(path, O_RDWR | O_CREAT, 0600);
        if (file < 0) continue;
        if (!ftruncate(file, sizeof(uint64_t))) {
            void *at = mmap(NULL, sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
            if (at != MAP_FAILED) counters[i] = at;
        }
        close(file);
    }
}

void count(Counter counter, uint64_t amount) {
    if (counters[counter]) atomic_fetch_add(counters[counter], amount);
}

void say(const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "crossdock: %s\n", text);
}
