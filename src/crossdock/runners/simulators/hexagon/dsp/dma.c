// Each thread's DMA engine. A transfer happens only when it is polled for, so code that does not
// wait reads stale data.
#include "simulator.h"

#define DONE 0x80000000u
enum { NEXT, CONTROL, SOURCE, DESTINATION, TYPE, SHAPE, STRIDES, OFFSETS };
enum { IDLE, RUNNING };

struct side {
    uint64_t address;
    uint32_t stride;
};

struct transfer {
    struct side from, to;
    uint32_t rows, row_bytes;
};

static void require(bool holds, const uint32_t *descriptor, const char *otherwise) {
    if (!holds) fault("the DMA descriptor at 0x%x %s (v%u)", descriptor, otherwise, settings.arch);
}

static struct transfer decode(const uint32_t *d) {
    uint32_t low = d[CONTROL] & 0xffffff, kind = d[CONTROL] >> 24 & 3;
    require(!(d[CONTROL] & DONE), d, "was submitted with its done bit set");
    require(!(d[CONTROL] >> 26 & 3), d, "asks for compression, which is not modelled");
    require(kind <= 1, d, "is neither 1D nor 2D");
    if (kind == 0) return (struct transfer){{d[SOURCE], 0}, {d[DESTINATION], 0}, 1, low};
    require(!d[OFFSETS], d, "has an offset, which is not modelled");
    if (settings.arch == 73) {
        require(!d[TYPE] && !low, d, "is not of type 0, the only 2D form here");
        return (struct transfer){{d[SOURCE], d[STRIDES] & 0xffff},
                                 {d[DESTINATION], d[STRIDES] >> 16},
                                 d[SHAPE] >> 16,
                                 d[SHAPE] & 0xffff};
    }
    bool wide = (d[TYPE] & 0xff0000ff) == 10;
    require(!wide || settings.arch >= 81, d, "is of type 10, which needs v81");
    require(wide || d[TYPE] == 9, d, "is neither of type 9, with 32-bit addresses, nor of type 10");
    uint64_t from_high = d[TYPE] >> 8 & 255, to_high = d[TYPE] >> 16 & 255;
    return (struct transfer){{from_high << 32 | d[SOURCE], d[STRIDES] >> 8},
                             {to_high << 32 | d[DESTINATION], low},
                             d[SHAPE] >> 24 | (d[STRIDES] & 255) << 8,
                             d[SHAPE] & 0xffffff};
}

static uint64_t extent(const struct transfer *transfer, struct side side) {
    return (uint64_t)(transfer->rows - 1) * side.stride + transfer->row_bytes;
}

static struct span reach(const struct transfer *transfer, struct side side, const char *verb) {
    uint64_t size = extent(transfer, side);
    struct span span = locate(side.address, size);
    if (span.kind == NOWHERE)
        fault("DMA %s %U bytes at 0x%X, %s", verb, size, side.address,
              explain_address(side.address));
    return span;
}

static void count_transfer(const struct transfer *t, struct span from, struct span to) {
    uint64_t bytes = (uint64_t)t->rows * t->row_bytes;
    count(DMA_TRANSFERS, 1);
    count(DMA_BYTES, bytes);
    if (from.kind != VTCM) count(DMA_BYTES_IN, bytes);
    if (to.kind != VTCM) count(DMA_BYTES_OUT, bytes);
    count_highest(HIGHEST_ADDRESS, t->from.address + extent(t, t->from) - 1);
    count_highest(HIGHEST_ADDRESS, t->to.address + extent(t, t->to) - 1);
}

static void complete_one(struct dma_engine *engine) {
    uint32_t *descriptor = engine->head;
    struct transfer t = decode(descriptor);
    require(t.rows && t.row_bytes, descriptor, "is empty, or a size overflowed its field");
    struct span from = reach(&t, t.from, "reads"), to = reach(&t, t.to, "writes");
    require(to.kind != EXTENDED, descriptor, "writes to an extended mapping, which is read-only");
    for (uint64_t row = 0; row < t.rows; row++) {
        void *target = (void *)(uintptr_t)(t.to.address + row * t.to.stride);
        uint64_t skipped = row * t.from.stride;
        if (from.kind == EXTENDED)
            require(read_at(from.file, target, t.row_bytes, from.offset + skipped), descriptor,
                    "runs past the end of a buffer");
        else
            memmove(target, (void *)(uintptr_t)(t.from.address + skipped), t.row_bytes);
    }
    count_transfer(&t, from, to);
    engine->head = (uint32_t *)descriptor[NEXT];
    descriptor[CONTROL] |= DONE;
}

void require_idle_dma(const char *when) {
    uint32_t *head = own_dma_engine()->head;
    if (head) fault("%s without waiting for the DMA descriptor at 0x%x", when, head);
}

static void start(struct operands *operands) {
    require_idle_dma("dmstart ran");
    own_dma_engine()->head = (uint32_t *)operands->u.words[0];
}

static void link(struct operands *operands) {
    struct dma_engine *engine = own_dma_engine();
    uint32_t *tail = (uint32_t *)operands->u.words[0], *added = (uint32_t *)operands->v.words[0];
    if (engine->head)
        require(!tail[NEXT] && !(tail[CONTROL] & DONE) && tail != added, tail,
                "was given to dmlink as the tail, but does not end the running chain");
    else
        engine->head = added;
    if (tail != added) tail[NEXT] = (uintptr_t)added;
}

static void poll(struct operands *operands) {
    struct dma_engine *engine = own_dma_engine();
    if (engine->head) complete_one(engine);
    operands->d.words[0] = engine->head ? RUNNING : IDLE;
}

static void wait(struct operands *operands) {
    do poll(operands);
    while (operands->d.words[0] == RUNNING);
}

const struct model dma_models[] = {
    {"dmstart(Rs32)", start, 0},
    {"dmlink(Rs32,Rt32)", link, 0},
    {"Rd32=dmpoll", poll, 0},
    {"Rd32=dmwait", wait, 0},
    {0},
};
