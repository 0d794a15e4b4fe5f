/* Rejection for counts whose log-probability is concave.
 *
 * The hat is flat at the height of the mode, and on each side falls geometrically along the line
 * through two neighbouring log-probabilities. Concavity puts every count under both, so the method
 * is exact with no tuned constant. Over 75% of attempts pass. */
#ifndef RD_SAMPLE_COMMON_HAT_H
#define RD_SAMPLE_COMMON_HAT_H

#include <randd/sample/common/count.h>
#include <randd/sample/math/exp.h>
#include <randd/sample/math/log.h>
#include <randd/sample/math/uniform.h>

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
    double depth = rd_log(
        rd_select(on_right, rd_mul(1 - u, right.inverse_share), rd_mul(u, left.inverse_share)));
    double steps =
        floor(rd_mul(depth, rd_select(on_right, -right.inverse_fall, -left.inverse_fall)));
    double tail_count = rd_select(on_right, right.start + steps, left.start - steps);
    double tail_height = rd_select(on_right, rd_fma(steps, -right.fall, right.height),
                                   rd_fma(steps, -left.fall, left.height));
    double flat_count = (left.start + 1) + floor(rd_mul(u - left.share, hat->area));
    rd_proposal proposal;
    proposal.count = rd_select(on_tail, tail_count, flat_count);
    proposal.threshold =
        rd_select(on_tail, tail_height, hat->peak) + rd_log(rd_uniform_open(w[2], w[3]));
    return proposal;
}

/* The counts at which a hat touches its law. */
enum {
    RD_CONTACT_MODE,
    RD_CONTACT_RIGHT,
    RD_CONTACT_LEFT,
    RD_CONTACTS
};

typedef struct {
    double drift, damping;
    double contacts[RD_CONTACTS];
    double heights[RD_CONTACTS]; /* the caller's log P(contact), up to a constant */
} rd_hat_fit;

/* For a law with P(k) / P(k - 1) = 1 + (drift - damping k) / k, whose support goes on for 3 counts
 * past sqrt(2 variance) above its mode. */
RD_INLINE rd_hat_fit rd_hat_fit_of(double drift, double damping, double variance)
{
    double mode = floor(drift / damping);
    /* The distance that gives a normal law its smallest hat. */
    double distance = floor(rd_sqrt(2 * variance)) + 1;
    rd_hat_fit fit = {drift,
                      damping,
                      {mode, mode + distance, mode - rd_min(distance, floor(rd_mul(mode, 0.5)))},
                      {0}};
    return fit;
}

/* log(P(k) / P(k - 1)) */
RD_INLINE double rd_law_slope(const rd_hat_fit *fit, double k)
{
    return rd_log1p(rd_fma(-fit->damping, k, fit->drift) / k);
}

/* The line through a contact point, from the first count where it is not above the peak. Its share
 * is still an area. */
RD_INLINE rd_hat_tail rd_hat_tail_of(const rd_hat_fit *fit, int side)
{
    double contact = fit->contacts[side], direction = side == RD_CONTACT_RIGHT ? 1 : -1;
    double height = fit->heights[side], peak = fit->heights[RD_CONTACT_MODE];
    rd_hat_tail tail;
    tail.fall = direction > 0 ? -rd_law_slope(fit, contact + 1) : rd_law_slope(fit, contact);
    tail.inverse_fall = 1 / tail.fall;
    double inward = floor(rd_mul(peak - height, tail.inverse_fall));
    tail.start = contact - rd_mul(direction, inward);
    tail.height = rd_fma(inward, tail.fall, height);
    tail.share = rd_exp(tail.height - peak) / -rd_expm1(-tail.fall);
    tail.inverse_share = 0;
    return tail;
}

RD_INLINE void rd_hat_tail_normalise(rd_hat_tail *tail, double area)
{
    tail->inverse_share = tail->share > 0 ? area / tail->share : 0;
    tail->share /= area;
}

RD_INLINE rd_hat rd_hat_of(const rd_hat_fit *fit)
{
    const rd_hat_tail none = {-1, 0, 0, 0, 0, 0};
    rd_hat hat;
    hat.mode = fit->contacts[RD_CONTACT_MODE];
    hat.peak = fit->heights[RD_CONTACT_MODE];
    hat.right = rd_hat_tail_of(fit, RD_CONTACT_RIGHT);
    hat.left = hat.mode >= 2 ? rd_hat_tail_of(fit, RD_CONTACT_LEFT) : none;
    if (hat.left.share >= hat.left.start + 1)
        hat.left = none;
    hat.area = (hat.right.start - hat.left.start - 1) + hat.left.share + hat.right.share;
    rd_hat_tail_normalise(&hat.left, hat.area);
    rd_hat_tail_normalise(&hat.right, hat.area);
    return hat;
}

#endif
