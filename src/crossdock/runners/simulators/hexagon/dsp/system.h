// The little of a C library that the simulator needs, on QEMU's Linux system calls. Building a
// real one for Hexagon would add a minute to first use.
#pragma once
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ROUND_UP(size, unit) (((size) + (unit) - 1) / (unit) * (unit))

enum { PAGE = 65536 }; // QEMU's, for Hexagon
enum { NO_ACCESS = 0, READ = 1, WRITE = 2, EXECUTE = 4 };
enum { SYS_OPENAT = 56, SYS_CLOSE, SYS_LSEEK = 62, SYS_READ, SYS_WRITE, SYS_PREAD = 67 };
enum { SYS_EXIT_GROUP = 94, SYS_FUTEX = 98, SYS_SIGALTSTACK = 132, SYS_SIGACTION = 134 };
enum { SYS_FTRUNCATE = 46, SYS_MUNMAP = 215, SYS_MMAP = 222, SYS_MPROTECT = 226 };
enum { OPEN_READ = 0, OPEN_BOTH = 2, CREATE = 0100 };

int system_call(int a, int b, int c, int d, int e, int f, int number);
#define SIX_(number, a, b, c, d, e, f, ...)                                                        \
    system_call((int)(a), (int)(b), (int)(c), (int)(d), (int)(e), (int)(f), number)
#define SYSTEM_CALL(...) SIX_(__VA_ARGS__, 0, 0, 0, 0, 0, 0)

int open_file(const char *path, int mode);
bool read_at(int file, void *data, size_t size, uint64_t offset);
// At `address` unless that is 0, and of `file` unless that is -1. NULL on failure.
void *map_pages(uintptr_t address, size_t size, int access, int file);

void wait_while(int *word, int value);
void wake_all(int *word);
void lock(int *word);
void unlock(int *word);

bool same_text(const char *a, const char *b);
bool contains(const char *text, const char *part);

// Knows %s, %u and %x, and for 64 bits %U and %X. Gives the length.
size_t format(char *text, size_t room, const char *pattern, ...);
size_t format_list(char *text, size_t room, const char *pattern, va_list values);
