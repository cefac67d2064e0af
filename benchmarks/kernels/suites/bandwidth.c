/* Reads memory as fast as it can, as the yardstick for weights that do not fit the cache. */
#include <stddef.h>
#include <stdint.h>

typedef uint64_t line __attribute__((vector_size(64), aligned(8)));

/* Reads `streams` parts side by side, prefetching `ahead` bytes in each if that is not 0. */
uint64_t read_all(const line *lines, size_t size, size_t streams, size_t ahead) {
    const size_t part = size / sizeof(line) / streams;
    line seen = {0};
    for (size_t i = 0; i < part; i += 4)
        for (size_t stream = 0; stream < streams; stream++)
            for (size_t j = 0; j < 4; j++) {
                const line *next = lines + stream * part + i + j;
                if (ahead) __builtin_prefetch((const char *)next + ahead);
                seen |= *next;
            }
    return seen[0] | seen[1] | seen[2] | seen[3] | seen[4] | seen[5] | seen[6] | seen[7];
}
