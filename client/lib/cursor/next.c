/* The calls that give one value. */
#include "client/lib/common/fork.h"
#include "client/lib/cursor/cursor.h"
#include "core/fp_mode.h"

#include <string.h>

static inline void take(randd_cursor *cursor, size_t bytes, void *out)
{
    const unsigned char *value = cursor->ahead.next;
    cursor->ahead.next += bytes;
    cursor->place.position.offset++;
    memcpy(out, value, bytes);
}

static RD_NOINLINE randd_status make_ready(randd_cursor *cursor, const rd_typed_call *call,
                                           const void *out)
{
    randd_status status = rd_cursor_enter(cursor);
    if (status == RANDD_OK)
        status = rd_cursor_require(cursor, out, "out");
    if (status == RANDD_OK)
        status = rd_ahead_start(&cursor->ahead, &cursor->place, call, &cursor->error);
    return status;
}

static inline __attribute__((always_inline)) randd_status next(randd_cursor *cursor,
                                                               rd_typed_call call, void *out)
{
    if (!cursor)
        return RANDD_ERR_NO_MEMORY;
    if (!out || !rd_ahead_has(&cursor->ahead, &call) || rd_forked_since(cursor->fork_stamp)) {
        /* A copy, so that the quick path keeps the call in registers. */
        const rd_typed_call copy = call;
        randd_status status = make_ready(cursor, &copy, out);
        if (status != RANDD_OK)
            return status;
    }
    take(cursor, rd_dtype_bytes(call.dtype), out);
    return RANDD_OK;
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
