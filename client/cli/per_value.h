/* Fits the arrays that give a parameter for each value to a command's streams and shape. */
#ifndef RD_CLIENT_CLI_PER_VALUE_H
#define RD_CLIENT_CLI_PER_VALUE_H

#include "client/cli/parameters.h"

/* Takes the count and the shape from the arrays where the arrangement has none, and checks that
 * each array is for one stream or for the whole output. Errors: INVALID. */
randd_status rd_per_value_fit(const rd_parameters *parameters, rd_arrangement *arrangement,
                              rd_error *error);

/* Whether one is laid out as a table is, line by line, and not stream by stream. */
bool rd_per_value_has_table(const rd_parameters *parameters, const rd_arrangement *arrangement);

/* Gives each of those parameters an element for each position, stream by stream as a request
 * needs, or else line by line. Errors: LIMIT. */
randd_status rd_per_value_expand(rd_parameters *parameters, const rd_arrangement *arrangement,
                                 bool by_line, rd_error *error);

#endif
