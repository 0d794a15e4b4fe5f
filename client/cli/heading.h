/* The names of a table's columns, and its CSV header. */
#ifndef RD_CLIENT_CLI_HEADING_H
#define RD_CLIENT_CLI_HEADING_H

#include "core/error.h"

typedef struct rd_heading {
    char **names; /* with an apostrophe before any that a spreadsheet would not take as text */
    size_t count; /* 0: there is no table */
} rd_heading;

/* Reads a comma list, in which a name may be quoted as in CSV. Free names, which is one
 * allocation, even after an error. Errors: INVALID, NO_MEMORY. */
randd_status rd_heading_parse(const char *text, rd_heading *heading, rd_error *error);

/* Gives the header's line, for the caller to free, or NULL when out of memory. Unless dims is 0, a
 * column x becomes x_0, x_1, ... */
char *rd_heading_line(const rd_heading *heading, size_t dims);

#endif
