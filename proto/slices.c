#include "proto/slices.h"

enum {
    WHOLE_VALUES = 256 /* whole draws and vector registers are quicker */
};

const rd_parameter *rd_find_parameter(const char *distribution, const char *name)
{
    const rd_distribution *entry = rd_catalogue_find(distribution, NULL, NULL);
    const rd_parameter *found =
        entry ? &entry->parameters[rd_parameter_index(entry->parameters, name)] : NULL;
    return found && found->name ? found : NULL;
}

static rd_slice cut(const void *data, rd_dtype dtype, uint64_t first, uint64_t count)
{
    size_t width = rd_dtype_bytes(dtype);
    return (rd_slice){count ? (const char *)data + first * width : data, count * width, dtype};
}

rd_slice rd_slice_of(const rd_plan *plan, size_t array, rd_range positions)
{
    if (array != RD_ID_ARRAY) {
        const rd_elements *elements = &plan->elements[array];
        return cut(elements->data, elements->dtype, positions.first - plan->held.first,
                   elements->dtype ? positions.count : 0);
    }
    rd_range ids = rd_plan_ids_of(plan, positions);
    return cut(plan->layout.ids, plan->layout.ids ? RD_U64 : RD_DTYPE_NONE,
               ids.first - plan->layout.first_id, ids.count);
}

size_t rd_slices_room(const rd_plan *plan, rd_range positions)
{
    size_t room = 0;
    for (size_t array = 0; array < RD_MAX_ARRAYS; array++)
        room += rd_slice_room(rd_slice_of(plan, array, positions));
    return room;
}

rd_range rd_slices_fit(const rd_plan *plan, rd_range positions, size_t room)
{
    if (positions.count == 0 || rd_slices_room(plan, positions) <= room)
        return positions;
    uint64_t fitting = 1, too_many = positions.count;
    while (too_many - fitting > 1) {
        positions.count = fitting + (too_many - fitting) / 2;
        *(rd_slices_room(plan, positions) <= room ? &fitting : &too_many) = positions.count;
    }
    positions.count = fitting > WHOLE_VALUES ? fitting - fitting % WHOLE_VALUES : fitting;
    return positions;
}

void rd_plan_move_array(rd_plan *plan, size_t array, const void *data)
{
    if (array == RD_ID_ARRAY)
        plan->layout.ids = data;
    else
        plan->elements[array].data = data;
}

randd_status rd_slices_check(const rd_plan *plan, rd_range positions, rd_isa isa, rd_error *error)
{
    rd_plan part = *plan;
    for (size_t array = 0; array < RD_MAX_ARRAYS; array++)
        rd_plan_move_array(&part, array, rd_slice_of(plan, array, positions).data);
    for (size_t i = 0; i < RD_MAX_PARAMETERS; i++)
        part.elements[i].length = part.elements[i].dtype ? positions.count : 0;
    part.layout.first_id = rd_plan_ids_of(plan, positions).first;
    part.held = positions;
    return rd_check_arrays(&part, isa, error);
}
