#include "client/lib/sinks/sink.h"

#include "client/lib/sinks/copy.h"

#include <inttypes.h>
#include <string.h>

static const char *copy_name(char copy[RD_MAX_NAME_BYTES], const char *name)
{
    size_t length = strnlen(name, RD_MAX_NAME_BYTES - 1);
    memcpy(copy, name, length);
    copy[length] = '\0';
    return copy;
}

void rd_reply_copy(rd_reply *copy, const randd_reply *reply)
{
    copy->shown = *reply;
    copy->shown.dtype = copy_name(copy->dtype, reply->dtype);
    copy->shown.backend = copy_name(copy->backend, reply->backend);
}

static randd_status check_same(const randd_reply *before, const randd_reply *reply, rd_error *error)
{
    if (strcmp(before->dtype, reply->dtype) != 0 || before->dims != reply->dims ||
        before->value_bytes != reply->value_bytes || before->portable != reply->portable ||
        before->words_per_draw != reply->words_per_draw ||
        before->values_per_draw != reply->values_per_draw)
        return rd_fail(error, RANDD_ERR_PROTOCOL, "%s and %s disagree on the shape of the values",
                       before->server, reply->server);
    if (!reply->portable && (strcmp(before->backend, reply->backend) != 0 ||
                             before->curand_version != reply->curand_version))
        return rd_fail(error, RANDD_ERR_MISMATCH,
                       "these values are not portable: they began on the %s with cuRAND %u, and "
                       "would go on on the %s with cuRAND %u",
                       before->backend, before->curand_version, reply->backend,
                       reply->curand_version);
    return RANDD_OK;
}

randd_status rd_sink_accept(rd_sink *sink, const randd_reply *reply, rd_error *error)
{
    const randd_reply before = sink->reply.shown;
    if (sink->started && check_same(&before, reply, error) != RANDD_OK)
        return error->status;
    if (sink->target.kind == RD_FILL && sink->total > sink->target.capacity / reply->value_bytes)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the buffer has %zu bytes: too few for %" PRIu64 " values of %zu bytes",
                       sink->target.capacity, sink->total, reply->value_bytes);
    rd_reply_copy(&sink->reply, reply);
    sink->reply.shown.failovers = before.failovers;
    sink->reply.shown.fell_back = before.fell_back;
    sink->started = true;
    return RANDD_OK;
}

void rd_sink_record_failover(rd_sink *sink, bool failed_over, bool fell_back)
{
    sink->reply.shown.failovers += failed_over;
    sink->reply.shown.fell_back |= fell_back;
}

void *rd_sink_reserve(rd_sink *sink, rd_block_queue *queue, randd_block block)
{
    if (sink->target.kind == RD_READ)
        return rd_reader_reserve(&sink->reader, queue, block, NULL, 0);
    return sink->target.out + (block.position - sink->first) * sink->reply.shown.value_bytes;
}

bool rd_sink_take_slot(rd_sink *sink, rd_block_queue *queue, randd_block block, rd_mapping *ring,
                       uint32_t slot)
{
    block.data = ring->ring + slot * ring->slot_bytes;
    if (sink->target.kind == RD_FILL)
        rd_copy_block(rd_sink_reserve(sink, queue, block), block.data, block.bytes,
                      sink->total * sink->reply.shown.value_bytes);
    else if (rd_reader_reserve(&sink->reader, queue, block, ring, slot))
        return true;
    rd_mapping_release_slot(ring, slot);
    return sink->target.kind == RD_FILL;
}

void rd_sink_take_array(rd_sink *sink, randd_device_array *array)
{
    if (*sink->target.array)
        return;
    *sink->target.array = array;
    rd_array_lend(array, sink->target.capacity);
}
