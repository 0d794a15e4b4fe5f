#include "daemon/session/strict.h"

#include <string.h>

static uint64_t read_varint(const uint8_t **at, const uint8_t *end)
{
    uint64_t value = 0;
    for (unsigned shift = 0; *at < end && shift < 64; shift += 7) {
        uint8_t byte = *(*at)++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

/* Moves past a field's varint, if it has one, and gives the length of what is left of it. */
static size_t body_length(unsigned wire_type, const uint8_t **at, const uint8_t *end)
{
    uint64_t length = 0;
    if (wire_type == PROTOBUF_C_WIRE_TYPE_VARINT)
        read_varint(at, end);
    else if (wire_type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
        length = read_varint(at, end);
    else
        length = wire_type == PROTOBUF_C_WIRE_TYPE_64BIT ? 8 : 4;
    return length < (size_t)(end - *at) ? length : (size_t)(end - *at);
}

// NOLINTNEXTLINE(misc-no-recursion): the schema has no cycle, so it bounds the depth.
randd_status rd_check_strictly(const ProtobufCMessageDescriptor *type, const uint8_t *bytes,
                               size_t length, rd_error *error)
{
    uint64_t seen = 0; /* a bit for each field: no message has more than 64 */
    for (const uint8_t *at = bytes, *end = bytes + length; at < end;) {
        uint64_t tag = read_varint(&at, end);
        unsigned number = (unsigned)(tag >> 3);
        const ProtobufCFieldDescriptor *field =
            protobuf_c_message_descriptor_get_field(type, number);
        if (!field)
            return rd_fail(error, RANDD_ERR_UNKNOWN_NAME,
                           "unknown field %u in a %s: is the client newer than the daemon?", number,
                           type->short_name);
        /* Protobuf says to merge the two, but protobuf-c drops the first one's numbers. */
        uint64_t bit = UINT64_C(1) << (field - type->fields);
        if (seen & bit && field->type == PROTOBUF_C_TYPE_MESSAGE &&
            field->label != PROTOBUF_C_LABEL_REPEATED)
            return rd_fail(error, RANDD_ERR_INVALID, "the %s of a %s is given twice", field->name,
                           type->short_name);
        seen |= bit;
        size_t body = body_length(tag & 7, &at, end);
        if (field->type == PROTOBUF_C_TYPE_STRING && memchr(at, '\0', body))
            return rd_fail(error, RANDD_ERR_INVALID, "the %s of a %s holds a NUL", field->name,
                           type->short_name);
        if (field->type == PROTOBUF_C_TYPE_MESSAGE &&
            rd_check_strictly(field->descriptor, at, body, error) != RANDD_OK)
            return error->status;
        at += body;
    }
    return RANDD_OK;
}
