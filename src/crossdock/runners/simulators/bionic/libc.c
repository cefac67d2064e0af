// Where Android's C library differs from glibc, which does the work. Each name here that starts
// with "bionic" is exported without that prefix; every other function is a jump to glibc's.
#define _GNU_SOURCE
#include <elf.h>
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

FILE *bionic_stdin, *bionic_stdout, *bionic_stderr;

__attribute__((constructor)) static void find_streams(void) {
    bionic_stdin = stdin;
    bionic_stdout = stdout;
    bionic_stderr = stderr;
}

int __libc_start_main(void *main, int count, char **words, void *, void *, void *, void *stack);

// Android's linker does this. glibc's would take any alignment.
static void check_tls_segment(const char *program) {
    const Elf64_Phdr *segments = (const Elf64_Phdr *)getauxval(AT_PHDR);
    for (size_t index = 0; index < getauxval(AT_PHNUM); index++) {
        if (segments[index].p_type != PT_TLS || segments[index].p_align >= 64) continue;
        fprintf(stderr,
                "error: \"%s\": executable's TLS segment is underaligned: alignment is %zu, needs "
                "to be at least 64 for ARM64 Bionic\n",
                program, (size_t)segments[index].p_align);
        abort();
    }
}

void bionic___libc_init(long *stack, void *unused, void *main) {
    (void)unused;
    check_tls_segment((const char *)stack[1]);
    __libc_start_main(main, stack[0], (char **)stack + 1, NULL, NULL, NULL, stack);
}

int *bionic___errno(void) {
    return &errno;
}

void bionic___assert2(const char *file, int line, const char *function, const char *condition) {
    fprintf(stderr, "%s:%d: %s: assertion \"%s\" failed\n", file, line, function, condition);
    abort();
}

long bionic_sysconf(int name) {
    switch (name) {
    case 0x27:
    case 0x28:
        return sysconf(_SC_PAGESIZE);
    case 0x60:
        return sysconf(_SC_NPROCESSORS_CONF);
    case 0x61:
        return sysconf(_SC_NPROCESSORS_ONLN);
    case 0x62:
        return sysconf(_SC_PHYS_PAGES);
    }
    errno = EINVAL;
    return -1;
}

pid_t bionic_gettid(void) {
    return syscall(SYS_gettid);
}

// glibc's mutex is 8 bytes longer, but only its initialiser touches them.
int bionic_pthread_mutex_init(void *mutex, const void *attributes) {
    memset(mutex, 0, 40);
    return attributes ? ENOTSUP : 0;
}

struct attributes {
    uint32_t detached;
    void *stack_base;
    size_t stack_size;
};

// A thread's stack is about 1 MiB on Android, and 8 MiB under glibc.
static const struct attributes defaults = {.stack_size = 1 << 20};

int bionic_pthread_attr_init(struct attributes *attributes) {
    *attributes = defaults;
    return 0;
}

int bionic_pthread_attr_destroy(void) {
    return 0;
}

int bionic_pthread_attr_setdetachstate(struct attributes *attributes, int detached) {
    attributes->detached = detached;
    return 0;
}

int bionic_pthread_attr_setstacksize(struct attributes *attributes, size_t size) {
    attributes->stack_size = size;
    return 0;
}

int bionic_pthread_create(pthread_t *thread, const struct attributes *given, void *(*body)(void *),
                          void *argument) {
    if (!given) given = &defaults;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, given->detached);
    pthread_attr_setstacksize(&attributes, given->stack_size);
    int error = pthread_create(thread, &attributes, body, argument);
    pthread_attr_destroy(&attributes);
    return error;
}
