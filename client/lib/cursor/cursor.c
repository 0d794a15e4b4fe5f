/* The public calls on a cursor. Its bulk draws go through the client's public calls. */
#include "client/lib/cursor/cursor.h"

#include "client/lib/common/fork.h"
#include "client/lib/common/sized.h"
#include "client/lib/common/stream_name.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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
    copy->checkpoint.with_history = NULL;
    if (!cursor->state.history || (copy->state.history = rd_history_copy(cursor->state.history)))
        return copy;
    free(copy);
    return NULL;
}

void randd_cursor_close(randd_cursor *cursor)
{
    if (!cursor)
        return;
    if (cursor->owns_client)
        randd_close(cursor->client);
    rd_history_release(cursor->state.history);
    free(cursor->checkpoint.with_history);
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

randd_status rd_cursor_enter(randd_cursor *cursor)
{
    if (cursor && rd_forked_since(cursor->fork_stamp))
        return rd_fail(&cursor->error, RANDD_ERR_FORKED,
                       "this cursor was made before a fork, so it would repeat the parent's "
                       "values; give each child a stream of its own with randd_cursor_set_stream, "
                       "or open a new cursor on one");
    return check_setup(cursor);
}

/* The caller chose this state, so a forked child may use the cursor from now on. */
static void jump(randd_cursor *cursor, const rd_cursor_state *state)
{
    if (cursor->state.history)
        rd_history_release(cursor->state.history);
    cursor->state = *state;
    cursor->single.leads = false;
    cursor->single.serial = (rd_serial){0};
    rd_prefetch_drop(&cursor->prefetch);
    cursor->setup_error.status = RANDD_OK;
    cursor->fork_stamp = rd_fork_stamp();
}

rd_cursor_state rd_cursor_mark(randd_cursor *cursor)
{
    rd_single_settle(&cursor->single, &cursor->state);
    rd_history_retain(cursor->state.history);
    return cursor->state;
}

randd_status rd_cursor_rewind(randd_cursor *cursor, const rd_cursor_state *mark)
{
    rd_cursor_state state = *mark;
    /* The history has grown in place, and a transfer may still be reading it. */
    if (mark->history && !(state.history = rd_history_copy(mark->history)))
        return rd_fail(&cursor->error, RANDD_ERR_NO_MEMORY, "out of memory");
    uint64_t values = state.position.origin + state.position.offset;
    if (state.history && rd_cursor_state_record(&state, values, 0, &cursor->error) != RANDD_OK) {
        rd_history_release(state.history);
        return cursor->error.status;
    }
    jump(cursor, &state);
    return RANDD_OK;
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
        {"version", what->version != 0},  {"history", what->history != NULL},
    };
    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++)
        if (fields[i].set)
            return fields[i].name;
    return NULL;
}

/* Begins a call that takes a request with no address, and copies that. */
static randd_status enter_with(randd_cursor *cursor, const randd_request *what, randd_request *own)
{
    randd_status status = rd_cursor_enter(cursor);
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
        status = rd_cursor_require(cursor, located, "located");
    if (status != RANDD_OK)
        return status;
    if (own.history && what->size <= offsetof(randd_request, history))
        return rd_fail(&cursor->error, RANDD_ERR_UNSUPPORTED,
                       "after a change of run on %s a request needs a history, and this program's "
                       "randd_request has no such field: build it with a later randd.h",
                       own.engine);
    export_request(located, what->size, &own);
    return RANDD_OK;
}

randd_status rd_cursor_move_past(randd_cursor *cursor, const rd_plan *plan,
                                 const randd_reply *reply, uint64_t count)
{
    if (count == 0)
        return RANDD_OK;
    randd_status status =
        rd_cursor_state_move_past(&cursor->state, plan, reply, count, &cursor->error);
    if (status == RANDD_OK)
        rd_prefetch_stop(&cursor->prefetch);
    return status;
}

randd_status randd_cursor_advance(randd_cursor *cursor, const randd_request *located,
                                  const randd_reply *reply, uint64_t count)
{
    randd_status status = rd_cursor_enter(cursor);
    if (status != RANDD_OK)
        return status;
    rd_error *error = &cursor->error;
    randd_request own;
    rd_plan plan;
    if (rd_copy_request(&own, located, error) != RANDD_OK ||
        rd_plan_init(&plan, &own, error) != RANDD_OK)
        return error->status;
    if (count > plan.count)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "count %" PRIu64 " is more than the located request has in a row", count);
    /* An empty box has no values to deliver. */
    bool is_box = own.axes != 0;
    if (is_box && (count != 0 || plan.total == 0))
        count = plan.count;
    if (count > UINT64_MAX - plan.offset)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "count %" PRIu64 " would take the cursor to offset 2^64", count);
    if (count && !rd_cursor_state_leads_to(&cursor->state, &plan, count, is_box))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the request is not the cursor's next, or the cursor is already past these "
                       "values; count is of all that were delivered since randd_cursor_locate");
    return rd_cursor_move_past(cursor, &plan, reply, count);
}

randd_status randd_cursor_seek(randd_cursor *cursor, const randd_request *what, uint64_t origin,
                               uint64_t offset)
{
    randd_request own;
    randd_status status = what ? enter_with(cursor, what, &own) : rd_cursor_enter(cursor);
    if (status == RANDD_OK)
        status = rd_cursor_state_seek(&cursor->state, what ? &own : NULL,
                                      (rd_position){origin, offset}, &cursor->error);
    if (status == RANDD_OK)
        rd_prefetch_stop(&cursor->prefetch);
    return status;
}

randd_status randd_cursor_get_rng(randd_cursor *cursor, randd_rng *rng)
{
    randd_status status = rd_cursor_enter(cursor);
    if (status == RANDD_OK)
        status = rd_cursor_require(cursor, rng, "rng");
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
    if (rd_cursor_require(cursor, rng, "rng") != RANDD_OK)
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

/* With no cuda_stream, `out` is the host's memory. */
static randd_status draw(randd_cursor *cursor, const randd_request *what, void *out,
                         size_t capacity, void *const *cuda_stream)
{
    randd_request located;
    rd_plan plan;
    randd_status status = locate(cursor, what, &located, &plan);
    if (status != RANDD_OK)
        return status;
    if (!cursor->client)
        cursor->client = randd_open("local", NULL);
    status = cuda_stream ? randd_cuda_fill(cursor->client, &located, out, capacity, *cuda_stream)
                         : randd_fill(cursor->client, &located, out, capacity);
    if (status != RANDD_OK)
        return rd_fail(&cursor->error, status, "%s", randd_message(cursor->client));
    return rd_cursor_move_past(cursor, &plan, randd_last_reply(cursor->client), located.count);
}

randd_status randd_draw(randd_cursor *cursor, const randd_request *what, void *out, size_t capacity)
{
    return draw(cursor, what, out, capacity, NULL);
}

randd_status randd_cuda_draw(randd_cursor *cursor, const randd_request *what, void *out,
                             size_t capacity, void *cuda_stream)
{
    return draw(cursor, what, out, capacity, &cuda_stream);
}

randd_status randd_checkpoint(randd_cursor *cursor, const char **checkpoint)
{
    if (checkpoint)
        *checkpoint = NULL;
    randd_status status = rd_cursor_enter(cursor);
    if (status == RANDD_OK)
        status = rd_cursor_require(cursor, checkpoint, "checkpoint");
    if (status != RANDD_OK)
        return status;
    rd_checkpoint *written = &cursor->checkpoint;
    status = rd_checkpoint_write(&cursor->state, written, &cursor->error);
    if (status == RANDD_OK)
        *checkpoint = written->with_history ? written->with_history : written->brief;
    return status;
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
