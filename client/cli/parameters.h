/* A command's NAME=VALUE and NAME=@FILE words. */
#ifndef RD_CLIENT_CLI_PARAMETERS_H
#define RD_CLIENT_CLI_PARAMETERS_H

#include "core/error.h"

/* Sets the parameters of request. They point into the words, which are modified in place. Release
 * them even after an error. Errors: INVALID, NO_MEMORY. */
randd_status rd_parameters_read(randd_request *request, char **words, size_t count,
                                rd_error *error);
void rd_parameters_release(randd_request *request);

#endif
