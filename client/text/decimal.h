/* Writes numbers as decimal text, whatever the locale and floating-point mode.
 *
 * Each call writes fewer than RD_DECIMAL_BYTES bytes, with no terminator, and returns their end.
 * A real gets the fewest digits that read back to the same bits, spelt as by Python's repr. */
#ifndef RD_CLIENT_TEXT_DECIMAL_H
#define RD_CLIENT_TEXT_DECIMAL_H

#include <stdint.h>

enum {
    RD_DECIMAL_BYTES = 32
};

char *rd_decimal_u64(char *out, uint64_t value);
char *rd_decimal_i64(char *out, int64_t value);
char *rd_decimal_f16(char *out, uint16_t bits);
char *rd_decimal_bf16(char *out, uint16_t bits);
char *rd_decimal_f32(char *out, float value);
char *rd_decimal_f64(char *out, double value);

#endif
