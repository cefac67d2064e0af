/* Small helpers that need no operating system. */
#ifndef EQ_BASE_H
#define EQ_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For code that is specialised by constant arguments, such as a format. */
#define EQ_INLINE static inline __attribute__((always_inline))
#ifdef __clang__
#define EQ_UNROLL _Pragma("clang loop unroll(full)")
#else
#define EQ_UNROLL _Pragma("GCC unroll 32")
#endif
#define EQ_COUNT(array) (sizeof(array) / sizeof(*(array)))

enum { EQ_CACHE_LINE = 64 };

EQ_INLINE size_t eq_min(size_t a, size_t b) {
    return a < b ? a : b;
}

EQ_INLINE size_t eq_ceil_div(size_t a, size_t b) {
    return a / b + (a % b != 0);
}

EQ_INLINE int eq_lower_case(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* Equal but for letter case, whatever the locale. */
EQ_INLINE bool eq_names_match(const char *a, const char *b) {
    while (*a && eq_lower_case(*a) == eq_lower_case(*b)) a++, b++;
    return !*a && !*b;
}

EQ_INLINE uint16_t eq_read_le16(const uint8_t *p) {
    return (uint16_t)(p[0] | p[1] << 8);
}

EQ_INLINE uint32_t eq_read_le32(const uint8_t *p) {
    return p[0] | (uint32_t)p[1] << 8 | (uint32_t)p[2] << 16 | (uint32_t)p[3] << 24;
}

EQ_INLINE void eq_write_le16(uint8_t *p, uint16_t value) {
    p[0] = (uint8_t)value;
    p[1] = (uint8_t)(value >> 8);
}

EQ_INLINE void eq_write_le32(uint8_t *p, uint32_t value) {
    eq_write_le16(p, (uint16_t)value);
    eq_write_le16(p + 2, (uint16_t)(value >> 16));
}

#endif
