/* A noncentral chi-square variate as a central one plus a part that holds all of nonc:
 *
 *   from df 3    chi-square(df - 1) + (Z + sqrt(nonc))^2
 *   for any df   chi-square(df) + (Z + sqrt(nonc - 2 E))^2 + Z'^2, or the first alone if 2 E >=
 * nonc
 *
 * for normals Z and Z' and an exponential E. The second is the usual Poisson mixture, with E as the
 * first arrival. Only the central variate can reject, so retries leave that part unbiased. */
#ifndef RD_SAMPLE_COMMON_NONCENTRAL_H
#define RD_SAMPLE_COMMON_NONCENTRAL_H

#include <randd/sample/common/real.h>
#include <randd/sample/math/gamma.h>

enum {
    RD_NONCENTRAL_PLAIN, /* the first form, where no gamma variate needs a boost */
    RD_NONCENTRAL_GENERAL
};

typedef struct {
    rd_gamma_shape shape; /* of half the central variate */
    double nonc, root;
} rd_noncentral;

RD_INLINE rd_noncentral rd_noncentral_of(double df, double nonc, bool is_plain)
{
    rd_noncentral law = {rd_gamma_shape_of(rd_mul(df - rd_select(is_plain, 1, 0), 0.5)), nonc,
                         rd_sqrt(nonc)};
    return law;
}

RD_INLINE double rd_noncentral_plain_part(const rd_noncentral *law, double z)
{
    return rd_mul(z + law->root, z + law->root);
}

/* From six words. */
RD_INLINE double rd_noncentral_general_part(const rd_noncentral *law, const uint32_t *w)
{
    double z[2], rest = rd_fma(-2, rd_standard_exponential(w + 4), law->nonc);
    rd_nonzero_normals(w, z);
    double shifted = z[0] + rd_sqrt(rd_max(rest, 0));
    return rd_select(rest > 0, rd_fma(shifted, shifted, rd_mul(z[1], z[1])), 0);
}

#endif
