/* Binomial counts down a bridge. Each step's p comes from sums of weights alone, so no remainder
 * drifts, and it is that of the lighter half, so a tiny share keeps its precision. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_MULTINOMIAL_H
#define RD_SAMPLE_DISTRIBUTIONS_MULTINOMIAL_H

#include <randd/sample/common/bridge.h>
#include <randd/sample/common/halving.h>

typedef rd_bridge rd_multinomial_constants;

RD_FUNCTION rd_choice rd_multinomial_setup(rd_multinomial_constants *c, rd_inputs in)
{
    return rd_bridge_setup(c, in.arguments[1].length, in.arguments[0].real, 96);
}

RD_FUNCTION rd_choice rd_multinomial_tabulate(rd_inputs in, void *table, void *scratch)
{
    const double *weights = in.arguments[1].array;
    const uint32_t dims = (uint32_t)in.arguments[1].length;
    double *sizes = (double *)scratch, largest = 0;
    for (uint32_t i = 0; i < dims; i++)
        largest = rd_max(weights[i], largest);
    if (largest == 0)
        return rd_refuse("weights", "the weights must not all be 0");
    for (uint32_t i = 0; i < dims; i++)
        sizes[i] = rd_given(weights[i] / largest);
    rd_bridge_step *steps = (rd_bridge_step *)table;
    rd_bridge_sum(steps, dims, sizes);
    for (rd_bridge_step *step = steps + 1; step < steps + dims; step++) {
        double lighter = rd_min(step->a, step->b);
        step->draws_right = step->a > step->b;
        step->c = lighter > 0 ? lighter / (step->a + step->b) : 0;
    }
    return rd_choose(0);
}

/* For common/halving.h. */
RD_INLINE rd_split_arguments rd_multinomial_split(const rd_bridge_step *step, double count)
{
    rd_split_arguments arguments = RD_ZEROED;
    arguments.of[0].real = count;
    arguments.of[1].real = step->c;
    return arguments;
}

RD_INLINE rd_reach rd_multinomial_reach(const rd_argument *a)
{
    double largest = 0, total = 0;
    for (size_t i = 0; i < a[1].length; i++)
        largest = rd_max(a[1].array[i], largest);
    for (size_t i = 0; i < a[1].length; i++)
        total += a[1].array[i] / largest;
    return rd_reach_of(0,
                       rd_min(a[0].real, rd_greatest_count(a[0].real / total, a[0].real / total)));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_multinomial_distribution = {
    .name = "multinomial",
    .summary = "How many of n trials fall in each category, where the chances are in proportion "
               "to weights.",
    .reach = "Each count's tails to a probability of 2^-52. The counts add up to n, and that of a "
             "zero weight is 0.",
    .dtypes = {RD_I64, RD_I32, RD_NARROW_INTEGERS, RD_BOOL},
    .parameters = {{.name = "n",
                    .type = RD_INTEGER,
                    .required = true,
                    .bounds = {0, RD_LARGEST_COUNT},
                    .narrow_bounds = {0, RD_I32_MAX}},
                   {.name = "weights",
                    .type = RD_ARRAY,
                    .required = true,
                    .bounds = {0, 1e308},
                    .max_length = RD_MAX_DIMS,
                    .condition = "not all 0"}},
    .is_vector = true,
    .variants = {{.kind = RD_JOINT, .words = 4, .elements = 1}},
    .tabulate = rd_multinomial_tabulate,
};
#endif

#endif
