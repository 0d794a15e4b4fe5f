#include "daemon/config/quantity.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct unit {
    uint64_t factor;
    const char *spellings[4]; /* the first is the one written */
} unit;

/* Each list runs from large to small, and ends with a factor of 1. */
static const unit counts[] = {{1, {""}}};
static const unit percents[] = {{1, {"%", ""}}};
static const unit sizes[] = {{UINT64_C(1) << 40, {"T", "TB", "TiB", "Ti"}},
                             {UINT64_C(1) << 30, {"G", "GB", "GiB", "Gi"}},
                             {UINT64_C(1) << 20, {"M", "MB", "MiB", "Mi"}},
                             {UINT64_C(1) << 10, {"K", "KB", "KiB", "Ki"}},
                             {1, {"", "B"}}};
static const unit times[] = {{86400000, {"d", "day", "days"}},
                             {3600000, {"h", "hour", "hours"}},
                             {60000, {"min", "m", "minute", "minutes"}},
                             {1000, {"s", "", "sec", "seconds"}},
                             {1, {"ms"}}};

static const struct {
    const unit *units;
    const char *description;
} quantities[] = {
    [RD_KEY_COUNT] = {counts, "a whole number"},
    [RD_KEY_SIZE] = {sizes, "a size (like 512M)"},
    [RD_KEY_RATE] = {sizes, "unlimited, or bytes a second (like 500M or 2GB/s)"},
    [RD_KEY_TIME] = {times, "a time (like 30s or 500ms)"},
    [RD_KEY_PERCENT] = {percents, "a whole percentage"},
    [RD_KEY_MODE] = {counts, "an octal mode"},
};

/* 0 if there is no such unit. */
static uint64_t factor_of(const unit *units, const char *spelling)
{
    for (;; units++) {
        for (size_t i = 0; i < 4 && units->spellings[i]; i++)
            if (strcasecmp(units->spellings[i], spelling) == 0)
                return units->factor;
        if (units->factor == 1)
            return 0;
    }
}

static bool read_digits(const char **text, int base, uint64_t *value)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    errno = 0;
    *value = strtoull(*text, &end, base);
    *text = end;
    return errno == 0;
}

/* Two decimals at most, so that 10.000 with a thousands separator is not read as 10. */
static uint64_t read_hundredths(const char **text)
{
    uint64_t hundredths = 0;
    if (**text != '.' || !isdigit((unsigned char)(*text)[1]))
        return 0;
    ++*text;
    for (uint64_t place = 10; place > 0 && isdigit((unsigned char)**text); place /= 10)
        hundredths += place * (uint64_t)(*(*text)++ - '0');
    return hundredths;
}

static uint64_t power_of_ten(const char *exponent_text)
{
    uint64_t exponent, power = 1;
    exponent_text += *exponent_text == '+';
    if (!read_digits(&exponent_text, 10, &exponent) || *exponent_text || exponent > 19)
        return 0;
    while (exponent--)
        power *= 10;
    return power;
}

static uint64_t factor_of_rate(const char *spelling)
{
    char size[8];
    size_t length = strcspn(spelling, "/");
    snprintf(size, sizeof size, "%.*s", (int)length, spelling);
    /* Mb/s usually means bits. */
    bool may_be_bits = isupper((unsigned char)*size) && strchr(size, 'b');
    return may_be_bits || (spelling[length] && strcasecmp(spelling + length, "/s") != 0)
               ? 0
               : factor_of(sizes, size);
}

bool rd_quantity_parse(rd_key_type type, const char *text, uint64_t *value)
{
    uint64_t whole, fraction;
    if (type == RD_KEY_MODE)
        return read_digits(&text, 8, value) && !*text;
    if (!read_digits(&text, 10, &whole))
        return false;
    uint64_t hundredths = read_hundredths(&text);
    uint64_t factor =
        type == RD_KEY_COUNT && tolower((unsigned char)*text) == 'e' ? power_of_ten(text + 1)
        : type == RD_KEY_RATE ? factor_of_rate(text + strspn(text, " "))
                              : factor_of(quantities[type].units, text + strspn(text, " "));
    if (factor == 0 || __builtin_mul_overflow(hundredths, factor, &fraction))
        return false;
    /* 0.1G may be rounded to a byte, but 1.5 threads is a mistake. */
    if (fraction % 100 != 0 && factor < 1024)
        return false;
    return !__builtin_mul_overflow(whole, factor, value) &&
           !__builtin_add_overflow(*value, fraction / 100, value);
}

void rd_quantity_format(rd_key_type type, uint64_t value, char text[RD_QUANTITY_TEXT_BYTES])
{
    const unit *fitting = quantities[type].units;
    while (fitting->factor > 1 && (value == 0 || value % fitting->factor != 0))
        fitting++;
    snprintf(text, RD_QUANTITY_TEXT_BYTES,
             type == RD_KEY_MODE ? "%04" PRIo64 "%s" : "%" PRIu64 "%s", value / fitting->factor,
             fitting->spellings[0]);
}

const char *rd_quantity_description(rd_key_type type)
{
    return quantities[type].description;
}
