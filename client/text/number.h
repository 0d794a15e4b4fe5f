/* Reads numbers, whatever the locale and rounding mode. The whole text must be the number. */
#ifndef RD_CLIENT_TEXT_NUMBER_H
#define RD_CLIENT_TEXT_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/* Decimal digits alone, with no leading zero: the one spelling that stored formats allow. */
bool rd_read_digits(const char *text, uint64_t *value);

/* Any spelling of a whole number from 0 to 2^64 - 1, read exactly: 42, 0x2A, 1e9, 2.5e18. */
bool rd_read_whole(const char *text, uint64_t *value);

/* Accepts what strtod does, except leading space and numbers that round to zero or infinity. */
bool rd_read_real(const char *text, double *value);

#endif
