/* The public calls that need no handle. */
#include <randd.h>

const char *randd_version(void)
{
    return RANDD_VERSION;
}

const char *randd_status_name(randd_status status)
{
    static const char *const names[] = {
        [RANDD_OK] = "ok",
        [RANDD_AGAIN] = "again",
        [RANDD_END] = "end",
        [RANDD_ERR_INVALID] = "invalid",
        [RANDD_ERR_UNKNOWN_NAME] = "unknown-name",
        [RANDD_ERR_UNSUPPORTED] = "unsupported",
        [RANDD_ERR_LIMIT] = "limit",
        [RANDD_ERR_DENIED] = "denied",
        [RANDD_ERR_CONNECTION] = "connection",
        [RANDD_ERR_TIMEOUT] = "timeout",
        [RANDD_ERR_PROTOCOL] = "protocol",
        [RANDD_ERR_TLS] = "tls",
        [RANDD_ERR_NO_MEMORY] = "no-memory",
        [RANDD_ERR_SERVER] = "server",
        [RANDD_ERR_STOPPING] = "stopping",
        [RANDD_ERR_CANCELLED] = "cancelled",
        [RANDD_ERR_FORKED] = "forked",
        [RANDD_ERR_DEVICE] = "device",
        [RANDD_ERR_SYSTEM] = "system",
        [RANDD_ERR_MISMATCH] = "mismatch",
    };
    return (size_t)status < sizeof names / sizeof names[0] && names[status] ? names[status]
                                                                            : "unknown";
}

int randd_is_refusal(randd_status status)
{
    return status >= RANDD_ERR_INVALID && status < RANDD_ERR_CONNECTION;
}

randd_param randd_param_real(const char *name, double value)
{
    return (randd_param){.name = name, .type = RANDD_PARAM_REAL, .value.real = value};
}

randd_param randd_param_int(const char *name, int64_t value)
{
    return (randd_param){.name = name, .type = RANDD_PARAM_INT, .value.integer = value};
}

randd_param randd_param_uint(const char *name, uint64_t value)
{
    return (randd_param){.name = name, .type = RANDD_PARAM_UINT, .value.unsigned_integer = value};
}

randd_param randd_param_word(const char *name, const char *word)
{
    return (randd_param){.name = name, .type = RANDD_PARAM_WORD, .value.word = word};
}

randd_param randd_param_array(const char *name, const double *values, size_t length)
{
    return (randd_param){
        .name = name, .type = RANDD_PARAM_ARRAY, .value.array = values, .length = length};
}

randd_param randd_param_array_f32(const char *name, const float *values, size_t length)
{
    return (randd_param){name, RANDD_PARAM_ARRAY_F32, {.elements = values}, length};
}

randd_param randd_param_array_i32(const char *name, const int32_t *values, size_t length)
{
    return (randd_param){name, RANDD_PARAM_ARRAY_I32, {.elements = values}, length};
}

randd_param randd_param_array_i64(const char *name, const int64_t *values, size_t length)
{
    return (randd_param){name, RANDD_PARAM_ARRAY_I64, {.elements = values}, length};
}

randd_param randd_param_array_u64(const char *name, const uint64_t *values, size_t length)
{
    return (randd_param){name, RANDD_PARAM_ARRAY_U64, {.elements = values}, length};
}
