#include "client/cli/per_value.h"

#include "client/cli/interleave.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const rd_array *array_at(const rd_parameters *parameters, size_t i)
{
    const rd_given_array *given = &parameters->arrays[i];
    return rd_use_is_per_value(given->use) ? &given->array : NULL;
}

/* The array that says most about the shape: that with most axes, and then the shortest. */
static size_t choose_model(const rd_parameters *parameters)
{
    size_t chosen = parameters->count;
    const rd_array *best = NULL;
    for (size_t i = 0; i < parameters->count; i++) {
        const rd_array *array = array_at(parameters, i);
        if (array && (!best || array->shape.rank > best->shape.rank ||
                      (array->shape.rank == best->shape.rank && array->length < best->length))) {
            best = array;
            chosen = i;
        }
    }
    return chosen;
}

/* An array that has the streams' axis in its place is for the whole output. */
static rd_shape stream_shape_of(rd_shape shape, const rd_arrangement *arrangement)
{
    size_t axis = arrangement->heading.count ? shape.rank - 1 : 0;
    if (shape.rank > 1 && arrangement->has_stream_axis &&
        shape.lengths[axis] == arrangement->streams) {
        shape.rank--;
        memmove(shape.lengths + axis, shape.lengths + axis + 1,
                (shape.rank - axis) * sizeof *shape.lengths);
    }
    return shape;
}

static randd_status infer_shape(const char *name, const rd_array *model,
                                rd_arrangement *arrangement, rd_error *error)
{
    const rd_shape shape = stream_shape_of(model->shape, arrangement);
    if (shape.rank > RANDD_MAX_AXES)
        return rd_fail(error, RANDD_ERR_INVALID, "%s has %zu axes; it can have at most %d", name,
                       shape.rank, RANDD_MAX_AXES);
    if (!arrangement->has_count)
        arrangement->count = rd_shape_size(&shape);
    if (arrangement->count != rd_shape_size(&shape))
        return RANDD_OK;
    arrangement->box.rank = shape.rank;
    for (size_t axis = 0; axis < shape.rank; axis++)
        arrangement->box.axes[axis] = (randd_axis){shape.lengths[axis], 0, shape.lengths[axis]};
    return RANDD_OK;
}

static bool fits(const rd_array *array, const rd_shape *shape)
{
    return array->shape.rank == 1 ? array->length == rd_shape_size(shape)
                                  : rd_shapes_equal(&array->shape, shape);
}

/* model names the array that gave the shape, or is NULL. */
static randd_status check_fit(const char *name, const rd_array *array, const char *model,
                              const rd_arrangement *arrangement, rd_error *error)
{
    const rd_shape one = rd_arrangement_stream_shape(arrangement),
                   all = rd_arrangement_shape(arrangement);
    if (fits(array, &one) || fits(array, &all))
        return RANDD_OK;
    char text[RD_MESSAGE_BYTES] = "";
    if (array->shape.rank == 1)
        rd_text_append(text, sizeof text, "%s has length %zu, but ", name, array->length);
    else
        rd_text_append(text, sizeof text, "%s has shape %s, but ", name,
                       rd_shape_spell(&array->shape).text);
    if (model)
        rd_text_append(text, sizeof text, "with %s ", model);
    if (!rd_box_is_whole(&arrangement->box))
        rd_text_append(text, sizeof text, "the box's shape is %s", rd_shape_spell(&one).text);
    else if (one.rank > 1)
        rd_text_append(text, sizeof text, "the shape is %s", rd_shape_spell(&one).text);
    else
        rd_text_append(text, sizeof text, "the count is %" PRIu64, arrangement->count);
    rd_text_append(text, sizeof text, "; it needs an element for each value");
    if (arrangement->has_stream_axis)
        rd_text_append(text, sizeof text, " of one stream, or of all, in shape %s",
                       rd_shape_spell(&all).text);
    return rd_fail(error, RANDD_ERR_INVALID, "%s", text);
}

randd_status rd_per_value_fit(const rd_parameters *parameters, rd_arrangement *arrangement,
                              rd_error *error)
{
    size_t chosen = choose_model(parameters);
    if (chosen == parameters->count)
        return RANDD_OK;
    const char *model = parameters->params[chosen].name;
    if (!arrangement->box.rank &&
        infer_shape(model, array_at(parameters, chosen), arrangement, error) != RANDD_OK)
        return error->status;
    for (size_t i = 0; i < parameters->count; i++)
        if (array_at(parameters, i) &&
            check_fit(parameters->params[i].name, array_at(parameters, i),
                      arrangement->has_count ? NULL : model, arrangement, error) != RANDD_OK)
            return error->status;
    return RANDD_OK;
}

static bool is_for_all(const rd_array *array, const rd_arrangement *arrangement)
{
    const rd_shape all = rd_arrangement_shape(arrangement);
    return array->length == rd_shape_size(&all);
}

bool rd_per_value_has_table(const rd_parameters *parameters, const rd_arrangement *arrangement)
{
    for (size_t i = 0; arrangement->heading.count > 1 && i < parameters->count; i++)
        if (array_at(parameters, i) && is_for_all(array_at(parameters, i), arrangement))
            return true;
    return false;
}

static void expand(const rd_array *array, const rd_arrangement *arrangement, bool by_line,
                   char *out)
{
    size_t bytes = rd_dtype_bytes(array->dtype), streams = arrangement->streams;
    size_t array_bytes = array->length * bytes;
    if (is_for_all(array, arrangement))
        rd_transpose(out, array->data, array->length / streams, streams, bytes);
    else if (by_line)
        for (size_t i = 0; i < array->length * streams; i++)
            memcpy(out + i * bytes, (const char *)array->data + i / streams * bytes, bytes);
    else
        for (size_t stream = 0; stream < streams; stream++)
            memcpy(out + stream * array_bytes, array->data, array_bytes);
}

randd_status rd_per_value_expand(rd_parameters *parameters, const rd_arrangement *arrangement,
                                 bool by_line, rd_error *error)
{
    const rd_shape all = rd_arrangement_shape(arrangement);
    bool must_transpose = arrangement->heading.count > 1 && !by_line;
    for (size_t i = 0; i < parameters->count; i++) {
        const rd_array *array = array_at(parameters, i);
        randd_param *param = &parameters->params[i];
        void **expanded = &parameters->arrays[i].expanded;
        if (array)
            param->length = rd_shape_size(&all);
        if (!array || param->length == 0 || (is_for_all(array, arrangement) && !must_transpose))
            continue;
        if (!*expanded)
            *expanded = rd_input_allocate(param->length, rd_dtype_bytes(array->dtype));
        if (!*expanded)
            return rd_fail(error, RANDD_ERR_LIMIT,
                           "a copy of %s for each of %" PRIu64 " streams does not fit in half of "
                           "this machine's memory; draw fewer at a time",
                           param->name, arrangement->streams);
        expand(array, arrangement, by_line, *expanded);
        param->value.elements = *expanded;
    }
    return RANDD_OK;
}
