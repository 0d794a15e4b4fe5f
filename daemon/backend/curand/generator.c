#include "daemon/backend/curand/generator.h"

#include <math.h>

enum {
    ORDERING_PSEUDO_LEGACY = 103,
    RESULT_TYPE_ERROR = 103,
    /* cuRAND deals values to its threads in turn: to 4,096 of them (XORWOW) or 81,920 (MRG32k3a),
     * normals in pairs, or to 65,536 in fours (Philox). Its offset is a count of words only where
     * every thread has had as many turns, as at multiples of this. */
    FULL_ROUND = 5 << 18
};

typedef struct generator_type {
    int number;                /* curandRngType_t */
    uint32_t skip_multiple;    /* in values; 0: it cannot skip */
    uint32_t f64_offset;       /* what one f64 value adds to cuRAND's offset */
    uint32_t cpu_kib, gpu_kib; /* what one takes with cuRAND 10.4; Sobol's at its most dimensions */
} generator_type;

static const generator_type types[RD_ENGINE_COUNT] = {
    [RD_CURAND_DEFAULT] = {100, FULL_ROUND, 2, 256, 288},
    [RD_CURAND_XORWOW] = {101, FULL_ROUND, 2, 256, 288},
    [RD_CURAND_MRG32K3A] = {121, FULL_ROUND, 1, 4096, 4096},
    [RD_CURAND_MTGP32] = {141, 0, 0, 1024, 5376},
    [RD_CURAND_MT19937] = {142, 0, 0, 40960, 61440},
    [RD_CURAND_PHILOX] = {161, FULL_ROUND, 2, 4224, 4096},
    [RD_CURAND_SOBOL32] = {201, 1, 1, 4, 2560},
    [RD_CURAND_SCRAMBLED_SOBOL32] = {202, 1, 1, 4, 2560},
    [RD_CURAND_SOBOL64] = {203, 1, 1, 4, 10240},
    [RD_CURAND_SCRAMBLED_SOBOL64] = {204, 1, 1, 4, 10240},
};

static bool is_sobol(rd_engine_id engine)
{
    return !rd_engines[engine].seeded;
}

rd_curand_sequence rd_curand_sequence_of(const rd_plan *plan)
{
    return (rd_curand_sequence){
        .engine = plan->engine->id,
        .dtype = plan->dtype,
        .dims = plan->dims,
        .seed = plan->seed,
        .call = plan->constants.curand,
    };
}

bool rd_curand_can_skip(rd_engine_id engine)
{
    return types[engine].skip_multiple != 0;
}

uint64_t rd_curand_state_bytes(rd_engine_id engine, bool on_gpu)
{
    return (uint64_t)(on_gpu ? types[engine].gpu_kib : types[engine].cpu_kib) << 10;
}

unsigned rd_curand_granularity(rd_engine_id engine)
{
    return is_sobol(engine) ? 1 : 2;
}

uint64_t rd_curand_start_for(rd_engine_id engine, uint64_t value)
{
    return rd_curand_can_skip(engine) ? value - value % types[engine].skip_multiple : 0;
}

/* mean and stddev only scale what the generator gives, so a cursor may change them as it goes. */
static bool same_states(const rd_curand_sequence *a, const rd_curand_sequence *b)
{
    return a->engine == b->engine && a->dtype == b->dtype && a->dims == b->dims &&
           a->seed == b->seed && a->call.function == b->call.function &&
           a->call.legacy_ordering == b->call.legacy_ordering && a->call.lambda == b->call.lambda;
}

/* The sign of a zero can show in the values. */
static bool same_real(double a, double b)
{
    return a == b && !signbit(a) == !signbit(b);
}

uint64_t rd_curand_distance(const rd_curand_generator *generator,
                            const rd_curand_sequence *sequence, uint64_t value)
{
    if (!same_states(&generator->sequence, sequence))
        return RD_CURAND_UNREACHABLE;
    if (value >= generator->position)
        return value - generator->position;
    const rd_curand_call *last = &generator->sequence.call;
    bool is_spare = generator->has_spare && value == generator->position - 1 &&
                    same_real(last->mean, sequence->call.mean) &&
                    same_real(last->stddev, sequence->call.stddev);
    return is_spare ? 0 : RD_CURAND_UNREACHABLE;
}

static int configure(const rd_curand_api *api, const rd_curand_generator *generator)
{
    const rd_curand_sequence *sequence = &generator->sequence;
    rd_curand_handle *handle = generator->handle;
    int result = is_sobol(sequence->engine) ? api->set_dimensions(handle, sequence->dims)
                                            : api->set_seed(handle, sequence->seed);
    if (result == 0 && sequence->call.legacy_ordering)
        result = api->set_ordering(handle, ORDERING_PSEUDO_LEGACY);
    if (result == 0 && generator->position != 0) {
        uint64_t scale = sequence->dtype == RD_F64 ? types[sequence->engine].f64_offset : 1;
        result = api->set_offset(handle, generator->position * scale);
    }
    return result;
}

randd_status rd_curand_create(const rd_curand_api *api, bool on_gpu,
                              const rd_curand_sequence *sequence, uint64_t position,
                              rd_curand_generator *generator, rd_error *error)
{
    rd_curand_handle *handle = NULL;
    int result = (on_gpu ? api->create : api->create_host)(&handle, types[sequence->engine].number);
    if (result != 0)
        return rd_curand_check(result, "create a generator", error);
    generator->handle = handle;
    generator->sequence = *sequence;
    generator->position = position;
    return rd_curand_check(configure(api, generator), "configure a generator", error);
}

static int call_curand(const rd_curand_api *api, const rd_curand_generator *generator, void *out,
                       size_t elements)
{
    rd_curand_handle *handle = generator->handle;
    const rd_curand_call *call = &generator->sequence.call;
    rd_curand_function function = call->function;
    rd_dtype dtype = generator->sequence.dtype;
    if (function == RD_GENERATE_BITS && dtype == RD_U32)
        return api->bits_u32(handle, out, elements);
    if (function == RD_GENERATE_BITS && dtype == RD_U64)
        return api->bits_u64(handle, out, elements);
    if (function == RD_GENERATE_UNIFORM && dtype == RD_F32)
        return api->uniform_f32(handle, out, elements);
    if (function == RD_GENERATE_UNIFORM && dtype == RD_F64)
        return api->uniform_f64(handle, out, elements);
    if (function == RD_GENERATE_NORMAL && dtype == RD_F32)
        return api->normal_f32(handle, out, elements, (float)call->mean, (float)call->stddev);
    if (function == RD_GENERATE_NORMAL && dtype == RD_F64)
        return api->normal_f64(handle, out, elements, call->mean, call->stddev);
    if (function == RD_GENERATE_LOGNORMAL && dtype == RD_F32)
        return api->lognormal_f32(handle, out, elements, (float)call->mean, (float)call->stddev);
    if (function == RD_GENERATE_LOGNORMAL && dtype == RD_F64)
        return api->lognormal_f64(handle, out, elements, call->mean, call->stddev);
    if (function == RD_GENERATE_POISSON && (dtype == RD_I32 || dtype == RD_I64))
        return api->poisson(handle, out, elements, call->lambda);
    return RESULT_TYPE_ERROR;
}

randd_status rd_curand_generate(const rd_curand_api *api, rd_curand_generator *generator, void *out,
                                size_t count, rd_error *error)
{
    int result = call_curand(api, generator, out, count * generator->sequence.dims);
    generator->position += count;
    generator->has_spare = false;
    return rd_curand_check(result, "generate values", error);
}
