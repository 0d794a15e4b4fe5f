/* Reads a transcript as a client would. Messages that can be refused, and Inspects, are first
 * answered in the order of their frames, which is how a reply finds what was asked. */
#include "core/cpu/generate.h"
#include "daemon/session/decode.h"
#include "proto/frame.h"
#include "tests/support/fuzz.h"
#include "tests/support/session/rig.h"

#include <string.h>

enum {
    MAX_IN_FLIGHT = 8,
    MAX_SHARED_BYTES = 2 << 20 /* more than the rig's limit */
};

typedef struct call {
    rd_message asked;
    uint64_t next;
    bool in_flight;
} call;

typedef struct reader {
    const rig_transcript *transcript;
    size_t input, output, descriptors, done;
    bool welcomed, told_fatal;
    rd_origin origin;
    rd_shared_memory shared[RIG_DESCRIPTORS];
    call calls[MAX_IN_FLIGHT];
} reader;

/* False if no whole frame is left. */
static bool next_frame(const uint8_t *bytes, size_t length, size_t *at, const uint8_t **body,
                       size_t *body_bytes)
{
    if (length - *at < RD_FRAME_HEADER_BYTES ||
        length - *at - RD_FRAME_HEADER_BYTES < rd_frame_length(bytes + *at))
        return false;
    *body_bytes = rd_frame_length(bytes + *at);
    *body = bytes + *at + RD_FRAME_HEADER_BYTES;
    *at += RD_FRAME_HEADER_BYTES + *body_bytes;
    return true;
}

static bool has_plan(const rd_message *asked)
{
    return asked->kind == RANDD__CLIENT_MESSAGE__KIND_REQUEST && asked->refusal.status == RANDD_OK;
}

static void forget(reader *r, rd_message *asked)
{
    if (has_plan(asked))
        rd_request_spec_release(&asked->spec, r->origin.tenant);
}

static bool next_question(reader *r, rd_message *asked)
{
    const uint8_t *body;
    size_t bytes;
    rd_error error;
    while (next_frame(r->transcript->input, r->transcript->input_bytes, &r->input, &body, &bytes)) {
        rd_decoder decoder = {.bytes = body, .length = bytes, .origin = &r->origin};
        randd_status status = RANDD_AGAIN;
        while (status == RANDD_AGAIN)
            status = rd_decoder_step(&decoder, &error);
        FUZZ_CHECK(status == RANDD_OK);
        *asked = decoder.message;
        if (asked->kind == RANDD__CLIENT_MESSAGE__KIND_REQUEST ||
            asked->kind == RANDD__CLIENT_MESSAGE__KIND_MAP ||
            asked->kind == RANDD__CLIENT_MESSAGE__KIND_INSPECT ||
            asked->kind == RANDD__CLIENT_MESSAGE__KIND_DISCONNECT)
            return true;
    }
    return false;
}

static call *find_call(reader *r, uint64_t id)
{
    for (call *c = r->calls; c < r->calls + MAX_IN_FLIGHT; c++)
        if (c->in_flight && c->asked.id == id)
            return c;
    return NULL;
}

static void read_start(reader *r, const Randd__Start *start)
{
    FUZZ_CHECK(!find_call(r, start->id));
    call *c = r->calls;
    while (c->in_flight)
        FUZZ_CHECK(++c < r->calls + MAX_IN_FLIGHT);
    FUZZ_CHECK(next_question(r, &c->asked) && has_plan(&c->asked) && c->asked.id == start->id);
    FUZZ_CHECK(start->value_bytes == c->asked.spec.plan.value_bytes);
    c->next = c->asked.spec.first;
    c->in_flight = true;
}

static void read_block(reader *r, const Randd__Block *block)
{
    static uint8_t expected[RIG_OUTPUT_BYTES];
    call *c = find_call(r, block->id);
    FUZZ_CHECK(c && block->position == c->next);
    const rd_request_spec *spec = &c->asked.spec;
    uint64_t count = block->bytes / spec->plan.value_bytes;
    FUZZ_CHECK(count > 0 && count <= spec->end - c->next);
    FUZZ_CHECK(block->bytes == count * spec->plan.value_bytes);
    FUZZ_CHECK((block->place_case == RANDD__BLOCK__PLACE_SLOT) == (spec->mapping != 0));
    c->next += count;
    if (spec->mapping)
        return;
    if (block->bytes > r->transcript->output_bytes - r->output) {
        FUZZ_CHECK(!r->transcript->idle);
        r->output = r->transcript->output_bytes;
        return;
    }
    rd_error error;
    FUZZ_CHECK(rd_generate(&spec->plan, r->origin.isa, block->position, count, expected, &error) ==
               RANDD_OK);
    FUZZ_CHECK(memcmp(expected, r->transcript->output + r->output, block->bytes) == 0);
    r->output += block->bytes;
}

static void read_end(reader *r, const Randd__End *end)
{
    bool failed = end->outcome == RANDD__END__OUTCOME__OUTCOME_FAILED;
    FUZZ_CHECK(failed == (end->error && end->error->code != 0 && *end->error->message));
    call *c = find_call(r, end->id);
    if (!c) {
        rd_message refused;
        FUZZ_CHECK(failed && next_question(r, &refused) && refused.id == end->id);
        forget(r, &refused);
        return;
    }
    if (end->outcome == RANDD__END__OUTCOME__OUTCOME_DONE) {
        FUZZ_CHECK(c->next == c->asked.spec.end && !c->asked.spec.plan.endless);
        r->done++;
    }
    forget(r, &c->asked);
    c->in_flight = false;
}

static void read_mapping(reader *r, const Randd__Mapping *mapping, size_t offset)
{
    rd_message asked;
    FUZZ_CHECK(next_question(r, &asked) && asked.kind == RANDD__CLIENT_MESSAGE__KIND_MAP);
    FUZZ_CHECK(asked.id == mapping->id && mapping->slot_bytes >= asked.map.slot_bytes);
    FUZZ_CHECK(mapping->slots > 0 && mapping->slot_bytes <= mapping->bytes / mapping->slots);
    FUZZ_CHECK(r->descriptors < r->transcript->descriptors &&
               r->transcript->descriptor_at[r->descriptors] == offset);
    static uint64_t zeros[MAX_SHARED_BYTES / sizeof(uint64_t)];
    rd_shared_memory *shared = &r->shared[r->descriptors++];
    *shared = (rd_shared_memory){
        .id = mapping->id, .base = (unsigned char *)zeros, .bytes = mapping->bytes};
    FUZZ_CHECK(asked.map.on_device || mapping->bytes <= sizeof zeros);
    if (!asked.map.on_device)
        LIST_INSERT_HEAD(&r->origin.shared, shared, entry);
}

static void read_answer(reader *r, Randd__ClientMessage__KindCase kind, uint64_t id)
{
    rd_message asked;
    FUZZ_CHECK(next_question(r, &asked) && asked.kind == kind && asked.id == id);
}

/* The rig's own tenant is user 1. */
static void read_report(reader *r, const Randd__Report *report)
{
    read_answer(r, RANDD__CLIENT_MESSAGE__KIND_INSPECT, report->id);
    FUZZ_CHECK(report->n_tenants == (report->is_operator ? 2 : 1));
    FUZZ_CHECK(report->is_operator || strcmp(report->tenants[0]->name, "1") == 0);
}

static void read_message(reader *r, const Randd__ServerMessage *message, size_t offset)
{
    Randd__ServerMessage__KindCase kind = message->kind_case;
    FUZZ_CHECK(!r->told_fatal);
    r->told_fatal = kind == RANDD__SERVER_MESSAGE__KIND_FATAL;
    FUZZ_CHECK(r->told_fatal || r->welcomed != (kind == RANDD__SERVER_MESSAGE__KIND_WELCOME));
    r->welcomed = true;
    if (kind == RANDD__SERVER_MESSAGE__KIND_START)
        read_start(r, message->start);
    else if (kind == RANDD__SERVER_MESSAGE__KIND_BLOCK)
        read_block(r, message->block);
    else if (kind == RANDD__SERVER_MESSAGE__KIND_END)
        read_end(r, message->end);
    else if (kind == RANDD__SERVER_MESSAGE__KIND_MAPPING)
        read_mapping(r, message->mapping, offset);
    else if (kind == RANDD__SERVER_MESSAGE__KIND_REPORT)
        read_report(r, message->report);
    else if (kind == RANDD__SERVER_MESSAGE__KIND_DISCONNECTED)
        read_answer(r, RANDD__CLIENT_MESSAGE__KIND_DISCONNECT, message->disconnected->id);
}

/* Checks that everything was answered, except requests that wait for the client. */
static void check_rest(reader *r)
{
    rd_message unanswered;
    FUZZ_CHECK(!r->told_fatal && !next_question(r, &unanswered));
    FUZZ_CHECK(r->output == r->transcript->output_bytes);
    FUZZ_CHECK(r->descriptors == r->transcript->descriptors);
    for (const call *c = r->calls; c < r->calls + MAX_IN_FLIGHT; c++) {
        const rd_request_spec *spec = &c->asked.spec;
        FUZZ_CHECK(!c->in_flight || (c->next != spec->end && (spec->window || spec->mapping)));
    }
}

size_t rig_check(const rig_transcript *transcript)
{
    const rd_limits limits = {
        .connections = 1, .host_bytes = 64 << 20, .tenant_memory_percent = 100};
    rd_tenants *tenants = rd_tenants_new(&limits, 0, 0, 0);
    rd_member member = {0};
    FUZZ_CHECK(tenants && rig_join(tenants, 1, &member));
    reader r = {.transcript = transcript, .origin = {member.tenant, .max_frame_bytes = UINT32_MAX}};
    rd_error error;
    FUZZ_CHECK(rd_isa_choose(&r.origin.isa, &error) == RANDD_OK);

    const uint8_t *body;
    size_t bytes;
    for (size_t offset = 0;
         next_frame(transcript->output, transcript->output_bytes, &r.output, &body, &bytes);
         offset = r.output) {
        Randd__ServerMessage *message = randd__server_message__unpack(NULL, bytes, body);
        FUZZ_CHECK(message);
        read_message(&r, message, offset);
        randd__server_message__free_unpacked(message, NULL);
    }
    if (transcript->idle)
        check_rest(&r);

    for (call *c = r.calls; c < r.calls + MAX_IN_FLIGHT; c++)
        if (c->in_flight)
            forget(&r, &c->asked);
    rd_tenant_leave(&member);
    rd_tenants_free(tenants);
    return r.done;
}
