/* One value at a time. Values are made a tile ahead, by the code that makes them in bulk. The tile
 * grows while the same call is repeated, so a caller who varies it pays for no unused values. */
#include "client/lib/cursor/cursor.h"
#include "client/lib/cursor/typed.h"
#include "client/lib/fork.h"
#include "core/fp_mode.h"

#include <string.h>

enum {
    FIRST_TILE_VALUES = 16,
    TILE_GROWTH = 4,
    MOST_WORDS_PER_VALUE = 4
};

static inline int call_id(const rd_typed_call *call)
{
    return (int)call->distribution * RD_DTYPE_END + (int)call->dtype;
}

/* By bits, which neither a NaN nor the caller's denormals-are-zero mode can confuse. */
static inline bool is_made_for(const rd_ahead *ahead, const rd_typed_call *call)
{
    return ahead->call == call_id(call) && ahead->arguments[0] == call->arguments[0].integer &&
           ahead->arguments[1] == call->arguments[1].integer;
}

/* Fills the tile with whole draws, from the one that holds the plan's first value. */
static randd_status fill_tile(randd_cursor *cursor, rd_plan *plan, uint32_t wanted)
{
    rd_ahead *ahead = &cursor->ahead;
    uint32_t skipped = (uint32_t)(plan->offset % plan->values_per_draw);
    uint64_t first = plan->offset - skipped;
    uint32_t values = wanted < plan->values_per_draw ? plan->values_per_draw : wanted;
    if (values - 1 > plan->last_value - first)
        values = (uint32_t)(plan->last_value - first) + 1;
    ahead->next = skipped;
    /* A place cannot stand past the value at offset 2^64 - 1. */
    ahead->end = values - (values > UINT64_MAX - first);

    if (plan->engine->id == RD_PHILOX) {
        plan->offset = first;
        plan->total = plan->count = values;
        return rd_generate(plan, cursor->isa, 0, values, ahead->values, &cursor->error);
    }
    uint32_t words[RD_AHEAD_VALUES * MOST_WORDS_PER_VALUE];
    size_t draws = values / plan->values_per_draw;
    rd_serial_read(&cursor->serial, plan,
                   plan->origin + first / plan->values_per_draw * plan->words_per_draw,
                   draws * plan->words_per_draw, words);
    return rd_generate_from_words(plan, cursor->isa, words, draws, ahead->values, &cursor->error);
}

static inline void take(randd_cursor *cursor, size_t bytes, void *out)
{
    const unsigned char *value = cursor->ahead.values + cursor->ahead.next++ * bytes;
    cursor->place.offset++;
    memcpy(out, value, bytes);
}

static randd_status choose_isa(randd_cursor *cursor)
{
    rd_isa isa = cursor->isa;
    if (isa == RD_ISA_COUNT && rd_isa_choose(&isa, &cursor->error) != RANDD_OK)
        return cursor->error.status;
    cursor->isa = isa;
    return RANDD_OK;
}

static RD_NOINLINE randd_status refill_and_take(randd_cursor *cursor, const rd_typed_call *call,
                                                void *out)
{
    randd_status status = rd_cursor_enter(cursor);
    if (status != RANDD_OK)
        return status;
    rd_error *error = &cursor->error;
    if (!cursor->place.engine->portable)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "engine %s needs a daemon, so it has only the bulk calls",
                       cursor->place.engine->name);
    randd_param params[2];
    randd_request request = rd_typed_request(call, 1, params);
    rd_plan plan;
    if (rd_cursor_require(cursor, out, "out") != RANDD_OK || choose_isa(cursor) != RANDD_OK ||
        rd_place_locate(&cursor->place, &request, &plan, error) != RANDD_OK)
        return error->status;

    rd_ahead *ahead = &cursor->ahead;
    uint32_t wanted = 1;
    if (is_made_for(ahead, call))
        wanted = ahead->end < FIRST_TILE_VALUES ? FIRST_TILE_VALUES : ahead->end * TILE_GROWTH;
    ahead->call = 0;
    status = fill_tile(cursor, &plan, wanted < RD_AHEAD_VALUES ? wanted : RD_AHEAD_VALUES);
    if (status != RANDD_OK)
        return status;
    ahead->call = call_id(call);
    memcpy(ahead->arguments, call->arguments, sizeof ahead->arguments);
    rd_place_move(&cursor->place, &plan, request.offset);
    take(cursor, plan.value_bytes, out);
    return RANDD_OK;
}

static inline __attribute__((always_inline)) randd_status next(randd_cursor *cursor,
                                                               rd_typed_call call, void *out)
{
    if (cursor && out && is_made_for(&cursor->ahead, &call) &&
        cursor->ahead.next < cursor->ahead.end && !rd_forked_since(cursor->fork_stamp)) {
        take(cursor, rd_dtype_bytes(call.dtype), out);
        return RANDD_OK;
    }
    /* A copy, so that the path above keeps the call in registers. */
    const rd_typed_call copy = call;
    return refill_and_take(cursor, &copy, out);
}

randd_status randd_next_u32(randd_cursor *cursor, uint32_t *out)
{
    return next(cursor, (rd_typed_call){RD_TYPED_BITS, RD_U32, {{0}}}, out);
}

randd_status randd_next_u64(randd_cursor *cursor, uint64_t *out)
{
    return next(cursor, (rd_typed_call){RD_TYPED_BITS, RD_U64, {{0}}}, out);
}

randd_status randd_next_uniform(randd_cursor *cursor, double low, double high, double *out)
{
    return next(cursor, (rd_typed_call){RD_TYPED_UNIFORM, RD_F64, {{low}, {high}}}, out);
}

randd_status randd_next_normal(randd_cursor *cursor, double mean, double stddev, double *out)
{
    return next(cursor, (rd_typed_call){RD_TYPED_NORMAL, RD_F64, {{mean}, {stddev}}}, out);
}

randd_status randd_next_exponential(randd_cursor *cursor, double scale, double *out)
{
    return next(cursor, (rd_typed_call){RD_TYPED_EXPONENTIAL, RD_F64, {{scale}}}, out);
}

randd_status randd_next_gamma(randd_cursor *cursor, double shape, double scale, double *out)
{
    return next(cursor, (rd_typed_call){RD_TYPED_GAMMA, RD_F64, {{shape}, {scale}}}, out);
}

randd_status randd_next_integer(randd_cursor *cursor, int64_t low, int64_t high, int64_t *out)
{
    return next(cursor,
                (rd_typed_call){RD_TYPED_INTEGERS, RD_I64, {{.integer = low}, {.integer = high}}},
                out);
}

randd_status randd_next_poisson(randd_cursor *cursor, double lambda, int64_t *out)
{
    return next(cursor, (rd_typed_call){RD_TYPED_POISSON, RD_I64, {{lambda}}}, out);
}
