#include "system.h"

int open_file(const char *path, int mode) {
    return SYSTEM_CALL(SYS_OPENAT, -100, path, mode, 0644);
}

bool read_at(int file, void *data, size_t size, uint64_t offset) {
    return SYSTEM_CALL(SYS_PREAD, file, data, size, 0, offset, offset >> 32) == (int)size;
}

void *map_pages(uintptr_t address, size_t size, int access, int file) {
    enum { SHARED = 1, FRESH = 0x4022, FIXED = 0x10 };
    int flags = (file < 0 ? FRESH : SHARED) | (address ? FIXED : 0);
    unsigned result = SYSTEM_CALL(SYS_MMAP, address, size, access, flags, file, 0);
    return result > -4096u ? NULL : (void *)result;
}

void wait_while(int *word, int value) {
    while (__atomic_load_n(word, __ATOMIC_ACQUIRE) == value)
        SYSTEM_CALL(SYS_FUTEX, word, 128, value);
}

void wake_all(int *word) {
    SYSTEM_CALL(SYS_FUTEX, word, 129, INT32_MAX);
}

enum { FREE, HELD, WANTED };

void lock(int *word) {
    if (__sync_bool_compare_and_swap(word, FREE, HELD)) return;
    while (__atomic_exchange_n(word, WANTED, __ATOMIC_ACQUIRE) != FREE) wait_while(word, WANTED);
}

void unlock(int *word) {
    if (__atomic_exchange_n(word, FREE, __ATOMIC_RELEASE) == WANTED) wake_all(word);
}

// Each block has its own pages, after a header that keeps their size.
enum { HEADER = 136 }; // aligned to 8 bytes and no further, so that a bare vmem on it goes wrong

void *malloc(size_t size) {
    char *pages = size < 1u << 30 ? map_pages(0, size + HEADER, READ | WRITE, -1) : NULL;
    if (!pages) return NULL;
    *(size_t *)pages = size + HEADER;
    return pages + HEADER;
}

void *calloc(size_t count, size_t size) {
    return __builtin_mul_overflow(count, size, &size) ? NULL : malloc(size);
}

void free(void *block) {
    if (!block) return;
    size_t *header = (size_t *)((char *)block - HEADER);
    SYSTEM_CALL(SYS_MUNMAP, header, *header);
}

bool same_text(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return *a == *b;
}

bool contains(const char *text, const char *part) {
    for (size_t length = strlen(part); strlen(text) >= length; text++)
        if (!memcmp(text, part, length)) return true;
    return false;
}

size_t format_list(char *text, size_t room, const char *pattern, va_list values) {
    size_t length = 0;
    for (; *pattern; pattern++) {
        char digits[24] = {*pattern}, *piece = digits;
        if (*pattern == '%' && *++pattern == 's') {
            piece = va_arg(values, char *);
        } else if (digits[0] == '%') {
            uint64_t value = *pattern < 'a' ? va_arg(values, uint64_t) : va_arg(values, unsigned);
            unsigned base = (*pattern | 32) == 'x' ? 16 : 10;
            piece = digits + sizeof digits - 1;
            do *--piece = "0123456789abcdef"[value % base];
            while (value /= base);
        }
        while (*piece && length + 1 < room) text[length++] = *piece++;
    }
    text[length] = 0;
    return length;
}

size_t format(char *text, size_t room, const char *pattern, ...) {
    va_list values;
    va_start(values, pattern);
    size_t length = format_list(text, room, pattern, values);
    va_end(values);
    return length;
}
