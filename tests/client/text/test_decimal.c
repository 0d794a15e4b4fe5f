/* The number writer against the C library's strtod and printf. With the argument "all", every f32.
 */
#include "client/text/decimal.h"
#include "tests/support/unit.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHORTEST_CHECK_STEP = 40009 /* a prime, so that all low bits occur */
};

static uint32_t f32_step = SHORTEST_CHECK_STEP;

static int significant_digits(const char *text)
{
    int digits = 0, zeros = 0;
    for (; *text && *text != 'e'; text++) {
        if (*text == '0') {
            zeros += digits > 0;
        } else if (*text > '0' && *text <= '9') {
            digits += zeros + 1;
            zeros = 0;
        }
    }
    return digits;
}

/* The nearest decimal with one digit fewer. */
static const char *shortened(char *text, double value)
{
    int digits = significant_digits(text);
    if (digits < 2)
        return "nan";
    snprintf(text, RD_DECIMAL_BYTES, "%.*e", digits - 2, value);
    return text;
}

static bool f32_is_right(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    char text[RD_DECIMAL_BYTES];
    *rd_decimal_f32(text, value) = '\0';
    if (strtof(text, NULL) != value || (float)strtod(text, NULL) != value)
        return false;
    return bits % SHORTEST_CHECK_STEP != 0 || strtof(shortened(text, value), NULL) != value;
}

static bool f64_is_right(double value)
{
    char text[RD_DECIMAL_BYTES];
    *rd_decimal_f64(text, value) = '\0';
    return strtod(text, NULL) == value && strtod(shortened(text, value), NULL) != value;
}

static void f32_reads_back_directly_and_through_a_double(void)
{
    size_t wrong = 0;
    for (uint32_t bits = 0; bits < 0x7F800000; bits += f32_step)
        wrong += !f32_is_right(bits);
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT(f32_is_right(0x15AE43FD));
}

static void f64_reads_back_at_every_exponent(void)
{
    size_t wrong = 0;
    for (int exponent = -1074; exponent <= 1023; exponent++) {
        double power = ldexp(1, exponent);
        wrong += !f64_is_right(power) + !f64_is_right(nextafter(power, 0)) +
                 !f64_is_right(-nextafter(power, INFINITY));
        for (int part = 1; part < 23; part++)
            wrong += !f64_is_right(power * (1 + part / 23.0));
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

static void spellings(void)
{
    static const struct {
        double value;
        const char *text;
    } cases[] = {{0.0, "0.0"},    {-0.0, "-0.0"},     {1e15, "1000000000000000.0"},
                 {1e16, "1e+16"}, {1e-4, "0.0001"},   {1.5e-5, "1.5e-05"},
                 {1e23, "1e+23"}, {5e-324, "5e-324"}, {-INFINITY, "-inf"},
                 {NAN, "nan"}};
    char text[RD_DECIMAL_BYTES];
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        *rd_decimal_f64(text, cases[i].value) = '\0';
        CU_ASSERT_STRING_EQUAL(text, cases[i].text);
    }
    *rd_decimal_i64(text, INT64_MIN) = '\0';
    CU_ASSERT_STRING_EQUAL(text, "-9223372036854775808");
    *rd_decimal_u64(text, UINT64_MAX) = '\0';
    CU_ASSERT_STRING_EQUAL(text, "18446744073709551615");
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "all") == 0)
        f32_step = 1;
    const CU_TestInfo tests[] = {UNIT_TEST(f32_reads_back_directly_and_through_a_double),
                                 UNIT_TEST(f64_reads_back_at_every_exponent), UNIT_TEST(spellings),
                                 CU_TEST_INFO_NULL};
    return unit_run("decimal", tests);
}
