/* What the DSP's firmware provides, as far as it is known from Qualcomm's open sources. A weak
 * import may be missing. */
#ifndef EQ_HEXAGON_SERVICES_H
#define EQ_HEXAGON_SERVICES_H

#include <stdint.h>

#define EQ_IMPORT __attribute__((visibility("default")))
#define EQ_WEAK_IMPORT __attribute__((weak, visibility("default")))

/* Room for a structure that only the firmware looks into. */
typedef struct {
    _Alignas(64) uint8_t bytes[512];
} eq_opaque;

typedef struct {
    char name[18];
    uint16_t priority;
    uint8_t unused, all_ones;
    uint16_t trace_id;
    uint32_t stack_size;
    void *stack;
    uint8_t zeros[32];
} eq_thread_attributes;

EQ_IMPORT int HAP_mmap_get(int fd, void **address, uint64_t *physical);
EQ_IMPORT int HAP_mmap_put(int fd);

EQ_IMPORT int qurt_thread_create(uint32_t *id, eq_thread_attributes *, void (*run)(void *), void *);
EQ_IMPORT int qurt_thread_join(uint32_t id, int *status);
EQ_IMPORT void qurt_thread_exit(int status);
EQ_IMPORT int qurt_barrier_init(eq_opaque *barrier, unsigned threads);
EQ_IMPORT int qurt_barrier_wait(eq_opaque *barrier);
EQ_IMPORT int qurt_barrier_destroy(eq_opaque *barrier);
EQ_IMPORT void qurt_mutex_init(eq_opaque *mutex);
EQ_IMPORT void qurt_mutex_lock(eq_opaque *mutex);
EQ_IMPORT void qurt_mutex_unlock(eq_opaque *mutex);
EQ_IMPORT void qurt_mutex_destroy(eq_opaque *mutex);
EQ_IMPORT int qurt_hvx_lock(int mode);
EQ_IMPORT int qurt_hvx_unlock(void);
EQ_IMPORT int qurt_hvx_get_units(void);

EQ_WEAK_IMPORT int compute_resource_attr_init(eq_opaque *request);
EQ_WEAK_IMPORT int compute_resource_attr_set_vtcm_param(eq_opaque *, uint32_t size, uint8_t whole);
EQ_WEAK_IMPORT uint32_t compute_resource_acquire(eq_opaque *request, uint32_t microseconds);
EQ_WEAK_IMPORT void *compute_resource_attr_get_vtcm_ptr(eq_opaque *request);
EQ_WEAK_IMPORT int compute_resource_release(uint32_t owner);

#endif
