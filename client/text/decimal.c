/* Reals follow Giulietti's Schubfach method. printf has no shortest form and is far slower. */
#include "client/text/decimal.h"

#include <pthread.h>
#include <stdbool.h>
#include <string.h>

__extension__ typedef unsigned __int128 u128;

enum {
    LOWEST_POWER = -292,
    HIGHEST_POWER = 324,
    LIMBS = 40,
    ONE_LIMB = LIMBS / 2 - 1, /* the limb that holds units; those below are the fraction */
    MAX_DIGITS = 20
};

/* digits * 10^exponent */
typedef struct decimal {
    uint64_t digits;
    int exponent;
} decimal;

/* The leading 128 bits of each power of ten, plus one. */
static u128 powers[HIGHEST_POWER - LOWEST_POWER + 1];
static pthread_once_t powers_once = PTHREAD_ONCE_INIT;

static u128 leading_bits(const uint64_t limbs[LIMBS])
{
    int top = LIMBS - 1;
    while (top > 2 && limbs[top] == 0)
        top--;
    int shift = __builtin_clzll(limbs[top]);
    u128 high = (u128)limbs[top] << 64 | limbs[top - 1];
    return high << shift | (u128)limbs[top - 2] << shift >> 64;
}

static void compute_powers(void)
{
    uint64_t large[LIMBS] = {[ONE_LIMB] = 1};
    for (int power = 0; power <= HIGHEST_POWER; power++) {
        powers[power - LOWEST_POWER] = leading_bits(large) + 1;
        u128 carry = 0;
        for (int i = 0; i < LIMBS; i++) {
            carry = (carry >> 64) + (u128)large[i] * 10;
            large[i] = (uint64_t)carry;
        }
    }
    uint64_t small[LIMBS] = {[ONE_LIMB] = 1};
    for (int power = -1; power >= LOWEST_POWER; power--) {
        u128 rest = 0;
        for (int i = ONE_LIMB; i >= 0; i--) {
            rest = rest % 10 << 64 | small[i];
            small[i] = (uint64_t)(rest / 10);
        }
        powers[power - LOWEST_POWER] = leading_bits(small) + 1;
    }
}

/* power * factor / 2^128, made odd if it is not whole. */
static uint64_t scale_to_odd(u128 power, uint64_t factor)
{
    u128 product = (power >> 64) * factor + ((u128)(uint64_t)power * factor >> 64);
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

/* The shortest decimal that rounds to significand * 2^exponent. The gap to the next value below is
 * half as wide at a power of two. Scaled values are in quarters of a unit. */
static decimal shortest(uint64_t significand, int exponent, bool narrow_below)
{
    pthread_once(&powers_once, compute_powers);
    /* The constants are log10(2), log10(4/3) and log2(10) in fixed point. */
    int tens = (exponent * 1262611 - (narrow_below ? 524031 : 0)) >> 22;
    int shift = exponent + (-tens * 1741647 >> 19) + 1;
    u128 power = powers[-tens - LOWEST_POWER];
    uint64_t open = significand & 1;
    uint64_t lower = scale_to_odd(power, (4 * significand - 2 + narrow_below) << shift) + open;
    uint64_t value = scale_to_odd(power, 4 * significand << shift);
    uint64_t upper = scale_to_odd(power, (4 * significand + 2) << shift) - open;

    uint64_t coarse = value / 40;
    bool up_fits = 40 * coarse + 40 <= upper;
    if (coarse > 0 && (lower <= 40 * coarse) != up_fits)
        return (decimal){coarse + up_fits, tens + 1};
    uint64_t fine = value / 4;
    up_fits = 4 * fine + 4 <= upper;
    if ((lower <= 4 * fine) != up_fits)
        return (decimal){fine + up_fits, tens};
    return (decimal){fine + (value % 4 + fine % 2 > 2), tens};
}

static char *append(char *out, const char *text, int length)
{
    memcpy(out, text, (size_t)length);
    return out + length;
}

/* Returns the first digit. */
static char *digits_before(char *end, uint64_t value)
{
    for (; value >= 100; value /= 100) {
        unsigned pair = (unsigned)(value % 100);
        *--end = (char)('0' + pair % 10);
        *--end = (char)('0' + pair / 10);
    }
    *--end = (char)('0' + value % 10);
    if (value >= 10)
        *--end = (char)('0' + value / 10);
    return end;
}

char *rd_decimal_u64(char *out, uint64_t value)
{
    char buffer[MAX_DIGITS];
    const char *first = digits_before(buffer + MAX_DIGITS, value);
    return append(out, first, (int)(buffer + MAX_DIGITS - first));
}

char *rd_decimal_i64(char *out, int64_t value)
{
    if (value < 0)
        *out++ = '-';
    return rd_decimal_u64(out, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

static char *write_scientific(char *out, const char *digits, int length, int exponent)
{
    *out++ = digits[0];
    if (length > 1) {
        *out++ = '.';
        out = append(out, digits + 1, length - 1);
    }
    *out++ = 'e';
    *out++ = exponent < 0 ? '-' : '+';
    int size = exponent < 0 ? -exponent : exponent;
    if (size < 10)
        *out++ = '0';
    return rd_decimal_u64(out, (uint64_t)size);
}

static char *write_decimal(char *out, decimal number)
{
    for (; number.digits % 10 == 0; number.digits /= 10)
        number.exponent++;
    char buffer[MAX_DIGITS];
    const char *digits = digits_before(buffer + MAX_DIGITS, number.digits);
    int length = (int)(buffer + MAX_DIGITS - digits);
    int point = length + number.exponent;
    if (point < -3 || point > 16)
        return write_scientific(out, digits, length, point - 1);
    if (point <= 0)
        return append(append(out, "0.000", 2 - point), digits, length);
    if (point >= length) {
        out = append(append(out, digits, length), "000000000000000", point - length);
        return append(out, ".0", 2);
    }
    out = append(out, digits, point);
    *out++ = '.';
    return append(out, digits + point, length - point);
}

static char *write_real(char *out, uint64_t bits, int fraction_bits, int exponent_bits)
{
    uint64_t unit = UINT64_C(1) << fraction_bits;
    uint64_t fraction = bits & (unit - 1);
    int all_ones = (1 << exponent_bits) - 1;
    int biased = (int)(bits >> fraction_bits) & all_ones;
    if (biased == all_ones && fraction != 0)
        return append(out, "nan", 3);
    *out = '-';
    out += bits >> (fraction_bits + exponent_bits);
    if (biased == all_ones)
        return append(out, "inf", 3);
    if (biased == 0 && fraction == 0)
        return append(out, "0.0", 3);
    /* The one f32 whose shortest form is misread by way of a double, as NumPy reads it. */
    if (fraction_bits == 23 && (bits & 0x7FFFFFFF) == 0x15AE43FD)
        return write_decimal(out, (decimal){70385307, -33});
    int exponent = (biased ? biased : 1) - all_ones / 2 - fraction_bits;
    uint64_t significand = biased ? unit | fraction : fraction;
    return write_decimal(out, shortest(significand, exponent, fraction == 0 && biased > 1));
}

char *rd_decimal_f16(char *out, uint16_t bits)
{
    return write_real(out, bits, 10, 5);
}

char *rd_decimal_bf16(char *out, uint16_t bits)
{
    return write_real(out, bits, 7, 8);
}

char *rd_decimal_f32(char *out, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return write_real(out, bits, 23, 8);
}

char *rd_decimal_f64(char *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return write_real(out, bits, 52, 11);
}
