#include "client/cli/shape.h"

#include "core/text.h"

#include <inttypes.h>
#include <string.h>

uint64_t rd_shape_size(const rd_shape *shape)
{
    uint64_t size = 1;
    for (size_t axis = 0; axis < shape->rank; axis++)
        if (__builtin_mul_overflow(size, shape->lengths[axis], &size))
            size = UINT64_MAX;
    return size;
}

bool rd_shapes_equal(const rd_shape *one, const rd_shape *other)
{
    return one->rank == other->rank &&
           memcmp(one->lengths, other->lengths, one->rank * sizeof *one->lengths) == 0;
}

void rd_shape_insert(rd_shape *shape, size_t axis, uint64_t length)
{
    for (size_t later = shape->rank++; later > axis; later--)
        shape->lengths[later] = shape->lengths[later - 1];
    shape->lengths[axis] = length;
}

rd_shape_text rd_shape_spell(const rd_shape *shape)
{
    rd_shape_text made = {"("};
    for (size_t axis = 0; axis < shape->rank; axis++)
        rd_text_append(made.text, sizeof made.text, "%s%" PRIu64, axis ? ", " : "",
                       shape->lengths[axis]);
    rd_text_append(made.text, sizeof made.text, shape->rank == 1 ? ",)" : ")");
    return made;
}
