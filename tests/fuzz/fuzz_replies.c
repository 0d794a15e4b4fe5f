/* Gives a server's bytes to the whole client library, by standing in for its channel.
 *
 * The first byte holds the choices below. In the rest, "|||" ends one read, and an empty read ends
 * the connection. The client has a fill, a read, an endless read, a Describe, an Inspect and a
 * Disconnect in flight. */
#include "client/lib/transfer.h"
#include "client/lib/wire/channel.h"
#include "tests/support/fuzz.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    FORCE_RINGS = 1,
    NOT_PORTABLE = 2,
    CANCEL_EARLY = 4,
    LIST_LOCAL = 8,
    IN_PIECES = 16
};

enum {
    COUNT = 8,
    LONG_COUNT = 16384, /* so many ids go by shared memory */
    RING_BYTES = 16384,
    MAX_TURNS = 1000
};

enum {
    DESCRIBE,
    INSPECT,
    DISCONNECT,
    QUESTIONS
};

static const uint8_t *unread, *input_end;
static int ring = -1;

/* ---- In place of client/lib/wire/channel.c ---- */

void rd_wire_channel_init(rd_wire_channel *channel, const rd_address *address, rd_tls *tls)
{
    /* To poll, a file is always readable. */
    *channel = (rd_wire_channel){.fd = ring, .address = address, .tls = tls};
}

void rd_wire_channel_close(rd_wire_channel *channel, bool inherited)
{
    (void)inherited;
    if (channel->descriptors.count > 0)
        close(rd_descriptors_take(&channel->descriptors));
}

randd_status rd_wire_channel_advance(rd_wire_channel *channel, rd_error *error)
{
    (void)error;
    channel->phase = RD_WIRE_CHANNEL_OPEN;
    return RANDD_OK;
}

bool rd_wire_channel_skip(rd_wire_channel *channel)
{
    (void)channel;
    return false;
}

randd_status rd_wire_channel_send(rd_wire_channel *channel, const void *data, size_t bytes,
                                  size_t *sent, rd_error *error)
{
    (void)channel, (void)data, (void)error;
    *sent = bytes;
    return RANDD_OK;
}

randd_status rd_wire_channel_receive(rd_wire_channel *channel, struct iovec *parts,
                                     size_t part_count, bool wait, bool keep_descriptors,
                                     size_t *received, rd_error *error)
{
    (void)wait, (void)keep_descriptors;
    const uint8_t *mark = memmem(unread, (size_t)(input_end - unread), "|||", 3);
    const uint8_t *end = mark ? mark : input_end;
    *received = 0;
    for (size_t i = 0; i < part_count; i++) {
        size_t left = (size_t)(end - unread);
        size_t bytes = left < parts[i].iov_len ? left : parts[i].iov_len;
        memcpy(parts[i].iov_base, unread, bytes);
        unread += bytes;
        *received += bytes;
    }
    if (unread == mark)
        unread += 3;
    if (channel->descriptors.count == 0)
        channel->descriptors.list[channel->descriptors.count++] = dup(ring);
    return *received > 0 ? RANDD_OK : rd_fail(error, RANDD_ERR_CONNECTION, "closed");
}

short rd_wire_channel_events(const rd_wire_channel *channel, bool has_output)
{
    (void)channel, (void)has_output;
    return POLLIN;
}

randd_status rd_wire_channel_watch(rd_wire_channel *channel, int epoll_fd, short events,
                                   rd_error *error)
{
    (void)channel, (void)epoll_fd, (void)events, (void)error;
    return RANDD_OK;
}

/* ---- The caller ---- */

typedef struct reader {
    randd_transfer *transfer;
    uint64_t position, end;
} reader;

static void take_block(reader *read)
{
    const randd_block *block;
    randd_status status = randd_next_block(read->transfer, 0, &block);
    FUZZ_CHECK(status != RANDD_END || read->position == read->end);
    if (status != RANDD_OK)
        return;
    FUZZ_CHECK(block->position == read->position && block->count > 0);
    FUZZ_CHECK(block->count <= read->end - read->position);
    FUZZ_CHECK(block->bytes == block->count * randd_transfer_reply(read->transfer)->value_bytes);
    read->position += block->count;
    const volatile unsigned char *data = block->data;
    (void)data[0];
    (void)data[block->bytes - 1];
}

/* The public calls that ask would wait. */
static randd_transfer *start_asking(rd_transfers *transfers, rd_question *question)
{
    const rd_target target = {RD_ASK, .question = question};
    randd_transfer *transfer;
    rd_error error;
    FUZZ_CHECK(rd_transfer_open(transfers, &target, NULL, &transfer, &error) == RANDD_OK);
    rd_transfer_start(transfer);
    return transfer;
}

static void check_text(const char *text)
{
    for (; *text; text++)
        FUZZ_CHECK((unsigned char)*text >= ' ');
}

static void check_report(const randd_report *report)
{
    check_text(report->backend);
    for (const randd_gpu_report *const *gpu = report->gpus; *gpu; gpu++) {
        check_text((*gpu)->name);
        check_text((*gpu)->uuid);
        check_text((*gpu)->state);
        FUZZ_CHECK((*gpu)->load >= 0 && (*gpu)->load <= 1);
    }
    for (const randd_tenant_report *const *tenant = report->tenants; *tenant; tenant++) {
        check_text((*tenant)->name);
        check_text((*tenant)->kind);
        FUZZ_CHECK(isfinite((*tenant)->bytes_per_second) && isfinite((*tenant)->cpu_load));
        FUZZ_CHECK((*tenant)->gpu_share >= 0 && (*tenant)->gpu_share <= 1);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (ring < 0) {
        ring = memfd_create("ring", MFD_ALLOW_SEALING);
        FUZZ_CHECK(ftruncate(ring, RING_BYTES) == 0 && !fcntl(ring, F_ADD_SEALS, F_SEAL_SHRINK));
    }
    if (size == 0)
        return 0;
    unread = data + 1;
    input_end = data + size;

    const randd_options options = {.size = sizeof options,
                                   .transport = *data & FORCE_RINGS ? RANDD_TRANSPORT_SHM
                                                                    : RANDD_TRANSPORT_AUTO};
    randd_client *client =
        randd_open(*data & LIST_LOCAL ? "unix:a,local" : "unix:a,unix:b", &options);
    randd_request request = {.size = sizeof request,
                             .distribution = "bits",
                             .engine = *data & NOT_PORTABLE ? "curand-xorwow" : NULL,
                             .count = COUNT};
    uint32_t out[COUNT];
    randd_transfer *fill;
    reader finite = {.end = COUNT}, endless = {.end = UINT64_MAX};
    static const uint64_t ids[LONG_COUNT];
    randd_request finite_request = request;
    if (*data & IN_PIECES) {
        finite_request.engine = NULL;
        finite_request.count = 1;
        finite_request.stream_ids = ids;
        finite_request.stream_id_count = COUNT;
    }
    FUZZ_CHECK(randd_start_fill(client, &finite_request, out, sizeof out, &fill) == RANDD_OK);
    if (*data & IN_PIECES)
        finite.end = finite_request.stream_id_count = LONG_COUNT;
    FUZZ_CHECK(randd_start_read(client, &finite_request, &finite.transfer) == RANDD_OK);
    request.count = 0;
    request.flags = RANDD_ENDLESS;
    FUZZ_CHECK(randd_start_read(client, &request, &endless.transfer) == RANDD_OK);
    rd_description description = {0};
    rd_report report = {0};
    uint64_t connections;
    rd_question questions[QUESTIONS];
    rd_question_describe(&questions[DESCRIBE], &description);
    rd_question_inspect(&questions[INSPECT], &report);
    rd_question_disconnect(&questions[DISCONNECT], "tenant", &connections);
    randd_transfer *asking[QUESTIONS];
    for (int i = 0; i < QUESTIONS; i++)
        asking[i] = start_asking(fill->transfers, &questions[i]);

    for (int turn = 0; turn < MAX_TURNS; turn++) {
        const uint8_t *before = unread;
        take_block(&finite);
        take_block(&endless);
        if (*data & CANCEL_EARLY && endless.position > 0) {
            randd_transfer_close(endless.transfer);
            endless.transfer = NULL;
        }
        if (randd_wait(fill, 0) == RANDD_OK)
            FUZZ_CHECK(randd_transfer_reply(fill)->value_bytes * COUNT <= sizeof out);
        randd_process(client);
        if (unread == before)
            break;
    }
    if (asking[INSPECT]->status == RANDD_OK)
        check_report(&report.shown);
    for (int i = 0; i < QUESTIONS; i++)
        randd_transfer_close(asking[i]);
    randd_transfer_close(fill);
    randd_transfer_close(finite.transfer);
    randd_transfer_close(endless.transfer);
    randd_close(client);
    rd_arena_release(&description.arena);
    rd_arena_release(&report.arena);
    return 0;
}
