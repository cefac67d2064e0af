/* Mapping a buffer above 4 GiB, read-only, where DMA alone reaches it.
 *
 * On a device this takes HAP_mem_request, whose arguments only the Hexagon SDK defines. A build
 * with the SDK replaces extended.c with a file that implements these three on top of it. */
#ifndef EQ_HEXAGON_EXTENDED_H
#define EQ_HEXAGON_EXTENDED_H

#include "hexagon/protocol.h"

eq_mapper eq_extended_mapper(void);
/* The buffer's address, or 0. The host has registered `fd` for an extended mapping. */
uint64_t eq_map_extended(int fd, uint64_t size);
void eq_unmap_extended(uint64_t address, uint64_t size);

#endif
