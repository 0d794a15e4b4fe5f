/* Parameters as NAME=VALUE, in commands and receipts. */
#ifndef RD_CLIENT_TEXT_PARAMETER_H
#define RD_CLIENT_TEXT_PARAMETER_H

#include "core/error.h"

#include <stdbool.h>

/* Infers the type from the spelling, so it needs no catalogue: a comma list is an array, a whole
 * number an exact integer, another number a real, and the rest a word. The parameter points into
 * name and value, and value is modified in place. Errors: INVALID, NO_MEMORY. */
randd_status rd_parameter_read(const char *name, char *value, randd_param *param, rd_error *error);

/* Frees the array of a parameter that was read, successfully or not. */
void rd_parameter_release(randd_param *param);

/* Whether it is for Sobol points that could have dims, and has none. They then have no axis of
 * coordinates, which dims=1 would give them. */
bool rd_asks_for_scalar_points(const randd_request *request);

#endif
