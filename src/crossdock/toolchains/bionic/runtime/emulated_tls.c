// Before API 29 Android has no thread-local storage, so the compiler calls this for each access.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct variable {
    size_t size, alignment;
    void *unused;
    const void *initial;
};

// One thread's copy of one variable. A binary has few, and bionic has few keys to spare.
struct copy {
    struct copy *next;
    const struct variable *of;
    void *value;
};

static pthread_key_t copies;

static void free_copies(void *first) {
    for (struct copy *copy = first, *next; copy; copy = next) {
        next = copy->next;
        free(copy->value);
        free(copy);
    }
}

__attribute__((constructor(101))) static void create_key(void) {
    if (pthread_key_create(&copies, free_copies)) abort();
}

// A thread that ends after dlclose must not call into the library.
__attribute__((destructor(101))) static void delete_key(void) {
    pthread_key_delete(copies);
}

__attribute__((visibility("hidden"))) void *__emutls_get_address(const struct variable *variable) {
    struct copy *first = pthread_getspecific(copies), *copy = first;
    while (copy && copy->of != variable) copy = copy->next;
    if (copy) return copy->value;
    size_t alignment = variable->alignment < sizeof(void *) ? sizeof(void *) : variable->alignment;
    void *value;
    if (!(copy = malloc(sizeof *copy)) || posix_memalign(&value, alignment, variable->size))
        abort();
    *copy = (struct copy){first, variable, value};
    pthread_setspecific(copies, copy);
    return variable->initial ? memcpy(value, variable->initial, variable->size)
                             : memset(value, 0, variable->size);
}
