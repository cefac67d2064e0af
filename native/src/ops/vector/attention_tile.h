/* Attention for up to TILE queries that share their keys, as in a prompt. The lanes are queries, so
 * the softmax needs no sums across lanes, and keys and values are read in the order they are
 * stored. */

enum { TILE = TILE_VECTORS * LANES, TILE_KEYS = 32 };

/* A number for each query. */
typedef struct {
    vfloat part[TILE_VECTORS];
} column;

#define EACH_PART(p)                                                                               \
    EQ_UNROLL                                                                                      \
    for (int p = 0; p < TILE_VECTORS; p++)

typedef struct {
    query rows[TILE]; /* the last is repeated to fill it */
    column largest, total, slope;
    column scores[TILE_KEYS], mask[TILE_KEYS];
    column channels[]; /* those of q, those of the result, then a block of keys or values */
} tile;

EQ_INLINE int64_t whole_vectors(int64_t count) {
    return groups_of(LANES, count) * LANES;
}

/* Bytes, in whole cache lines. */
static int64_t tile_size(const eq_op *op) {
    const int64_t depth = whole_vectors(op->in[1].size[0]),
                  width = whole_vectors(op->in[2].size[0]);
    const int64_t size = (int64_t)sizeof(tile) + (depth + width) * (int64_t)sizeof(column) +
                         TILE_KEYS * (depth > width ? depth : width) * (int64_t)sizeof(float);
    return groups_of(EQ_CACHE_LINE, size) * EQ_CACHE_LINE;
}

/* For TILE_ROWS columns m: c[m] = c[m] * keep + the sum over i of a[m * across + i * along] * b[i].
 * Without `keep`, c is not read. */
EQ_INLINE void multiply_columns(column *c, const column *keep, const float *a, int64_t across,
                                int64_t along, const column *b, int64_t count) {
    column sums[TILE_ROWS];
    EQ_UNROLL
    for (int m = 0; m < TILE_ROWS; m++)
        EACH_PART(p) sums[m].part[p] = keep ? c[m].part[p] * keep->part[p] : splat(0);
    for (int64_t i = 0; i < count; i++) {
        EQ_UNROLL
        for (int m = 0; m < TILE_ROWS; m++)
            EACH_PART(p) sums[m].part[p] += a[m * across + i * along] * b[i].part[p];
    }
    EQ_UNROLL
    for (int m = 0; m < TILE_ROWS; m++) EACH_PART(p) c[m].part[p] = sums[m].part[p];
}

/* Converts a block of keys or values, and pads it with zeros to whole vectors and tile rows. */
EQ_INLINE void widen_block(uint32_t type, const eq_view *v, const void *first, int64_t count,
                           float *block) {
    const int64_t width = whole_vectors(v->size[0]);
    for (int64_t key = 0; key < count; key++, block += width) {
        const void *row = advance(first, key * v->stride[1]);
        EACH_VECTOR(v->size[0], store(block + i, load_as(type, row, i, n), LANES));
    }
    for (int64_t i = 0; i < (-count & (TILE_ROWS - 1)) * width; i += LANES)
        store(block + i, splat(0), LANES);
}

static void gather_queries(const eq_op *op, tile *t) {
    const int64_t depth = op->in[0].size[0];
    for (int p = 0; p < TILE_VECTORS; p++) {
        const query *rows = t->rows + p * LANES;
        vfloat sink = {0};
        for (int j = 0; j < LANES; j++) sink[j] = rows[j].sink, t->slope.part[p][j] = rows[j].slope;
        t->largest.part[p] = vmax(sink, splat(-FLT_MAX));
        t->total.part[p] = exp_quick(sink - t->largest.part[p]);
        for (int64_t i = 0; i < depth; i += LANES) {
            vfloat square[LANES];
            EQ_UNROLL
            for (int j = 0; j < LANES; j++)
                square[j] = load(rows[j].q + i, (int)least(LANES, depth - i));
            transpose(square);
            EQ_UNROLL
            for (int j = 0; j < LANES; j++)
                t->channels[i + j].part[p] = square[j] * op->params.softmax.scale;
        }
    }
}

/* Fills t->mask for a block, and says whether any query sees any of its keys. */
static bool gather_mask(const eq_op *op, tile *t, int64_t start, int64_t count) {
    vint seen = {0};
    for (int p = 0; p < TILE_VECTORS; p++) {
        const query *rows = t->rows + p * LANES;
        vint visible = {0};
        for (int j = 0; j < LANES; j++)
            visible[j] = rows[j].keys < start ? 0 : (int32_t)least(rows[j].keys - start, TILE_KEYS);
        for (int i = 0; i < count; i += LANES) {
            vfloat square[LANES] = {0};
            if (rows->mask) {
                for (int j = 0; j < LANES; j++)
                    square[j] =
                        load_mask(op, rows[j].mask, start + i, (int)least(LANES, count - i));
                transpose(square);
            }
            EQ_UNROLL
            for (int j = 0; j < LANES; j++) {
                t->mask[i + j].part[p] = choose(i + j < visible, square[j], splat(-INFINITE));
                seen |= t->mask[i + j].part[p] != -INFINITE;
            }
        }
    }
    return sum_lanes(choose(seen, splat(1), splat(0))) > 0;
}

/* Turns a block's scores into weights, and gives what the earlier sums must be multiplied by. */
static void weigh_scores(const eq_op *op, tile *t, int64_t count, bool masked, column *rescale) {
    const float cap = op->params.softmax.softcap;
    column largest = t->largest, total;
    for (int64_t key = 0; key < count; key++) {
        EACH_PART(p) {
            vfloat score = cap_scores(t->scores[key].part[p], cap);
            if (masked) score = mask_scores(score, t->mask[key].part[p], t->slope.part[p]);
            t->scores[key].part[p] = score;
            largest.part[p] = vmax(score, largest.part[p]);
        }
    }
    EACH_PART(p) {
        rescale->part[p] = exp_quick(t->largest.part[p] - largest.part[p]);
        total.part[p] = t->total.part[p] * rescale->part[p];
    }
    for (int64_t key = 0; key < count; key++) EACH_PART(p)
    total.part[p] += t->scores[key].part[p] = exp_quick(t->scores[key].part[p] - largest.part[p]);
    t->largest = largest;
    t->total = total;
}

static void scatter_results(const eq_op *op, const tile *t, const column *results, int queries) {
    const int64_t width = op->out->size[0];
    for (int p = 0; p * LANES < queries; p++) {
        const query *rows = t->rows + p * LANES;
        const int count = (int)least(LANES, queries - p * LANES);
        const vfloat share = choose(t->total.part[p] == 0, splat(0), 1 / t->total.part[p]);
        vint spoilt = {0};
        for (int64_t i = 0; i < width; i += LANES) {
            vfloat square[LANES];
            EQ_UNROLL
            for (int j = 0; j < LANES; j++) {
                square[j] = results[i + j].part[p] * share;
                spoilt |= square[j] != square[j];
            }
            transpose(square);
            EQ_UNROLL
            for (int j = 0; j < LANES; j++)
                if (j < count) store(rows[j].y + i, square[j], (int)least(LANES, width - i));
        }
        /* A value that is masked out may hold anything, and here it was multiplied by zero. */
        for (int j = 0; j < count; j++)
            if (spoilt[j]) attend_row(op, &rows[j]);
    }
}

static void attend_tile(const eq_op *op, tile *t, int queries) {
    const eq_view *k = &op->in[1], *v = &op->in[2];
    const int64_t depth = whole_vectors(k->size[0]), width = whole_vectors(v->size[0]);
    column *results = t->channels + depth;
    float *block = (float *)(results + width);
    int64_t seen_by_all = t->rows->keys, seen_by_any = 0;
    for (int j = 0; j < queries; j++) {
        seen_by_all = least(seen_by_all, t->rows[j].keys);
        if (t->rows[j].keys > seen_by_any) seen_by_any = t->rows[j].keys;
    }
    gather_queries(op, t);
    __builtin_memset(results, 0, (size_t)width * sizeof *results);
    for (int64_t start = 0; start < seen_by_any; start += TILE_KEYS) {
        const int64_t count = least(TILE_KEYS, seen_by_any - start);
        const bool masked = t->rows->mask || start + count > seen_by_all;
        if (masked && !gather_mask(op, t, start, count)) continue;
        WITH_TYPE(k->type, widen_block, k, advance(t->rows->k, start * k->stride[1]), count, block);
        for (int64_t key = 0; key < count; key += TILE_ROWS)
            multiply_columns(t->scores + key, NULL, block + key * depth, depth, 1, t->channels,
                             k->size[0]);
        column rescale;
        weigh_scores(op, t, count, masked, &rescale);
        WITH_TYPE(v->type, widen_block, v, advance(t->rows->v, start * v->stride[1]), count, block);
        for (int64_t i = 0; i < v->size[0]; i += TILE_ROWS)
            multiply_columns(results + i, &rescale, block + i, 1, width, t->scores, count);
    }
    scatter_results(op, t, results, queries);
}
