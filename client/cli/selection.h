/* Which numbers to read from a list or a file, and the array that results. */
#ifndef RD_CLIENT_CLI_SELECTION_H
#define RD_CLIENT_CLI_SELECTION_H

#include "client/cli/shape.h"
#include "client/text/number.h"
#include "core/dtype.h"
#include "core/error.h"

typedef enum rd_array_use {
    RD_USE_LIST,     /* a parameter that is always an array, such as weights */
    RD_USE_MATRIX,   /* the same, but a square table will do, row by row */
    RD_USE_COUNTS,   /* a list of counts, in which 1,000 is far likelier to be one than two */
    RD_USE_REALS,    /* a parameter for each value */
    RD_USE_INTEGERS, /* the same, read exactly */
    RD_USE_IDS
} rd_array_use;

typedef struct rd_selection {
    const char *column; /* the COLUMN of @FILE:COLUMN, or NULL */
    rd_array_use use;
    /* With a parameter for each value, a text table of this width is read row by row. If there are
     * names, its header must have them. */
    uint64_t grid_width;
    char *const *grid_names;
    uint64_t grid_height; /* 0: unknown */
} rd_selection;

typedef struct rd_array {
    const void *data; /* memory, or a part of the bytes that it was read from */
    void *memory;
    rd_dtype dtype; /* f64 for a list or a matrix, and u64 for ids */
    size_t length;
    rd_shape shape;                 /* one axis, unless it is a parameter for each value */
    char warning[RD_MESSAGE_BYTES]; /* names other likely readings, or is empty; not yet escaped */
} rd_array;

static inline bool rd_use_is_per_value(rd_array_use use)
{
    return use == RD_USE_REALS || use == RD_USE_INTEGERS;
}

static inline bool rd_use_is_whole(rd_array_use use)
{
    return use == RD_USE_INTEGERS || use == RD_USE_IDS;
}

/* Whether it grows with the request, and so may have any length. */
static inline bool rd_use_is_unbounded(rd_array_use use)
{
    return rd_use_is_per_value(use) || use == RD_USE_IDS;
}

/* The column's position, if it is given as 3 or #3, counted from 1. Otherwise 0. */
static inline size_t rd_selection_position(const rd_selection *selection)
{
    const char *column = selection->column;
    uint64_t position;
    return column && rd_read_digits(column + (*column == '#'), &position) ? position : 0;
}

#endif
