#include "core/error.h"

#include <string.h>

#include "os/os.h"

eq_status eq_fail(eq_error *error, eq_status status, const char *format, ...) {
    if (error) {
        va_list values;
        va_start(values, format);
        eq_os_format(error->message, sizeof error->message, format, values);
        va_end(values);
    }
    return status;
}

void eq_append_word(eq_error *error, const char *word) {
    if (!error) return;
    const size_t used = strlen(error->message), added = strlen(word) + 1;
    if (used + added >= sizeof error->message) return;
    error->message[used] = ' ';
    memcpy(error->message + used + 1, word, added);
}
