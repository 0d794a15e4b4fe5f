/* The Pareto distribution of the second kind (Lomax), by inversion. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_PARETO_H
#define RD_SAMPLE_DISTRIBUTIONS_PARETO_H

#include <randd/sample/common/real.h>

typedef struct {
    double power;
} rd_pareto_constants;

RD_INLINE rd_choice rd_pareto_setup(rd_pareto_constants *c, rd_inputs in)
{
    c->power = 1 / in.arguments[0].real;
    return rd_choose(0);
}

RD_INLINE rd_result rd_pareto_invert(const rd_pareto_constants *c, double u)
{
    return rd_real(rd_expm1(rd_mul(rd_exponential_quantile(u), c->power)));
}

RD_INLINE rd_result rd_pareto_attempt(const rd_pareto_constants *c, rd_attempt a)
{
    return rd_pareto_invert(c, rd_uniform_open(a.w[0], a.w[1]));
}

RD_INLINE rd_reach rd_pareto_reach(const rd_argument *a)
{
    return rd_reach_of(0, rd_expm1(RD_EXPONENTIAL_REACH / a[0].real));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_pareto_distribution = {
    .name = "pareto",
    .summary = "Pareto in NumPy's form, which starts at 0: add 1 for the classical one.",
    .reach = RD_TAIL_REACH " No shape in range can overflow.",
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "shape",
                    .required = true,
                    .bounds = {0.06, 1e280},
                    .narrow_bounds = {0.42, 1e20}}},
    .variants = {{.words = 2, .elements = 1}},
};
#endif

#endif
