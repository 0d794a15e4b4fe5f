/* Hypergeometric counts down a bridge: each step shares its sample between two halves of the
 * colors. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_MULTIVARIATE_HYPERGEOMETRIC_H
#define RD_SAMPLE_DISTRIBUTIONS_MULTIVARIATE_HYPERGEOMETRIC_H

#include <randd/sample/common/bridge.h>

typedef rd_bridge rd_multivariate_hypergeometric_constants;

RD_FUNCTION rd_choice
rd_multivariate_hypergeometric_setup(rd_multivariate_hypergeometric_constants *c, rd_inputs in)
{
    return rd_bridge_setup(c, in.arguments[0].length, in.arguments[1].real, 128);
}

RD_FUNCTION rd_choice rd_multivariate_hypergeometric_tabulate(rd_inputs in, void *table,
                                                              void *scratch)
{
    const double *colors = in.arguments[0].array;
    const uint32_t dims = (uint32_t)in.arguments[0].length;
    double *sizes = (double *)scratch;
    for (uint32_t i = 0; i < dims; i++) {
        if (colors[i] != floor(colors[i]))
            return rd_refuse_element("colors", i, "it must be a whole number");
        sizes[i] = rd_given(colors[i]);
    }
    rd_bridge_sum((rd_bridge_step *)table, dims, sizes);
    if (sizes[0] > RD_LARGEST_COUNT)
        return rd_refuse("colors", "their sum must be at most 1e15");
    if (in.arguments[1].real > sizes[0])
        return rd_refuse("nsample", "it must be at most the sum of colors");
    return rd_choose(0);
}

/* For hypergeometric. */
RD_INLINE rd_split_arguments rd_multivariate_hypergeometric_split(const rd_bridge_step *step,
                                                                  double count)
{
    rd_split_arguments arguments = {
        {rd_count_argument(step->a), rd_count_argument(step->b), rd_count_argument(count)}};
    return arguments;
}

/* Drawing with replacement has the longer tails. */
RD_INLINE rd_reach rd_multivariate_hypergeometric_reach(const rd_argument *a)
{
    double largest = 0, total = 0;
    for (size_t i = 0; i < a[0].length; i++) {
        largest = rd_max(a[0].array[i], largest);
        total += a[0].array[i];
    }
    const double mean = rd_mul(a[1].real, largest / rd_max(total, 1));
    return rd_reach_of(0, rd_min(rd_min(a[1].real, largest), rd_greatest_count(mean, mean)));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_multivariate_hypergeometric_distribution = {
    .name = "multivariate-hypergeometric",
    .summary = "How many items of each color are among nsample that are drawn without "
               "replacement, where colors says how many there are of each.",
    .reach = "Each count's tails to a probability of 2^-52. The counts add up to nsample.",
    .dtypes = {RD_I64, RD_I32, RD_NARROW_INTEGERS, RD_BOOL},
    .parameters = {{.name = "colors",
                    .type = RD_ARRAY,
                    .required = true,
                    .bounds = {0, RD_LARGEST_COUNT},
                    .max_length = RD_MAX_DIMS,
                    .condition = "whole, with a sum of at most 1e15"},
                   {.name = "nsample",
                    .type = RD_INTEGER,
                    .required = true,
                    .bounds = {0, RD_LARGEST_COUNT},
                    .narrow_bounds = {0, RD_I32_MAX},
                    .condition = "at most the sum of colors"}},
    .is_vector = true,
    .variants = {{.kind = RD_JOINT, .words = 4, .elements = 1}},
    .tabulate = rd_multivariate_hypergeometric_tabulate,
};
#endif

#endif
