#include "client/cli/interleave.h"

#include "client/cli/commands.h"
#include "core/arguments.h"
#include "core/catalogue.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    PIECE_BYTES = 2 << 20,
    SPREAD_PIECE_BYTES = 16 << 20, /* librandd spreads only a large request */
    MAX_LINE_ELEMENTS = 1 << 24,
    BAND_ROWS = 32 /* so that both sides of a transposition stay in the cache */
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline void transpose(char *out, const char *in, size_t rows, size_t columns, size_t bytes)
{
    for (size_t top = 0; top < rows; top += BAND_ROWS)
        for (size_t column = 0; column < columns; column++)
            for (size_t row = top; row < smaller(top + BAND_ROWS, rows); row++)
                memcpy(out + (column * rows + row) * bytes, in + (row * columns + column) * bytes,
                       bytes);
}

void rd_transpose(char *out, const char *in, size_t rows, size_t columns, size_t bytes)
{
    /* A constant size turns the copy into one move. */
    if (bytes == 8)
        transpose(out, in, rows, columns, 8);
    else if (bytes == 4)
        transpose(out, in, rows, columns, 4);
    else
        transpose(out, in, rows, columns, bytes);
}

/* Of a parameter for each value; 0 for any other. Weights, too, are an array. */
static size_t element_bytes(const rd_interleaver *self, size_t index)
{
    const randd_request *request = self->request;
    const rd_distribution *known = rd_catalogue_find(request->distribution, NULL, NULL);
    return known && rd_takes_arrays(known)
               ? rd_dtype_bytes(rd_element_dtype(request->params[index].type))
               : 0;
}

static randd_status allocate(rd_interleaver *self, const rd_options *options, rd_error *error)
{
    size_t streams = self->request->streams, line_bytes = streams * self->value_bytes;
    size_t threads = options->client.threads, bytes = PIECE_BYTES;
    if (threads > 1 || options->stripe)
        bytes = SPREAD_PIECE_BYTES + threads * PIECE_BYTES;
    self->max_lines = smaller(bytes / line_bytes, self->lines) + 1;
    self->by_stream = malloc(self->max_lines * line_bytes);
    self->by_line = malloc(self->max_lines * line_bytes);
    bool fits = self->by_stream && self->by_line;
    for (size_t i = 0; i < self->request->param_count; i++) {
        size_t size = element_bytes(self, i);
        self->elements[i] = size ? malloc(self->max_lines * streams * size) : NULL;
        fits &= !size || self->elements[i];
    }
    return fits ? RANDD_OK : rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
}

randd_status rd_interleaver_open(rd_interleaver *self, randd_client *client,
                                 const rd_options *options, const randd_request *request,
                                 const rd_arrangement *arrangement, rd_error *error)
{
    const rd_shape shape = rd_arrangement_stream_shape(arrangement);
    *self = (rd_interleaver){.client = client,
                             .request = request,
                             .lines = request->flags & RANDD_ENDLESS ? UINT64_MAX
                                                                     : rd_shape_size(&shape)};
    randd_request whole = *request;
    whole.flags &= ~(uint32_t)RANDD_ENDLESS;
    const randd_reply *reply;
    if (rd_forward_status(client, randd_shape(client, &whole, &reply), error) != RANDD_OK)
        return error->status;
    if (reply->dims > MAX_LINE_ELEMENTS / request->streams)
        return rd_fail(error, RANDD_ERR_LIMIT,
                       "%" PRIu64 " columns of %zu elements pass the limit of 2^24 in a line",
                       request->streams, reply->dims);
    if (request->param_count > RD_MAX_PARAMETERS)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "this randc takes at most %d parameters",
                       RD_MAX_PARAMETERS);
    self->value_bytes = reply->value_bytes;
    return allocate(self, options, error);
}

/* Narrows a box to the longest that starts at this one of its positions, has only consecutive
 * ones, and has at most limit. Gives its size. */
static uint64_t narrow(randd_axis *box, size_t axes, uint64_t position, uint64_t limit)
{
    uint64_t size = 1;
    bool is_growing = true;
    for (randd_axis *axis = box + axes; axis-- > box;) {
        uint64_t length = axis->stop - axis->start, index = position % length;
        uint64_t taken = is_growing ? smaller(length - index, limit / size) : 1;
        position /= length;
        axis->start += index;
        axis->stop = axis->start + taken;
        size *= taken;
        is_growing &= taken == length;
    }
    return size;
}

static void gather_elements(const rd_interleaver *self, size_t lines, randd_param *params)
{
    size_t streams = self->request->streams;
    for (size_t i = 0; i < self->request->param_count; i++) {
        params[i] = self->request->params[i];
        if (!self->elements[i])
            continue;
        const char *all = params[i].value.elements;
        size_t bytes = element_bytes(self, i);
        for (size_t stream = 0; stream < streams; stream++)
            memcpy(self->elements[i] + stream * lines * bytes,
                   all + (stream * self->lines + self->lines_read) * bytes, lines * bytes);
        params[i].value.elements = self->elements[i];
        params[i].length = streams * lines;
    }
}

randd_status rd_interleaver_next(rd_interleaver *self, const randd_block **block, rd_error *error)
{
    *block = NULL;
    if (self->lines_read == self->lines)
        return RANDD_OK;
    randd_request piece = *self->request;
    randd_axis box[RANDD_MAX_AXES];
    randd_param params[RD_MAX_PARAMETERS];
    size_t lines = smaller(self->max_lines, self->lines - self->lines_read);
    if (piece.axes) {
        piece.box = memcpy(box, piece.box, piece.axes * sizeof *box);
        lines = narrow(box, piece.axes, self->lines_read, lines);
    } else if (__builtin_add_overflow(piece.offset, self->lines_read, &piece.offset)) {
        return rd_fail(error, RANDD_ERR_INVALID, "the endless table has reached the streams' end");
    } else {
        piece.count = lines;
    }
    piece.flags &= ~(uint32_t)RANDD_ENDLESS;
    piece.params = params;
    gather_elements(self, lines, params);
    size_t count = lines * piece.streams, bytes = count * self->value_bytes;
    randd_status status = randd_fill(self->client, &piece, self->by_stream, bytes);
    if (rd_forward_status(self->client, status, error) != RANDD_OK)
        return error->status;
    rd_transpose(self->by_line, self->by_stream, piece.streams, lines, self->value_bytes);
    self->block = (randd_block){self->by_line, bytes, count, self->lines_read * piece.streams};
    self->lines_read += lines;
    *block = &self->block;
    return RANDD_OK;
}

void rd_interleaver_close(rd_interleaver *self)
{
    free(self->by_stream);
    free(self->by_line);
    for (size_t i = 0; i < RD_MAX_PARAMETERS; i++)
        free(self->elements[i]);
}
