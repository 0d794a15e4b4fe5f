/* The calls that are named for a distribution: the bulk draws, and the randd_next_ calls. */
#include "client/lib/common/fork.h"
#include "client/lib/cursor/cursor.h"
#include "core/fp_mode.h"

/* cuRAND's uniforms have no bounds to set, so the call may only name the ones that they have. */
static randd_status drop_curand_bounds(randd_cursor *cursor, const rd_typed_call *call,
                                       randd_request *what)
{
    randd_status status = rd_cursor_enter(cursor);
    if (status != RANDD_OK || cursor->state.engine->portable)
        return status;
    /* By its bits, since the caller's mode may take a denormal for zero. */
    if ((call->arguments[0].integer & INT64_MAX) != 0 || call->arguments[1].real != 1)
        return rd_fail(&cursor->error, RANDD_ERR_INVALID,
                       "uniform: engine %s gives cuRAND's own values, in (0, 1], so low must be 0 "
                       "and high must be 1; scale them yourself, or use the default engine",
                       cursor->state.engine->name);
    what->param_count = 0;
    return RANDD_OK;
}

static randd_status draw(randd_cursor *cursor, rd_typed_call call, void *out, size_t count)
{
    randd_param params[2];
    randd_request what = rd_typed_request(&call, count, params);
    randd_status status =
        call.distribution == RD_TYPED_UNIFORM ? drop_curand_bounds(cursor, &call, &what) : RANDD_OK;
    if (status != RANDD_OK)
        return status;
    /* If this wraps, the count is refused. */
    return randd_draw(cursor, &what, out, count * rd_dtype_bytes(call.dtype));
}

randd_status randd_bits_u32(randd_cursor *cursor, uint32_t *out, size_t count)
{
    return draw(cursor, (rd_typed_call){RD_TYPED_BITS, RD_U32, {{0}}}, out, count);
}

randd_status randd_bits_u64(randd_cursor *cursor, uint64_t *out, size_t count)
{
    return draw(cursor, (rd_typed_call){RD_TYPED_BITS, RD_U64, {{0}}}, out, count);
}

randd_status randd_uniform_f32(randd_cursor *cursor, double low, double high, float *out,
                               size_t count)
{
    return draw(cursor, (rd_typed_call){RD_TYPED_UNIFORM, RD_F32, {{low}, {high}}}, out, count);
}

randd_status randd_uniform_f64(randd_cursor *cursor, double low, double high, double *out,
                               size_t count)
{
    return draw(cursor, (rd_typed_call){RD_TYPED_UNIFORM, RD_F64, {{low}, {high}}}, out, count);
}

randd_status randd_normal_f32(randd_cursor *cursor, double mean, double stddev, float *out,
                              size_t count)
{
    return draw(cursor, (rd_typed_call){RD_TYPED_NORMAL, RD_F32, {{mean}, {stddev}}}, out, count);
}

randd_status randd_normal_f64(randd_cursor *cursor, double mean, double stddev, double *out,
                              size_t count)
{
    return draw(cursor, (rd_typed_call){RD_TYPED_NORMAL, RD_F64, {{mean}, {stddev}}}, out, count);
}

randd_status randd_exponential_f32(randd_cursor *cursor, double scale, float *out, size_t count)
{
    return draw(cursor, (rd_typed_call){RD_TYPED_EXPONENTIAL, RD_F32, {{scale}}}, out, count);
}

randd_status randd_exponential_f64(randd_cursor *cursor, double scale, double *out, size_t count)
{
    return draw(cursor, (rd_typed_call){RD_TYPED_EXPONENTIAL, RD_F64, {{scale}}}, out, count);
}

randd_status randd_gamma_f32(randd_cursor *cursor, double shape, double scale, float *out,
                             size_t count)
{
    return draw(cursor, (rd_typed_call){RD_TYPED_GAMMA, RD_F32, {{shape}, {scale}}}, out, count);
}

randd_status randd_gamma_f64(randd_cursor *cursor, double shape, double scale, double *out,
                             size_t count)
{
    return draw(cursor, (rd_typed_call){RD_TYPED_GAMMA, RD_F64, {{shape}, {scale}}}, out, count);
}

randd_status randd_integers_i64(randd_cursor *cursor, int64_t low, int64_t high, int64_t *out,
                                size_t count)
{
    return draw(cursor,
                (rd_typed_call){RD_TYPED_INTEGERS, RD_I64, {{.integer = low}, {.integer = high}}},
                out, count);
}

randd_status randd_poisson_i64(randd_cursor *cursor, double lambda, int64_t *out, size_t count)
{
    return draw(cursor, (rd_typed_call){RD_TYPED_POISSON, RD_I64, {{lambda}}}, out, count);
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
    randd_status status = rd_cursor_enter(cursor);
    if (status == RANDD_OK)
        status = rd_cursor_require(cursor, out, "out");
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

randd_status rd_next(randd_cursor *cursor, const rd_typed_call *call, void *out)
{
    static rd_single_sampler *const samplers[] = {
        [RD_TYPED_BITS] = rd_single_u64,       [RD_TYPED_UNIFORM] = rd_single_uniform,
        [RD_TYPED_NORMAL] = rd_single_normal,  [RD_TYPED_EXPONENTIAL] = rd_single_exponential,
        [RD_TYPED_GAMMA] = rd_single_gamma,    [RD_TYPED_INTEGERS] = rd_single_integer,
        [RD_TYPED_POISSON] = rd_single_poisson};
    return next(cursor, samplers[call->distribution], *call, out);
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
