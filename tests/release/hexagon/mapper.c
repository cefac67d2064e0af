/* Stands in for the file that an SDK's owner supplies. It needs a header from the mock SDK. */
#include <mock_sdk.h>

#include "hexagon/dsp/extended.h"

eq_mapper eq_extended_mapper(void) {
    return EQ_MAPPER_SDK;
}

uint64_t eq_map_extended(int fd, uint64_t size) {
    return simulator_map_extended(fd, size);
}

void eq_unmap_extended(uint64_t address, uint64_t size) {
    (void)size;
    simulator_unmap_extended(address);
}
