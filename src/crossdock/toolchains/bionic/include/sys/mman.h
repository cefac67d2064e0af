#pragma once
#include <linux/mman.h>
#include <sys/types.h>

__BEGIN_DECLS
#define MAP_FAILED ((void *)-1)
#define MAP_ANON MAP_ANONYMOUS

void *mmap(void *, size_t, int, int, int, off_t);
int munmap(void *, size_t);
int mprotect(void *, size_t, int);
int madvise(void *, size_t, int);
int msync(void *, size_t, int);
int mlock(const void *, size_t);
int munlock(const void *, size_t);
__END_DECLS
