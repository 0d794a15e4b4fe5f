/* The element types of values. */
#ifndef RD_CORE_DTYPE_H
#define RD_CORE_DTYPE_H

#include <stddef.h>

typedef enum rd_dtype {
    RD_DTYPE_NONE,
    RD_F32,
    RD_F64,
    RD_U32,
    RD_U64,
    RD_I32,
    RD_I64,
    RD_DTYPE_END
} rd_dtype;

/* RD_DTYPE_NONE for an unknown name. */
rd_dtype rd_dtype_find(const char *name);
const char *rd_dtype_name(rd_dtype dtype);

static inline size_t rd_dtype_bytes(rd_dtype dtype)
{
    return dtype == RD_F32 || dtype == RD_U32 || dtype == RD_I32 ? 4 : 8;
}

#endif
