/* Copies, and the operators that pick or place rows. */

enum { COPY_PIECE = 1024, COPY_ROW_COST = 64, STRIP = 64 };

/* The context of a copy is two views of one shape: the destination, then the source. */
static void copy_range(const void *context, int64_t first, int64_t end, int worker) {
    const eq_view *to = context, *from = to + 1;
    const int64_t columns = to->size[0], pieces = groups_of(COPY_PIECE, columns);
    const bool dense = eq_rows_are_dense(to) && eq_rows_are_dense(from);
    eq_place at = eq_place_of(to, first / pieces);
    (void)worker;
    for (int64_t piece = first % pieces, left = end - first; left > 0; eq_next_place(to, &at)) {
        const int64_t start = piece * COPY_PIECE;
        const int64_t count = least(left * COPY_PIECE, columns - start);
        void *y = advance(eq_row(to, at), start * to->stride[0]);
        const void *x = advance(eq_row(from, at), start * from->stride[0]);
        if (dense)
            convert_row(to->type, y, from->type, x, count);
        else
            for (int64_t i = 0; i < count; i++)
                eq_write_float(to->type, advance(y, i * to->stride[0]),
                               eq_read_float(from->type, advance(x, i * from->stride[0])));
        left -= pieces - piece;
        piece = 0;
    }
}

EQ_INLINE void transpose_floats(float *y, int64_t y_stride, const float *x, int64_t x_stride) {
    vfloat square[LANES];
    EQ_UNROLL
    for (int i = 0; i < LANES; i++) square[i] = load(advance(x, i * x_stride), LANES);
    transpose(square);
    EQ_UNROLL
    for (int i = 0; i < LANES; i++) store(advance(y, i * y_stride), square[i], LANES);
}

/* The same for any types and sizes, with the conversions left to convert_row. */
static void transpose_any(const eq_view *to, void *y, const eq_view *from, const void *x, int rows,
                          int columns) {
    vfloat square[LANES] = {0};
    for (int i = 0; i < columns; i++)
        convert_row(EQ_VIEW_F32, &square[i], from->type, advance(x, i * from->stride[0]), rows);
    transpose(square);
    for (int i = 0; i < rows; i++)
        convert_row(to->type, advance(y, i * to->stride[1]), EQ_VIEW_F32, &square[i], columns);
}

/* The source's items are adjacent in dimension 1. A unit is LANES rows of STRIP columns. */
static void transpose_range(const void *context, int64_t first, int64_t end, int worker) {
    const eq_view *to = context, *from = to + 1;
    const int64_t bands = groups_of(LANES, to->size[1]), strips = groups_of(STRIP, to->size[0]);
    const bool single = to->type == EQ_VIEW_F32 && from->type == EQ_VIEW_F32;
    (void)worker;
    for (int64_t unit = first; unit < end; unit++) {
        const int64_t start = unit % strips * STRIP, plane = unit / strips / bands;
        const eq_place at = {unit / strips % bands * LANES, plane % to->size[2],
                             plane / to->size[2]};
        const int rows = (int)least(LANES, to->size[1] - at.i1);
        for (int64_t column = start; column < least(start + STRIP, to->size[0]); column += LANES) {
            const int columns = (int)least(LANES, to->size[0] - column);
            void *y = advance(eq_row(to, at), column * to->stride[0]);
            const void *x = advance(eq_row(from, at), column * from->stride[0]);
            if (single && rows == LANES && columns == LANES)
                transpose_floats(y, to->stride[1], x, from->stride[0]);
            else
                transpose_any(to, y, from, x, rows, columns);
        }
    }
}

static eq_status copy_view(const eq_call *call, eq_view destination, eq_view source) {
    eq_view views[] = {destination, source};
    const eq_view *to = views, *from = views + 1;
    if (!eq_item_count(to)) return EQ_OK;
    eq_simplify(views, 2, true);
    for (int d = 1; d < EQ_DIMS && eq_rows_are_dense(to) && !eq_rows_are_dense(from); d++) {
        if (from->size[d] < 2 || from->stride[d] != eq_item_size(from->type)) continue;
        for (int i = 0; i < 2; i++) eq_swap_dimensions(&views[i], 1, d);
        const int64_t units = groups_of(STRIP, to->size[0]) * groups_of(LANES, to->size[1]);
        return eq_for_ranges(call, units * to->size[2] * to->size[3], 4 * LANES * STRIP,
                             transpose_range, views);
    }
    return eq_for_ranges(call, eq_row_count(to) * groups_of(COPY_PIECE, to->size[0]),
                         least(to->size[0], COPY_PIECE) + COPY_ROW_COST, copy_range, views);
}

static eq_view dense_like(const eq_view *v, const int64_t size[EQ_DIMS]) {
    return eq_dense_view((eq_view_type)v->type, v->data, size[0], size[1], size[2], size[3]);
}

static eq_status copy(const eq_call *call) {
    const eq_view *to = call->op->out, *from = &call->op->in[0];
    if (!__builtin_memcmp(to->size, from->size, sizeof to->size))
        return copy_view(call, *to, *from);
    if (eq_is_dense(to)) return copy_view(call, dense_like(to, from->size), *from);
    if (eq_is_dense(from)) return copy_view(call, *to, dense_like(from, to->size));
    return eq_run_reference(call);
}

/* A convolution's history makes rows of three floats, and its next token rows of one. */
EQ_INLINE void copy_floats(float *y, const float *x, int64_t count) {
    if (count >= 1 && count <= 3)
        y[0] = x[0], y[count / 2] = x[count / 2], y[count - 1] = x[count - 1];
    else
        convert_items(EQ_VIEW_F32, EQ_VIEW_F32, y, x, count);
}

static void concat_range(const void *context, int64_t first, int64_t end, int worker) {
    const eq_op *op = context;
    const eq_view out = op->out[0], a = op->in[0], b = op->in[1];
    const bool single = out.type == EQ_VIEW_F32 && a.type == out.type && b.type == out.type;
    (void)worker;
    while (first < end) {
        const eq_place at = eq_place_of(&out, first);
        const int64_t rows = least(end - first, out.size[1] - at.i1);
        const char *left = eq_row(&a, at), *right = eq_row(&b, at);
        char *y = eq_row(&out, at);
        for (int64_t row = 0; single && row < rows; row++) {
            float *joined = advance(y, row * out.stride[1]);
            copy_floats(joined, advance(left, row * a.stride[1]), a.size[0]);
            copy_floats(joined + a.size[0], advance(right, row * b.stride[1]), b.size[0]);
        }
        for (int64_t row = 0; !single && row < rows; row++) {
            void *joined = advance(y, row * out.stride[1]);
            convert_row(out.type, joined, a.type, advance(left, row * a.stride[1]), a.size[0]);
            convert_row(out.type, advance(joined, a.size[0] * eq_item_size(out.type)), b.type,
                        advance(right, row * b.stride[1]), b.size[0]);
        }
        first += rows;
    }
}

static eq_status concat(const eq_call *call) {
    const eq_op *op = call->op;
    const uint32_t along = op->params.dimension;
    /* Short rows are better written in one pass than in two. */
    if (!along && op->out->size[0] <= COPY_PIECE)
        return eq_for_ranges(call, eq_row_count(op->out), op->out->size[0] + COPY_ROW_COST,
                             concat_range, op);
    eq_view part = op->out[0];
    part.size[along] = op->in[0].size[along];
    copy_view(call, part, op->in[0]);
    if (!op->in[1].size[along]) return EQ_OK;
    part.data = advance(part.data, part.size[along] * part.stride[along]);
    part.size[along] = op->in[1].size[along];
    return copy_view(call, part, op->in[1]);
}

static void get_rows_range(const void *context, int64_t first, int64_t end, int worker) {
    const eq_call *call = context;
    const eq_view *out = call->op->out, *table = &call->op->in[0];
    eq_place at = eq_place_of(out, first);
    (void)worker;
    for (int64_t row = first; row < end; row++, eq_next_place(out, &at)) {
        const eq_place picked = {eq_read_index(&call->op->in[1], at.i1, at.i2, at.i3), at.i2,
                                 at.i3};
        if (!eq_in_range(picked.i1, table->size[1])) continue;
        if (table->type == EQ_VIEW_WEIGHTS)
            eq_dequantize_row(call->backend->kernels, table->weights, (size_t)picked.i1,
                              eq_row(out, at));
        else
            convert_row(EQ_VIEW_F32, eq_row(out, at), table->type, eq_repeated_row(table, picked),
                        out->size[0]);
    }
}

static eq_status get_rows(const eq_call *call) {
    const eq_view *out = call->op->out;
    const int64_t item_cost = call->op->in[0].type == EQ_VIEW_WEIGHTS ? 4 : 1;
    return eq_for_ranges(call, eq_row_count(out), item_cost * out->size[0] + COPY_ROW_COST,
                         get_rows_range, call);
}

/* A unit is the ids that leave one remainder, so that equal ids are written in order. */
enum { REMAINDERS = 8, NEIGHBOURS = 8 };

static void set_rows_range(const void *context, int64_t first, int64_t end, int worker) {
    const eq_op *op = context;
    const eq_view *out = op->out, *x = &op->in[0];
    (void)worker;
    for (int64_t plane = first / REMAINDERS; plane * REMAINDERS < end; plane++)
        for (eq_place at = eq_place_of(x, plane * x->size[1]); at.i1 < x->size[1]; at.i1++) {
            const int64_t id = eq_read_index(&op->in[1], at.i1, 0, 0);
            const int64_t unit = plane * REMAINDERS + id / NEIGHBOURS % REMAINDERS;
            if (eq_in_range(id, out->size[1]) && unit >= first && unit < end)
                convert_row(out->type, eq_row_at(out, id, at.i2, at.i3), EQ_VIEW_F32, eq_row(x, at),
                            x->size[0]);
        }
}

static eq_status set_rows(const eq_call *call) {
    const int64_t *x = call->op->in[0].size;
    return eq_for_ranges(call, x[2] * x[3] * REMAINDERS, x[1] * (x[0] + COPY_ROW_COST) / REMAINDERS,
                         set_rows_range, call->op);
}
