/* Rejection for counts whose log-probability is concave.
 *
 * The hat is flat at the height of the mode, and on each side falls geometrically along the line
 * through two neighbouring log-probabilities. Concavity puts every count under both, so the method
 * is exact with no tuned constant. Over 75% of attempts pass. */
#ifndef RD_CORE_DISTRIBUTIONS_COMMON_HAT_H
#define RD_CORE_DISTRIBUTIONS_COMMON_HAT_H

#include "core/distributions/common/count.h"
#include "core/math/exp.h"
#include "core/math/log.h"
#include "core/math/uniform.h"

typedef struct {
    double start;  /* the count next to the flat part */
    double height; /* the hat's logarithm there */
    double fall;   /* of that logarithm, per count */
    double share;  /* of the hat's area */
    double inverse_fall, inverse_share;
} rd_hat_tail;

typedef struct {
    rd_hat_tail left, right;
    double mode, peak;
    double area; /* in units of exp(peak) */
} rd_hat;

typedef struct {
    double count;
    double threshold; /* the count passes if its log-probability is above this */
} rd_proposal;

/* The count can be negative. */
RD_INLINE rd_proposal rd_hat_propose(const rd_hat *hat, const uint32_t *w)
{
    const rd_hat_tail left = hat->left, right = hat->right;
    double u = rd_uniform_open(w[0], w[1]);
    bool on_right = 1 - u < right.share;
    bool on_tail = on_right | (u < left.share);
    double depth =
        rd_log(rd_select(on_right, (1 - u) * right.inverse_share, u * left.inverse_share));
    double steps = floor(depth * rd_select(on_right, -right.inverse_fall, -left.inverse_fall));
    double tail_count = rd_select(on_right, right.start + steps, left.start - steps);
    double tail_height = rd_select(on_right, rd_fma(steps, -right.fall, right.height),
                                   rd_fma(steps, -left.fall, left.height));
    double flat_count = (left.start + 1) + floor((u - left.share) * hat->area);
    rd_proposal proposal;
    proposal.count = rd_select(on_tail, tail_count, flat_count);
    proposal.threshold =
        rd_select(on_tail, tail_height, hat->peak) + rd_log(rd_uniform_open(w[2], w[3]));
    return proposal;
}

#ifdef RD_DESCRIBE
/* A law with P(k) / P(k - 1) = 1 + (drift - damping k) / k. */
typedef struct {
    double drift, damping, variance;
    double (*log_weight)(const void *constants, double k); /* log P(k), but for a constant */
    const void *constants;
} rd_concave_law;

/* log(P(k) / P(k - 1)) */
static inline double rd_law_slope(const rd_concave_law *law, double k)
{
    return rd_log1p(rd_fma(-law->damping, k, law->drift) / k);
}

/* The line through a contact point, from the first count where it is not above the peak. Its share
 * is still an area. */
static inline rd_hat_tail rd_hat_tail_of(const rd_concave_law *law, double peak, double contact,
                                         double direction)
{
    rd_hat_tail tail;
    tail.fall = direction > 0 ? -rd_law_slope(law, contact + 1) : rd_law_slope(law, contact);
    tail.inverse_fall = 1 / tail.fall;
    double height = law->log_weight(law->constants, contact);
    double inward = floor((peak - height) * tail.inverse_fall);
    tail.start = contact - direction * inward;
    tail.height = rd_fma(inward, tail.fall, height);
    tail.share = rd_exp(tail.height - peak) / -rd_expm1(-tail.fall);
    tail.inverse_share = 0;
    return tail;
}

static inline void rd_hat_tail_normalise(rd_hat_tail *tail, double area)
{
    tail->inverse_share = tail->share > 0 ? area / tail->share : 0;
    tail->share /= area;
}

/* The law's support must go on for 3 counts past sqrt(2 variance) above its mode. */
static inline rd_hat rd_hat_of(const rd_concave_law *law)
{
    const rd_hat_tail none = {.start = -1};
    rd_hat hat = {.left = none, .mode = floor(law->drift / law->damping)};
    hat.peak = law->log_weight(law->constants, hat.mode);
    /* The distance that gives a normal law its smallest hat. */
    double distance = floor(rd_sqrt(2 * law->variance)) + 1;
    hat.right = rd_hat_tail_of(law, hat.peak, hat.mode + distance, 1);
    if (hat.mode >= 2) {
        double contact = hat.mode - rd_min(distance, floor(hat.mode / 2));
        hat.left = rd_hat_tail_of(law, hat.peak, contact, -1);
        if (hat.left.share >= hat.left.start + 1)
            hat.left = none;
    }
    hat.area = (hat.right.start - hat.left.start - 1) + hat.left.share + hat.right.share;
    rd_hat_tail_normalise(&hat.left, hat.area);
    rd_hat_tail_normalise(&hat.right, hat.area);
    return hat;
}
#endif

#endif
