// What Debian's static libraries ask of glibc, and musl has under another name or not at all.
// A pointer to any structure is a void * here, since it is only passed on.
#include <stdarg.h>
#include <stddef.h>

typedef long long offset;

int fcntl(int, int, ...), open(const char *, int, ...);
int vfprintf(void *, const char *, va_list), vsprintf(char *, const char *, va_list);
void vsyslog(int, const char *, va_list);

#define FORWARD(result, name, own, parameters, ...)                                                \
    result own parameters;                                                                         \
    result name parameters {                                                                       \
        return own(__VA_ARGS__);                                                                   \
    }

#define VARIADIC(result, name, parameters, last, call)                                             \
    result name parameters {                                                                       \
        va_list rest;                                                                              \
        va_start(rest, last);                                                                      \
        return call;                                                                               \
    }

#ifdef __powerpc64__ // where glibc has the 32-bit numbers for locks, and converts them
#define COMMAND(number) (number >= 12 && number <= 14 ? number - 7 : number)
#else
#define COMMAND(number) number
#endif

// On a 32-bit machine, musl's plain names have 64-bit offsets and the old time_t, as these do.
FORWARD(int, stat64, stat, (const char *path, void *status), path, status)
FORWARD(int, lstat64, lstat, (const char *path, void *status), path, status)
FORWARD(int, fstat64, fstat, (int file, void *status), file, status)
FORWARD(void *, fopen64, fopen, (const char *path, const char *mode), path, mode)
FORWARD(void *, readdir64, readdir, (void *folder), folder)
FORWARD(int, ftruncate64, ftruncate, (int file, offset size), file, size)
FORWARD(offset, lseek64, lseek, (int file, offset at, int from), file, at, from)
FORWARD(long, pread64, pread, (int file, void *to, size_t n, offset at), file, to, n, at)
FORWARD(long, pwrite64, pwrite, (int file, void *from, size_t n, offset at), file, from, n, at)
FORWARD(long, sendfile64, sendfile, (int to, int from, offset *at, size_t n), to, from, at, n)
FORWARD(void *, mmap64, mmap, (void *to, size_t n, int access, int flags, int file, offset at), to,
        n, access, flags, file, at)
VARIADIC(int, open64, (const char *path, int flags, ...), flags,
         open(path, flags, va_arg(rest, int)))
VARIADIC(int, fcntl64, (int file, int command, ...), command,
         fcntl(file, COMMAND(command), va_arg(rest, long)))
FORWARD(long, __isoc23_strtol, strtol, (const char *text, char **end, int base), text, end, base)

// _FORTIFY_SOURCE's, without their checks. Their last argument, the buffer's size, is ignored.
FORWARD(void *, __memcpy_chk, memcpy, (void *to, const void *from, size_t n), to, from, n)
FORWARD(void *, __memmove_chk, memmove, (void *to, const void *from, size_t n), to, from, n)
FORWARD(void *, __memset_chk, memset, (void *to, int byte, size_t n), to, byte, n)
FORWARD(char *, __strcat_chk, strcat, (char *to, const char *from), to, from)
FORWARD(void, __longjmp_chk, siglongjmp, (void *state, int value), state, value)
VARIADIC(int, __fprintf_chk, (void *to, int level, const char *form, ...), form,
         vfprintf(to, form, rest))
VARIADIC(int, __sprintf_chk, (char *to, int level, size_t n, const char *form, ...), form,
         vsprintf(to, form, rest))
VARIADIC(void, __syslog_chk, (int priority, int level, const char *form, ...), form,
         vsyslog(priority, form, rest))

int __vfprintf_chk(void *to, int level, const char *form, va_list rest) {
    return vfprintf(to, form, rest);
}

long __fdelt_chk(long file) {
    return file / (8 * sizeof(long));
}

void __stack_chk_fail_local(void) {
    __builtin_trap();
}

// OpenSSL asks getcontext whether it can have asynchronous jobs, which Python never starts.
int getcontext(void *context) {
    return -1;
}

int setcontext(void *) __attribute__((alias("getcontext")));
int makecontext(void *) __attribute__((alias("getcontext")));
