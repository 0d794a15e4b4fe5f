#include "tests/support/session/rig.h"

#include "core/clock.h"
#include "daemon/service/log.h"
#include "daemon/session/session.h"
#include "tests/support/fuzz.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_TCP = 1,
    OPTION_GPU = 2,
    OPTION_NO_POOL = 4,
    OPTION_LITTLE_MEMORY = 8,
    OPTION_OPERATOR = 16,
    OPTION_CAP = 32
};

/* Small, so that few bytes reach every path. */
enum {
    BUFFER_BYTES = 4096,
    POOL_BYTES = 3 * BUFFER_BYTES,
    MAX_FILL_BYTES = 16384,
    MAX_REQUESTS = 4,
    MAX_MAPPINGS = 6,
    CAP_BYTES = 32768,
    MAX_JOBS = 4096,
    FAIR_ROUNDS = 24
};

typedef struct rig {
    rd_capabilities caps;
    rd_pool pool;
    rd_session_host host;
    rd_session *session;
    rd_job *jobs[MAX_JOBS];
    size_t job_count, received;
    bool stopping, closed;
    rig_transcript *transcript;
} rig;

static size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static uint64_t clock_now;

static uint64_t now(void)
{
    return clock_now;
}

static void submit(void *connection, rd_job *job)
{
    rig *r = connection;
    FUZZ_CHECK(r->job_count < MAX_JOBS);
    r->jobs[r->job_count++] = job;
}

static randd_status fill_block(const rig *r, const rd_fill_job *fill, bool fails, rd_error *error)
{
    if (atomic_load(fill->cancelled))
        return rd_fail(error, RANDD_ERR_CANCELLED, "cancelled");
    if (fails || fill->count * fill->plan->value_bytes > MAX_FILL_BYTES)
        return rd_fail(error, RANDD_ERR_SERVER, "the rig failed this block");
    return rd_generate(fill->plan, r->caps.isa, fill->first, fill->count, fill->out, error);
}

static void finish_job(rig *r, size_t choice, bool fails)
{
    if (r->job_count == 0)
        return;
    size_t index = choice % r->job_count;
    rd_job *job = r->jobs[index];
    r->jobs[index] = r->jobs[--r->job_count];
    do
        job->error.status =
            job->run ? job->run(job, &job->error) : fill_block(r, &job->fill, fails, &job->error);
    while (job->error.status == RANDD_AGAIN);
    /* So that rig_check knows what a request reads from shared memory. */
    if (job->in_ring && job->error.status == RANDD_OK)
        memset(job->fill.out, 0, job->fill.count * job->fill.plan->value_bytes);
    rd_session_job_done(r->session, job);
}

static void hang_up(rig *r)
{
    if (!r->closed)
        rd_session_close(r->session);
    r->closed = true;
}

static void receive(rig *r, size_t limit)
{
    size_t bytes = min_size(limit, r->transcript->input_bytes - r->received);
    if (bytes == 0 || !rd_session_get_state(r->session).wants_input)
        return;
    rd_session_receive(r->session, r->transcript->input + r->received, bytes);
    r->received += bytes;
}

static void send_some(rig *r, size_t limit)
{
    rig_transcript *t = r->transcript;
    rd_output output;
    bool has_output = rd_session_output(r->session, &output);
    FUZZ_CHECK(has_output == rd_session_get_state(r->session).has_output);
    if (!has_output)
        return;
    if (t->output_bytes == RIG_OUTPUT_BYTES || t->descriptors == RIG_DESCRIPTORS) {
        hang_up(r);
        return;
    }
    if (output.descriptor >= 0) {
        FUZZ_CHECK(fcntl(output.descriptor, F_GETFD) >= 0);
        t->descriptor_at[t->descriptors++] = t->output_bytes;
    }
    limit = min_size(limit, RIG_OUTPUT_BYTES - t->output_bytes);
    size_t sent = 0;
    for (size_t i = 0; i < output.count; i++) {
        size_t bytes = min_size(output.parts[i].iov_len, limit - sent);
        memcpy(t->output + t->output_bytes + sent, output.parts[i].iov_base, bytes);
        sent += bytes;
    }
    t->output_bytes += sent;
    rd_session_sent(r->session, sent);
}

static void interrupt(rig *r, size_t how)
{
    if (how == 0) {
        hang_up(r);
    } else if (how == 1) {
        rd_session_fail(r->session, &(rd_error){RANDD_ERR_TIMEOUT, "too slow"});
    } else if (r->stopping) {
        rd_session_abort_requests(r->session);
    } else {
        r->stopping = true;
        rd_session_stop(r->session, 1000);
    }
}

static void play_event(rig *r, uint8_t event)
{
    size_t amount = event >> 3;
    switch (event & 7) {
    case 0:
        receive(r, 1 + amount);
        break;
    case 1:
        receive(r, 64 << amount / 2);
        break;
    case 2:
    case 3:
        finish_job(r, amount, event & 1);
        break;
    case 4:
        send_some(r, 1 + amount * amount * amount);
        break;
    case 5:
        rd_session_advance(r->session);
        break;
    case 6:
        rd_session_set_stalled(r->session, amount & 1);
        break;
    default:
        interrupt(r, amount);
    }
}

static void play_fairly(rig *r)
{
    rd_session_set_stalled(r->session, false);
    for (int round = 0; round < FAIR_ROUNDS && !r->closed; round++) {
        clock_now += RD_SECOND;
        receive(r, SIZE_MAX);
        rd_session_advance(r->session);
        rd_session_state state = rd_session_get_state(r->session);
        if (state.over)
            return;
        if (r->job_count == 0 && !state.has_output && !state.has_work && !state.needs_timer &&
            r->received == r->transcript->input_bytes) {
            FUZZ_CHECK(state.wants_input);
            r->transcript->idle = true;
            return;
        }
        for (size_t i = min_size(r->job_count, 4); i > 0; i--)
            finish_job(r, i, false);
        send_some(r, SIZE_MAX);
    }
}

static void set_up_host(rig *r, uint8_t options)
{
    rd_error error;
    r->caps = (rd_capabilities){.no_gpu = {RANDD_ERR_UNSUPPORTED, "none"},
                                .no_curand = {RANDD_ERR_UNSUPPORTED, "none"},
                                .gpu_threshold_bytes = 64,
                                .ring_slots = 2,
                                .ring_slot_bytes = BUFFER_BYTES};
    FUZZ_CHECK(rd_isa_choose(&r->caps.isa, &error) == RANDD_OK);
    if (options & OPTION_GPU)
        FUZZ_CHECK(rd_cuda_find(NULL, &r->caps.devices[r->caps.device_count++], &error) ==
                   RANDD_OK);
    r->host = (rd_session_host){
        .caps = &r->caps,
        .pool = &r->pool,
        .limits = {.connections = 2,
                   .mappings = MAX_MAPPINGS,
                   .descriptors = 1,
                   .frame_bytes = 1 << 16,
                   .requests = MAX_REQUESTS,
                   .host_bytes = POOL_BYTES + (options & OPTION_LITTLE_MEMORY ? 10000 : 1 << 20),
                   .gpu_bytes = 4 << 20,
                   .tenant_memory_percent = 100},
        .submit = submit,
        .now = now};
}

static void play_session(rig *r, const rd_member *member, const uint8_t *script)
{
    clock_now = 1;
    member->tenant->rate = script[0] & OPTION_CAP ? CAP_BYTES : 0;
    rd_access access = {!(script[0] & OPTION_TCP), script[0] & OPTION_OPERATOR};
    r->session = rd_session_new(&r->host, r, member, access);
    if (!r->session)
        return;
    const uint8_t *event = script + 2;
    while (event < r->transcript->input && !r->closed && !rd_session_get_state(r->session).over)
        play_event(r, *event++);
    if (!r->closed)
        play_fairly(r);
    hang_up(r);
    while (!rd_session_try_free(r->session)) {
        FUZZ_CHECK(r->job_count != 0);
        finish_job(r, 0, false);
    }
    FUZZ_CHECK(r->job_count == 0);
}

static void check_unspent(rd_tenant *tenant, rd_budget budget, uint64_t room)
{
    FUZZ_CHECK(rd_tenant_charge(tenant, budget, room, NULL, NULL) == RANDD_OK);
    FUZZ_CHECK(rd_tenant_charge(tenant, budget, 1, NULL, NULL) == RANDD_ERR_LIMIT);
}

static int lowest_free_descriptor(void)
{
    int descriptor = dup(STDERR_FILENO);
    FUZZ_CHECK(descriptor >= 0);
    close(descriptor);
    return descriptor;
}

bool rig_join(rd_tenants *tenants, uint32_t user, rd_member *member)
{
    rd_identity identity;
    rd_error error;
    rd_identity_of_user(&identity, user);
    return rd_tenant_join(tenants, &identity, member, &error) == RANDD_OK;
}

void rig_play(const uint8_t *script, size_t bytes, rig_transcript *transcript)
{
    size_t preamble = bytes < 2 ? bytes : min_size(bytes, 2 + (size_t)script[1]);
    transcript->input = script + preamble;
    transcript->input_bytes = bytes - preamble;
    transcript->output_bytes = transcript->descriptors = 0;
    transcript->idle = false;
    if (bytes < 2)
        return;

    rd_log_set_level(RD_LOG_ERROR);
    int descriptor = lowest_free_descriptor();
    rig r = {.transcript = transcript};
    set_up_host(&r, script[0]);
    const rd_limits *limits = &r.host.limits;
    size_t pool_bytes = script[0] & OPTION_NO_POOL ? 0 : POOL_BYTES;
    rd_tenants *tenants = rd_tenants_new(limits, pool_bytes, 0, 0);
    rd_member member = {0}, neighbour = {0};
    rd_error error;
    if (rd_pool_open(&r.pool, pool_bytes, BUFFER_BYTES, &error) == RANDD_OK && tenants &&
        rig_join(tenants, 1, &member) && rig_join(tenants, 2, &neighbour)) {
        play_session(&r, &member, script);
        FUZZ_CHECK(member.dismissal == RD_NOT_DISMISSED && member.tenant->requests == 0);
        FUZZ_CHECK(neighbour.dismissal == RD_NOT_DISMISSED || script[0] & OPTION_OPERATOR);
        check_unspent(member.tenant, RD_BUDGET_HOST, limits->host_bytes - pool_bytes);
        check_unspent(member.tenant, RD_BUDGET_GPU, limits->gpu_bytes);
        check_unspent(member.tenant, RD_BUDGET_POOL, pool_bytes);
        check_unspent(member.tenant, RD_BUDGET_MAPPINGS, MAX_MAPPINGS);
        check_unspent(member.tenant, RD_BUDGET_DESCRIPTORS, 1);
    }
    rd_tenant_leave(&member);
    rd_tenant_leave(&neighbour);
    rd_pool_close(&r.pool);
    rd_tenants_free(tenants);
    FUZZ_CHECK(lowest_free_descriptor() == descriptor);
}
