/* The public calls on a cursor. Its bulk draws go through the client's public calls. */
#include "client/lib/common/fork.h"
#include "client/lib/common/sized.h"
#include "client/lib/common/stream_name.h"
#include "client/lib/cursor/checkpoint.h"
#include "client/lib/cursor/prefetch.h"
#include "client/lib/cursor/single.h"
#include "core/fp_mode.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct randd_cursor {
    rd_cursor_state state; /* see single.leads */
    unsigned fork_stamp;
    randd_client *client;
    bool owns_client;     /* it was given none, and opens one on local when it needs it */
    rd_error setup_error; /* from the options; every call returns it, until a restore */
    rd_error error;
    char checkpoint[RD_CHECKPOINT_BYTES];
    rd_single single;
    rd_prefetch prefetch;
};

static randd_status apply_options(rd_cursor_state *state, const randd_cursor_options *given,
                                  rd_error *error)
{
    randd_cursor_options options;
    if (RD_COPY_SIZED(randd_cursor_options, flags, &options, given, error) != RANDD_OK)
        return error->status;
    if (options.flags & ~(uint32_t)RANDD_SEED_GIVEN)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "a cursor's flags are 0x%" PRIx32 "; it takes only RANDD_SEED_GIVEN",
                       options.flags);
    *state = (rd_cursor_state){.version = options.version ? options.version : 1,
                               .seed = options.seed,
                               .stream = options.stream,
                               .position.origin = options.origin};
    if (rd_engine_require(options.engine, &state->engine, error) != RANDD_OK ||
        rd_add_stream_name(options.engine, options.stream_name, &state->name_hash, error) !=
            RANDD_OK)
        return error->status;
    return rd_cursor_state_check(state, options.flags, error);
}

randd_cursor *randd_cursor_open(randd_client *client, const randd_cursor_options *options)
{
    randd_cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor)
        return NULL;
    cursor->client = client;
    cursor->owns_client = !client;
    cursor->fork_stamp = rd_fork_stamp();
    if (apply_options(&cursor->state, options, &cursor->setup_error) == RANDD_ERR_NO_MEMORY) {
        free(cursor);
        return NULL;
    }
    return cursor;
}

randd_cursor *randd_cursor_copy(const randd_cursor *cursor)
{
    randd_cursor *copy = cursor ? malloc(sizeof *copy) : NULL;
    if (!copy)
        return NULL;
    *copy = *cursor;
    if (copy->owns_client)
        copy->client = NULL;
    return copy;
}

void randd_cursor_close(randd_cursor *cursor)
{
    if (cursor && cursor->owns_client)
        randd_close(cursor->client);
    free(cursor);
}

const char *randd_cursor_message(const randd_cursor *cursor)
{
    return cursor ? cursor->error.message : "out of memory";
}

/* Comes before any use of the cursor's state. */
static randd_status check_setup(randd_cursor *cursor)
{
    if (!cursor)
        return RANDD_ERR_NO_MEMORY;
    rd_single_settle(&cursor->single, &cursor->state);
    if (cursor->setup_error.status != RANDD_OK)
        cursor->error = cursor->setup_error;
    return cursor->setup_error.status;
}

/* Begins most public calls. Errors: NO_MEMORY (cursor is NULL), FORKED, or that of the options. */
static randd_status enter(randd_cursor *cursor)
{
    if (cursor && rd_forked_since(cursor->fork_stamp))
        return rd_fail(&cursor->error, RANDD_ERR_FORKED,
                       "this cursor was made before a fork, so it would repeat the parent's "
                       "values; give each child a stream of its own with randd_cursor_set_stream, "
                       "or open a new cursor on one");
    return check_setup(cursor);
}

static randd_status require(randd_cursor *cursor, const void *argument, const char *name)
{
    return argument ? RANDD_OK : rd_fail(&cursor->error, RANDD_ERR_INVALID, "%s is NULL", name);
}

/* The caller chose this state, so a forked child may use the cursor from now on. */
static void jump(randd_cursor *cursor, const rd_cursor_state *state)
{
    cursor->state = *state;
    cursor->single.leads = false;
    cursor->single.serial = (rd_serial){0};
    rd_prefetch_drop(&cursor->prefetch);
    cursor->setup_error.status = RANDD_OK;
    cursor->fork_stamp = rd_fork_stamp();
}

randd_status randd_cursor_set_stream(randd_cursor *cursor, uint64_t stream)
{
    randd_status status = check_setup(cursor);
    if (status != RANDD_OK)
        return status;
    const rd_cursor_state *now = &cursor->state;
    const rd_cursor_state start = {.engine = now->engine,
                                   .version = now->version,
                                   .seed = now->seed,
                                   .name_hash = now->name_hash,
                                   .stream = stream};
    /* The rest of the address is known to be good, and a plan costs several values. */
    if (!rd_cursor_state_has_stream(&start))
        status = rd_cursor_state_check(&start, 0, &cursor->error);
    if (status == RANDD_OK)
        jump(cursor, &start);
    return status;
}

/* size is that of the caller's struct, which may be a later release's. */
static void export_request(randd_request *given, size_t size, randd_request *own)
{
    own->size = size;
    memset(given, 0, size);
    memcpy(given, own, size < sizeof *own ? size : sizeof *own);
}

randd_status randd_cursor_place(randd_cursor *cursor, randd_request *place)
{
    randd_status status = check_setup(cursor);
    if (status != RANDD_OK)
        return status;
    randd_request own;
    if (rd_copy_request(&own, place, &cursor->error) != RANDD_OK)
        return cursor->error.status;
    own = (randd_request){0};
    rd_cursor_state_address(&cursor->state, &own);
    const rd_run *run = &cursor->state.run;
    if (run->distribution) {
        own.distribution = run->distribution->name;
        own.dtype = rd_dtype_name(run->dtype);
    }
    export_request(place, place->size, &own);
    return RANDD_OK;
}

static const char *address_field_set_in(const randd_request *what)
{
    const struct {
        const char *name;
        bool set;
    } fields[] = {
        {"engine", what->engine != NULL}, {"seed", what->seed || what->flags & RANDD_SEED_GIVEN},
        {"stream", what->stream != 0},    {"stream_name", what->stream_name != NULL},
        {"origin", what->origin != 0},    {"offset", what->offset != 0},
        {"version", what->version != 0},
    };
    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++)
        if (fields[i].set)
            return fields[i].name;
    return NULL;
}

/* Begins a call that takes a request with no address, and copies that. */
static randd_status enter_with(randd_cursor *cursor, const randd_request *what, randd_request *own)
{
    randd_status status = enter(cursor);
    if (status != RANDD_OK)
        return status;
    rd_error *error = &cursor->error;
    status = rd_copy_request(own, what, error);
    if (status != RANDD_OK)
        return status;
    const char *field = address_field_set_in(own);
    if (field)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the draw sets %s, which is the cursor's to give; leave it zero", field);
    return RANDD_OK;
}

static randd_status locate(randd_cursor *cursor, const randd_request *what, randd_request *located,
                           rd_plan *plan)
{
    randd_status status = enter_with(cursor, what, located);
    return status == RANDD_OK
               ? rd_cursor_state_locate(&cursor->state, located, plan, &cursor->error)
               : status;
}

randd_status randd_cursor_locate(randd_cursor *cursor, const randd_request *what,
                                 randd_request *located)
{
    randd_request own;
    rd_plan plan;
    randd_status status = locate(cursor, what, &own, &plan);
    if (status == RANDD_OK)
        status = require(cursor, located, "located");
    if (status == RANDD_OK)
        export_request(located, what->size, &own);
    return status;
}

static randd_status move_past(randd_cursor *cursor, const rd_plan *plan, const randd_reply *reply,
                              uint64_t count)
{
    rd_cursor_state *state = &cursor->state;
    if (count == 0)
        return RANDD_OK;
    randd_status status = state->engine->portable || *state->provenance.backend
                              ? rd_provenance_check(&state->provenance, reply, &cursor->error)
                              : rd_provenance_of(reply, &state->provenance, &cursor->error);
    if (status != RANDD_OK)
        return status;
    state->run = rd_run_of(plan);
    state->position = (rd_position){plan->origin, plan->offset + count};
    rd_prefetch_stop(&cursor->prefetch);
    return RANDD_OK;
}

randd_status randd_cursor_advance(randd_cursor *cursor, const randd_request *located,
                                  const randd_reply *reply, uint64_t count)
{
    randd_status status = enter(cursor);
    if (status != RANDD_OK)
        return status;
    rd_error *error = &cursor->error;
    randd_request own;
    rd_plan plan;
    if (rd_copy_request(&own, located, error) != RANDD_OK ||
        rd_plan_init(&plan, &own, error) != RANDD_OK)
        return error->status;
    if (count > plan.count || count > UINT64_MAX - plan.offset)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "count %" PRIu64 " is more than the located request has in a row", count);
    if (count && !rd_cursor_state_leads_to(&cursor->state, &plan, count))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the request is not the cursor's next, or the cursor is already past these "
                       "values; count is of all that were delivered since randd_cursor_locate");
    return move_past(cursor, &plan, reply, count);
}

randd_status randd_cursor_seek(randd_cursor *cursor, const randd_request *what, uint64_t origin,
                               uint64_t offset)
{
    randd_request own;
    randd_status status = what ? enter_with(cursor, what, &own) : enter(cursor);
    if (status == RANDD_OK)
        status = rd_cursor_state_seek(&cursor->state, what ? &own : NULL,
                                      (rd_position){origin, offset}, &cursor->error);
    if (status == RANDD_OK)
        rd_prefetch_stop(&cursor->prefetch);
    return status;
}

randd_status randd_cursor_get_rng(randd_cursor *cursor, randd_rng *rng)
{
    randd_status status = enter(cursor);
    if (status == RANDD_OK)
        status = require(cursor, rng, "rng");
    if (status != RANDD_OK)
        return status;
    const rd_engine *engine = cursor->state.engine;
    if (engine->id != RD_PHILOX)
        return rd_fail(&cursor->error, RANDD_ERR_UNSUPPORTED,
                       "a randd_rng has only the engine philox, and this cursor's is %s",
                       engine->name);
    return rd_rng_of_state(&cursor->state, NULL, rng, &cursor->error);
}

randd_status randd_cursor_set_rng(randd_cursor *cursor, const randd_rng *rng)
{
    if (!cursor)
        return RANDD_ERR_NO_MEMORY;
    if (require(cursor, rng, "rng") != RANDD_OK)
        return cursor->error.status;
    const rd_cursor_state *now = &cursor->state;
    bool same_stream = cursor->setup_error.status == RANDD_OK && rng->seed == now->seed &&
                       rng->stream == now->name_hash + now->stream;
    rd_cursor_state state = {.engine = &rd_engines[RD_PHILOX],
                             .version = 1,
                             .seed = rng->seed,
                             .name_hash = same_stream ? now->name_hash : 0,
                             .stream = same_stream ? now->stream : rng->stream};
    if (!rd_state_follow_rng(&state, rng))
        return rd_fail(&cursor->error, RANDD_ERR_INVALID,
                       "these 64 bytes are no randd_rng that librandd " RANDD_VERSION
                       " knows: it is damaged, or from a later release");
    jump(cursor, &state);
    return RANDD_OK;
}

randd_status randd_draw(randd_cursor *cursor, const randd_request *what, void *out, size_t capacity)
{
    randd_request located;
    rd_plan plan;
    randd_status status = locate(cursor, what, &located, &plan);
    if (status != RANDD_OK)
        return status;
    if (!cursor->client)
        cursor->client = randd_open("local", NULL);
    status = randd_fill(cursor->client, &located, out, capacity);
    if (status != RANDD_OK)
        return rd_fail(&cursor->error, status, "%s", randd_message(cursor->client));
    return move_past(cursor, &plan, randd_last_reply(cursor->client), located.count);
}

randd_status randd_checkpoint(randd_cursor *cursor, const char **checkpoint)
{
    if (checkpoint)
        *checkpoint = NULL;
    randd_status status = enter(cursor);
    if (status == RANDD_OK)
        status = require(cursor, checkpoint, "checkpoint");
    if (status != RANDD_OK)
        return status;
    rd_checkpoint_write(&cursor->state, cursor->checkpoint);
    *checkpoint = cursor->checkpoint;
    return RANDD_OK;
}

randd_status randd_restore(randd_cursor *cursor, const char *checkpoint)
{
    if (!cursor)
        return RANDD_ERR_NO_MEMORY;
    rd_cursor_state state;
    randd_status status = rd_checkpoint_read(checkpoint, &state, &cursor->error);
    if (status == RANDD_OK)
        jump(cursor, &state);
    return status;
}

static inline uint32_t value_bytes(const rd_typed_call *call)
{
    return (uint32_t)rd_dtype_bytes(call->dtype) * (call->distribution == RD_TYPED_SPHERE ? 3 : 1);
}

static inline bool sample(randd_cursor *cursor, rd_single_sampler *sampler,
                          const rd_typed_call *call, void *out)
{
    rd_fp_mode mode = rd_fp_mode_enter();
    bool made = sampler(&cursor->single, call->arguments[0], call->arguments[1], out);
    rd_fp_mode_leave(&mode);
    return made;
}

/* For the latest call. What cannot be sampled singly goes through a plan, which also gives the
 * reason for a refusal. */
static RD_NOINLINE __attribute__((cold)) randd_status
next_slowly(randd_cursor *cursor, rd_single_sampler *sampler, void *out)
{
    const rd_typed_call *call = &cursor->prefetch.call;
    randd_status status = enter(cursor);
    if (status == RANDD_OK)
        status = require(cursor, out, "out");
    if (status != RANDD_OK)
        return status;
    if (!cursor->prefetch.pays && rd_single_lead(&cursor->single, &cursor->state) &&
        sample(cursor, sampler, call, out))
        return RANDD_OK;
    rd_single_settle(&cursor->single, &cursor->state);
    status = rd_prefetch_start(&cursor->prefetch, &cursor->state, &cursor->single.serial,
                               &cursor->error);
    if (status == RANDD_OK)
        rd_prefetch_take(&cursor->prefetch, &cursor->state, out, value_bytes(call));
    return status;
}

typedef struct call_kind {
    rd_typed_distribution distribution;
    rd_dtype dtype;
} call_kind;

/* Apart from next, which then needs no stack frame. The call comes in pieces that fit registers. */
static RD_NOINLINE randd_status next_unfetched(randd_cursor *cursor, void *out,
                                               rd_typed_argument first, rd_typed_argument second,
                                               call_kind kind, rd_single_sampler *sampler)
{
    const rd_typed_call call = {kind.distribution, kind.dtype, {first, second}};
    if (out && !rd_forked_since(cursor->fork_stamp) &&
        !rd_prefetch_pays(&cursor->prefetch, &call) && cursor->single.leads &&
        sample(cursor, sampler, &call, out))
        return RANDD_OK;
    return next_slowly(cursor, sampler, out);
}

static inline __attribute__((always_inline)) randd_status
next(randd_cursor *cursor, rd_single_sampler *sampler, rd_typed_call call, void *out)
{
    if (!cursor)
        return RANDD_ERR_NO_MEMORY;
    if (RD_UNLIKELY(!rd_prefetch_has(&cursor->prefetch, &call) || !out ||
                    rd_forked_since(cursor->fork_stamp)))
        return next_unfetched(cursor, out, call.arguments[0], call.arguments[1],
                              (call_kind){call.distribution, call.dtype}, sampler);
    rd_prefetch_take(&cursor->prefetch, &cursor->state, out, value_bytes(&call));
    return RANDD_OK;
}

randd_status randd_next_u32(randd_cursor *cursor, uint32_t *out)
{
    return next(cursor, rd_single_u32, (rd_typed_call){RD_TYPED_BITS, RD_U32, {{0}}}, out);
}

randd_status randd_next_u64(randd_cursor *cursor, uint64_t *out)
{
    return next(cursor, rd_single_u64, (rd_typed_call){RD_TYPED_BITS, RD_U64, {{0}}}, out);
}

randd_status randd_next_uniform(randd_cursor *cursor, double low, double high, double *out)
{
    return next(cursor, rd_single_uniform,
                (rd_typed_call){RD_TYPED_UNIFORM, RD_F64, {{low}, {high}}}, out);
}

randd_status randd_next_normal(randd_cursor *cursor, double mean, double stddev, double *out)
{
    return next(cursor, rd_single_normal,
                (rd_typed_call){RD_TYPED_NORMAL, RD_F64, {{mean}, {stddev}}}, out);
}

randd_status randd_next_exponential(randd_cursor *cursor, double scale, double *out)
{
    return next(cursor, rd_single_exponential,
                (rd_typed_call){RD_TYPED_EXPONENTIAL, RD_F64, {{scale}}}, out);
}

randd_status randd_next_gamma(randd_cursor *cursor, double shape, double scale, double *out)
{
    return next(cursor, rd_single_gamma,
                (rd_typed_call){RD_TYPED_GAMMA, RD_F64, {{shape}, {scale}}}, out);
}

randd_status randd_next_integer(randd_cursor *cursor, int64_t low, int64_t high, int64_t *out)
{
    return next(cursor, rd_single_integer,
                (rd_typed_call){RD_TYPED_INTEGERS, RD_I64, {{.integer = low}, {.integer = high}}},
                out);
}

randd_status randd_next_poisson(randd_cursor *cursor, double lambda, int64_t *out)
{
    return next(cursor, rd_single_poisson, (rd_typed_call){RD_TYPED_POISSON, RD_I64, {{lambda}}},
                out);
}

randd_status randd_next_sphere(randd_cursor *cursor, double out[3])
{
    return next(cursor, rd_single_sphere, (rd_typed_call){RD_TYPED_SPHERE, RD_F64, {{0}}}, out);
}
