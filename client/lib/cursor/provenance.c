#include "client/lib/cursor/source.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static rd_source make_source(const char *backend, uint32_t curand_version)
{
    rd_source source = {.curand_version = curand_version};
    snprintf(source.backend, sizeof source.backend, "%s", backend);
    return source;
}

randd_status rd_source_of(const randd_reply *reply, rd_source *source, rd_error *error)
{
    if (!reply || reply->portable || !reply->backend || !rd_is_name(reply->backend))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "a curand-* engine's values depend on the server, so the reply that names "
                       "its back end and cuRAND version is needed");
    *source = make_source(reply->backend, reply->curand_version);
    return RANDD_OK;
}

rd_source rd_source_read(rd_fields *fields)
{
    const char *backend = rd_fields_name(fields, "backend");
    return make_source(backend, (uint32_t)rd_fields_number(fields, "curand", 0, UINT32_MAX));
}

randd_status rd_source_check(const rd_source *source, const randd_reply *reply, rd_error *error)
{
    bool portable = !*source->backend;
    if (portable && (!reply || reply->portable))
        return RANDD_OK;
    if (portable)
        return rd_fail(error, RANDD_ERR_MISMATCH,
                       "the values should be portable, but the server's are not");
    rd_source served;
    if (rd_source_of(reply, &served, error) != RANDD_OK)
        return error->status;
    if (served.curand_version == source->curand_version &&
        strcmp(served.backend, source->backend) == 0)
        return RANDD_OK;
    return rd_fail(error, RANDD_ERR_MISMATCH,
                   "these values are those of cuRAND %" PRIu32 " on the %s back end, but the "
                   "server has cuRAND %" PRIu32 " on the %s back end, whose values can differ",
                   source->curand_version, source->backend, served.curand_version, served.backend);
}
