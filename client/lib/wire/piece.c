#include "client/lib/wire/piece.h"

#include <string.h>

static void attach_parameters(rd_piece *piece, Randd__Request *request, const rd_plan *plan)
{
    for (size_t i = 0; i < request->n_parameters; i++) {
        Randd__Parameter *parameter = piece->parameter_list[i] = &piece->parameters[i];
        *parameter = *request->parameters[i];
        size_t array = rd_parameter_index(plan->distribution->parameters, parameter->name);
        if (plan->elements[array].dtype) {
            parameter->value_case = RANDD__PARAMETER__VALUE_ELEMENTS;
            parameter->elements = &piece->elements[array];
        }
    }
    request->parameters = piece->parameter_list;
}

size_t rd_piece_attach(rd_piece *piece, Randd__Request *request, const rd_plan *plan,
                       rd_range positions, rd_mapping *upload, uint32_t slot)
{
    size_t used = 0;
    for (size_t array = 0; array < RD_MAX_ARRAYS; array++) {
        const rd_slice slice = rd_slice_of(plan, array, positions);
        Randd__Elements *elements = &piece->elements[array];
        randd__elements__init(elements);
        elements->dtype = (char *)rd_dtype_name(slice.dtype);
        if (slice.bytes > 0 && upload) {
            Randd__SharedBytes *shared = elements->shared = &piece->shared[array];
            elements->place_case = RANDD__ELEMENTS__PLACE_SHARED;
            randd__shared_bytes__init(shared);
            shared->mapping = upload->id;
            shared->offset = slot * upload->slot_bytes + used;
            shared->bytes = slice.bytes;
            memcpy(upload->ring + shared->offset, slice.data, slice.bytes);
        } else if (slice.bytes > 0) {
            elements->place_case = RANDD__ELEMENTS__PLACE_DATA;
            elements->data = (ProtobufCBinaryData){slice.bytes, (uint8_t *)slice.data};
        }
        used += rd_slice_room(slice);
    }
    attach_parameters(piece, request, plan);
    if (plan->layout.ids) {
        request->stream_ids = &piece->elements[RD_ID_ARRAY];
        request->streams = plan->streams;
    }
    return upload ? 0 : used;
}
