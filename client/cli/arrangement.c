#include "client/cli/arrangement.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static randd_status count_streams(rd_arrangement *self, const randd_request *request,
                                  rd_error *error)
{
    bool has_ids = request->stream_ids || request->stream_id_count;
    size_t columns = self->heading.count;
    if (has_ids && request->streams && request->streams != request->stream_id_count)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "--streams is %" PRIu64 ", but --stream-ids has %zu; leave --streams out",
                       request->streams, request->stream_id_count);
    self->streams = has_ids ? request->stream_id_count : request->streams;
    if (!has_ids && !request->streams)
        self->streams = columns ? columns : 1;
    if (columns && columns != self->streams)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "--columns needs a name for each stream, and has %zu for %" PRIu64, columns,
                       self->streams);
    self->has_stream_axis = has_ids || columns || self->streams > 1;
    return RANDD_OK;
}

/* The box may already be a receipt's. A whole array can then take any shape of its size. */
static randd_status read_box(rd_arrangement *self, const rd_options *options, bool is_endless,
                             rd_error *error)
{
    rd_box box;
    if (rd_box_parse_shape(options->shape, &box, error) != RANDD_OK ||
        (options->box && rd_box_parse_ranges(options->box, &box, error) != RANDD_OK))
        return error->status;
    const rd_shape whole = rd_box_whole(&box), replayed = rd_box_whole(&self->box);
    if (is_endless)
        return rd_fail(error, RANDD_ERR_INVALID, "an endless request takes no --shape");
    if (self->has_count && self->count != rd_shape_size(&whole))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the count is %" PRIu64 ", but --shape %s has %" PRIu64
                       " values; give only one of them",
                       self->count, rd_shape_spell(&whole).text, rd_shape_size(&whole));
    if (rd_box_is_whole(&self->box))
        self->box = box;
    else if (!rd_shapes_equal(&whole, &replayed))
        return rd_fail(error, RANDD_ERR_INVALID, "the receipt is for a box of shape %s",
                       rd_shape_spell(&replayed).text);
    self->has_count = true;
    self->count = rd_shape_size(&whole);
    return RANDD_OK;
}

randd_status rd_arrangement_init(rd_arrangement *arrangement, const rd_options *options,
                                 const randd_request *request, bool has_count, rd_error *error)
{
    *arrangement = (rd_arrangement){
        .box.rank = request->axes, .has_count = has_count, .count = request->count};
    if (request->axes)
        memcpy(arrangement->box.axes, request->box, request->axes * sizeof *request->box);
    if ((options->columns &&
         rd_heading_parse(options->columns, &arrangement->heading, error) != RANDD_OK) ||
        count_streams(arrangement, request, error) != RANDD_OK)
        return error->status;
    if (options->shape)
        return read_box(arrangement, options, request->flags & RANDD_ENDLESS, error);
    return options->box ? rd_fail(error, RANDD_ERR_INVALID,
                                  "--box needs --shape, the shape of the whole array")
                        : RANDD_OK;
}

void rd_arrangement_release(rd_arrangement *arrangement)
{
    free(arrangement->heading.names);
}

rd_shape rd_arrangement_stream_shape(const rd_arrangement *arrangement)
{
    return arrangement->box.rank ? rd_box_part(&arrangement->box)
                                 : rd_flat_shape(arrangement->count);
}

rd_shape rd_arrangement_shape(const rd_arrangement *arrangement)
{
    rd_shape shape = rd_arrangement_stream_shape(arrangement);
    if (arrangement->has_stream_axis)
        rd_shape_insert(&shape, arrangement->heading.count ? shape.rank : 0, arrangement->streams);
    return shape;
}

void rd_arrangement_apply(const rd_arrangement *arrangement, bool keeps_shape,
                          randd_request *request)
{
    const rd_box *box = &arrangement->box;
    bool has_box = !rd_box_is_whole(box) || (keeps_shape && box->rank > 1);
    request->streams = arrangement->streams;
    request->count = arrangement->count;
    request->box = has_box ? box->axes : NULL;
    request->axes = has_box ? box->rank : 0;
}
