/* A bridge finds X[1] to X[dims], given X[0] = 0. Step 0 finds the last, and each later step the
 * middle of an interval whose ends are known. For a power of two n, steps n to 2 n - 1 are a level:
 * none of them needs another. */
#ifndef RD_SAMPLE_COMMON_BRIDGE_H
#define RD_SAMPLE_COMMON_BRIDGE_H

#include <randd/sample/common/branch.h>
#include <randd/sample/common/count.h>

typedef struct rd_bridge_step {
    uint32_t left, middle, right;
    /* A bridge of counts draws those of one half, and the other gets the rest. */
    uint32_t draws_right;
    double a, b, c; /* the distribution's own */
} rd_bridge_step;

typedef struct rd_bridge {
    const rd_bridge_step *steps;
    uint32_t dims;
    double total; /* of counts, X[dims] */
} rd_bridge;

RD_FUNCTION rd_choice rd_bridge_setup(rd_bridge *c, size_t dims, double total, uint32_t step_cost)
{
    rd_choice choice = rd_choose(0);
    choice.dims = c->dims = (uint32_t)dims;
    c->total = total;
    choice.table_bytes = dims * sizeof(rd_bridge_step);
    choice.scratch_bytes = dims * sizeof(double);
    choice.surcharge = dims * step_cost;
    return choice;
}

RD_INLINE uint32_t rd_bridge_add(rd_bridge_step *steps, uint32_t count, uint32_t left,
                                 uint32_t right)
{
    if (right - left < 2)
        return count;
    steps[count].left = left;
    steps[count].middle = (left + right) / 2;
    steps[count].right = right;
    return count + 1;
}

/* Gives zeroed steps their intervals. */
RD_FUNCTION void rd_bridge_lay_out(rd_bridge_step *steps, uint32_t dims)
{
    steps[0].middle = dims;
    for (uint32_t g = 1, count = rd_bridge_add(steps, 1, 0, dims); g < count; g++) {
        count = rd_bridge_add(steps, count, steps[g].left, steps[g].middle);
        count = rd_bridge_add(steps, count, steps[g].middle, steps[g].right);
    }
}

/* The same, with a and b as the sums of the halves' sizes. That of all is left in sizes[0]. */
RD_FUNCTION void rd_bridge_sum(rd_bridge_step *steps, uint32_t dims, double *sizes)
{
    rd_bridge_lay_out(steps, dims);
    for (uint32_t g = dims - 1; g > 0; g--) {
        steps[g].a = sizes[steps[g].left];
        steps[g].b = sizes[steps[g].middle];
        sizes[steps[g].left] = steps[g].a + steps[g].b;
    }
}

/* Of the distribution that shares out a step's count. */
typedef struct rd_split_arguments {
    rd_argument of[3];
} rd_split_arguments;

RD_INLINE rd_argument rd_count_argument(double whole)
{
    rd_argument argument = {whole, rd_count(whole).integer[0], false, NULL, 0};
    return argument;
}

/* X[middle] of a bridge of counts. */
RD_INLINE double rd_bridge_count(const rd_bridge_step *step, const double *x, double drawn)
{
    return step->draws_right ? x[step->right] - drawn : x[step->left] + drawn;
}

#endif
