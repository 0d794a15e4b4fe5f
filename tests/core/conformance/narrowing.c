#include "tests/core/conformance/narrowing.h"

#include <math.h>
#include <string.h>

typedef struct {
    int fraction_bits, least_exponent, greatest_exponent;
} format;

static format format_of(rd_dtype dtype)
{
    return dtype == RD_F16 ? (format){10, -14, 15} : (format){7, -126, 127};
}

/* Through libm's ldexp and ilogb, these two would take most of a large run's time. */
static double power_of_two(int exponent)
{
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

static int exponent_of(format f, double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    int exponent = (int)(bits >> 52 & 0x7FF) - 1023;
    return exponent < f.least_exponent ? f.least_exponent : exponent;
}

/* to_integer is rint, floor or ceil. Exponents go on past the format's greatest. */
static double round_to(format f, double x, double (*to_integer)(double))
{
    if (isinf(x))
        return x;
    int shift = f.fraction_bits - exponent_of(f, x);
    return to_integer(x * power_of_two(shift)) * power_of_two(-shift);
}

static uint16_t encode(format f, double x)
{
    int exponent = exponent_of(f, x);
    unsigned significand = (unsigned)(fabs(x) * power_of_two(f.fraction_bits - exponent));
    return (uint16_t)((signbit(x) ? 0x8000U : 0) +
                      ((unsigned)(exponent - f.least_exponent) << f.fraction_bits) + significand);
}

static double argument(const rd_plan *plan, const char *name, double otherwise)
{
    size_t index = rd_parameter_index(plan->distribution->parameters, name);
    return plan->distribution->parameters[index].name ? plan->arguments[index].real : otherwise;
}

static bool is(const rd_plan *plan, const char *name)
{
    return strcmp(plan->distribution->name, name) == 0;
}

narrowing narrowing_of(const rd_plan *wide, rd_dtype dtype)
{
    const format f = format_of(dtype);
    double end = is(wide, "von-mises") ? M_PI : INFINITY;
    double low = argument(wide, "low", -end), high = argument(wide, "high", end);
    if (low == high)
        return (narrowing){dtype, -INFINITY, INFINITY};
    if (is(wide, "lognormal") || is(wide, "wald") || (is(wide, "uniform") && low == 0))
        low = 0x1p-1000;
    if (argument(wide, "closed", 1) == 0)
        high = nextafter(round_to(f, high, rint), -INFINITY);
    return (narrowing){dtype, round_to(f, low, ceil) + 0.0, round_to(f, high, floor)};
}

static bool narrow_reals(const narrowing *step, const float *wide, size_t count, unsigned char *out)
{
    const format f = format_of(step->dtype);
    for (size_t i = 0; i < count; i++) {
        double x = round_to(f, wide[i], rint);
        /* Where 0 is the least number of the support, it has no sign. */
        x = x <= step->lowest ? step->lowest : x > step->highest ? step->highest : x;
        if (!isfinite(x) || exponent_of(f, x) > f.greatest_exponent)
            return false;
        uint16_t bits = encode(f, x);
        memcpy(out + 2 * i, &bits, 2);
    }
    return true;
}

bool narrowing_apply(const narrowing *step, const void *wide, size_t count, void *out)
{
    static const struct {
        int32_t least, greatest;
        size_t bytes;
    } integers[RD_DTYPE_END] = {[RD_BOOL] = {0, 1, 1},
                                [RD_U8] = {0, 255, 1},
                                [RD_I8] = {-128, 127, 1},
                                [RD_U16] = {0, 65535, 2},
                                [RD_I16] = {-32768, 32767, 2}};
    size_t bytes = integers[step->dtype].bytes;
    if (!bytes)
        return narrow_reals(step, wide, count, out);
    for (size_t i = 0; i < count; i++) {
        int32_t x = ((const int32_t *)wide)[i];
        if (x < integers[step->dtype].least || x > integers[step->dtype].greatest)
            return false;
        memcpy((unsigned char *)out + i * bytes, &x, bytes); /* the low end comes first */
    }
    return true;
}
