/* Uses the Android library as an app would. It checks its own answers, and prints what it counted.
 */
#include <edgequant_hexagon.h>
#include <edgequant_ops.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)
#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition, error.message);            \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

static eq_error error;

static float *random_floats(float *values, size_t count) {
    static unsigned seed;
    if (!values) values = malloc(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)((seed = seed * 69069 + 1) >> 8) / 8e6f - 1;
    return values;
}

static eq_tensor *random_tensor(eq_type type, size_t rows, size_t cols) {
    size_t size;
    eq_tensor *w;
    CHECK(!eq_gguf_size(type, rows, cols, &size, &error));
    void *blocks = malloc(size);
    CHECK(
        !eq_quantize(type, random_floats(NULL, rows * cols), rows, cols, blocks, size, 1, &error));
    CHECK(!eq_tensor_create(type, blocks, size, rows, cols, 1, &w, &error));
    return w;
}

static eq_buffer *new_buffer(size_t size) {
    eq_buffer *buffer;
    CHECK(!eq_buffer_create(size, &buffer, &error));
    return buffer;
}

static eq_view floats(const void *data, size_t cols, size_t rows) {
    return eq_dense_view(EQ_VIEW_F32, data, (int64_t)cols, (int64_t)rows, 1, 1);
}

static eq_view floats_in(eq_buffer *buffer, size_t offset, size_t count) {
    const float *values = random_floats((float *)((char *)eq_buffer_data(buffer) + offset), count);
    eq_buffer_written(buffer, offset, count * sizeof *values);
    return floats(values, count, 1);
}

static eq_op op_of(eq_op_kind kind, eq_view a, eq_view b) {
    const size_t cols = (size_t)(kind == EQ_OP_MATMUL ? b.size[1] : a.size[0]), rows = a.size[1];
    const eq_view out = floats(malloc(cols * rows * sizeof(float)), cols, rows);
    return (eq_op){.kind = kind, .out = {out}, .in = {a, b}};
}

static eq_op copy_of(eq_view x) {
    return op_of(EQ_OP_COPY, x, (eq_view){.type = EQ_VIEW_NONE});
}

static eq_op product(const eq_tensor *w, size_t rows) {
    const size_t cols = eq_tensor_cols(w);
    return op_of(EQ_OP_MATMUL, floats(random_floats(NULL, rows * cols), cols, rows),
                 eq_weights_view(w));
}

/* Runs a list, checks each result against the reference, and returns how many ran on the DSP. */
static size_t run(const eq_op *ops, size_t count) {
    eq_list *list;
    size_t on_dsp = 0;
    CHECK(!eq_list_create(ops, count, &list, &error) && !eq_list_run(list, 1, &error));
    CHECK(!eq_use_path("reference", &error));
    for (size_t i = 0; i < count; i++) {
        const eq_op again = op_of(ops[i].kind, ops[i].in[0], ops[i].in[1]);
        const float *found = ops[i].out->data, *expected = again.out->data;
        CHECK(!eq_op_run(&again, 1, &error) && expected[0] != 0);
        for (int64_t n = 0; n < again.out->size[0] * again.out->size[1]; n++)
            CHECK(found[n] == expected[n] || fabsf(found[n] - expected[n]) < 1e-4f);
        on_dsp += !strcmp(eq_list_ran_on(list, i), "hexagon");
    }
    CHECK(!eq_use_path(NULL, &error));
    return on_dsp;
}

static void run_on_dsp(eq_op op) {
    CHECK(run(&op, 1) == 1);
}

/* One of the simulator's counters. */
static unsigned long long counter(const char *name) {
    char path[4096];
    unsigned long long value = 0;
    snprintf(path, sizeof path, "%s/%s", getenv("CROSSDOCK_COUNTS"), name);
    FILE *file = fopen(path, "rb");
    CHECK(file && fread(&value, sizeof value, 1, file) == 1 && !fclose(file));
    return value;
}

static unsigned long long cost(const char *name, eq_op op) {
    const unsigned long long before = counter(name);
    run_on_dsp(op);
    return counter(name) - before;
}

static eq_tensor *place(eq_buffer *buffer, size_t offset, const eq_tensor *w) {
    eq_tensor *placed;
    CHECK(!eq_buffer_place(buffer, offset, w, &placed, &error));
    return placed;
}

/* Laid end to end, the buffers have slices 0 and 2 exactly 4 GiB apart, and also 1 and 3. */
static void sparse(void) {
    eq_op ops[4];
    for (size_t i = 0; i < 4; i++) {
        const size_t offset = (i < 2 ? 256 : 1280) * MIB;
        eq_buffer *buffer = new_buffer(1536 * MIB);
        ops[i] = product(place(buffer, offset, random_tensor(EQ_Q4_K, 40, 256)), 2);
        ops[i].in[0] = i ? ops[0].in[0] : ops[i].in[0];
    }
    CHECK(eq_hexagon_count().mappings == 2); /* those of the known-answer check */
    for (size_t i = 0; i < 4; i++) run_on_dsp(ops[i]);
    CHECK(run(ops, 4) == 4);
    for (size_t i = 0; i < 4; i++) printf("answer %zu: %a\n", i, *(float *)ops[i].out->data);
}

/* A panel of 32 KiB starts 16 KiB below a multiple of 4 GiB. */
static void across_the_line(void) {
    eq_buffer *buffer = new_buffer(4 * GIB - 2 * MIB);
    run_on_dsp(copy_of(floats_in(buffer, 0, 1)));
    const size_t start = counter("dma-highest-address") - 3, to_line = 4 * GIB - start % (4 * GIB);
    run_on_dsp(product(place(buffer, to_line - 16384 - 128, random_tensor(EQ_Q8_0, 32, 1024)), 1));
}

static void many_buffers(void) {
    enum { COUNT = 70 };
    eq_op ops[COUNT];
    for (size_t i = 0; i < COUNT; i++) ops[i] = copy_of(floats_in(new_buffer(4096), 128, 9));
    /* The staging buffer and the known-answer check's weights are the first two mappings. */
    CHECK(run(ops, 62) == 62 && eq_hexagon_count().mappings == 64);
    CHECK(eq_hexagon_count().evictions == 0);
    run_on_dsp(ops[62]);
    CHECK(eq_hexagon_count().evictions == 1);
    const uint64_t batches = eq_hexagon_count().batches;
    CHECK(run(ops, COUNT) == COUNT && eq_hexagon_count().batches == batches + 2);
}

/* In a window of 64 MiB, the last buffer fits only once the others have moved. */
static void fragments(void) {
    const size_t sizes[] = {20, 10, 20, 30};
    eq_buffer *buffers[4];
    eq_view slices[4];
    for (size_t i = 0; i < 4; i++)
        slices[i] = floats_in(buffers[i] = new_buffer(sizes[i] * MIB), 0, 9);
    for (size_t i = 0; i < 3; i++) run_on_dsp(copy_of(slices[i]));
    eq_buffer_free(buffers[0]);
    CHECK(eq_hexagon_count().defragmentations == 0);
    run_on_dsp(op_of(EQ_OP_ADD, slices[1], slices[3]));
    CHECK(eq_hexagon_count().defragmentations == 1);
}

/* The window is smaller than the library believes, and cannot stage the wide array. */
static void no_room(void) {
    const eq_op small = copy_of(floats_in(new_buffer(100 * MIB), 0, 9));
    eq_view wide = floats(random_floats(calloc(20, MIB), 9), 9, 2);
    wide.stride[1] = 19 * MIB;
    run_on_dsp(small);
    const eq_op too_wide = copy_of(wide);
    CHECK(run(&too_wide, 1) == 0 && eq_hexagon_count().defragmentations == 1);
    CHECK(cost("dsp-mappings", small) == 1); /* a new staging buffer; the extended one stayed */
}

/* A window of 64 MiB could not hold this buffer twice. */
static void shared_buffer(void) {
    eq_buffer *buffer = new_buffer(40 * MIB), *clone = eq_buffer_clone(buffer);
    const uint64_t flushes = eq_hexagon_count().flushes;
    const eq_op op = op_of(EQ_OP_MUL, floats_in(buffer, 0, 50), floats_in(clone, 256, 50));
    CHECK(cost("dsp-mappings", op) == 1);
    eq_buffer_free(buffer);
    for (int i = 0; i < 3; i++) CHECK(cost("dsp-mappings", op) == 0);
    CHECK(eq_hexagon_count().flushes == flushes + 1);
    floats_in(clone, 0, 50);
    run_on_dsp(op);
    CHECK(eq_hexagon_count().flushes == flushes + 2);

    eq_tensor *w = random_tensor(EQ_Q4_0, 3, 32), *placed = place(clone, MIB, w), *refused;
    CHECK(eq_buffer_place(clone, MIB + 128, w, &refused, &error) == EQ_ERROR_MEMORY);
    CHECK(eq_buffer_place(clone, 40 * MIB - 128, w, &refused, &error) == EQ_ERROR_MEMORY);
    CHECK(eq_buffer_place(clone, 4, w, &refused, &error) == EQ_ERROR_ARGUMENT);
    eq_buffer_free(clone);
    run_on_dsp(product(placed, 1));
    eq_tensor_free(placed);
}

static void oversized(void) {
    eq_buffer *buffer;
    eq_tensor *w;
    CHECK(eq_buffer_create(5 * GIB, &buffer, &error) == EQ_ERROR_MEMORY && !buffer);
    printf("buffer: %s\n", error.message);
    /* It is refused before its blocks are read. */
    CHECK(eq_tensor_create(EQ_Q8_0, "", 34 * GIB / 8, 1 << 16, 1 << 16, 1, &w, &error) ==
          EQ_ERROR_MEMORY);
    printf("tensor: %s\n", error.message);
}

static void large_transfers(void) {
    eq_buffer *buffer = new_buffer(40 * MIB);
    eq_view every_other = floats_in(buffer, 0, 140000), far = floats(every_other.data, 5, 3);
    every_other.size[0] = 70000, every_other.stride[0] = 8;
    printf("70000 rows: %llu\n", cost("dma-transfers", copy_of(every_other)));
    far.stride[1] = 1 << 16;
    printf("64 KiB apart: %llu\n", cost("dma-transfers", copy_of(far)));
    far.stride[1] = 16 * MIB;
    floats_in(buffer, 16 * MIB, 5), floats_in(buffer, 32 * MIB, 5);
    printf("16 MiB apart: %llu\n", cost("dma-transfers", copy_of(far)));
}

static void batches(void) {
    eq_op ops[9] = {copy_of(floats(random_floats(NULL, 40), 40, 1))};
    for (size_t i = 1; i < 9; i++) ops[i] = op_of(EQ_OP_ADD, ops[i - 1].out[0], ops[0].in[0]);
    run_on_dsp(ops[0]);
    const unsigned long long before = counter("dsp-rpcs");
    CHECK(run(ops, 9) == 9 && counter("dsp-rpcs") == before + 1);
    ops[4].kind = EQ_OP_MATMUL, ops[4].in[1] = eq_weights_view(random_tensor(EQ_F16, 40, 40));
    ops[5].kind = EQ_OP_SUB; /* which is not fused */
    CHECK(run(ops, 9) == 8 && counter("dsp-rpcs") == before + 3);
}

/* Doubling the weights changes nothing else that is read. */
static void weight_traffic(void) {
    const eq_tensor *w = random_tensor(EQ_Q4_K, 128, 256),
                    *twice = random_tensor(EQ_Q4_K, 256, 256);
    const size_t counts[] = {1, 64, 128};
    for (const size_t *rows = counts; rows < counts + 3; rows++) {
        const unsigned long long more =
            cost("dma-bytes-in", product(twice, *rows)) - cost("dma-bytes-in", product(w, *rows));
        printf("%zu rows: %g\n", *rows, (double)more / (double)eq_tensor_memory(w));
    }
}

static void packets(void) {
    for (eq_type type = EQ_Q4_0; type <= EQ_Q6_K; type++) {
        const eq_tensor *w = eq_type_name(type) ? random_tensor(type, 128, 1024) : NULL;
        for (size_t rows = 1; w && rows <= 8; rows *= 8)
            printf("%s x %zu: %llu\n", eq_type_name(type), rows,
                   cost("dsp-packets", product(w, rows)));
    }
}

int main(int argc, char **argv) {
    const char *path;
    CHECK(argc == 2 && !eq_current_path(&path, &error) && !strcmp(path, "hexagon"));
#define SCENARIO(name)                                                                             \
    if (!strcmp(argv[1], #name)) return name(), 0
    SCENARIO(sparse);
    SCENARIO(across_the_line);
    SCENARIO(many_buffers);
    SCENARIO(fragments);
    SCENARIO(no_room);
    SCENARIO(shared_buffer);
    SCENARIO(oversized);
    SCENARIO(large_transfers);
    SCENARIO(batches);
    SCENARIO(weight_traffic);
    SCENARIO(packets);
    return 2;
}
