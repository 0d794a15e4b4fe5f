/* Which numbers to read from an array's file, and the array that results. */
#ifndef RD_CLIENT_CLI_SELECTION_H
#define RD_CLIENT_CLI_SELECTION_H

#include "client/text/number.h"
#include "core/error.h"

typedef struct rd_selection {
    const char *column; /* the COLUMN of @FILE:COLUMN, or NULL */
    bool is_matrix;     /* a square table will do, row by row */
} rd_selection;

typedef struct rd_array {
    double *values;
    size_t length;
    char warning[RD_MESSAGE_BYTES]; /* names other likely readings, or is empty; not yet escaped */
} rd_array;

/* The column's position, if it is given as 3 or #3, counted from 1. Otherwise 0. */
static inline size_t rd_selection_position(const rd_selection *selection)
{
    const char *column = selection->column;
    uint64_t position;
    return column && rd_read_digits(column + (*column == '#'), &position) ? position : 0;
}

#endif
