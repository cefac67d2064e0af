#ifndef EQ_ERROR_H
#define EQ_ERROR_H

#include "core/base.h"
#include "edgequant.h"

#define EQ_TRY(call)                                                                               \
    do {                                                                                           \
        const eq_status tried = (call);                                                            \
        if (tried != EQ_OK) return tried;                                                          \
    } while (0)

/* Writes the message, if there is an `error` to take it, and returns `status`. */
__attribute__((cold, format(printf, 3, 4))) eq_status eq_fail(eq_error *error, eq_status status,
                                                              const char *format, ...);
/* Adds a space and a word to the message, for lists of choices. */
void eq_append_word(eq_error *error, const char *word);

/* A pointer to `count` items may be NULL only if there are none. */
EQ_INLINE eq_status eq_check_pointer(const char *name, const void *pointer, size_t count,
                                     size_t alignment, eq_error *error) {
    if (!count || (pointer && (uintptr_t)pointer % alignment == 0)) return EQ_OK;
    if (pointer)
        eq_fail(error, EQ_ERROR_ARGUMENT, "%s is not aligned to %zu bytes", name, alignment);
    else
        eq_fail(error, EQ_ERROR_ARGUMENT, "%s is NULL", name);
    return EQ_ERROR_ARGUMENT;
}

#endif
