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
    RD_DTYPE_END
} rd_dtype;

#endif
