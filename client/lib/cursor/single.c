#include "client/lib/cursor/single.h"

#include <randd/sample.h>

static rd_quad read_quad(void *self, uint64_t word)
{
    rd_single *single = self;
    rd_quad quad;
    rd_serial_read(&single->serial, single->engine, single->rng.seed, single->rng.stream, word, 4,
                   quad.w);
    return quad;
}

RD_INLINE const rd_quad_source *source_of(rd_single *single, rd_quad_source *source)
{
    if (!RD_UNLIKELY(single->engine->serial))
        return NULL;
    *source = (rd_quad_source){read_quad, single, single->engine->coarse};
    return source;
}

#define SOURCE source_of(single, &(rd_quad_source){0})

bool rd_single_lead(rd_single *single, const rd_cursor_state *state)
{
    if (!state->engine->portable || state->engine->quasi || rd_run_is_bulk_only(&state->run))
        return false;
    single->engine = state->engine;
    single->rng = randd_rng_make(state->seed, state->name_hash + state->stream);
    rd_error unused;
    single->leads = rd_rng_of_state(state, SOURCE, &single->rng, &unused) == RANDD_OK &&
                    !(single->rng.skew & RD_NEAR_END);
    return single->leads;
}

void rd_single_settle(rd_single *single, rd_cursor_state *state)
{
    if (single->leads)
        rd_state_follow_rng(state, &single->rng);
    single->leads = false;
}

RD_INLINE bool deliver(rd_dtype dtype, rd_result result, void *out)
{
    if (result.accepted)
        rd_store(dtype, result, 1, out);
    return result.accepted;
}

bool rd_single_u32(rd_single *single, rd_typed_argument first, rd_typed_argument second, void *out)
{
    (void)first, (void)second;
    rd_call call;
    return deliver(RD_U32, rd_bits_next(&single->rng, rd_bits_call(&call, RD_U32), SOURCE), out);
}

bool rd_single_u64(rd_single *single, rd_typed_argument first, rd_typed_argument second, void *out)
{
    (void)first, (void)second;
    rd_call call;
    return deliver(RD_U64, rd_bits_next(&single->rng, rd_bits_call(&call, RD_U64), SOURCE), out);
}

bool rd_single_uniform(rd_single *single, rd_typed_argument first, rd_typed_argument second,
                       void *out)
{
    rd_call call;
    rd_uniform_call(&call, RD_F64, first.real, second.real);
    return deliver(RD_F64, rd_uniform_next(&single->rng, &call, SOURCE), out);
}

bool rd_single_normal(rd_single *single, rd_typed_argument first, rd_typed_argument second,
                      void *out)
{
    rd_call call;
    rd_normal_call(&call, RD_F64, first.real, second.real);
    return deliver(RD_F64, rd_normal_next(&single->rng, &call, SOURCE), out);
}

bool rd_single_exponential(rd_single *single, rd_typed_argument first, rd_typed_argument second,
                           void *out)
{
    (void)second;
    rd_call call;
    rd_exponential_call(&call, RD_F64, first.real);
    return deliver(RD_F64, rd_exponential_next(&single->rng, &call, SOURCE), out);
}

bool rd_single_gamma(rd_single *single, rd_typed_argument first, rd_typed_argument second,
                     void *out)
{
    rd_call call;
    rd_gamma_call(&call, RD_F64, first.real, second.real);
    return deliver(RD_F64, rd_gamma_next(&single->rng, &call, SOURCE), out);
}

bool rd_single_integer(rd_single *single, rd_typed_argument first, rd_typed_argument second,
                       void *out)
{
    rd_call call;
    rd_integers_call(&call, RD_I64, (uint64_t)first.integer, (uint64_t)second.integer);
    return deliver(RD_I64, rd_integers_next(&single->rng, &call, SOURCE), out);
}

bool rd_single_poisson(rd_single *single, rd_typed_argument first, rd_typed_argument second,
                       void *out)
{
    (void)second;
    rd_call call;
    rd_poisson_call(&call, RD_I64, first.real);
    return deliver(RD_I64, rd_poisson_next(&single->rng, &call, SOURCE), out);
}

bool rd_single_sphere(rd_single *single, rd_typed_argument first, rd_typed_argument second,
                      void *out)
{
    (void)first, (void)second;
    rd_draw draw;
    if (!rd_rng_take(&single->rng, rd_sphere_shape(RD_F64, 3), NULL, 0, SOURCE, &draw))
        return false;
    rd_sphere_write(&draw, RD_F64, 3, out);
    return true;
}
