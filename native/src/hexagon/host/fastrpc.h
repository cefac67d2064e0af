/* The DSP, through the vendor's libcdsprpc.so. The session's lock guards all of this. */
#ifndef EQ_FASTRPC_H
#define EQ_FASTRPC_H

#include "hexagon/protocol.h"

typedef struct {
    unsigned arch; /* 73 for v73; 0 until it is known */
    unsigned library_arch;
    uint32_t vtcm, workers;
    eq_mapper mapper;
    size_t largest_allocation;
    bool lost; /* a call failed, or this is a forked child: nothing is sent any more */
} eq_device;
extern eq_device eq_dsp;

/* Loads our library on the DSP. */
eq_status eq_rpc_open(eq_error *error);
bool eq_rpc_call(eq_method method, eq_rpc_argument first, eq_rpc_argument second, eq_reply *reply);

/* Memory that can be mapped, or NULL. */
void *eq_rpc_allocate(size_t size, int32_t *fd);
void eq_rpc_free(void *memory);

typedef enum { EQ_MAP_NOW = 2, EQ_MAP_EXTENDED = 17, EQ_MAP_EXTENDED_LATER = 18 } eq_map_flag;
bool eq_rpc_map(void *memory, const eq_remote_buffer *buffer, eq_map_flag flag);
void eq_rpc_unmap(void *memory, const eq_remote_buffer *buffer);

/* Writes a range out of the CPU's caches and drops it from them, since DMA does not look there. */
void eq_flush(const void *memory, size_t size);

#endif
