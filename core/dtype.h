/* What is known of each dtype. */
#ifndef RD_CORE_DTYPE_H
#define RD_CORE_DTYPE_H

#include <randd/sample/dtype.h>

typedef struct rd_dtype_info {
    const char *name;
    uint32_t bytes;
    char kind; /* 'f', 'u', 'i' or 'b', as in NumPy, which lacks bf16 */
    /* For a narrow dtype: */
    rd_dtype made_from;
    double least, greatest;
    double epsilon, least_normal; /* of a real one */
} rd_dtype_info;

RD_CONSTEXPR const rd_dtype_info rd_dtypes[RD_DTYPE_END] = {
    [RD_DTYPE_NONE] = {.name = ""},
    [RD_F32] = {.name = "f32", .bytes = 4, .kind = 'f'},
    [RD_F64] = {.name = "f64", .bytes = 8, .kind = 'f'},
    [RD_U32] = {.name = "u32", .bytes = 4, .kind = 'u'},
    [RD_U64] = {.name = "u64", .bytes = 8, .kind = 'u'},
    [RD_I32] = {.name = "i32", .bytes = 4, .kind = 'i'},
    [RD_I64] = {.name = "i64", .bytes = 8, .kind = 'i'},
    [RD_F16] = {"f16", 2, 'f', RD_F32, -65504, 65504, 0x1p-10, 0x1p-14},
    [RD_BF16] = {"bf16", 2, 'f', RD_F32, -0x1.FEp127, 0x1.FEp127, 0x1p-7, 0x1p-126},
    [RD_BOOL] = {"bool", 1, 'b', RD_I32, 0, 1, 0, 0},
    [RD_U8] = {"u8", 1, 'u', RD_I32, 0, UINT8_MAX, 0, 0},
    [RD_I8] = {"i8", 1, 'i', RD_I32, INT8_MIN, INT8_MAX, 0, 0},
    [RD_U16] = {"u16", 2, 'u', RD_I32, 0, UINT16_MAX, 0, 0},
    [RD_I16] = {"i16", 2, 'i', RD_I32, INT16_MIN, INT16_MAX, 0, 0},
};

static inline bool rd_dtype_is_narrow(rd_dtype dtype)
{
    return rd_dtypes[dtype].made_from != RD_DTYPE_NONE;
}

/* What a sampler stores for this dtype. */
static inline rd_dtype rd_dtype_sampled(rd_dtype dtype)
{
    return rd_dtype_is_narrow(dtype) ? rd_dtypes[dtype].made_from : dtype;
}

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
