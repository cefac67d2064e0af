// What the stand-in libcdsprpc.so and the simulated DSP say to each other over a socket.
#pragma once
#include <stdint.h>

enum { NO_MEMORY = 2, CANNOT_LOAD = 6, BAD_PARAMETER = 14, UNSUPPORTED = 20 };
#define ON_DSP(error) ((int)(0x80000400u + (error)))

enum { LONGEST_TEXT = 4096, MOST_BUFFERS = 2 * 255 };

// The first thing sent.
struct settings {
    uint32_t arch, window, vtcm, extended_map, host_pid;
    char counts[LONGEST_TEXT]; // the folder of counters
};

enum request_kind {
    OPEN,   // followed by a struct library_name
    INVOKE, // followed by every buffer's length and the inputs; the outputs follow a reply of 0
    CLOSE,
    REGISTER,
    UNREGISTER,
    FORGET, // the host has freed the buffer
};

struct request {
    uint32_t kind, scalars, fd, flags;
    uint64_t handle, size;
};

struct library_name {
    char path[LONGEST_TEXT], entry[256], uri[LONGEST_TEXT];
};

struct reply {
    int32_t status;
    uint32_t handle;
};

static inline unsigned input_count(uint32_t scalars) {
    return scalars >> 16 & 255;
}

static inline unsigned buffer_count(uint32_t scalars) {
    return input_count(scalars) + (scalars >> 8 & 255);
}
