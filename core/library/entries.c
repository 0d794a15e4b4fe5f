#include "core/library/entries.h"

#include <math.h>
#include <string.h>

#define PSEUDO                                                             \
    (RD_ENGINE_BIT(RD_CURAND_DEFAULT) | RD_ENGINE_BIT(RD_CURAND_XORWOW) |  \
     RD_ENGINE_BIT(RD_CURAND_MRG32K3A) | RD_ENGINE_BIT(RD_CURAND_MTGP32) | \
     RD_ENGINE_BIT(RD_CURAND_MT19937) | RD_ENGINE_BIT(RD_CURAND_PHILOX))
#define SOBOL32 (RD_ENGINE_BIT(RD_CURAND_SOBOL32) | RD_ENGINE_BIT(RD_CURAND_SCRAMBLED_SOBOL32))
#define SOBOL64 (RD_ENGINE_BIT(RD_CURAND_SOBOL64) | RD_ENGINE_BIT(RD_CURAND_SCRAMBLED_SOBOL64))

/* Keeps cuRAND's own 64-bit offset, which counts up to two words a value, from wrapping. */
#define LAST_VALUE ((UINT64_C(1) << 62) - 1)

static size_t parameter_index(const rd_plan *plan, const char *name)
{
    const rd_parameter *parameters = plan->distribution->parameters;
    size_t index = 0;
    while (parameters[index].name && strcmp(parameters[index].name, name) != 0)
        index++;
    return index;
}

/* Zero where the entry has no such parameter. */
static rd_argument argument(const rd_plan *plan, const char *name)
{
    size_t index = parameter_index(plan, name);
    return plan->distribution->parameters[index].name ? plan->arguments[index] : (rd_argument){0};
}

static randd_status prepare(rd_plan *plan, rd_library_function function)
{
    rd_library_call call = {
        .function = function,
        .legacy_ordering = argument(plan, "ordering").integer != 0,
        .mean = argument(plan, "mean").real,
        .stddev = argument(plan, "stddev").real,
        .lambda = argument(plan, "lambda").real,
    };
    memcpy(plan->constants.bytes, &call, sizeof call);
    plan->dims = plan->distribution->is_vector ? (uint32_t)argument(plan, "dims").integer : 1;
    plan->words_per_draw = 1;
    plan->values_per_draw = 1;
    /* 32-bit Sobol would wrap silently. */
    plan->last_value = RD_ENGINE_BIT(plan->engine->id) & SOBOL32 ? UINT32_MAX : LAST_VALUE;
    return RANDD_OK;
}

rd_library_call rd_library_call_of(const rd_plan *plan)
{
    rd_library_call call;
    memcpy(&call, plan->constants.bytes, sizeof call);
    return call;
}

static randd_status prepare_bits(rd_plan *plan, rd_error *error)
{
    (void)error;
    return prepare(plan, RD_LIBRARY_BITS);
}

static randd_status prepare_uniform(rd_plan *plan, rd_error *error)
{
    (void)error;
    return prepare(plan, RD_LIBRARY_UNIFORM);
}

static randd_status prepare_normal(rd_plan *plan, rd_error *error)
{
    (void)error;
    return prepare(plan, RD_LIBRARY_NORMAL);
}

static randd_status prepare_lognormal(rd_plan *plan, rd_error *error)
{
    bool narrow = plan->dtype == RD_F32;
    double reach = narrow ? 7 : 9;
    double furthest = fma(reach, argument(plan, "stddev").real, fabs(argument(plan, "mean").real));
    if (furthest > (narrow ? 87 : 708))
        return rd_refuse_parameter(plan, parameter_index(plan, "stddev"),
                                   narrow ? "in f32, |mean| + 7 stddev must be at most 87"
                                          : "|mean| + 9 stddev must be at most 708",
                                   error);
    return prepare(plan, RD_LIBRARY_LOGNORMAL);
}

static randd_status prepare_poisson(rd_plan *plan, rd_error *error)
{
    (void)error;
    return prepare(plan, RD_LIBRARY_POISSON);
}

static const char *const pseudo_orderings[] = {"default", "legacy", NULL};
static const char *const sobol_orderings[] = {"default", NULL};

/* clang-format off */
#define PSEUDO_PARAMETERS {.name = "ordering", .type = RD_WORD, .words = pseudo_orderings}
#define SOBOL_PARAMETERS                                                     \
    {.name = "dims", .type = RD_INTEGER, .preset = 1, .bounds = {1, 20000}}, \
    {.name = "ordering", .type = RD_WORD, .words = sobol_orderings}
#define NORMAL_PARAMETERS                                                        \
    {.name = "mean", .bounds = {-1e300, 1e300}, .narrow_bounds = {-1e37, 1e37}}, \
    {.name = "stddev", .preset = 1, .bounds = {0, 1e300}, .narrow_bounds = {0, 1e37}}
#define LOGNORMAL_PARAMETERS                                                      \
    {.name = "mean", .bounds = {-708, 708}, .narrow_bounds = {-87, 87}},          \
    {.name = "stddev", .preset = 1, .bounds = {0, 78}, .narrow_bounds = {0, 12},  \
     .condition = "|mean| + 9 stddev at most 708 (f32: |mean| + 7 stddev at most 87)"}
#define POISSON_PARAMETERS {.name = "lambda", .required = true, .bounds = {1e-300, 400000}}
/* clang-format on */

#define NORMAL_REACH "At most 7 standard deviations in f32 and 9 in f64."
#define POISSON_REACH                                                                              \
    "Not exact above lambda 2000, where cuRAND approximates it with a normal. The default engine " \
    "is exact at every lambda."

static const rd_distribution pseudo_bits = {
    .name = "bits",
    .summary = "curandGenerate.",
    .reach = "As cuRAND's generator.",
    .dtypes = {RD_U32},
    .parameters = {PSEUDO_PARAMETERS},
    .engines = PSEUDO,
    .prepare = prepare_bits,
};

static const rd_distribution sobol32_bits = {
    .name = "bits",
    .summary = "Sobol points from curandGenerate.",
    .reach = "2^32 points.",
    .dtypes = {RD_U32},
    .parameters = {SOBOL_PARAMETERS},
    .engines = SOBOL32,
    .is_vector = true,
    .prepare = prepare_bits,
};

static const rd_distribution sobol64_bits = {
    .name = "bits",
    .summary = "Sobol points from curandGenerateLongLong.",
    .reach = "2^62 points.",
    .dtypes = {RD_U64},
    .parameters = {SOBOL_PARAMETERS},
    .engines = SOBOL64,
    .is_vector = true,
    .prepare = prepare_bits,
};

static const rd_distribution pseudo_uniform = {
    .name = "uniform",
    .summary = "curandGenerateUniform or curandGenerateUniformDouble, unchanged.",
    .reach = "(0, 1]: it can be exactly 1.",
    .dtypes = {RD_F64, RD_F32},
    .parameters = {PSEUDO_PARAMETERS},
    .engines = PSEUDO,
    .prepare = prepare_uniform,
};

static const rd_distribution sobol_uniform = {
    .name = "uniform",
    .summary = "Sobol points from curandGenerateUniform or curandGenerateUniformDouble.",
    .reach = "(0, 1]: it can be exactly 1.",
    .dtypes = {RD_F64, RD_F32},
    .parameters = {SOBOL_PARAMETERS},
    .engines = SOBOL32 | SOBOL64,
    .is_vector = true,
    .prepare = prepare_uniform,
};

static const rd_distribution pseudo_normal = {
    .name = "normal",
    .summary = "curandGenerateNormal or curandGenerateNormalDouble.",
    .reach = NORMAL_REACH,
    .dtypes = {RD_F64, RD_F32},
    .parameters = {NORMAL_PARAMETERS, PSEUDO_PARAMETERS},
    .engines = PSEUDO,
    .prepare = prepare_normal,
};

static const rd_distribution sobol_normal = {
    .name = "normal",
    .summary = "Sobol points from curandGenerateNormal or curandGenerateNormalDouble.",
    .reach = NORMAL_REACH,
    .dtypes = {RD_F64, RD_F32},
    .parameters = {NORMAL_PARAMETERS, SOBOL_PARAMETERS},
    .engines = SOBOL32 | SOBOL64,
    .is_vector = true,
    .prepare = prepare_normal,
};

static const rd_distribution pseudo_lognormal = {
    .name = "lognormal",
    .summary = "curandGenerateLogNormal or curandGenerateLogNormalDouble.",
    .reach = NORMAL_REACH,
    .dtypes = {RD_F64, RD_F32},
    .parameters = {LOGNORMAL_PARAMETERS, PSEUDO_PARAMETERS},
    .engines = PSEUDO,
    .prepare = prepare_lognormal,
};

static const rd_distribution sobol_lognormal = {
    .name = "lognormal",
    .summary = "Sobol points from curandGenerateLogNormal or curandGenerateLogNormalDouble.",
    .reach = NORMAL_REACH,
    .dtypes = {RD_F64, RD_F32},
    .parameters = {LOGNORMAL_PARAMETERS, SOBOL_PARAMETERS},
    .engines = SOBOL32 | SOBOL64,
    .is_vector = true,
    .prepare = prepare_lognormal,
};

static const rd_distribution pseudo_poisson = {
    .name = "poisson",
    .summary = "curandGeneratePoisson.",
    .reach = POISSON_REACH,
    .dtypes = {RD_I64, RD_I32},
    .parameters = {POISSON_PARAMETERS, PSEUDO_PARAMETERS},
    .engines = PSEUDO,
    .prepare = prepare_poisson,
};

static const rd_distribution sobol_poisson = {
    .name = "poisson",
    .summary = "Sobol points from curandGeneratePoisson.",
    .reach = POISSON_REACH,
    .dtypes = {RD_I64, RD_I32},
    .parameters = {POISSON_PARAMETERS, SOBOL_PARAMETERS},
    .engines = SOBOL32 | SOBOL64,
    .is_vector = true,
    .prepare = prepare_poisson,
};

const rd_distribution *const rd_library_distributions[] = {
    &pseudo_bits,     &sobol32_bits,   &sobol64_bits,  &pseudo_uniform,
    &sobol_uniform,   &pseudo_normal,  &sobol_normal,  &pseudo_lognormal,
    &sobol_lognormal, &pseudo_poisson, &sobol_poisson,
};

const size_t rd_library_distribution_count =
    sizeof rd_library_distributions / sizeof rd_library_distributions[0];
