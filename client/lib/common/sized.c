#include "client/lib/common/sized.h"

#include <string.h>

enum {
    MAX_SIZE = 4096 /* a larger size means that the caller did not set it */
};

randd_status rd_copy_sized(void *own, size_t own_size, size_t first_size, const void *given,
                           const char *type_name, rd_error *error)
{
    size_t size = 0;
    memset(own, 0, own_size);
    if (given) {
        memcpy(&size, given, sizeof size);
        if (size < first_size || size > MAX_SIZE)
            return rd_fail(error, RANDD_ERR_INVALID, "%s.size is %zu; set it to sizeof(%s)",
                           type_name, size, type_name);
        memcpy(own, given, size < own_size ? size : own_size);
    }
    memcpy(own, &own_size, sizeof own_size);
    for (size_t i = own_size; i < size; i++)
        if (((const unsigned char *)given)[i] != 0)
            return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                           "%s sets a field that librandd " RANDD_VERSION " does not have",
                           type_name);
    return RANDD_OK;
}

randd_status rd_copy_request(randd_request *own, const randd_request *given, rd_error *error)
{
    randd_status status = RD_COPY_SIZED(randd_request, flags, own, given, error);
    return given ? status : rd_fail(error, RANDD_ERR_INVALID, "the request is NULL");
}
