/* What is known of each dtype. */
#ifndef RD_CORE_DTYPE_H
#define RD_CORE_DTYPE_H

#include <randd/sample/dtype.h>

typedef struct rd_dtype_info {
    const char *name;
    uint32_t bytes;
    char kind; /* 'f', 'u' or 'i', as in NumPy */
} rd_dtype_info;

RD_CONSTEXPR const rd_dtype_info rd_dtypes[RD_DTYPE_END] = {
    [RD_DTYPE_NONE] = {"", 0, 0}, [RD_F32] = {"f32", 4, 'f'}, [RD_F64] = {"f64", 8, 'f'},
    [RD_U32] = {"u32", 4, 'u'},   [RD_U64] = {"u64", 8, 'u'}, [RD_I32] = {"i32", 4, 'i'},
    [RD_I64] = {"i64", 8, 'i'},
};

static inline size_t rd_dtype_bytes(rd_dtype dtype)
{
    return rd_dtypes[dtype].bytes;
}

static inline const char *rd_dtype_name(rd_dtype dtype)
{
    return rd_dtypes[dtype].name;
}

/* RD_DTYPE_NONE for an unknown name. */
static inline rd_dtype rd_dtype_find(const char *name)
{
    for (int dtype = RD_DTYPE_NONE + 1; dtype < RD_DTYPE_END; dtype++)
        if (strcmp(name, rd_dtypes[dtype].name) == 0)
            return (rd_dtype)dtype;
    return RD_DTYPE_NONE;
}

#endif
