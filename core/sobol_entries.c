#define RD_DESCRIPTIONS
#include "core/sobol_entries.h"

#include "core/engines/sobol.h"
#include "core/quantiles.h"

#include <pthread.h>
#include <randd/sample/distributions/brownian_path.h>
#include <stdio.h>

enum {
    BROWNIAN_PATH = RD_QUANTILE_COUNT,
    ENTRY_COUNT
};

/* No standard normal from a coordinate is larger. */
#define NORMAL_REACH 8.21

const size_t rd_sobol_entry_count = ENTRY_COUNT;

static rd_distribution entries[ENTRY_COUNT];
static char summaries[ENTRY_COUNT][128];

static void add_parameter(rd_distribution *entry, rd_parameter parameter)
{
    entry->parameters[rd_parameter_index(entry->parameters, "")] = parameter;
}

static void derive_entries(void)
{
#define RD_QUANTILE(name) entries[RD_QUANTILE_##name] = rd_##name##_distribution;
#include "core/quantiles.def"
#undef RD_QUANTILE
    entries[BROWNIAN_PATH] = rd_brownian_path_distribution;
    for (size_t i = 0; i < ENTRY_COUNT; i++) {
        rd_distribution *entry = &entries[i];
        if (!entry->is_vector) {
            snprintf(summaries[i], sizeof summaries[i],
                     "Sobol points, with each coordinate made %s by inversion.", entry->name);
            entry->summary = summaries[i];
            entry->reach = "Each tail to probability 2^-53. There are 2^52 points.";
            add_parameter(entry, (rd_parameter){"dims", RD_INTEGER, .default_value = 1,
                                                .bounds = {1, RD_SOBOL_MAX_DIMS}});
        }
        add_parameter(entry,
                      (rd_parameter){"scramble", RD_INTEGER, .default_value = 1, .bounds = {0, 1}});
        entry->engines = 1U << RD_SOBOL;
        entry->is_vector = true;
        memset(entry->variants, 0, sizeof entry->variants);
        entry->variants[0] = (rd_variant){.kind = RD_JOINT, .words = 1, .elements = 1};
    }
    entries[RD_QUANTILE_normal].parameters[2] =
        (rd_parameter){"method", RD_WORD, .words = {"inverse"}};
    entries[RD_QUANTILE_lognormal].parameters[1].condition =
        "|mean| + 8.66 stddev at most 708 (f32: |mean| + 8.21 stddev at most 87)";
    entries[BROWNIAN_PATH].summary =
        "Standard Brownian motion at these times. A Sobol point's first coordinate sets the end, "
        "and the later ones the middles.";
    entries[BROWNIAN_PATH].parameters[0].max_length = RD_SOBOL_MAX_DIMS;
}

const rd_distribution *rd_sobol_entry(size_t index)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, derive_entries);
    return &entries[index];
}

static rd_choice set_up_quantile(size_t index, void *constants, rd_inputs in)
{
    if (index == RD_QUANTILE_lognormal && in.dtype == RD_F32 &&
        fma(in.arguments[1].real, NORMAL_REACH, fabs(in.arguments[0].real)) > RD_MAX_LOGF)
        return rd_refuse("stddev", "in f32, |mean| + 8.21 stddev must be at most 87");
#define RD_QUANTILE(name)            \
    if (index == RD_QUANTILE_##name) \
        return rd_##name##_setup(constants, in);
#include "core/quantiles.def"
#undef RD_QUANTILE
    __builtin_unreachable();
}

rd_choice rd_sobol_setup(size_t index, void *constants, rd_inputs in)
{
    if (index == BROWNIAN_PATH)
        return rd_brownian_path_setup(constants, in);
    rd_choice choice = set_up_quantile(index, constants, in);
    const size_t dims = rd_parameter_index(rd_sobol_entry(index)->parameters, "dims");
    choice.dims = (uint32_t)in.arguments[dims].integer;
    choice.variant = 0;
    return choice;
}

/* Points reach further than some of the f32 samplers, of which a distribution's reach speaks. */
static rd_reach widen(rd_reach reach, rd_result lowest, rd_result highest)
{
    reach.least = rd_min(lowest.real[0] + (double)lowest.integer[0], reach.least);
    reach.greatest = rd_max(highest.real[0] + (double)highest.integer[0], reach.greatest);
    return reach;
}

rd_reach rd_sobol_reach(size_t index, const rd_argument *arguments)
{
    const rd_inputs in = {.arguments = arguments, .dtype = RD_F64};
#define RD_QUANTILE(name)                                          \
    if (index == RD_QUANTILE_##name) {                             \
        rd_##name##_constants c = {0};                             \
        rd_reach reach = rd_##name##_reach(arguments);             \
        return rd_##name##_setup(&c, in).verdict != RD_ACCEPTED    \
                   ? reach                                         \
                   : widen(reach, rd_##name##_invert(&c, 0x1p-53), \
                           rd_##name##_invert(&c, 1 - 0x1p-53));   \
    }
#include "core/quantiles.def"
#undef RD_QUANTILE
    return rd_brownian_path_reach(arguments);
}
