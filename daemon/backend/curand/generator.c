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
    bool normals_in_pairs;
} generator_type;

static const generator_type types[RD_ENGINE_COUNT] = {
    [RD_CURAND_DEFAULT] = {100, FULL_ROUND, 2, 256, 288, true},
    [RD_CURAND_XORWOW] = {101, FULL_ROUND, 2, 256, 288, true},
    [RD_CURAND_MRG32K3A] = {121, FULL_ROUND, 1, 4096, 4096, true},
    [RD_CURAND_MTGP32] = {141, 0, 0, 1024, 5376, false},
    [RD_CURAND_MT19937] = {142, 0, 0, 40960, 61440, false},
    [RD_CURAND_PHILOX] = {161, FULL_ROUND, 2, 4224, 4096, false},
    [RD_CURAND_SOBOL32] = {201, 1, 1, 4, 2560, false},
    [RD_CURAND_SCRAMBLED_SOBOL32] = {202, 1, 1, 4, 2560, false},
    [RD_CURAND_SOBOL64] = {203, 1, 1, 4, 10240, false},
    [RD_CURAND_SCRAMBLED_SOBOL64] = {204, 1, 1, 4, 10240, false},
};

static bool is_sobol(rd_engine_id engine)
{
    return !rd_engines[engine].seeded;
}

rd_curand_sequence rd_curand_sequence_of(const rd_plan *plan)
{
    const rd_curand_call *call = &plan->constants.curand;
    rd_curand_sequence sequence = {
        .settings = {plan->engine->id, plan->dims, plan->seed, call->legacy_ordering},
        .history = plan->history,
        .origin = plan->origin,
        .kind = rd_curand_kind_of(plan->engine->id, call, plan->dtype),
        .call = *call,
    };
    if (plan->origin != 0)
        rd_history_digest(plan->history, plan->origin, &sequence.origin_digest);
    return sequence;
}

bool rd_curand_can_skip(const rd_curand_sequence *sequence)
{
    return types[sequence->settings.engine].skip_multiple != 0 && sequence->origin == 0;
}

uint64_t rd_curand_state_bytes(rd_engine_id engine, bool on_gpu)
{
    return (uint64_t)(on_gpu ? types[engine].gpu_kib : types[engine].cpu_kib) << 10;
}

bool rd_curand_makes_pairs(rd_engine_id engine, rd_curand_kind kind)
{
    return types[engine].normals_in_pairs && kind >= RD_KIND_NORMAL_F32 &&
           kind <= RD_KIND_LOGNORMAL_F64;
}

static bool same_settings(const rd_curand_settings *a, const rd_curand_settings *b)
{
    return a->engine == b->engine && a->dims == b->dims && a->seed == b->seed &&
           a->legacy_ordering == b->legacy_ordering;
}

/* The sign of a zero can show in the values. */
static bool same_real(double a, double b)
{
    return a == b && !signbit(a) == !signbit(b);
}

/* Parameters change no state, except as the kinds tell, so a cursor may change them as it goes. */
static bool is_on_the_way(const rd_curand_generator *generator, const rd_curand_sequence *sequence)
{
    uint64_t position = generator->position, digest;
    if (position >= sequence->origin)
        return generator->digest == rd_digest_extend(sequence->origin_digest, sequence->kind,
                                                     position - sequence->origin);
    return rd_history_digest(sequence->history, position, &digest) && generator->digest == digest;
}

uint64_t rd_curand_distance(const rd_curand_generator *generator,
                            const rd_curand_sequence *sequence, uint64_t value)
{
    if (!same_settings(&generator->settings, &sequence->settings) || value < generator->position ||
        !is_on_the_way(generator, sequence))
        return RD_CURAND_UNREACHABLE;
    if (value == generator->position && generator->spare.kind == sequence->kind &&
        !(same_real(generator->spare.mean, sequence->call.mean) &&
          same_real(generator->spare.stddev, sequence->call.stddev)))
        return RD_CURAND_UNREACHABLE;
    return value - generator->position;
}

static bool is_f64(rd_curand_kind kind)
{
    return kind == RD_KIND_UNIFORM_F64 || kind == RD_KIND_NORMAL_F64 ||
           kind == RD_KIND_LOGNORMAL_F64;
}

static int configure(const rd_curand_api *api, const rd_curand_generator *generator,
                     rd_curand_kind kind)
{
    const rd_curand_settings *settings = &generator->settings;
    rd_curand_handle *handle = generator->handle;
    int result = is_sobol(settings->engine) ? api->set_dimensions(handle, settings->dims)
                                            : api->set_seed(handle, settings->seed);
    if (result == 0 && settings->legacy_ordering)
        result = api->set_ordering(handle, ORDERING_PSEUDO_LEGACY);
    if (result == 0 && generator->position != 0) {
        uint64_t scale = is_f64(kind) ? types[settings->engine].f64_offset : 1;
        result = api->set_offset(handle, generator->position * scale);
    }
    return result;
}

randd_status rd_curand_create(const rd_curand_api *api, bool on_gpu,
                              const rd_curand_sequence *sequence, uint64_t value,
                              rd_curand_generator *generator, rd_error *error)
{
    const generator_type *type = &types[sequence->settings.engine];
    rd_curand_handle *handle = NULL;
    int result = (on_gpu ? api->create : api->create_host)(&handle, type->number);
    if (result != 0)
        return rd_curand_check(result, "create a generator", error);
    generator->handle = handle;
    generator->position = rd_curand_can_skip(sequence) ? value - value % type->skip_multiple : 0;
    generator->digest = rd_digest_extend(0, sequence->kind, generator->position);
    return rd_curand_check(configure(api, generator, sequence->kind), "configure a generator",
                           error);
}

static int call_curand(const rd_curand_api *api, const rd_curand_generator *generator,
                       rd_curand_kind kind, const rd_curand_call *call, void *out, size_t elements)
{
    rd_curand_handle *handle = generator->handle;
    rd_engine_id engine = generator->settings.engine;
    switch (kind) {
    case RD_KIND_BITS:
        return engine == RD_CURAND_SOBOL64 || engine == RD_CURAND_SCRAMBLED_SOBOL64
                   ? api->bits_u64(handle, out, elements)
                   : api->bits_u32(handle, out, elements);
    case RD_KIND_UNIFORM_F32:
        return api->uniform_f32(handle, out, elements);
    case RD_KIND_UNIFORM_F64:
        return api->uniform_f64(handle, out, elements);
    case RD_KIND_NORMAL_F32:
        return api->normal_f32(handle, out, elements, (float)call->mean, (float)call->stddev);
    case RD_KIND_NORMAL_F64:
        return api->normal_f64(handle, out, elements, call->mean, call->stddev);
    case RD_KIND_LOGNORMAL_F32:
        return api->lognormal_f32(handle, out, elements, (float)call->mean, (float)call->stddev);
    case RD_KIND_LOGNORMAL_F64:
        return api->lognormal_f64(handle, out, elements, call->mean, call->stddev);
    case RD_KIND_POISSON:
    case RD_KIND_LARGE_POISSON:
        return api->poisson(handle, out, elements, call->lambda);
    case RD_NO_KIND:
        break;
    }
    return RESULT_TYPE_ERROR;
}

randd_status rd_curand_generate(const rd_curand_api *api, const rd_curand_generator *generator,
                                rd_curand_kind kind, const rd_curand_call *call, void *out,
                                size_t count, rd_error *error)
{
    int result = call_curand(api, generator, kind, call, out, count * generator->settings.dims);
    return rd_curand_check(result, "generate values", error);
}
