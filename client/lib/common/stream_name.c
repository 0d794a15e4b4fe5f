#include "client/lib/common/stream_name.h"

#include "core/plan.h"

#include <inttypes.h>
#include <openssl/sha.h>
#include <string.h>

randd_status rd_add_stream_name(const char *engine_name, const char *name, uint64_t *stream,
                                rd_error *error)
{
    if (!name)
        return RANDD_OK;
    if (!*name)
        return rd_fail(error, RANDD_ERR_INVALID, "the stream name is empty");
    const rd_engine *engine;
    if (rd_engine_require(engine_name, &engine, error) != RANDD_OK)
        return error->status;
    if (engine->last_stream == 0)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "engine %s has only stream 0, so it takes no stream name", engine->name);

    unsigned char digest[SHA256_DIGEST_LENGTH];
    if (!SHA256((const unsigned char *)name, strlen(name), digest))
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "OpenSSL could not hash the stream name");
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof hash; i++)
        hash |= (uint64_t)digest[i] << (8 * i);
    hash &= (UINT64_C(1) << engine->name_bits) - 1;

    uint64_t room = engine->last_stream - hash;
    if (*stream > room)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "stream is %" PRIu64 "; under the name '%.64s' it must be at most %" PRIu64,
                       *stream, name, room);
    *stream += hash;
    return RANDD_OK;
}
