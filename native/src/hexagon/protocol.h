/* What the host sends to the DSP. Every field has a fixed width, since pointers differ in size.
 *
 * A job is a nest of loops over tiles. For each tile, DMA brings a block of rows of every input
 * stream into VTCM, a kernel runs, and DMA takes the outputs back. */
#ifndef EQ_HEXAGON_PROTOCOL_H
#define EQ_HEXAGON_PROTOCOL_H

#include "core/base.h"
#include "edgequant_ops.h"

enum {
    EQ_PROTOCOL = 1, /* changes whenever this file does */
    EQ_VECTOR = 128, /* bytes */
    EQ_LANES = 32,
    EQ_MOST_MAPPINGS = 64,
    EQ_MOST_WORKERS = 4,
    EQ_JOB_DIMS = 8,
    EQ_TILE_DIMS = 3, /* a tile has one item in each later dimension */
    EQ_JOB_STREAMS = 8,
    EQ_TRANSPOSE_SCRATCH = 2 * EQ_LANES * EQ_VECTOR,
};

/* Each has two input buffers, the second of which only a batch uses, and an eq_reply. */
typedef enum {
    EQ_METHOD_OPEN, /* FastRPC calls these two itself */
    EQ_METHOD_CLOSE,
    EQ_METHOD_HELLO,          /* takes EQ_PROTOCOL */
    EQ_METHOD_MAP_EXTENDED,   /* takes an eq_remote_buffer */
    EQ_METHOD_UNMAP_EXTENDED, /* the same */
    EQ_METHOD_BATCH,          /* takes an eq_request, and the row offsets of its indexed streams */
} eq_method;

typedef struct {
    void *data;
#if UINTPTR_MAX > UINT32_MAX
    uint64_t size;
#else
    uint32_t size;
#endif
} eq_rpc_argument;

/* Who can map a buffer above 4 GiB. */
typedef enum { EQ_MAPPER_NONE, EQ_MAPPER_SIMULATOR, EQ_MAPPER_SDK } eq_mapper;

typedef struct {
    uint64_t address; /* of a new extended mapping, or 0 */
    uint32_t workers, mapper;
    uint32_t jobs_done; /* the next one met a number that HVX cannot be trusted with */
    uint32_t unused;
} eq_reply;

typedef struct {
    uint64_t extended_address; /* 0 for a buffer in the 32-bit window */
    uint32_t size;
    int32_t fd;
} eq_remote_buffer;

/* Streams are listed in order. Stream 0 is the output. */
typedef enum {
    EQ_KERNEL_BINARY,    /* y, a, b */
    EQ_KERNEL_MAP,       /* y, x, gate? */
    EQ_KERNEL_NORM,      /* y, x, weight? */
    EQ_KERNEL_SOFTMAX,   /* y, x, mask?, sink?, slope? */
    EQ_KERNEL_ROPE,      /* y, x, cosines, sines */
    EQ_KERNEL_CONVERT,   /* y, x */
    EQ_KERNEL_TRANSPOSE, /* y, x */
    EQ_KERNEL_QUANTIZE,  /* activations, x */
    EQ_KERNEL_MATMUL,    /* y, activations, codes, headers, addend? */
    EQ_KERNEL_ATTENTION, /* y, q, mask?, sink?, slope?, k, v, visible keys? */
    EQ_KERNEL_SSM_CONV,  /* y, x, w */
    EQ_KERNEL_DELTA_NET, /* y, q, k, v, g, beta, state, new state */
    EQ_KERNELS,
} eq_kernel_id;

enum {
    EQ_STREAM_OUTPUT = 1,
    EQ_STREAM_CHECKED = 2, /* floats that go through arithmetic */
    EQ_STREAM_MASK = 4,    /* checked, but minus infinity is allowed */
    EQ_STREAM_INDEXED = 8, /* `advance` and `stride` count entries of the row offsets */
};
#define EQ_NO_ROW UINT32_MAX /* a row offset: reads as zeros, and is not written */

typedef struct {
    uint32_t buffer, offset;
    uint32_t advance[EQ_JOB_DIMS]; /* bytes from one tile to the next */
    /* A tile's row has row_bytes + item_bytes * extent[column_dim] bytes. */
    uint32_t row_bytes, item_bytes;
    uint32_t rows;          /* 0 for extent[row_dim] */
    uint32_t stride, pitch; /* from row to row, in DDR and in VTCM */
    uint32_t slots[2];      /* offsets in a worker's VTCM */
    uint32_t first_index;
    uint8_t type; /* eq_view_type; NONE for a stream that is left out */
    uint8_t flags, column_dim, row_dim;
} eq_stream;

typedef struct {
    uint32_t kernel;
    uint32_t variant; /* the eq_op_kind, or the eq_type of weights */
    eq_op_params params;
    uint32_t serial;  /* one worker takes all of dimension 0, in order */
    uint32_t scratch; /* an offset in a worker's VTCM */
    uint32_t size[EQ_JOB_DIMS], step[EQ_TILE_DIMS], tiles[EQ_JOB_DIMS];
    eq_stream streams[EQ_JOB_STREAMS];
} eq_job;

typedef struct {
    uint32_t buffer_count, job_count;
    uint32_t worker_vtcm, unused;
    eq_remote_buffer buffers[EQ_MOST_MAPPINGS];
    eq_job jobs[];
} eq_request;

#endif
