#include "client/lib/cursor/typed.h"

static const struct {
    const char *name;
    const char *parameters[2];
} distributions[] = {
    [RD_TYPED_BITS] = {"bits", {NULL}},
    [RD_TYPED_UNIFORM] = {"uniform", {"low", "high"}},
    [RD_TYPED_NORMAL] = {"normal", {"mean", "stddev"}},
    [RD_TYPED_EXPONENTIAL] = {"exponential", {"scale"}},
    [RD_TYPED_GAMMA] = {"gamma", {"shape", "scale"}},
    [RD_TYPED_INTEGERS] = {"integers", {"low", "high"}},
    [RD_TYPED_POISSON] = {"poisson", {"lambda"}},
    [RD_TYPED_SPHERE] = {"sphere", {NULL}},
};

randd_request rd_typed_request(const rd_typed_call *call, size_t count, randd_param params[2])
{
    const char *const *names = distributions[call->distribution].parameters;
    size_t given = 0;
    for (; given < 2 && names[given]; given++)
        params[given] = call->distribution == RD_TYPED_INTEGERS
                            ? randd_param_int(names[given], call->arguments[given].integer)
                            : randd_param_real(names[given], call->arguments[given].real);
    return (randd_request){.size = sizeof(randd_request),
                           .distribution = distributions[call->distribution].name,
                           .dtype = rd_dtype_name(call->dtype),
                           .params = params,
                           .param_count = given,
                           .count = count};
}

static randd_status draw(randd_cursor *cursor, rd_typed_call call, void *out, size_t count)
{
    randd_param params[2];
    randd_request what = rd_typed_request(&call, count, params);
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
