#include "core/dtype.h"

#include <string.h>

static const char *const names[RD_DTYPE_END] = {"", "f32", "f64", "u32", "u64", "i32", "i64"};

rd_dtype rd_dtype_find(const char *name)
{
    for (rd_dtype dtype = RD_F32; dtype < RD_DTYPE_END; dtype++)
        if (strcmp(name, names[dtype]) == 0)
            return dtype;
    return RD_DTYPE_NONE;
}

const char *rd_dtype_name(rd_dtype dtype)
{
    return names[dtype];
}
