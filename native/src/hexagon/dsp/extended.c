/* Without the SDK, only a simulator can map above 4 GiB. No phone has these two imports. */
#include "hexagon/dsp/extended.h"

#include "hexagon/dsp/services.h"

EQ_WEAK_IMPORT uint64_t simulator_map_extended(int fd, uint64_t size);
EQ_WEAK_IMPORT int simulator_unmap_extended(uint64_t address);

eq_mapper eq_extended_mapper(void) {
    return simulator_map_extended ? EQ_MAPPER_SIMULATOR : EQ_MAPPER_NONE;
}

uint64_t eq_map_extended(int fd, uint64_t size) {
    return simulator_map_extended(fd, size);
}

void eq_unmap_extended(uint64_t address, uint64_t size) {
    (void)size;
    simulator_unmap_extended(address);
}
