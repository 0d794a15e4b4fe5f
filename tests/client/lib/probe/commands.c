#include "tests/client/lib/probe/probe.h"

#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SLOTS = 64
};

/* Its end touches a page that may not be written, so that an overrun is a crash in any build. */
typedef struct buffer {
    unsigned char *pages, *data;
    size_t mapped_bytes, bytes;
} buffer;

/* A command's word "slot" picks one. */
typedef struct slot {
    randd_transfer *transfer;
    const randd_block *block;
    randd_device_array *array;
    buffer out;
} slot;

static randd_client *client;
static slot slots[SLOTS];

static void resize(buffer *out, size_t bytes)
{
    size_t page = (size_t)getpagesize();
    if (out->pages)
        munmap(out->pages, out->mapped_bytes);
    size_t usable = (bytes + page - 1) / page * page;
    out->mapped_bytes = usable + page;
    out->pages = mmap(NULL, out->mapped_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (out->pages == MAP_FAILED || mprotect(out->pages, usable, PROT_READ | PROT_WRITE) != 0)
        give_up("out of memory");
    out->data = out->pages + usable - bytes;
    out->bytes = bytes;
}

static void say_reply(const randd_reply *reply)
{
    static const char *const transports[] = {"auto", "socket", "shm", "device", "local"};
    if (!reply)
        return;
    say("dtype", reply->dtype);
    say("server", reply->server);
    say("backend", reply->backend);
    say("transport", transports[reply->transport]);
    say_number("dims", reply->dims);
    say_number("value_bytes", reply->value_bytes);
    say_number("portable", (unsigned)reply->portable);
    say_number("failovers", reply->failovers);
    say_number("fell_back", (unsigned)reply->fell_back);
}

static int timeout(void)
{
    return (int)word_number("timeout", (uint64_t)-1);
}

void close_all(void)
{
    for (slot *at = slots; at < slots + SLOTS; at++) {
        randd_transfer_close(at->transfer);
        randd_device_release(at->array);
        *at = (slot){.out = at->out};
    }
    randd_close(client);
    client = NULL;
    calls.allocations = calls.failing = 0;
}

static randd_status do_open(slot *at)
{
    (void)at;
    const randd_options options = {.size = sizeof options,
                                   .transport = (randd_transport)word_number("transport", 0),
                                   .flags = word_number("stripe", 0) ? RANDD_STRIPE : 0,
                                   .connect_timeout_ms = (uint32_t)word_number("connect_ms", 0),
                                   .silence_timeout_ms = (uint32_t)word_number("silence_ms", 0),
                                   .failover_timeout_ms = (uint32_t)word_number("failover_ms", 0),
                                   .tls_ca = word_text("tls_ca"),
                                   .tls_cert = word_text("tls_cert"),
                                   .tls_key = word_text("tls_key"),
                                   .threads = (uint32_t)word_number("threads", 0)};
    close_all();
    calls.failing = word_number("failing_allocation", 0);
    client = randd_open(word_text("servers"), &options);
    return RANDD_OK;
}

/* Arrays outlive it. */
static randd_status do_close(slot *at)
{
    (void)at;
    randd_close(client);
    client = NULL;
    return RANDD_OK;
}

static randd_status do_connect(slot *at)
{
    (void)at;
    return randd_connect(client);
}

static randd_status do_describe(slot *at)
{
    (void)at;
    const randd_server_info *info;
    randd_status status = randd_describe(client, &info);
    if (status != RANDD_OK)
        return status;
    say("server", info->address);
    say("software", info->software);
    for (const randd_engine_info *const *engine = info->engines; *engine; engine++)
        say((*engine)->unavailable ? "unavailable[]" : "engines[]", (*engine)->name);
    for (const randd_distribution_info *const *each = info->distributions; *each; each++)
        say("distributions[]", (*each)->name);
    return status;
}

static randd_status do_inspect(slot *at)
{
    (void)at;
    const randd_report *report;
    randd_status status = randd_inspect(client, &report);
    if (status != RANDD_OK)
        return status;
    say("server", report->server);
    for (const randd_tenant_report *const *tenant = report->tenants; *tenant; tenant++)
        say("tenants[]", (*tenant)->name);
    return status;
}

static randd_status do_disconnect_tenant(slot *at)
{
    (void)at;
    uint64_t connections;
    randd_status status = randd_disconnect_tenant(client, word_text("tenant"), &connections);
    say_number("connections", connections);
    return status;
}

static randd_status do_shape(slot *at)
{
    (void)at;
    const randd_request request = words_request();
    const randd_reply *reply;
    randd_status status = randd_shape(client, &request, &reply);
    say_reply(reply);
    return status;
}

static randd_status do_fill(slot *at)
{
    const randd_request request = words_request();
    resize(&at->out, word_number("capacity", 0));
    randd_status status = randd_fill(client, &request, at->out.data, at->out.bytes);
    if (status == RANDD_OK) {
        say_reply(randd_last_reply(client));
        say_bytes(at->out.data, at->out.bytes);
    }
    return status;
}

static randd_status do_start_fill(slot *at)
{
    const randd_request request = words_request();
    resize(&at->out, word_number("capacity", 0));
    return randd_start_fill(client, &request, at->out.data, at->out.bytes, &at->transfer);
}

static randd_status do_start_read(slot *at)
{
    const randd_request request = words_request();
    return randd_start_read(client, &request, &at->transfer);
}

static randd_status do_wait(slot *at)
{
    randd_status status = randd_wait(at->transfer, timeout());
    say_reply(randd_transfer_reply(at->transfer));
    if (status == RANDD_OK)
        say_bytes(at->out.data, at->out.bytes);
    return status;
}

/* Reads the lent block once more. */
static randd_status do_peek(slot *at)
{
    say_number("position", at->block->position);
    say_number("count", at->block->count);
    say_bytes(at->block->data, at->block->bytes);
    return RANDD_OK;
}

static randd_status do_next_block(slot *at)
{
    randd_status status = randd_next_block(at->transfer, timeout(), &at->block);
    say_reply(randd_transfer_reply(at->transfer));
    return status == RANDD_OK ? do_peek(at) : status;
}

static randd_status do_release_block(slot *at)
{
    randd_release_block(at->transfer);
    return RANDD_OK;
}

/* The answer has the fill's buffer, whatever is in it. With "protect", a later write crashes. */
static randd_status do_transfer_close(slot *at)
{
    randd_transfer_close(at->transfer);
    at->transfer = NULL;
    if (word_number("protect", 0))
        mprotect(at->out.pages, at->out.mapped_bytes, PROT_READ);
    say_bytes(at->out.data, at->out.bytes);
    return RANDD_OK;
}

static randd_status do_poll(slot *at)
{
    (void)at;
    struct pollfd watched = {.fd = randd_poll_fd(client), .events = POLLIN};
    if (watched.fd < 0)
        return RANDD_ERR_SYSTEM;
    say_number("descriptor", (unsigned)watched.fd);
    return poll(&watched, 1, timeout()) == 1 ? RANDD_OK : RANDD_AGAIN;
}

static randd_status do_process(slot *at)
{
    (void)at;
    return randd_process(client);
}

static randd_status do_device_fill(slot *at)
{
    const randd_request request = words_request();
    int device = (int)word_number("device", 0);
    randd_status status = randd_device_fill(client, &request, device, &at->array);
    if (status == RANDD_OK) {
        say_reply(randd_last_reply(client));
        say_number("pointer", (uintptr_t)randd_device_pointer(at->array));
    }
    return status;
}

static randd_status do_download(slot *at)
{
    resize(&at->out, randd_device_bytes(at->array));
    if (at->out.bytes > 0)
        download(at->out.data, at->array);
    say_bytes(at->out.data, at->out.bytes);
    return RANDD_OK;
}

static randd_status do_device_wait(slot *at)
{
    return randd_device_wait(at->array);
}

static randd_status do_device_release(slot *at)
{
    randd_device_release(at->array);
    at->array = NULL;
    return RANDD_OK;
}

static randd_status dispatch(const char *command, slot *at)
{
    static const struct {
        const char *name;
        randd_status (*run)(slot *);
    } commands[] = {
        {"open", do_open},
        {"close", do_close},
        {"connect", do_connect},
        {"describe", do_describe},
        {"inspect", do_inspect},
        {"disconnect_tenant", do_disconnect_tenant},
        {"shape", do_shape},
        {"fill", do_fill},
        {"start_fill", do_start_fill},
        {"start_read", do_start_read},
        {"wait", do_wait},
        {"peek", do_peek},
        {"next_block", do_next_block},
        {"release_block", do_release_block},
        {"transfer_close", do_transfer_close},
        {"poll", do_poll},
        {"process", do_process},
        {"device_fill", do_device_fill},
        {"download", do_download},
        {"device_wait", do_device_wait},
        {"device_release", do_device_release},
    };
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (strcmp(command, commands[i].name) == 0)
            return commands[i].run(at);
    give_up("no such command");
}

void run_command(const char *command)
{
    calls.sends = calls.receives = calls.polls = 0;
    randd_status status = dispatch(command, &slots[word_number("slot", 0) % SLOTS]);
    say("status", randd_status_name(status));
    say("message", status > RANDD_END ? randd_message(client) : "");
    say_number("allocations", calls.allocations);
    say_number("sends", calls.sends);
    say_number("receives", calls.receives);
    say_number("polls", calls.polls);
}
