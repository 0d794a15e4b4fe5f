/* The element types of values. */
#ifndef RD_SAMPLE_DTYPE_H
#define RD_SAMPLE_DTYPE_H

#include <randd/sample/inline.h>

/* A randd_rng stores these numbers, so they never change. */
typedef enum rd_dtype {
    RD_DTYPE_NONE,
    RD_F32,
    RD_F64,
    RD_U32,
    RD_U64,
    RD_I32,
    RD_I64,
    /* Narrow dtypes. A sampler never sees one: they are made from its f32 or i32. */
    RD_F16,
    RD_BF16,
    RD_BOOL,
    RD_U8,
    RD_I8,
    RD_U16,
    RD_I16,
    RD_DTYPE_END
} rd_dtype;

#endif
