/* A distribution's parameters, and the values that a caller gives them. */
#ifndef RD_SAMPLE_PARAMETER_H
#define RD_SAMPLE_PARAMETER_H

#include <randd/sample/inline.h>

typedef enum rd_parameter_type {
    RD_REAL,
    RD_INTEGER, /* any i64 or u64 */
    RD_WORD,
    RD_ARRAY
} rd_parameter_type;

/* Closed bounds. A pair of zeros means that none were given, and any finite number will do. */
typedef struct rd_bounds {
    double min, max;
} rd_bounds;

typedef struct rd_parameter {
    const char *name;
    rd_parameter_type type;
    bool required;
    bool is_matrix;          /* an array with a row for each element of a value */
    double default_value;    /* a word's is the first in words */
    rd_bounds bounds;        /* of a number, or of each element of an array */
    rd_bounds narrow_bounds; /* replace bounds for 32-bit dtypes, where given */
    size_t max_length;       /* of an array, which is never empty */
    const char *words[4];    /* NULL-terminated */
    const char *condition;   /* what the set-up checks beyond the bounds, in words */
} rd_parameter;

/* A parameter's value after defaults and conversions. */
typedef struct rd_argument {
    double real;      /* a real, or an integer rounded; never -0 */
    uint64_t integer; /* an integer modulo 2^64, or a word's index in its list */
    bool negative;    /* whether that integer is below 0 */
    const double *array;
    size_t length;
} rd_argument;

RD_INLINE bool rd_bounds_given(rd_bounds bounds)
{
    return bounds.min != 0 || bounds.max != 0;
}

RD_INLINE bool rd_in_bounds(rd_bounds bounds, double value)
{
    return rd_bounds_given(bounds) ? value >= bounds.min && value <= bounds.max
                                   : fabs(value) <= RD_F64_MAX;
}

#endif
