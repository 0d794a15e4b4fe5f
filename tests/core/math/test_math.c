/* Holds each function in include/randd/sample/math/ to the bound stated beside it, against MPFR.
 * An argument multiplies the number of points. */
#include "tests/support/unit.h"

#include <randd/sample/math/exp.h>
#include <randd/sample/math/normal.h>
#include <randd/sample/philox.h>

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include <mpfr.h>

enum {
    PRECISION = 128,
    SINGLE = 24,
    DOUBLE = 53
};

typedef int exact_function(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

static long points = 10000;
static mpfr_t argument, exact, spare;

static rd_quad random_words(void)
{
    static uint64_t block;
    return rd_philox(rd_philox_counter(0, block++), 1, 0);
}

/* Even in value and even in bit pattern by turns, after the two ends. The ends share a sign. */
static double point_between(double low, double high, long index)
{
    if (index < 2)
        return index ? high : low;
    rd_quad q = random_words();
    if (index % 2)
        return low + (high - low) * rd_uniform_open(q.w[0], q.w[1]);
    uint64_t first = rd_bits(fabs(low) < fabs(high) ? low : high);
    uint64_t last = rd_bits(fabs(low) < fabs(high) ? high : low);
    return rd_from_bits(first + ((uint64_t)q.w[0] << 32 | q.w[1]) % (last - first + 1));
}

/* How far got is from exact. */
static double distance(double got)
{
    mpfr_sub_d(spare, exact, got, MPFR_RNDN);
    return isnan(got) ? INFINITY : fabs(mpfr_get_d(spare, MPFR_RNDN));
}

static double ulps(double got, int digits)
{
    if (isnan(got) || mpfr_zero_p(exact))
        return got == 0 ? 0 : INFINITY;
    long last_place = mpfr_get_exp(exact) - digits;
    mpfr_sub_d(spare, exact, got, MPFR_RNDN);
    mpfr_mul_2si(spare, spare, last_place < -1074 ? 1074 : -last_place, MPFR_RNDN);
    return fabs(mpfr_get_d(spare, MPFR_RNDN));
}

static void expect_within(double worst, double bound)
{
    printf("%.3g ", worst);
    CU_ASSERT(worst <= bound);
}

static void sweep(double (*ours)(double), exact_function *theirs, int digits, double low,
                  double high, double bound)
{
    double worst = 0;
    for (long i = 0; i < points; i++) {
        double x = point_between(low, high, i);
        x = digits == SINGLE ? (float)x : x;
        mpfr_set_d(argument, x, MPFR_RNDN);
        theirs(exact, argument, MPFR_RNDN);
        worst = fmax(worst, ulps(ours(x), digits));
    }
    expect_within(worst, bound);
}

static void logarithm(void)
{
    sweep(rd_log, mpfr_log, DOUBLE, DBL_MIN, DBL_MAX, 2);
    sweep(rd_log, mpfr_log, DOUBLE, 0.25, 4, 2);
    sweep(rd_log, mpfr_log, DOUBLE, 1, 1 + 1e-9, 2);
    CU_ASSERT(fabs(rd_log(0) + 709) < 1);
}

static void logarithm_of_one_plus(void)
{
    sweep(rd_log1p, mpfr_log1p, DOUBLE, 0, DBL_MAX, 3);
    sweep(rd_log1p, mpfr_log1p, DOUBLE, 0, 2, 3);
    sweep(rd_log1p, mpfr_log1p, DOUBLE, -1 + 0x1p-53, -0.0, 3);
}

static double single_log(double x)
{
    return rd_minus_two_logf((float)x) / -2;
}

static void single_logarithm(void)
{
    sweep(single_log, mpfr_log, SINGLE, FLT_MIN, FLT_MAX, 2);
    sweep(single_log, mpfr_log, SINGLE, 0.25, 4, 2);
}

static void exponential(void)
{
    sweep(rd_exp, mpfr_exp, DOUBLE, 0, 709.78, 1.5);
    sweep(rd_exp, mpfr_exp, DOUBLE, -760, -0.0, 1.5);
    CU_ASSERT(rd_exp(-INFINITY) == 0);
    CU_ASSERT(rd_exp(709.79) == INFINITY);
    CU_ASSERT(rd_exp(INFINITY) == INFINITY);
}

static void exponential_minus_one(void)
{
    sweep(rd_expm1, mpfr_expm1, DOUBLE, 0, 709, 2.5);
    sweep(rd_expm1, mpfr_expm1, DOUBLE, 0, 2, 2.5);
    sweep(rd_expm1, mpfr_expm1, DOUBLE, -2, -0.0, 2.5);
    sweep(rd_expm1, mpfr_expm1, DOUBLE, -100, -2, 2.5);
    CU_ASSERT(rd_expm1(-INFINITY) == -1);
}

static double single_exp(double x)
{
    return rd_expf((float)x);
}

static void single_exponential(void)
{
    sweep(single_exp, mpfr_exp, SINGLE, 0, 88, 1.5);
    sweep(single_exp, mpfr_exp, SINGLE, -87, -0.0, 1.5);
}

/* mpfr_sinpi needs MPFR 4.2. The remainder is exact, so whole numbers give exactly 0. */
static int exact_sine(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode)
{
    long whole = 0;
    mpfr_set_ui(spare, 1, mode);
    mpfr_remquo(result, &whole, x, spare, mode);
    mpfr_const_pi(spare, mode);
    mpfr_mul(result, result, spare, mode);
    mpfr_sin(result, result, mode);
    return mpfr_mul_si(result, result, whole % 2 ? -1 : 1, mode);
}

static int exact_cosine(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode)
{
    mpfr_add_d(result, x, 0.5, mode);
    return exact_sine(result, result, mode);
}

static double sine(double x)
{
    return rd_sincospi(x).sine;
}

static double cosine(double x)
{
    return rd_sincospi(x).cosine;
}

static void sine_and_cosine(void)
{
    const double ends[][2] = {{0, 2}, {-2, -0.0}, {2, 0x1p50}};
    for (size_t i = 0; i < sizeof ends / sizeof *ends; i++) {
        sweep(sine, exact_sine, DOUBLE, ends[i][0], ends[i][1], 2);
        sweep(cosine, exact_cosine, DOUBLE, ends[i][0], ends[i][1], 2);
    }
}

static bool same_direction(uint64_t turn, double u)
{
    rd_direction got = rd_sincos_turn(turn), expected = rd_sincospi(2 * u);
    return rd_bits(got.sine) == rd_bits(expected.sine) &&
           rd_bits(got.cosine) == rd_bits(expected.cosine);
}

static void turns_give_the_same_bits_as_angles(void)
{
    bool same = true;
    for (long i = 0; i < points; i++) {
        rd_quad q = random_words();
        bool beside_an_octant = i < 16;
        uint32_t below = (uint32_t)i % 2;
        uint32_t first = beside_an_octant ? -below >> 11 : q.w[0];
        uint32_t second = beside_an_octant ? ((uint32_t)i / 2 << 29) - below : q.w[1];
        same &= same_direction(rd_turn_open(first, second), rd_uniform_open(first, second));
        same &= same_direction(rd_turn_coarse(second), rd_uniform_coarse(second));
    }
    CU_ASSERT(same);
}

static void single_sine_and_cosine(void)
{
    double worst = 0;
    for (long i = 0; i < points; i++) {
        uint32_t beside_an_axis = ((uint32_t)i / 2 << 30) - (uint32_t)i % 2;
        uint32_t word = i < 8 ? beside_an_axis : random_words().w[0];
        float got[2];
        rd_on_circlef(word, 0, 1, got);
        mpfr_set_d(argument, (word + 0.5) * 0x1p-31, MPFR_RNDN);
        exact_sine(exact, argument, MPFR_RNDN);
        worst = fmax(worst, distance(got[0]));
        exact_cosine(exact, argument, MPFR_RNDN);
        worst = fmax(worst, distance(got[1]));
    }
    expect_within(worst, 4e-7);
}

static void arctangent(void)
{
    double worst = 0;
    for (long i = 0; i < 2 * points; i++) {
        double y = point_between(1e-300, i < points ? 1 : 1e300, i) * (i % 3 ? 1 : -1);
        double x = point_between(0, i < points ? 1 : 1e300, i);
        mpfr_set_d(argument, y, MPFR_RNDN);
        mpfr_set_d(spare, x, MPFR_RNDN);
        mpfr_atan2(exact, argument, spare, MPFR_RNDN);
        worst = fmax(worst, ulps(rd_atan_ratio(y, x), DOUBLE));
    }
    expect_within(worst, 3);
}

/* One Newton step on MPFR's CDF squares the error of z, so it stands for the exact quantile. */
static void refine_quantile(double u, double z)
{
    mpfr_sqrt_ui(spare, 2, MPFR_RNDN);
    mpfr_d_div(argument, -z, spare, MPFR_RNDN);
    mpfr_erfc(exact, argument, MPFR_RNDN);
    mpfr_sub_d(exact, exact, 2 * u, MPFR_RNDN);
    mpfr_mul_d(exact, exact, sqrt(M_PI / 2) * exp(z * z / 2), MPFR_RNDN);
    mpfr_d_sub(exact, z, exact, MPFR_RNDN);
}

static void normal_quantile(void)
{
    double worst = 0;
    bool symmetric = true;
    for (long i = 0; i < 2 * points; i++) {
        double step = floor(point_between(1, 0x1p52 - 1, i % points)) * 0x1p-53;
        double u = i < points ? step : 0.5 - step;
        double z = rd_normal_quantile(u);
        refine_quantile(u, z);
        worst = fmax(worst, ulps(z, DOUBLE));
        symmetric &= rd_normal_quantile(1 - u) == -z;
    }
    expect_within(worst, 8);
    CU_ASSERT(symmetric);
}

static void uniforms(void)
{
    bool right = true;
    for (long i = 0; i < points; i++) {
        rd_quad q = random_words();
        uint32_t first = i < 2 ? (uint32_t)-i << 11 >> 11 : q.w[0];
        uint32_t second = i < 2 ? (uint32_t)-i : q.w[1] >> i % 32;
        uint64_t n = first ^ (uint64_t)second << 21;
        right &= rd_uniform_closed(first, second) == (double)(2 * n + 1) * 0x1p-54;
        right &= rd_uniform_open(first, second) == (double)(n | 1) * 0x1p-53;
        right &= rd_uniform_coarse(second) == (second + 0.5) * 0x1p-32;
    }
    CU_ASSERT(right);
}

static void normals_stay_within_their_reach(void)
{
    const uint32_t farthest[4] = {0, 0, 0, 0};
    double wide[2];
    float narrow[2];
    rd_box_muller(farthest, wide);
    rd_on_circlef(farthest[1], 0, rd_box_muller_radiusf(farthest[0]), narrow);
    CU_ASSERT(wide[1] <= RD_NORMAL_REACH && wide[1] > RD_NORMAL_REACH - 0.01);
    CU_ASSERT(narrow[1] <= RD_NORMAL_REACHF && narrow[1] > RD_NORMAL_REACHF - 0.01);
}

int main(int argc, char **argv)
{
    const CU_TestInfo tests[] = {
        UNIT_TEST(logarithm),
        UNIT_TEST(logarithm_of_one_plus),
        UNIT_TEST(single_logarithm),
        UNIT_TEST(exponential),
        UNIT_TEST(exponential_minus_one),
        UNIT_TEST(single_exponential),
        UNIT_TEST(sine_and_cosine),
        UNIT_TEST(turns_give_the_same_bits_as_angles),
        UNIT_TEST(single_sine_and_cosine),
        UNIT_TEST(arctangent),
        UNIT_TEST(normal_quantile),
        UNIT_TEST(uniforms),
        UNIT_TEST(normals_stay_within_their_reach),
        CU_TEST_INFO_NULL,
    };
    if (argc > 1)
        points *= strtol(argv[1], NULL, 10);
    mpfr_inits2(PRECISION, argument, exact, spare, (mpfr_ptr)0);
    int status = unit_run("math", tests);
    mpfr_clears(argument, exact, spare, (mpfr_ptr)0);
    mpfr_free_cache();
    return status;
}
