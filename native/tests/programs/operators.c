/* Makes operators out of random fields. Each must be refused with a message, or run within its
 * arrays, which are allocated to the byte so that a sanitizer sees any other access. Two threads
 * do so at once, and share the pool for the operators that are large. */
#include <edgequant_ops.h>
#include <pthread.h>

#include "check.h"

enum { RUNS_PER_KIND = 30, VIEWS = EQ_OUTPUTS + EQ_INPUTS };

static eq_tensor *weights;

static int64_t below(unsigned *seed, int64_t limit) {
    *seed = *seed * 1664525u + 1013904223u;
    return (*seed >> 12) % limit;
}

static eq_view *view_of(eq_op *op, int index) {
    return index < EQ_OUTPUTS ? &op->out[index] : &op->in[index - EQ_OUTPUTS];
}

static eq_view dense(uint32_t type, const int64_t size[EQ_DIMS]) {
    return eq_dense_view(type, NULL, size[0], size[1], size[2], size[3]);
}

#define VIEW(TYPE, ...) dense(EQ_VIEW_##TYPE, (int64_t[EQ_DIMS]){__VA_ARGS__})

/* A valid operator, but for its pointers. */
static eq_op sample_op(uint32_t kind, unsigned *seed, int large) {
    const int64_t c = large ? 67 : below(seed, 40), n = large ? 45 : below(seed, 20);
    const int64_t h = large ? (kind == EQ_OP_DELTA_NET ? 2 : 24) : 1 + below(seed, 2);
    const eq_view x = VIEW(F32, c, n, h, 1), ids = VIEW(I64, n, 1, 1, 1);
    const eq_view row = VIEW(F32, c, 1, 1, 1), table = VIEW(F32, c, 3, 1, 1);
    const eq_view cache = VIEW(BF16, c, 35, 1, 1), state = VIEW(F32, c * c, n, 1, 1);
    eq_op op = {.kind = kind, .out = {x}, .in = {x}};
    switch (kind) {
    case EQ_OP_UNARY:
        op.params.map.function = (uint32_t)below(seed, EQ_FUNCTIONS);
        return op;
    case EQ_OP_GLU:
        op.in[1] = x;
        return op;
    case EQ_OP_ROPE:
        op.params.rope = (eq_rope_params){(uint32_t)c & ~1u, n & 1, 100, 1, 1, 0, 0, 0, 0};
        op.in[1] = VIEW(I32, h, 1, 1, 1);
        return op;
    case EQ_OP_ATTENTION:
        op.in[1] = op.in[2] = cache;
        op.in[3] = VIEW(F16, 35, n, 1, 1);
        op.in[5] = n & 1 ? (eq_view){0} : ids;
        op.out[0] = VIEW(F32, c, h, n, 1);
        return op;
    case EQ_OP_SSM_CONV:
        return (eq_op){kind, .out = {x}, .in = {VIEW(F32, n + 3, c, h, 1), VIEW(F32, 4, c, 1, 1)}};
    case EQ_OP_DELTA_NET:
        return (eq_op){kind, .out = {x, state}, .in = {x, x, x, x, VIEW(F32, 1, n, h, 1), state}};
    case EQ_OP_ADD_ID:
        return (eq_op){kind, .out = {x}, .in = {x, table, VIEW(I32, n, h, 1, 1)}};
    case EQ_OP_GET_ROWS:
        return (eq_op){kind, .out = {x}, .in = {cache, VIEW(I32, n, h, 1, 1)}};
    case EQ_OP_SET_ROWS:
        return (eq_op){kind, .out = {VIEW(F16, c, 3, h, 1)}, .in = {x, ids}};
    case EQ_OP_CONCAT:
        return (eq_op){kind, .out = {VIEW(F32, 2 * c, n, h, 1)}, .in = {x, x}};
    case EQ_OP_COPY:
        return (eq_op){kind, .out = {VIEW(BF16, n, c, h, 1)}, .in = {x}};
    case EQ_OP_MATMUL:
        return (eq_op){kind, .out = {VIEW(F32, 5, n, 1, 1)},
                       .in = {VIEW(F32, 32, n, 1, 1), eq_weights_view(weights)}};
    default:
        op.in[1] = kind == EQ_OP_SOFTMAX ? VIEW(F16, c, n, 1, 1) : row;
        return op;
    }
}

static void spoil(eq_op *op, unsigned *seed) {
    static const int64_t numbers[] = {0,  1,  2,  3,       4,         8,         -1,       -4,
                                      -8, 64, 33, 1 << 30, 1LL << 47, INT64_MAX, INT64_MIN};
    const int64_t number = numbers[below(seed, sizeof numbers / sizeof *numbers)];
    eq_view *v = view_of(op, (int)below(seed, VIEWS));
    const int64_t field = below(seed, 8);
    if (field < 3) v->size[below(seed, EQ_DIMS)] = number;
    if (field >= 3 && field < 6) v->stride[below(seed, EQ_DIMS)] = number;
    if (field == 6 && v->type != EQ_VIEW_WEIGHTS && !(v->type = (uint32_t)below(seed, 7)))
        v->type = (uint32_t)number;
    if (field == 7) op->params.words[below(seed, 4)] = (uint32_t)number;
}

/* Gives a view the memory that it claims, or none if that is absurd. */
static void *back(eq_view *v) {
    static const int item_sizes[] = {0, 4, 2, 2, 8, 4, 8};
    if (!v->type || v->type >= EQ_VIEW_WEIGHTS) return NULL;
    double before = 0, after = item_sizes[v->type], count = 1;
    for (int d = 0; d < EQ_DIMS; d++) {
        const double reach = ((double)v->size[d] - 1) * (double)v->stride[d];
        *(reach < 0 ? &before : &after) += reach;
        count *= (double)v->size[d];
    }
    if (count < 1 || count > 1e6 || after - before > 1e7) return NULL;
    char *memory = calloc((size_t)(after - before), 1);
    v->data = memory + (size_t)-before;
    return memory;
}

static eq_status try_op(eq_op op) {
    void *memory[VIEWS];
    eq_error error = {""};
    eq_list *list;
    for (int i = 0; i < VIEWS; i++) memory[i] = back(view_of(&op, i));
    eq_status status = eq_list_create(&op, 1, &list, &error);
    if (status == EQ_OK) status = eq_list_run(list, 3, &error);
    CHECK(status == EQ_OK ? eq_list_ran_on(list, 0) != NULL : strstr(error.message, "0 (") != NULL);
    eq_list_free(list);
    for (int i = 0; i < VIEWS; i++) free(memory[i]);
    return status;
}

static void *try_many(void *first_seed) {
    unsigned seed = *(unsigned *)first_seed;
    for (uint32_t kind = 0; kind < EQ_OP_KINDS; kind++) {
        int refused = 0;
        CHECK(try_op(sample_op(kind, &(unsigned){1}, 1)) == EQ_OK);
        for (int passed = 0; passed < RUNS_PER_KIND || refused < RUNS_PER_KIND;) {
            eq_op op = sample_op(kind, &seed, 0);
            for (int64_t changes = below(&seed, 4); changes; changes--) spoil(&op, &seed);
            ++*(try_op(op) == EQ_OK ? &passed : &refused);
        }
    }
    return NULL;
}

int main(void) {
    eq_list *list;
    eq_error error;
    CHECK(eq_op_run(NULL, 1, &error) == EQ_ERROR_ARGUMENT && !strcmp(error.message, "op is NULL"));
    CHECK(eq_op_check(&(eq_op){.kind = EQ_OP_KINDS}, NULL) == EQ_ERROR_ARGUMENT);
    CHECK(eq_list_create(NULL, 1, &list, NULL) == EQ_ERROR_ARGUMENT && !list);
    CHECK(eq_list_run(NULL, 1, NULL) == EQ_ERROR_ARGUMENT);
    weights = sample_tensor(EQ_Q4_0, 5, 32);
    for (unsigned path = 0; eq_usable_path(path); path++) {
        pthread_t other;
        CHECK(!eq_use_path(eq_usable_path(path), NULL));
        CHECK(!pthread_create(&other, NULL, try_many, &path));
        try_many(&(unsigned){100 + path});
        CHECK(!pthread_join(other, NULL));
    }
    eq_tensor_free(weights);
    puts("passed");
}
