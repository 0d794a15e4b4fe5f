/* Parameters as NAME=VALUE, in commands and receipts. */
#ifndef RD_CLIENT_TEXT_PARAMETER_H
#define RD_CLIENT_TEXT_PARAMETER_H

#include "core/error.h"

/* Types a value by its spelling, so that it needs no catalogue: a comma list is an array, a whole
 * number an exact integer, another number a real, and the rest a word. The parameter borrows name
 * and value, which is cut up. Errors: INVALID, NO_MEMORY. */
randd_status rd_parameter_read(const char *name, char *value, randd_param *param, rd_error *error);

/* Frees the array of a parameter that was read, successfully or not. */
void rd_parameter_release(randd_param *param);

#endif
