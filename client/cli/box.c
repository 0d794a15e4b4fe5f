#include "client/cli/box.h"

#include "client/cli/list.h"

#include <inttypes.h>
#include <string.h>

randd_status rd_box_parse_shape(char *text, rd_box *box, rd_error *error)
{
    *box = (rd_box){0};
    char *rest = rd_list_unwrap(text);
    for (const char *item; (item = rd_list_next(&rest));) {
        uint64_t length;
        if (box->rank == RANDD_MAX_AXES)
            return rd_fail(error, RANDD_ERR_INVALID, "--shape can have at most %d axes",
                           RANDD_MAX_AXES);
        if (!rd_read_whole(item, &length))
            return rd_fail(error, RANDD_ERR_INVALID,
                           "--shape must be whole numbers between commas, such as 1000,500, and "
                           "'%.60s' is not one",
                           item);
        if (*item == '0' && item[1] >= '0' && item[1] <= '9')
            return rd_fail(error, RANDD_ERR_INVALID,
                           "--shape: '%.60s' may follow a thousands separator; write 1000, and put "
                           "commas only between axes",
                           item);
        box->axes[box->rank++] = (randd_axis){length, 0, length};
    }
    const rd_shape whole = rd_box_whole(box);
    if (rd_shape_size(&whole) == UINT64_MAX)
        return rd_fail(error, RANDD_ERR_INVALID, "--shape must have fewer than 2^64 - 1 values");
    return box->rank ? RANDD_OK : rd_fail(error, RANDD_ERR_INVALID, "--shape has no axes");
}

/* An end that is left out stays as it is. */
static bool read_end(char *text, uint64_t *end)
{
    text = rd_list_unwrap(text);
    return !*text || rd_read_whole(text, end);
}

static randd_status parse_range(char *start, size_t number, randd_axis *axis, rd_error *error)
{
    char *stop = strchr(start, ':');
    if (!stop)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "--box: '%.60s' is not a range; write START:STOP, such as 5:6 for index 5, "
                       "or : for a whole axis",
                       start);
    if (strchr(stop + 1, ':'))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "--box: '%.60s' has a step, but a box takes every index from START to STOP",
                       start);
    *stop++ = '\0';
    if (!read_end(start, &axis->start) || !read_end(stop, &axis->stop))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "--box: the ends of '%.30s:%.30s' must be whole numbers, from 0 to %" PRIu64,
                       start, stop, axis->length);
    if (axis->start > axis->length || axis->stop > axis->length)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "--box: '%.30s:%.30s' is out of range: axis %zu has length %" PRIu64, start,
                       stop, number, axis->length);
    if (axis->start > axis->stop)
        return rd_fail(error, RANDD_ERR_INVALID, "--box: '%.30s:%.30s' stops before it starts",
                       start, stop);
    return RANDD_OK;
}

randd_status rd_box_parse_ranges(char *text, rd_box *box, rd_error *error)
{
    char *rest = rd_list_unwrap(text);
    size_t count = 0;
    for (char *item; (item = rd_list_next(&rest)); count++)
        if (count < box->rank && parse_range(item, count, &box->axes[count], error) != RANDD_OK)
            return error->status;
    if (count != box->rank)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "--box needs a range for each of the axes of --shape, and has %zu for %zu; "
                       "write : for a whole axis",
                       count, box->rank);
    return RANDD_OK;
}

rd_shape rd_box_whole(const rd_box *box)
{
    rd_shape shape = {.rank = box->rank};
    for (size_t axis = 0; axis < box->rank; axis++)
        shape.lengths[axis] = box->axes[axis].length;
    return shape;
}

rd_shape rd_box_part(const rd_box *box)
{
    rd_shape shape = {.rank = box->rank};
    for (size_t axis = 0; axis < box->rank; axis++)
        shape.lengths[axis] = box->axes[axis].stop - box->axes[axis].start;
    return shape;
}

bool rd_box_is_whole(const rd_box *box)
{
    const rd_shape whole = rd_box_whole(box), part = rd_box_part(box);
    return rd_shapes_equal(&whole, &part);
}
