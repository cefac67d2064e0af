// The board's two files under /proc.
#include "simulator.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOVER "/proc/set_ai_thread"

// QEMU answers for /proc/cpuinfo itself, but finds other names in the board's root.
static const char *on_the_board(const char *path) {
    return path && !strcmp(path, "/proc/cpuinfo") ? "/proc/board-cpuinfo" : path;
}

static bool is_mover(const char *path) {
    return SET_ASIDE_CORES != 0 && path && !strcmp(path, MOVER);
}

static ssize_t write_to_mover(void *cookie, const char *bytes, size_t size) {
    (void)cookie;
    char text[24] = {0}, *end;
    memcpy(text, bytes, size < sizeof text ? size : sizeof text - 1);
    long id = strtol(text, &end, 10);
    int error = end == text ? EINVAL : move_to_set_aside_cores(id);
    if (error) errno = error;
    return error ? -1 : (ssize_t)size;
}

// The stand-in is known by its inode, so a duplicated descriptor works too.
static struct stat mover;

static int open_on_the_board(int folder, const char *path, int flags, va_list rest) {
    bool has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    int file = LIBC(openat)(folder, on_the_board(path), flags, has_mode ? va_arg(rest, mode_t) : 0);
    if (file >= 0 && is_mover(path)) fstat(file, &mover);
    return file;
}

#define OPENER(name, folder, ...)                                                                  \
    REPLACES_LIBC int name(__VA_ARGS__, int flags, ...) {                                          \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        int file = open_on_the_board(folder, path, flags, rest);                                   \
        va_end(rest);                                                                              \
        return file;                                                                               \
    }
OPENER(open, AT_FDCWD, const char *path)
OPENER(open64, AT_FDCWD, const char *path)
OPENER(openat, folder, int folder, const char *path)
OPENER(openat64, folder, int folder, const char *path)

// What a fortified program calls when its flags are not a constant.
REPLACES_LIBC int __open_2(const char *path, int flags) {
    return open(path, flags);
}

REPLACES_LIBC int __open64_2(const char *path, int flags) {
    return open(path, flags);
}

REPLACES_LIBC ssize_t write(int file, const void *bytes, size_t size) {
    struct stat status;
    if (mover.st_ino && !fstat(file, &status) && status.st_ino == mover.st_ino &&
        status.st_dev == mover.st_dev)
        return write_to_mover(NULL, bytes, size);
    return LIBC(write)(file, bytes, size);
}

REPLACES_LIBC FILE *fopen(const char *path, const char *mode) {
    if (!is_mover(path)) return LIBC(fopen)(on_the_board(path), mode);
    return fopencookie(NULL, mode, (cookie_io_functions_t){.write = write_to_mover});
}

REPLACES_LIBC FILE *fopen64(const char *path, const char *mode) {
    return fopen(path, mode);
}
