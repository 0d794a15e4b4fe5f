/* Brownian motion as a bridge, so that a path's first normals set its broad shape. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_BROWNIAN_PATH_H
#define RD_SAMPLE_DISTRIBUTIONS_BROWNIAN_PATH_H

#include <randd/sample/common/bridge.h>
#include <randd/sample/math/normal.h>

typedef rd_bridge rd_brownian_path_constants;

RD_FUNCTION rd_choice rd_brownian_path_setup(rd_brownian_path_constants *c, rd_inputs in)
{
    return rd_bridge_setup(c, in.arguments[0].length, 0, 8);
}

RD_INLINE double rd_time_of(const double *times, uint32_t point)
{
    return point ? rd_given(times[point - 1]) : 0;
}

RD_FUNCTION rd_choice rd_brownian_path_tabulate(rd_inputs in, void *table, void *scratch)
{
    (void)scratch;
    const double *times = in.arguments[0].array;
    const uint32_t dims = (uint32_t)in.arguments[0].length;
    for (uint32_t i = 1; i < dims; i++)
        if (times[i] < times[i - 1])
            return rd_refuse_element("times", i, "it must not be below the one before it");
    rd_bridge_step *steps = (rd_bridge_step *)table;
    rd_bridge_lay_out(steps, dims);
    steps[0].c = rd_sqrt(rd_time_of(times, dims));
    for (rd_bridge_step *step = steps + 1; step < steps + dims; step++) {
        double left = rd_time_of(times, step->left), right = rd_time_of(times, step->right);
        double middle = rd_time_of(times, step->middle);
        step->a = right > left ? (right - middle) / (right - left) : 1;
        step->b = right > left ? (middle - left) / (right - left) : 0;
        /* Two roots, since the product could underflow. */
        step->c = rd_mul(rd_sqrt(step->a), rd_sqrt(middle - left));
    }
    return rd_choose(0);
}

/* X[middle], from a standard normal. */
RD_INLINE double rd_brownian_path_step(const rd_bridge_step *step, const double *x, double z)
{
    return rd_fma(step->a, x[step->left], rd_fma(step->b, x[step->right], rd_mul(step->c, z)));
}

RD_INLINE rd_reach rd_brownian_path_reach(const rd_argument *a)
{
    return rd_reach_around(0, rd_mul(RD_NORMAL_REACH, rd_sqrt(a[0].array[a[0].length - 1])));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_brownian_path_distribution = {
    .name = "brownian-path",
    .summary =
        "Standard Brownian motion at these times, from 0 at time 0. It is built as a bridge: "
        "the end first, and then the middles.",
    .reach = "At least 8.2 standard deviations in every direction. The dtype's spacing takes over "
             "from an increment's law where its step is below 1e-26 of the time (f32: 1e-12).",
    .dtypes = {RD_REAL_DTYPES},
    .parameters = {{.name = "times",
                    .type = RD_ARRAY,
                    .required = true,
                    .bounds = {0, 1e308},
                    .narrow_bounds = {0, 1e70},
                    .max_length = RD_MAX_DIMS,
                    .condition = "none below the one before it"}},
    .is_vector = true,
    .variants = {{.kind = RD_JOINT, .words = 4, .elements = 1}},
    .tabulate = rd_brownian_path_tabulate,
};
#endif

#endif
