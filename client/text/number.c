#include "client/text/number.h"

#include <errno.h>
#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char decimal_digits[] = "0123456789";

static bool push_digit(uint64_t *value, unsigned base, unsigned digit)
{
    return !__builtin_mul_overflow(*value, base, value) &&
           !__builtin_add_overflow(*value, digit, value);
}

static bool read_in_base(const char *text, unsigned base, uint64_t *value)
{
    if (!*text || text[strspn(text, base == 16 ? "0123456789abcdefABCDEF" : decimal_digits)])
        return false;
    for (*value = 0; *text; text++)
        if (!push_digit(value, base, (unsigned)(*text <= '9' ? *text - '0' : *text % 32 + 9)))
            return false;
    return true;
}

bool rd_read_digits(const char *text, uint64_t *value)
{
    return (text[0] != '0' || text[1] == '\0') && read_in_base(text, 10, value);
}

/* Takes "" or such as "e-3". */
static bool read_exponent(const char *text, int64_t *exponent)
{
    *exponent = 0;
    if (!*text)
        return true;
    if (*text != 'e' && *text != 'E')
        return false;
    bool negative = text[1] == '-';
    uint64_t size;
    if (!read_in_base(text + 1 + (negative || text[1] == '+'), 10, &size) || size > 9999)
        return false;
    *exponent = negative ? -(int64_t)size : (int64_t)size;
    return true;
}

bool rd_read_whole(const char *text, uint64_t *value)
{
    if (text[0] == '0' && (text[1] == 'x' || text[1] == 'X'))
        return read_in_base(text + 2, 16, value);
    size_t before = strspn(text, decimal_digits);
    const char *fraction = text + before + (text[before] == '.');
    size_t after = strspn(fraction, decimal_digits);
    int64_t places; /* digits still to come before the point */
    if (before + after == 0 || !read_exponent(fraction + after, &places))
        return false;
    places += (int64_t)before;
    for (*value = 0; text < fraction + after; text++) {
        if (*text == '.')
            continue;
        if (places-- > 0 ? !push_digit(value, 10, (unsigned)(*text - '0')) : *text != '0')
            return false;
    }
    for (; places > 0; places--)
        if (!push_digit(value, 10, 0))
            return false;
    return true;
}

bool rd_read_real(const char *text, double *value)
{
    if ((unsigned char)*text <= ' ')
        return false;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    int rounding = fegetround();
    fesetround(FE_TONEAREST);
    char *end;
    errno = 0;
    *value = strtod_l(text, &end, plain);
    /* Test the bits, since a caller's denormals-are-zero mode would make a subnormal equal 0. */
    uint64_t bits;
    memcpy(&bits, value, sizeof bits);
    bool lost = errno == ERANGE && (bits << 1 == 0 || isinf(*value));
    fesetround(rounding);
    freelocale(plain);
    return !*end && !lost;
}
