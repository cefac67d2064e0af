/* Binary, unary and gated operators. Long rows are cut into pieces, so that threads share them. */

enum { PIECE = 1024, ROW_COST = 64 };

/* `b` is NULL, a row like `a`, or for a binary operator a single number. */
typedef void piece_kernel(const eq_map_params *p, float *y, const float *a, const float *b,
                          int64_t count);

typedef struct {
    eq_view views[3]; /* y, a and b, which repeats */
    piece_kernel *kernel;
    const eq_map_params *params;
} elementwise_job;

static void elementwise_range(const void *context, int64_t first, int64_t end, int worker) {
    const elementwise_job *job = context;
    const eq_view *out = job->views, *a = out + 1, *b = out + 2;
    const int64_t columns = out->size[0], pieces = groups_of(PIECE, columns), period = b->size[0];
    eq_place at = eq_place_of(out, first / pieces);
    (void)worker;
    for (int64_t piece = first % pieces, left = end - first; left > 0; eq_next_place(out, &at)) {
        const int64_t stop = least((piece + left) * PIECE, columns);
        float *y = eq_row(out, at);
        const float *x = eq_row(a, at), *other = b->type ? eq_repeated_row(b, at) : NULL;
        for (int64_t i = piece * PIECE, count; i < stop; i += count) {
            const int64_t phase = period > 1 ? eq_wrap(i, period) : 0;
            count = period > 1 ? least(period - phase, stop - i) : stop - i;
            job->kernel(job->params, y + i, x + i, other ? other + phase : NULL, count);
        }
        left -= pieces - piece;
        piece = 0;
    }
}

/* `kernels` has one for a `b` with rows, and one for a `b` with a single number in each. */
static eq_status run_pieces(const eq_call *call, piece_kernel *const kernels[2], int item_cost) {
    const eq_op *op = call->op;
    elementwise_job job = {{op->out[0], op->in[0]}, NULL, &op->params.map};
    if (op->in[1].type) job.views[2] = op->in[1];
    const int64_t others = eq_item_count(&job.views[2]), items = eq_item_count(op->out);
    if (others < 2 || others == items) eq_simplify(job.views, others < 2 ? 2 : 3, false);
    job.kernel = kernels[job.views[2].size[0] == 1];
    const int64_t columns = job.views->size[0];
    return eq_for_ranges(call, eq_row_count(job.views) * groups_of(PIECE, columns),
                         least(columns, PIECE) * item_cost + ROW_COST, elementwise_range, &job);
}

#define DEFINE_BINARY(name, operator)                                                              \
    static void name##_rows(const eq_map_params *p, float *y, const float *a, const float *b,      \
                            int64_t count) {                                                       \
        (void)p;                                                                                   \
        EACH_VECTOR(count, store(y + i, load(a + i, n) operator load(b + i, n), n));               \
    }                                                                                              \
    static void name##_number(const eq_map_params *p, float *y, const float *a, const float *b,    \
                              int64_t count) {                                                     \
        const vfloat number = splat(*b);                                                           \
        (void)p;                                                                                   \
        EACH_VECTOR(count, store(y + i, load(a + i, n) operator number, n));                       \
    }
DEFINE_BINARY(add, +)
DEFINE_BINARY(sub, -)
DEFINE_BINARY(mul, *)
DEFINE_BINARY(div, /)

static eq_status binary(const eq_call *call) {
    static piece_kernel *const kernels[][2] = {
        [EQ_OP_ADD] = {add_rows, add_number},
        [EQ_OP_SUB] = {sub_rows, sub_number},
        [EQ_OP_MUL] = {mul_rows, mul_number},
        [EQ_OP_DIV] = {div_rows, div_number},
    };
    return run_pieces(call, kernels[call->op->kind], 1);
}

EQ_INLINE vfloat gate_of(eq_function function, vfloat gate, float limit) {
    if (function != EQ_FN_SWIGLU_OAI) return gate;
    return vmin(splat(limit), vmax(splat(-limit), gate)) + 1;
}

/* Each function's cost and its formula in x. */
/* clang-format off */
#define EACH_FUNCTION(F) \
    F(NEG, 1, -x) \
    F(ABS, 1, vabs(x)) \
    F(RELU, 1, vmax(splat(0), x)) \
    F(STEP, 1, choose(x > 0, splat(1), splat(0))) \
    F(EXP, 3, vexp(x)) \
    F(LOG, 4, vlog(x)) \
    F(TANH, 4, vtanh(x)) \
    F(SIGMOID, 3, times_sigmoid(splat(1), 1, x)) \
    F(SQR, 1, x * x) \
    F(SQRT, 2, vsqrt(x)) \
    F(SILU, 3, times_sigmoid(x, 1, x)) \
    F(GELU, 4, times_sigmoid(x, 1.59576912f, x + 0.044715f * x * (x * x))) \
    F(GELU_QUICK, 3, times_sigmoid(x, 1.702f, x)) \
    F(GELU_ERF, 5, x * normal_below(x)) \
    F(SOFTPLUS, 5, vmax(splat(0), x) + log_one_plus(exp_quick(-vabs(x)))) \
    F(SCALE, 1, p.alpha * x + p.beta) \
    F(SWIGLU_OAI, 4, times_sigmoid(vmin(splat(p.beta), x), p.alpha, vmin(splat(p.beta), x)))
/* clang-format on */

#define DEFINE_MAP(NAME, cost, formula)                                                            \
    static void map_##NAME(const eq_map_params *params, float *y, const float *a,                  \
                           const float *gate, int64_t count) {                                     \
        const eq_map_params p = *params;                                                           \
        EACH_VECTOR(count, {                                                                       \
            const vfloat x = load(a + i, n);                                                       \
            vfloat result = formula;                                                               \
            if (gate) result *= gate_of(EQ_FN_##NAME, load(gate + i, n), p.beta);                  \
            store(y + i, result, n);                                                               \
        });                                                                                        \
    }
EACH_FUNCTION(DEFINE_MAP)

static eq_status map(const eq_call *call) {
#define LIST_MAP(NAME, cost, formula) [EQ_FN_##NAME] = {{map_##NAME, map_##NAME}, cost},
    static const struct {
        piece_kernel *kernels[2];
        int cost;
    } functions[] = {EACH_FUNCTION(LIST_MAP)};
    const uint32_t function = call->op->params.map.function;
    return run_pieces(call, functions[function].kernels, functions[function].cost);
}

static void add_id_range(const void *context, int64_t first, int64_t end, int worker) {
    const eq_op *op = context;
    eq_place at = eq_place_of(op->out, first);
    (void)worker;
    for (int64_t row = first; row < end; row++, eq_next_place(op->out, &at)) {
        const int64_t id = eq_read_index(&op->in[2], at.i1, at.i2, 0), count = op->out->size[0];
        float *y = eq_row(op->out, at);
        const float *x = eq_row(&op->in[0], at);
        if (eq_in_range(id, op->in[1].size[1]))
            add_rows(NULL, y, x, eq_row_at(&op->in[1], id, 0, 0), count);
        else
            convert_row(EQ_VIEW_F32, y, EQ_VIEW_F32, x, count);
    }
}

static eq_status add_id(const eq_call *call) {
    const eq_view *out = call->op->out;
    return eq_for_ranges(call, eq_row_count(out), out->size[0] + ROW_COST, add_id_range, call->op);
}
