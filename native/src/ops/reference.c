#include "ops/reference.h"

#include <math.h>

#include "backend/backend.h"
#include "ops/formulas.h"

static float item(const eq_view *v, const void *row, int64_t index) {
    return eq_read_float(v->type, (const char *)row + index * v->stride[0]);
}

static void set_item(const eq_view *v, void *row, int64_t index, float value) {
    eq_write_float(v->type, (char *)row + index * v->stride[0], value);
}

static void binary(const eq_op *op, eq_place at, float *y) {
    const float *a = eq_row(&op->in[0], at), *row = eq_repeated_row(&op->in[1], at);
    for (int64_t i = 0; i < op->out->size[0]; i++) {
        const float b = row[eq_wrap(i, op->in[1].size[0])];
        y[i] = op->kind == EQ_OP_ADD   ? a[i] + b
               : op->kind == EQ_OP_SUB ? a[i] - b
               : op->kind == EQ_OP_MUL ? a[i] * b
                                       : a[i] / b;
    }
}

static double sigmoid(double x) {
    return 1 / (1 + exp(-x));
}

static double apply(const eq_map_params *p, double x) {
    /* clang-format off */
    switch (p->function) {
    case EQ_FN_NEG:        return -x;
    case EQ_FN_ABS:        return fabs(x);
    case EQ_FN_RELU:       return x < 0 ? 0 : x;
    case EQ_FN_STEP:       return x > 0;
    case EQ_FN_EXP:        return exp(x);
    case EQ_FN_LOG:        return log(x);
    case EQ_FN_TANH:       return tanh(x);
    case EQ_FN_SIGMOID:    return sigmoid(x);
    case EQ_FN_SQR:        return x * x;
    case EQ_FN_SQRT:       return sqrt(x);
    case EQ_FN_SILU:       return x * sigmoid(x);
    case EQ_FN_GELU:       return x / 2 * (1 + tanh(sqrt(2 / EQ_PI) * x * (1 + 0.044715 * x * x)));
    case EQ_FN_GELU_QUICK: return x * sigmoid(1.702 * x);
    case EQ_FN_GELU_ERF:   return x / 2 * (1 + erf(x / sqrt(2)));
    case EQ_FN_SOFTPLUS:   return x > 20 ? x : log(1 + exp(x));
    case EQ_FN_SCALE:      return p->alpha * x + p->beta;
    default:               return (x > p->beta ? p->beta : x) *
                                  sigmoid(p->alpha * (x > p->beta ? p->beta : x));
    }
    /* clang-format on */
}

static void map(const eq_op *op, eq_place at, float *y) {
    const eq_map_params *p = &op->params.map;
    const float *x = eq_row(&op->in[0], at);
    for (int64_t i = 0; i < op->out->size[0]; i++) {
        double gate = op->kind == EQ_OP_GLU ? item(&op->in[1], eq_row(&op->in[1], at), i) : 1;
        if (p->function == EQ_FN_SWIGLU_OAI)
            gate = 1 + (gate > p->beta ? p->beta : gate < -p->beta ? -p->beta : gate);
        y[i] = (float)(apply(p, x[i]) * gate);
    }
}

static void norm(const eq_op *op, eq_place at, float *y) {
    const float *x = eq_row(&op->in[0], at), *weight = op->in[1].type ? op->in[1].data : NULL;
    const int64_t count = op->out->size[0];
    double mean = 0, squares = 0;
    for (int64_t i = 0; op->kind == EQ_OP_LAYER_NORM && i < count; i++) mean += x[i];
    mean /= (double)count;
    for (int64_t i = 0; i < count; i++) squares += (x[i] - mean) * (x[i] - mean);
    double size =
        sqrt(op->kind == EQ_OP_L2_NORM ? squares : squares / (double)count + op->params.eps);
    if (op->kind == EQ_OP_L2_NORM && size < op->params.eps) size = op->params.eps;
    for (int64_t i = 0; i < count; i++)
        y[i] = (float)((size == 0 ? 0 : (x[i] - mean) / size) * (weight ? weight[i] : 1));
}

/* e^(score - largest), and 0 for a score that is masked out even if all are. */
static double weight_of(double score, double largest) {
    return score == -INFINITY ? 0 : exp(score - largest);
}

static double mask_at(const eq_view *mask, eq_place at, int64_t column) {
    return mask->type ? item(mask, eq_repeated_row(mask, at), column) : 0;
}

static void softmax(const eq_op *op, eq_place at, float *y) {
    const eq_softmax_params *p = &op->params.softmax;
    const float *x = eq_row(&op->in[0], at);
    const int64_t count = op->out->size[0];
    const double slope = eq_alibi_slope(p->max_bias, at.i2, op->out->size[2]);
    const double sink = eq_sink(&op->in[2], at.i2);
    double largest = sink;
    for (int64_t i = 0; i < count; i++) {
        y[i] = (float)((double)p->scale * x[i] + slope * mask_at(&op->in[1], at, i));
        if (y[i] > largest) largest = y[i];
    }
    double total = weight_of(sink, largest);
    for (int64_t i = 0; i < count; i++) total += weight_of(y[i], largest);
    for (int64_t i = 0; i < count; i++)
        y[i] = total == 0 ? 0 : (float)(weight_of(y[i], largest) / total);
}

static void rope(const eq_op *op, eq_place at, float *y) {
    const eq_rope_params *p = &op->params.rope;
    const float *x = eq_row(&op->in[0], at);
    const double position = (double)eq_read_index(&op->in[1], at.i2, 0, 0);
    const double magnitude = eq_rope_magnitude(p);
    for (int64_t pair = 0; pair < p->dims / 2; pair++) {
        double rate;
        eq_rope_rates(op, pair, 1, &rate);
        const int64_t i = p->neox ? pair : 2 * pair, j = p->neox ? i + p->dims / 2 : i + 1;
        const double c = cos(position * rate), s = sin(position * rate), a = x[i], b = x[j];
        y[i] = (float)(magnitude * (a * c - b * s));
        y[j] = (float)(magnitude * (a * s + b * c));
    }
    for (int64_t i = p->dims; i < op->out->size[0]; i++) y[i] = x[i];
}

/* `query` is a place in q. */
static const void *key_row(const eq_op *op, const eq_view *cache, eq_place query, int64_t key) {
    return eq_row_at(cache, key, query.i2 / (op->in[0].size[2] / cache->size[2]),
                     query.i3 / (op->in[0].size[3] / cache->size[3]));
}

static double attention_score(const eq_op *op, eq_place query, int64_t key) {
    const eq_softmax_params *p = &op->params.softmax;
    const double mask = mask_at(&op->in[3], query, key);
    if (mask == -INFINITY) return mask;
    const float *q = eq_row(&op->in[0], query);
    const void *k = key_row(op, &op->in[1], query, key);
    double score = 0;
    for (int64_t i = 0; i < op->in[0].size[0]; i++) score += (double)q[i] * item(&op->in[1], k, i);
    score *= p->scale;
    if (p->softcap != 0) score = p->softcap * tanh(score / p->softcap);
    return score + mask * eq_alibi_slope(p->max_bias, query.i2, op->in[0].size[2]);
}

static void attention(const eq_op *op, eq_place at, float *y) {
    const eq_place query = {at.i2, at.i1, at.i3};
    const int64_t keys = eq_visible_keys(op, query.i1), width = op->out->size[0];
    const double sink = eq_sink(&op->in[4], query.i2);
    double largest = sink;
    for (int64_t key = 0; key < keys; key++) {
        const double score = attention_score(op, query, key);
        if (score > largest) largest = score;
    }
    double total = weight_of(sink, largest);
    for (int64_t i = 0; i < width; i++) y[i] = 0;
    for (int64_t key = 0; key < keys; key++) {
        const double score = attention_score(op, query, key), weight = weight_of(score, largest);
        const void *v = key_row(op, &op->in[2], query, key);
        total += weight;
        for (int64_t i = 0; score != -INFINITY && i < width; i++)
            y[i] = (float)(y[i] + weight * item(&op->in[2], v, i));
    }
    for (int64_t i = 0; total != 0 && i < width; i++) y[i] = (float)(y[i] / total);
}

static void ssm_conv(const eq_op *op, eq_place at, float *y) {
    for (int64_t channel = 0; channel < op->out->size[0]; channel++) {
        const float *x = eq_row_at(&op->in[0], channel, at.i2, 0);
        const float *w = eq_row_at(&op->in[1], channel, 0, 0);
        double sum = 0;
        for (int64_t tap = 0; tap < op->in[1].size[0]; tap++)
            sum += (double)x[at.i1 + tap] * w[tap];
        y[channel] = (float)sum;
    }
}

/* Advances one head's state by the token at `at`. */
static void delta_step(const eq_op *op, eq_place at, float *state) {
    const eq_view *in = op->in;
    const int64_t size = in[2].size[0];
    const eq_place shared = {at.i1 % in[0].size[1], at.i2, at.i3 / (in[2].size[3] / in[0].size[3])};
    const float *q = eq_row(&in[0], shared), *k = eq_row(&in[1], shared), *v = eq_row(&in[2], at);
    const float *g = eq_row(&in[3], at), *beta = eq_row(&in[4], at);
    float *y = eq_row(op->out, at);
    for (int64_t i = 0; i < size; i++) {
        const double decay = exp(g[eq_wrap(i, in[3].size[0])]);
        for (int64_t j = 0; j < size; j++)
            state[j * size + i] = (float)(state[j * size + i] * decay);
    }
    for (int64_t j = 0; j < size; j++, state += size) {
        double recalled = 0, answer = 0;
        for (int64_t i = 0; i < size; i++) recalled += (double)state[i] * k[i];
        for (int64_t i = 0; i < size; i++) {
            state[i] = (float)(state[i] + *beta * (v[j] - recalled) * k[i]);
            answer += (double)state[i] * q[i];
        }
        y[j] = (float)(answer / sqrt((double)size));
    }
}

static void delta_net(const eq_op *op, int64_t unit) {
    const eq_view *states = &op->out[1];
    const int64_t head = unit % states->size[1], sequence = unit / states->size[1];
    const float *initial = eq_row_at(&op->in[5], head, sequence, 0);
    float *state = eq_row_at(states, head, sequence, 0);
    for (int64_t i = 0; i < states->size[0]; i++) state[i] = initial[i];
    for (int64_t token = 0; token < op->out->size[2]; token++) {
        delta_step(op, (eq_place){head, token, sequence}, state);
        const int64_t slot = op->out->size[2] - 1 - token;
        if (slot >= states->size[3]) continue;
        float *kept = eq_row_at(states, head, sequence, slot);
        for (int64_t i = 0; i < states->size[0]; i++) kept[i] = state[i];
    }
}

static void add_id(const eq_op *op, eq_place at, float *y) {
    const eq_view *table = &op->in[1];
    const float *x = eq_row(&op->in[0], at);
    const int64_t id = eq_read_index(&op->in[2], at.i1, at.i2, 0);
    const float *added = eq_in_range(id, table->size[1]) ? eq_row_at(table, id, 0, 0) : NULL;
    for (int64_t i = 0; i < op->out->size[0]; i++) y[i] = added ? x[i] + added[i] : x[i];
}

static void get_rows(const eq_op *op, eq_place at, float *y) {
    const eq_view *table = &op->in[0];
    at.i1 = eq_read_index(&op->in[1], at.i1, at.i2, at.i3);
    if (!eq_in_range(at.i1, table->size[1])) return;
    if (table->type == EQ_VIEW_WEIGHTS)
        eq_dequantize_row(eq_backend_reference.kernels, table->weights, (size_t)at.i1, y);
    else
        for (int64_t i = 0; i < table->size[0]; i++)
            y[i] = item(table, eq_repeated_row(table, at), i);
}

/* A unit is a whole plane, so that the last of two equal ids wins. */
static void set_rows(const eq_op *op, int64_t plane) {
    const eq_view *x = &op->in[0];
    for (eq_place at = eq_place_of(x, plane * x->size[1]); at.i1 < x->size[1]; at.i1++) {
        const int64_t id = eq_read_index(&op->in[1], at.i1, 0, 0);
        for (int64_t i = 0; eq_in_range(id, op->out->size[1]) && i < x->size[0]; i++)
            set_item(op->out, eq_row_at(op->out, id, at.i2, at.i3), i, item(x, eq_row(x, at), i));
    }
}

static void concat(const eq_op *op, eq_place at, void *y) {
    const uint32_t along = op->params.dimension;
    for (int64_t i = 0; i < op->out->size[0]; i++) {
        int64_t index[EQ_DIMS] = {i, at.i1, at.i2, at.i3};
        const eq_view *source = &op->in[index[along] >= op->in[0].size[along]];
        if (source != op->in) index[along] -= op->in[0].size[along];
        set_item(op->out, y, i,
                 item(source, eq_row_at(source, index[1], index[2], index[3]), index[0]));
    }
}

static void copy(const eq_op *op, int64_t row, void *y) {
    const eq_view *x = &op->in[0];
    for (int64_t i = 0; i < op->out->size[0]; i++) {
        const int64_t n = row * op->out->size[0] + i;
        set_item(op->out, y, i, item(x, eq_row(x, eq_place_of(x, n / x->size[0])), n % x->size[0]));
    }
}

int64_t eq_reference_units(const eq_op *op) {
    if (op->kind == EQ_OP_DELTA_NET) return op->out[1].size[1] * op->out[1].size[2];
    if (op->kind == EQ_OP_SET_ROWS) return op->out->size[2] * op->out->size[3];
    return eq_row_count(op->out);
}

void eq_reference_unit(const eq_op *op, int64_t unit) {
    static void (*const by_row[EQ_OP_KINDS])(const eq_op *, eq_place, float *) = {
        [EQ_OP_ADD] = binary,        [EQ_OP_SUB] = binary,    [EQ_OP_MUL] = binary,
        [EQ_OP_DIV] = binary,        [EQ_OP_UNARY] = map,     [EQ_OP_GLU] = map,
        [EQ_OP_RMS_NORM] = norm,     [EQ_OP_L2_NORM] = norm,  [EQ_OP_LAYER_NORM] = norm,
        [EQ_OP_SOFTMAX] = softmax,   [EQ_OP_ROPE] = rope,     [EQ_OP_ATTENTION] = attention,
        [EQ_OP_SSM_CONV] = ssm_conv, [EQ_OP_ADD_ID] = add_id, [EQ_OP_GET_ROWS] = get_rows,
    };
    if (op->kind == EQ_OP_DELTA_NET) {
        delta_net(op, unit);
    } else if (op->kind == EQ_OP_SET_ROWS) {
        set_rows(op, unit);
    } else {
        const eq_place at = eq_place_of(op->out, unit);
        if (op->kind == EQ_OP_CONCAT)
            concat(op, at, eq_row(op->out, at));
        else if (op->kind == EQ_OP_COPY)
            copy(op, unit, eq_row(op->out, at));
        else
            by_row[op->kind](op, at, eq_row(op->out, at));
    }
}
