#include "core/curand_entries.h"

#include "core/sampler.h"

enum {
    PSEUDO = 1 << RD_CURAND_DEFAULT | 1 << RD_CURAND_XORWOW | 1 << RD_CURAND_MRG32K3A |
             1 << RD_CURAND_MTGP32 | 1 << RD_CURAND_MT19937 | 1 << RD_CURAND_PHILOX,
    SOBOL32 = 1 << RD_CURAND_SOBOL32 | 1 << RD_CURAND_SCRAMBLED_SOBOL32,
    SOBOL64 = 1 << RD_CURAND_SOBOL64 | 1 << RD_CURAND_SCRAMBLED_SOBOL64
};

/* Zero where the entry has no such parameter. */
static rd_argument argument(const rd_curand_entry *entry, rd_inputs in, const char *name)
{
    const rd_parameter *parameters = entry->distribution.parameters;
    size_t index = rd_parameter_index(parameters, name);
    return parameters[index].name ? in.arguments[index] : (rd_argument){0};
}

rd_choice rd_curand_setup(const rd_curand_entry *entry, rd_curand_call *call, rd_inputs in)
{
    *call = (rd_curand_call){
        .function = entry->function,
        .legacy_ordering = argument(entry, in, "ordering").integer != 0,
        .mean = argument(entry, in, "mean").real,
        .stddev = argument(entry, in, "stddev").real,
        .lambda = argument(entry, in, "lambda").real,
    };
    bool narrow = in.dtype == RD_F32;
    if (call->function == RD_GENERATE_LOGNORMAL &&
        fma(narrow ? 7 : 9, call->stddev, fabs(call->mean)) > (narrow ? 87 : 708))
        return rd_refuse("stddev", narrow ? "in f32, |mean| + 7 stddev must be at most 87"
                                          : "|mean| + 9 stddev must be at most 708");
    rd_choice choice = rd_choose(0);
    if (entry->distribution.is_vector)
        choice.dims = (uint32_t)argument(entry, in, "dims").integer;
    return choice;
}

bool rd_curand_has_large_poisson(rd_engine_id engine)
{
    return engine == RD_CURAND_DEFAULT || engine == RD_CURAND_XORWOW ||
           engine == RD_CURAND_MRG32K3A;
}

rd_curand_kind rd_curand_kind_of(rd_engine_id engine, const rd_curand_call *call, rd_dtype dtype)
{
    switch (call->function) {
    case RD_GENERATE_BITS:
        return RD_KIND_BITS;
    case RD_GENERATE_UNIFORM:
        return dtype == RD_F32 ? RD_KIND_UNIFORM_F32 : RD_KIND_UNIFORM_F64;
    case RD_GENERATE_NORMAL:
        return dtype == RD_F32 ? RD_KIND_NORMAL_F32 : RD_KIND_NORMAL_F64;
    case RD_GENERATE_LOGNORMAL:
        return dtype == RD_F32 ? RD_KIND_LOGNORMAL_F32 : RD_KIND_LOGNORMAL_F64;
    case RD_GENERATE_POISSON:
        return rd_curand_has_large_poisson(engine) && call->lambda >= RD_CURAND_LARGE_LAMBDA
                   ? RD_KIND_LARGE_POISSON
                   : RD_KIND_POISSON;
    }
    return RD_NO_KIND;
}

/* clang-format off */
#define PSEUDO_PARAMETERS {.name = "ordering", .type = RD_WORD, .words = {"default", "legacy"}}
#define SOBOL_PARAMETERS \
    {.name = "dims", .type = RD_INTEGER, .default_value = 1, .bounds = {1, 20000}}, \
    {.name = "ordering", .type = RD_WORD, .words = {"default"}}
#define NORMAL_PARAMETERS \
    {.name = "mean", .bounds = {-1e300, 1e300}, .narrow_bounds = {-1e37, 1e37}}, \
    {.name = "stddev", .default_value = 1, .bounds = {0, 1e300}, .narrow_bounds = {0, 1e37}}
#define LOGNORMAL_PARAMETERS \
    {.name = "mean", .bounds = {-708, 708}, .narrow_bounds = {-87, 87}}, \
    {.name = "stddev", .default_value = 1, .bounds = {0, 78}, .narrow_bounds = {0, 12}, \
     .condition = "|mean| + 9 stddev at most 708 (f32: |mean| + 7 stddev at most 87)"}
#define POISSON_PARAMETERS {.name = "lambda", .required = true, .bounds = {1e-300, 400000}}
/* clang-format on */

#define NORMAL_REACH "At most 7 standard deviations in f32 and 9 in f64."
#define POISSON_REACH                                                                             \
    "Not exact from lambda 2000, where cuRAND approximates it with a normal. The default engine " \
    "is exact at every lambda."

const rd_curand_entry rd_curand_entries[] = {
    {RD_GENERATE_BITS,
     {.name = "bits",
      .summary = "curandGenerate.",
      .reach = "As cuRAND's generator.",
      .dtypes = {RD_U32},
      .parameters = {PSEUDO_PARAMETERS},
      .engines = PSEUDO}},
    {RD_GENERATE_BITS,
     {.name = "bits",
      .summary = "Sobol points from curandGenerate.",
      .reach = "2^32 points.",
      .dtypes = {RD_U32},
      .parameters = {SOBOL_PARAMETERS},
      .engines = SOBOL32,
      .is_vector = true}},
    {RD_GENERATE_BITS,
     {.name = "bits",
      .summary = "Sobol points from curandGenerateLongLong.",
      .reach = "2^62 points.",
      .dtypes = {RD_U64},
      .parameters = {SOBOL_PARAMETERS},
      .engines = SOBOL64,
      .is_vector = true}},
    {RD_GENERATE_UNIFORM,
     {.name = "uniform",
      .summary = "curandGenerateUniform or curandGenerateUniformDouble, unchanged.",
      .reach = "(0, 1]: it can be exactly 1.",
      .dtypes = {RD_F64, RD_F32},
      .parameters = {PSEUDO_PARAMETERS},
      .engines = PSEUDO}},
    {RD_GENERATE_UNIFORM,
     {.name = "uniform",
      .summary = "Sobol points from curandGenerateUniform or curandGenerateUniformDouble.",
      .reach = "(0, 1]: it can be exactly 1.",
      .dtypes = {RD_F64, RD_F32},
      .parameters = {SOBOL_PARAMETERS},
      .engines = SOBOL32 | SOBOL64,
      .is_vector = true}},
    {RD_GENERATE_NORMAL,
     {.name = "normal",
      .summary = "curandGenerateNormal or curandGenerateNormalDouble.",
      .reach = NORMAL_REACH,
      .dtypes = {RD_F64, RD_F32},
      .parameters = {NORMAL_PARAMETERS, PSEUDO_PARAMETERS},
      .engines = PSEUDO}},
    {RD_GENERATE_NORMAL,
     {.name = "normal",
      .summary = "Sobol points from curandGenerateNormal or curandGenerateNormalDouble.",
      .reach = NORMAL_REACH,
      .dtypes = {RD_F64, RD_F32},
      .parameters = {NORMAL_PARAMETERS, SOBOL_PARAMETERS},
      .engines = SOBOL32 | SOBOL64,
      .is_vector = true}},
    {RD_GENERATE_LOGNORMAL,
     {.name = "lognormal",
      .summary = "curandGenerateLogNormal or curandGenerateLogNormalDouble.",
      .reach = NORMAL_REACH,
      .dtypes = {RD_F64, RD_F32},
      .parameters = {LOGNORMAL_PARAMETERS, PSEUDO_PARAMETERS},
      .engines = PSEUDO}},
    {RD_GENERATE_LOGNORMAL,
     {.name = "lognormal",
      .summary = "Sobol points from curandGenerateLogNormal or curandGenerateLogNormalDouble.",
      .reach = NORMAL_REACH,
      .dtypes = {RD_F64, RD_F32},
      .parameters = {LOGNORMAL_PARAMETERS, SOBOL_PARAMETERS},
      .engines = SOBOL32 | SOBOL64,
      .is_vector = true}},
    {RD_GENERATE_POISSON,
     {.name = "poisson",
      .summary = "curandGeneratePoisson.",
      .reach = POISSON_REACH,
      .dtypes = {RD_I64, RD_I32},
      .parameters = {POISSON_PARAMETERS, PSEUDO_PARAMETERS},
      .engines = PSEUDO}},
    {RD_GENERATE_POISSON,
     {.name = "poisson",
      .summary = "Sobol points from curandGeneratePoisson.",
      .reach = POISSON_REACH,
      .dtypes = {RD_I64, RD_I32},
      .parameters = {POISSON_PARAMETERS, SOBOL_PARAMETERS},
      .engines = SOBOL32 | SOBOL64,
      .is_vector = true}},
};

const size_t rd_curand_entry_count = sizeof rd_curand_entries / sizeof *rd_curand_entries;
