#include "daemon/session/replies.h"

#include "core/text.h"
#include "daemon/session/arrays.h"
#include "proto/describe.h"
#include "proto/features.h"

#include <sys/param.h>

#define SEND(peer, KIND, field, body)                                \
    do {                                                             \
        Randd__ServerMessage envelope = RANDD__SERVER_MESSAGE__INIT; \
        envelope.kind_case = RANDD__SERVER_MESSAGE__KIND_##KIND;     \
        envelope.field = (body);                                     \
        rd_outbox_add(&(peer)->outbox, &envelope);                   \
    } while (0)

static const char *why_no_curand(const rd_capabilities *caps)
{
    if (caps->curand_version == 0)
        return caps->no_curand.message;
    return atomic_load(&caps->gpu_lost) ? "the daemon's GPU has failed" : NULL;
}

enum {
    BACKEND_TEXT_BYTES = RD_SUMMARY_BYTES + 64,
    MAX_FEATURES = 128,
    MIN_PIECE_BYTES = 256,
    PIECES_PER_SHARE =
        128 /* a connection holds about ten pieces' worth, and a tenant has several */
};

static void describe_backend(const rd_capabilities *caps, char text[BACKEND_TEXT_BYTES])
{
    *text = '\0';
    rd_text_append(text, BACKEND_TEXT_BYTES, "%s%s",
                   atomic_load(&caps->gpu_lost) ? "degraded by a GPU fault; it began with " : "",
                   caps->summary);
}

static uint64_t piece_bytes(const rd_peer *peer)
{
    const rd_limits *limits = &peer->host->limits;
    uint64_t fitting = limits->host_bytes / PIECES_PER_SHARE * limits->tenant_memory_percent / 100;
    return MIN(MIN(MAX(fitting, MIN_PIECE_BYTES), RD_MAX_PIECE_BYTES), peer->max_frame_bytes);
}

void rd_reply_welcome(rd_peer *peer)
{
    const rd_capabilities *caps = peer->host->caps;
    const char *features[MAX_FEATURES];
    Randd__Welcome welcome = RANDD__WELCOME__INIT;
    welcome.features = (char **)features;
    bool has_gpu = rd_has_gpu(caps);
    if (has_gpu)
        features[welcome.n_features++] = "gpu";
    if (!why_no_curand(caps))
        features[welcome.n_features++] = "curand";
    if (peer->access.passes_descriptors)
        features[welcome.n_features++] = "shm";
    if (peer->access.passes_descriptors && has_gpu)
        features[welcome.n_features++] = "device-memory";
    features[welcome.n_features++] = "tenants";
    features[welcome.n_features++] = "curand-history";
    features[welcome.n_features++] = "arrays";
    features[welcome.n_features++] = "stream-ids";
    features[welcome.n_features++] = "boxes";
    features[welcome.n_features++] = "narrow-dtypes";
    features[welcome.n_features++] = "epochs";
    welcome.n_features +=
        rd_list_named_features(features + welcome.n_features, MAX_FEATURES - welcome.n_features);

    char backend[BACKEND_TEXT_BYTES];
    describe_backend(caps, backend);
    size_t longest_value = RD_MAX_DIMS * sizeof(double);
    size_t block_bytes = peer->host->pool->buffer_bytes;
    welcome.protocol_version = RD_PROTOCOL_VERSION;
    welcome.software = "randd " RANDD_VERSION;
    welcome.backend = backend;
    welcome.stream_version = RD_STREAM_VERSION;
    welcome.curand_version = caps->curand_version;
    welcome.max_requests = peer->max_requests;
    welcome.max_frame_bytes = peer->max_frame_bytes;
    welcome.max_payload_bytes = block_bytes > longest_value ? block_bytes : longest_value;
    welcome.piece_bytes = piece_bytes(peer);
    SEND(peer, WELCOME, welcome, &welcome);
}

void rd_reply_catalogue(rd_peer *peer, uint64_t id)
{
    rd_arena arena;
    rd_arena_init(&arena, NULL, 0, RD_CATALOGUE_ARENA_BYTES);
    Randd__Catalogue *catalogue = rd_describe_catalogue(&arena, why_no_curand(peer->host->caps));
    if (catalogue) {
        catalogue->id = id;
        SEND(peer, CATALOGUE, catalogue, catalogue);
    } else {
        rd_outbox_shut(&peer->outbox, RD_OUTBOX_BROKEN);
    }
    rd_arena_release(&arena);
}

void rd_reply_start(rd_peer *peer, uint64_t id, const rd_plan *plan, bool on_gpu)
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
    start.curand_version = start.not_portable ? peer->host->caps->curand_version : 0;
    SEND(peer, START, start, &start);
}

void rd_reply_block(rd_peer *peer, uint64_t id, uint64_t position, size_t bytes,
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
    SEND(peer, BLOCK, block, &block);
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

void rd_reply_end(rd_peer *peer, uint64_t id, const rd_error *error)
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
    rd_metrics_ended(status);
    SEND(peer, END, end, &end);
}

void rd_reply_mapping(rd_peer *peer, uint64_t id, const rd_region *region, unsigned slots,
                      size_t slot_bytes)
{
    Randd__Mapping message = RANDD__MAPPING__INIT;
    message.id = id;
    message.slots = slots;
    message.slot_bytes = slot_bytes;
    message.bytes = region->bytes;
    if (region->device)
        message.device_uuid =
            (ProtobufCBinaryData){RD_GPU_UUID_BYTES, (uint8_t *)region->device->uuid};
    rd_outbox_add_descriptor(&peer->outbox, region->descriptor);
    SEND(peer, MAPPING, mapping, &message);
}

void rd_reply_report(rd_peer *peer, Randd__Report report)
{
    char backend[BACKEND_TEXT_BYTES];
    describe_backend(peer->host->caps, backend);
    report.backend = backend;
    SEND(peer, REPORT, report, &report);
}

void rd_reply_disconnected(rd_peer *peer, uint64_t id, uint64_t connections)
{
    Randd__Disconnected disconnected = RANDD__DISCONNECTED__INIT;
    disconnected.id = id;
    disconnected.connections = connections;
    SEND(peer, DISCONNECTED, disconnected, &disconnected);
}

void rd_reply_stopping(rd_peer *peer, uint32_t deadline_ms)
{
    Randd__Stopping stopping = RANDD__STOPPING__INIT;
    stopping.deadline_ms = deadline_ms;
    SEND(peer, STOPPING, stopping, &stopping);
}

void rd_reply_fatal(rd_peer *peer, const rd_error *error)
{
    Randd__Error fatal = error_message(error);
    SEND(peer, FATAL, fatal, &fatal);
    rd_outbox_shut(&peer->outbox, RD_OUTBOX_CLOSED);
}
