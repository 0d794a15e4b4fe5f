#include "client/lib/cursor/provenance.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static rd_provenance make_provenance(const char *backend, uint32_t curand_version)
{
    rd_provenance provenance = {.curand_version = curand_version};
    snprintf(provenance.backend, sizeof provenance.backend, "%s", backend);
    return provenance;
}

randd_status rd_provenance_of(const randd_reply *reply, rd_provenance *provenance, rd_error *error)
{
    if (!reply || reply->portable || !reply->backend || !rd_is_name(reply->backend))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "a curand-* engine's values depend on the server, so the reply that names "
                       "its back end and cuRAND version is needed");
    *provenance = make_provenance(reply->backend, reply->curand_version);
    return RANDD_OK;
}

rd_provenance rd_provenance_read(rd_fields *fields)
{
    const char *backend = rd_fields_name(fields, "backend");
    return make_provenance(backend, (uint32_t)rd_fields_number(fields, "curand", 0, UINT32_MAX));
}

randd_status rd_provenance_check(const rd_provenance *provenance, const randd_reply *reply,
                                 rd_error *error)
{
    bool portable = !*provenance->backend;
    if (portable && (!reply || reply->portable))
        return RANDD_OK;
    if (portable)
        return rd_fail(error, RANDD_ERR_MISMATCH,
                       "the values should be portable, but the server's are not");
    rd_provenance served;
    if (rd_provenance_of(reply, &served, error) != RANDD_OK)
        return error->status;
    if (served.curand_version == provenance->curand_version &&
        strcmp(served.backend, provenance->backend) == 0)
        return RANDD_OK;
    return rd_fail(error, RANDD_ERR_MISMATCH,
                   "these values are those of cuRAND %" PRIu32 " on the %s back end, but the "
                   "server has cuRAND %" PRIu32 " on the %s back end, whose values can differ",
                   provenance->curand_version, provenance->backend, served.curand_version,
                   served.backend);
}
