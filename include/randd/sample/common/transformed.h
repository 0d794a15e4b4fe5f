/* Hormann's transformed rejection (1993), for counts that share items out among cells. Its set-up
 * takes no logarithm, which suits a vector that pays one for each element.
 *
 * A cell's mean is its expected count plus about 1/2, which is where Stirling's formula puts the
 * peak, and a log-weight is the sum of the cells' rd_poisson_term. Let 1 / s^2 be the sum of the
 * inverse means, and e the distance of k + 1/2 from the first mean. By Bernstein's bound on each
 * deviance, and Stirling's on each factorial, a log-weight is at most
 *
 *   (1 + 2 e) / (24 s^2) - e^2 / (2 s^2 + 2 e / 3).
 *
 * The hat covers that for every s from 1.7, as a test shows. From 60% of attempts pass there, to
 * 88% for a large s. */
#ifndef RD_SAMPLE_COMMON_TRANSFORMED_H
#define RD_SAMPLE_COMMON_TRANSFORMED_H

#include <randd/sample/common/hat.h>

typedef struct {
    double whole, fraction; /* of the first mean */
    double tails, width, area;
} rd_transformed_hat;

RD_INLINE rd_transformed_hat rd_transformed_hat_of(double mean, double s)
{
    rd_transformed_hat hat = {floor(mean), mean - floor(mean), rd_fma(s, 0.125, 0.05),
                              rd_fma(s, 2.53, 1.73), rd_fma(s, 2.83, 2.25)};
    return hat;
}

/* The count can be outside the support. */
RD_INLINE rd_proposal rd_transformed_propose(const rd_transformed_hat *hat, const uint32_t *w)
{
    double u = rd_uniform_open(w[0], w[1]) - 0.5;
    double stretch = 1 / (0.5 - rd_abs(u));
    double spread = rd_mul(hat->tails, stretch);
    double height = hat->area / rd_fma(spread, rd_mul(stretch, 0.5), hat->width);
    rd_proposal proposal = {hat->whole + floor(rd_fma(u, hat->width + spread, hat->fraction)),
                            rd_log(rd_mul(rd_uniform_open(w[2], w[3]), height))};
    return proposal;
}

#endif
