/* Reads the structs that a caller fills, whichever release's header it was built with. */
#ifndef RD_CLIENT_COMMON_SIZED_H
#define RD_CLIENT_COMMON_SIZED_H

#include "core/error.h"

/* Copies given, or zeros if it is NULL, to own. Fields that an older caller lacks become zero.
 * Errors: INVALID (size is below first_size, that of the first release), UNSUPPORTED (a newer
 * caller set a field that this release lacks). */
randd_status rd_copy_sized(void *own, size_t own_size, size_t first_size, const void *given,
                           const char *type_name, rd_error *error);

/* rd_copy_sized for a type whose last field in the first release was first_last_field. */
#define RD_COPY_SIZED(type, first_last_field, own, given, error)                             \
    rd_copy_sized(own, sizeof(type),                                                         \
                  offsetof(type, first_last_field) + sizeof((own)->first_last_field), given, \
                  #type, error)

/* The same for a request, which may not be NULL. */
randd_status rd_copy_request(randd_request *own, const randd_request *given, rd_error *error);

#endif
