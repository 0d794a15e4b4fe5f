#include "core/text.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void rd_text_append(char *text, size_t capacity, const char *format, ...)
{
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, capacity - used, format, arguments);
    va_end(arguments);
}

void rd_text_append_item(char *list, size_t capacity, const char *item)
{
    rd_text_append(list, capacity, "%s%s", *list ? ", " : "", item);
}

void rd_text_append_real(char *text, size_t capacity, double value)
{
    char digits[40];
    /* %g drops trailing zeros, so only subnormals have a shorter form than their first match. */
    for (int precision = fabs(value) < DBL_MIN ? 1 : 6; precision <= DBL_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtod(digits, NULL) == value)
            break;
    }
    char *comma = strchr(digits, ',');
    if (comma)
        *comma = '.';
    char *mark = strchr(digits, 'e');
    if (!mark) {
        rd_text_append(text, capacity, "%s", digits);
        return;
    }
    *mark = '\0';
    rd_text_append(text, capacity, "%se%ld", digits, strtol(mark + 1, NULL, 10));
}
