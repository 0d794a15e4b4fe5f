#include "core/layout.h"

#include <inttypes.h>

static randd_status check_box(const randd_request *request, uint64_t *whole, rd_error *error)
{
    if (request->axes > RANDD_MAX_AXES)
        return rd_fail(error, RANDD_ERR_INVALID, "the box has %zu axes; it can have at most %d",
                       request->axes, RANDD_MAX_AXES);
    if (!request->box)
        return rd_fail(error, RANDD_ERR_INVALID, "box is NULL, but axes is not 0");
    bool overflows = false, is_empty = false;
    *whole = 1;
    for (size_t i = 0; i < request->axes; i++) {
        const randd_axis *axis = &request->box[i];
        if (axis->start > axis->stop || axis->stop > axis->length)
            return rd_fail(error, RANDD_ERR_INVALID,
                           "the box takes %" PRIu64 ":%" PRIu64
                           " of axis %zu, which is not a range within 0:%" PRIu64,
                           axis->start, axis->stop, i, axis->length);
        overflows |= __builtin_mul_overflow(*whole, axis->length, whole);
        is_empty |= axis->length == 0;
    }
    if (overflows && !is_empty)
        return rd_fail(error, RANDD_ERR_INVALID, "the box's array has 2^64 values or more");
    if (request->count != 0 && request->count != *whole)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "count %" PRIu64 " is not the size of the box's whole array, %" PRIu64,
                       request->count, *whole);
    return RANDD_OK;
}

randd_status rd_layout_init(rd_layout *layout, const randd_request *request, uint64_t *whole,
                            rd_error *error)
{
    *whole = request->count;
    if (request->axes && check_box(request, whole, error) != RANDD_OK)
        return error->status;
    layout->row_values = layout->stream_values = request->axes ? 1 : *whole;
    layout->corner = layout->step_count = 0;
    uint64_t stride = 1;
    for (size_t i = request->axes; i-- > 0;) {
        const randd_axis *axis = &request->box[i];
        uint64_t count = axis->stop - axis->start;
        /* A row goes on through an axis for as long as it has left out nothing. */
        if (layout->row_values == stride)
            layout->row_values *= count;
        else if (count != 1)
            layout->steps[layout->step_count++] = (rd_step){count, stride};
        layout->corner += axis->start * stride;
        layout->stream_values *= count;
        stride *= axis->length;
    }
    return RANDD_OK;
}
