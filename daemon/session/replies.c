/* The daemon's messages. */
#include "core/text.h"
#include "daemon/session/parts.h"
#include "proto/describe.h"
#include "proto/frame.h"

#define SEND(session, KIND, field, body)                             \
    do {                                                             \
        Randd__ServerMessage envelope = RANDD__SERVER_MESSAGE__INIT; \
        envelope.kind_case = RANDD__SERVER_MESSAGE__KIND_##KIND;     \
        envelope.field = (body);                                     \
        rd_outbox_add(session, &envelope);                           \
    } while (0)

static const char *why_no_library(const rd_offer *offer)
{
    if (offer->curand_version == 0)
        return offer->no_library.message;
    return atomic_load(&offer->gpu_lost) ? "the daemon's GPU has failed" : NULL;
}

void rd_reply_welcome(rd_session *session)
{
    const rd_offer *offer = session->host->offer;
    char *features[4];
    Randd__Welcome welcome = RANDD__WELCOME__INIT;
    welcome.features = features;
    bool has_gpu = rd_offer_has_gpu(offer);
    if (has_gpu)
        features[welcome.n_features++] = "gpu";
    if (!why_no_library(offer))
        features[welcome.n_features++] = "curand";
    if (session->passes_descriptors)
        features[welcome.n_features++] = "shm";
    if (session->passes_descriptors && has_gpu)
        features[welcome.n_features++] = "device-memory";

    char backend[RD_SUMMARY_BYTES + 64] = "";
    rd_text_append(backend, sizeof backend, "%s%s",
                   atomic_load(&offer->gpu_lost) ? "degraded by a GPU fault; it began with " : "",
                   offer->summary);
    size_t longest_value = RD_MAX_DIMS * sizeof(double);
    size_t block_bytes = session->host->pool->buffer_bytes;
    welcome.protocol_version = RD_PROTOCOL_VERSION;
    welcome.software = "randd " RANDD_VERSION;
    welcome.backend = backend;
    welcome.stream_version = RD_STREAM_VERSION;
    welcome.curand_version = offer->curand_version;
    welcome.max_requests = (uint32_t)session->max_requests;
    welcome.max_frame_bytes = session->max_frame_bytes;
    welcome.max_payload_bytes = block_bytes > longest_value ? block_bytes : longest_value;
    SEND(session, WELCOME, welcome, &welcome);
}

void rd_reply_catalogue(rd_session *session, uint64_t id)
{
    rd_arena arena;
    rd_arena_init(&arena, NULL, 0, RD_CATALOGUE_ARENA_BYTES);
    Randd__Catalogue *catalogue =
        rd_describe_catalogue(&arena, why_no_library(session->host->offer));
    if (catalogue) {
        catalogue->id = id;
        SEND(session, CATALOGUE, catalogue, catalogue);
    } else {
        session->broken = true;
    }
    rd_arena_release(&arena);
}

void rd_reply_start(rd_session *session, uint64_t id, const rd_plan *plan, bool on_gpu)
{
    Randd__Start start = RANDD__START__INIT;
    start.id = id;
    start.dtype = (char *)rd_dtype_name(plan->dtype);
    start.dims = plan->dims;
    start.value_bytes = (uint32_t)plan->value_bytes;
    start.words_per_draw = plan->words_per_draw;
    start.values_per_draw = plan->values_per_draw;
    start.backend = on_gpu ? "gpu" : "cpu";
    start.not_portable = !plan->engine->portable;
    start.curand_version = start.not_portable ? session->host->offer->curand_version : 0;
    SEND(session, START, start, &start);
}

void rd_reply_block(rd_session *session, uint64_t id, uint64_t position, size_t bytes,
                    const unsigned *slot)
{
    Randd__Block block = RANDD__BLOCK__INIT;
    block.id = id;
    block.position = position;
    block.bytes = bytes;
    if (slot) {
        block.place_case = RANDD__BLOCK__PLACE_SLOT;
        block.slot = *slot;
    }
    SEND(session, BLOCK, block, &block);
}

/* A status that the wire has no code for is the server's own failure. */
static randd_status status_on_wire(randd_status status)
{
    bool has_code = protobuf_c_enum_descriptor_get_value(&randd__code__descriptor, (int)status);
    return has_code ? status : RANDD_ERR_SERVER;
}

static Randd__Error error_message(const rd_error *error)
{
    Randd__Error message = RANDD__ERROR__INIT;
    message.code = (Randd__Code)status_on_wire(error->status);
    message.message = (char *)error->message;
    return message;
}

void rd_reply_end(rd_session *session, uint64_t id, const rd_error *error)
{
    Randd__End end = RANDD__END__INIT;
    Randd__Error failure;
    randd_status status = error ? error->status : RANDD_OK;
    end.id = id;
    if (!error) {
        end.outcome = RANDD__END__OUTCOME__OUTCOME_DONE;
    } else if (status == RANDD_ERR_CANCELLED) {
        end.outcome = RANDD__END__OUTCOME__OUTCOME_CANCELLED;
    } else {
        status = status_on_wire(status);
        failure = error_message(error);
        end.outcome = RANDD__END__OUTCOME__OUTCOME_FAILED;
        end.error = &failure;
    }
    rd_metrics_ended(session->host->metrics, status);
    SEND(session, END, end, &end);
}

void rd_reply_mapping(rd_session *session, const rd_mapping *mapping)
{
    Randd__Mapping message = RANDD__MAPPING__INIT;
    message.id = mapping->id;
    message.slots = mapping->slots;
    message.slot_bytes = mapping->slot_bytes;
    message.bytes = mapping->region.bytes;
    if (mapping->region.device)
        message.device_uuid =
            (ProtobufCBinaryData){RD_UUID_BYTES, (uint8_t *)mapping->region.device->uuid};
    SEND(session, MAPPING, mapping, &message);
}

void rd_reply_stopping(rd_session *session)
{
    Randd__Stopping stopping = RANDD__STOPPING__INIT;
    stopping.deadline_ms = session->deadline_ms;
    SEND(session, STOPPING, stopping, &stopping);
}

void rd_reply_fatal(rd_session *session, const rd_error *error)
{
    Randd__Error fatal = error_message(error);
    SEND(session, FATAL, fatal, &fatal);
}
