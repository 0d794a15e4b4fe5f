/* A cursor's life, and its bulk draws. */
#include "client/lib/cursor/cursor.h"

#include "client/lib/common/fork.h"
#include "client/lib/common/sized.h"
#include "client/lib/common/stream_name.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static randd_status apply_options(rd_cursor_place *place, const randd_cursor_options *given,
                                  rd_error *error)
{
    randd_cursor_options options;
    if (RD_COPY_SIZED(randd_cursor_options, flags, &options, given, error) != RANDD_OK)
        return error->status;
    if (options.flags & ~(uint32_t)RANDD_SEED_GIVEN)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "a cursor's flags are 0x%" PRIx32 "; it takes only RANDD_SEED_GIVEN",
                       options.flags);
    *place = (rd_cursor_place){.version = options.version ? options.version : 1,
                               .seed = options.seed,
                               .stream = options.stream,
                               .position.origin = options.origin};
    if (rd_engine_require(options.engine, &place->engine, error) != RANDD_OK ||
        rd_add_stream_name(options.engine, options.stream_name, &place->name_hash, error) !=
            RANDD_OK)
        return error->status;
    return rd_cursor_place_check(place, options.flags, error);
}

randd_cursor *randd_cursor_open(randd_client *client, const randd_cursor_options *options)
{
    randd_cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor)
        return NULL;
    cursor->client = client;
    cursor->owns_client = !client;
    cursor->fork_stamp = rd_fork_stamp();
    if (apply_options(&cursor->place, options, &cursor->setup_error) == RANDD_ERR_NO_MEMORY) {
        free(cursor);
        return NULL;
    }
    return cursor;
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

static randd_status check_setup(randd_cursor *cursor)
{
    if (!cursor)
        return RANDD_ERR_NO_MEMORY;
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

void rd_cursor_jump(randd_cursor *cursor, const rd_cursor_place *place)
{
    cursor->place = *place;
    rd_ahead_drop(&cursor->ahead);
    cursor->setup_error.status = RANDD_OK;
    cursor->fork_stamp = rd_fork_stamp();
}

randd_status randd_cursor_set_stream(randd_cursor *cursor, uint64_t stream)
{
    randd_status status = check_setup(cursor);
    if (status != RANDD_OK)
        return status;
    const rd_cursor_place *now = &cursor->place;
    const rd_cursor_place start = {.engine = now->engine,
                                   .version = now->version,
                                   .seed = now->seed,
                                   .name_hash = now->name_hash,
                                   .stream = stream};
    status = rd_cursor_place_check(&start, 0, &cursor->error);
    if (status == RANDD_OK)
        rd_cursor_jump(cursor, &start);
    return status;
}

/* size is that of the caller's struct, which may be a later release's. */
static void give_request(randd_request *given, size_t size, randd_request *own)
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
    rd_cursor_place_address(&cursor->place, &own);
    const rd_run *run = &cursor->place.run;
    if (run->distribution) {
        own.distribution = run->distribution->name;
        own.dtype = rd_dtype_name(run->dtype);
    }
    give_request(place, place->size, &own);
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

static randd_status locate(randd_cursor *cursor, const randd_request *what, randd_request *located,
                           rd_plan *plan)
{
    randd_status status = rd_cursor_enter(cursor);
    if (status != RANDD_OK)
        return status;
    rd_error *error = &cursor->error;
    status = rd_copy_request(located, what, error);
    if (status != RANDD_OK)
        return status;
    const char *field = address_field_set_in(located);
    if (field)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the draw sets %s, which is the cursor's to give; leave it zero", field);
    return rd_cursor_place_locate(&cursor->place, located, plan, error);
}

randd_status randd_cursor_locate(randd_cursor *cursor, const randd_request *what,
                                 randd_request *located)
{
    randd_request own;
    rd_plan plan;
    randd_status status = locate(cursor, what, &own, &plan);
    if (status == RANDD_OK)
        status = rd_cursor_require(cursor, located, "located");
    if (status == RANDD_OK)
        give_request(located, what->size, &own);
    return status;
}

static randd_status pass(randd_cursor *cursor, const rd_plan *plan, const randd_reply *reply,
                         uint64_t count)
{
    rd_cursor_place *place = &cursor->place;
    if (count == 0)
        return RANDD_OK;
    randd_status status = place->engine->portable || place->run.distribution
                              ? rd_source_check(&place->source, reply, &cursor->error)
                              : rd_source_of(reply, &place->source, &cursor->error);
    if (status != RANDD_OK)
        return status;
    place->run = rd_run_of(plan);
    place->position = (rd_position){plan->origin, plan->offset + count};
    rd_ahead_stop(&cursor->ahead);
    return RANDD_OK;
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
    if (count > plan.count || count > UINT64_MAX - plan.offset)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "count %" PRIu64 " is more than the located request has in a row", count);
    if (count && !rd_cursor_place_leads_to(&cursor->place, &plan, count))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the request is not the cursor's next, or the cursor is already past these "
                       "values; count is of all that were delivered since randd_cursor_locate");
    return pass(cursor, &plan, reply, count);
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
    return pass(cursor, &plan, randd_last_reply(cursor->client), located.count);
}
