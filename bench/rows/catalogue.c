/* Every portable distribution, in its default dtype: on one core against NumPy, and on the GPU. */
#include "bench/harness/failure.h"
#include "bench/rows/rows.h"
#include "core/cpu/generate.h"
#include "core/text.h"

#include <string.h>

typedef struct example {
    const char *distribution, *suffix, *parameters;
    double times_numpy; /* the target ratio; 0: 1; below 0: no target */
} example;

/* A distribution that is in neither list is measured with required_parameters. */
static const example examples[] = {
    {"normal", "", "", 0},
    {"normal", "-polar", " method=polar", 0},
    {"normal", "-inverse", " method=inverse", 0},
    {"gamma", "", " shape=2.5", 2},
    {"gamma", "-small", " shape=0.5", 0},
    {"log-gamma", "", " shape=2.5", 0},
    {"chi-square", "", " df=5", 0},
    {"beta", "", " a=2 b=5", 0},
    {"dirichlet", "", " alpha=1,2,3,4", 0},
    {"truncated-normal", "", " low=-1 high=2", 0},
    {"multivariate-normal", "", " mean=0,1,2 cov=2,1,0,1,2,1,0,1,2", 0},
    {"student-t", "", " df=5", 0},
    {"f", "", " dfnum=5 dfden=10", 0},
    {"weibull", "", " shape=1.5", 0},
    {"pareto", "", " shape=3", 0},
    {"triangular", "", " low=0 mode=1 high=3", 0},
    {"wald", "", " mean=1 scale=2", 0},
    {"von-mises", "", " kappa=4", 0},
    {"integers", "", " high=1000", -1},
    {"bernoulli", "", " p=0.3", 0},
    {"poisson", "", " lambda=100", 2},
    {"poisson", "-small", " lambda=4", 0},
    {"binomial", "", " n=1000 p=0.3", 0},
    {"binomial", "-small", " n=10 p=0.3", 0},
    {"geometric", "", " p=0.1", 0},
    {"negative-binomial", "", " n=10 p=0.3", 0},
    {"categorical", "", " weights=1,2,3,4,5,6,7,8,9,10", 0},
};

/* Of those that release 1.0.0 lacks. */
static const example added_examples[] = {
    {"power", "", " shape=2.5", 0},
    {"noncentral-chi-square", "", " df=5 nonc=3", 0},
    {"noncentral-chi-square", "-small", " df=0.5 nonc=3", 0},
    {"noncentral-f", "", " dfnum=5 dfden=10 nonc=3", 0},
    {"hypergeometric", "", " ngood=3000 nbad=7000 nsample=1000", 0},
    {"hypergeometric", "-small", " ngood=30 nbad=70 nsample=10", 0},
    {"zipf", "", " a=2", 0},
    {"log-series", "", " p=0.6", 0},
    {"multinomial", "", " n=1000 weights=1..10", 0},
    {"multivariate-hypergeometric", "", " colors=100,200,300,400 nsample=100", 0},
    {"weighted-sample", "", " weights=1..100 k=10", 0},
    {"brownian-path", "", " times=1..64", 0},
    {"permutation", "", " n=1000000", -1},
};

/* Gives the required parameters the values 2, 3, 4 and so on, so that a low one is below a high
 * one. Where that is out of bounds, it takes the middle of the bounds. */
static const char *required_parameters(const rd_distribution *distribution)
{
    static char text[RD_RANGE_TEXT_BYTES];
    text[0] = '\0';
    double next = 2;
    for (const rd_parameter *each = distribution->parameters; each->name; each++) {
        if (!each->required)
            continue;
        double value = next++;
        if (rd_bounds_given(each->bounds) && (value < each->bounds.min || value > each->bounds.max))
            value = (each->bounds.min + each->bounds.max) / 2;
        rd_text_append(text, sizeof text, " %s=%g", each->name, value);
        if (each->type == RD_ARRAY)
            rd_text_append(text, sizeof text, ",%g", value);
    }
    return text;
}

static void add_example(const char *group, rd_row row, const example *which)
{
    row.name = rd_new_text("%s/%s%s", group, which->distribution, which->suffix);
    row.title = row.work = rd_new_text("%s%s", which->distribution, which->parameters);
    if (which->times_numpy < 0)
        row.target.kind = RD_NO_TARGET;
    row.target.bound = which->times_numpy > 0 ? which->times_numpy : 1;
    rd_add_row(row);
}

/* Gives false if the list has none of that name. */
static bool add_listed(const char *group, rd_row row, const char *name, const example *list,
                       size_t length)
{
    bool listed = false;
    for (const example *which = list; which < list + length; which++) {
        if (strcmp(which->distribution, name) == 0) {
            add_example(group, row, which);
            listed = true;
        }
    }
    return listed;
}

static void add_group(const char *group, rd_row row)
{
    rd_row added = row;
    added.added = true;
    for (size_t i = 0; i < rd_catalogue_size(); i++) {
        const rd_distribution *distribution = rd_catalogue_entry(i);
        const char *name = distribution->name;
        if (rd_distribution_serves(distribution, &rd_engines[RD_PHILOX]) &&
            !add_listed(group, row, name, examples, RD_LENGTH(examples)) &&
            !add_listed(group, added, name, added_examples, RD_LENGTH(added_examples)))
            add_example(group, row, &(example){name, "", required_parameters(distribution), 0});
    }
}

void rd_add_catalogue_rows(void)
{
    rd_row core = {.against = "NumPy",
                   .target.kind = RD_RATIO_AT_LEAST,
                   .measure = rd_measure_core_against_numpy,
                   .kind = RD_ISA_AVX2,
                   .bytes = RD_CALL_BYTES,
                   .slice = 0.004};
    add_group("catalogue-avx2", core);
    core.kind = RD_BEST_ISA;
    add_group("catalogue-best", core);
    add_group("catalogue-gpu", (rd_row){.against = "cudaMemset",
                                        .measure = rd_measure_kernel_against_memset,
                                        .bytes = 256 * RD_MIB,
                                        .slice = 0.002});
}
