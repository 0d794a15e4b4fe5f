/* What an attempt gives, and how that becomes a dtype. */
#ifndef RD_SAMPLE_RESULT_H
#define RD_SAMPLE_RESULT_H

#include <randd/sample/dtype.h>
#include <randd/sample/math/basic.h>

/* A distribution fills real or integer, whatever the dtype, or narrow if it computes in f32.
 * Inlined, the rest costs nothing. */
typedef struct rd_result {
    double real[3];
    uint64_t integer[3];
    float narrow[3];
    bool is_narrow, accepted;
} rd_result;

RD_INLINE rd_result rd_real_pair(double first, double second)
{
    rd_result result = {{first, second, 0}, {0, 0, 0}, {0, 0, 0}, false, true};
    return result;
}

RD_INLINE rd_result rd_real(double value)
{
    return rd_real_pair(value, 0);
}

RD_INLINE rd_result rd_float_pair(float first, float second)
{
    rd_result result = {{0, 0, 0}, {0, 0, 0}, {first, second, 0}, true, true};
    return result;
}

RD_INLINE rd_result rd_float(float value)
{
    return rd_float_pair(value, 0);
}

RD_INLINE rd_result rd_integer_pair(uint64_t first, uint64_t second)
{
    rd_result result = {{0, 0, 0}, {first, second, 0}, {0, 0, 0}, false, true};
    return result;
}

RD_INLINE rd_result rd_integer(uint64_t value)
{
    return rd_integer_pair(value, 0);
}

RD_INLINE rd_result rd_accept_if(bool accepted, rd_result result)
{
    result.accepted = accepted;
    return result;
}

RD_INLINE float rd_f32_of(rd_result result, uint32_t i)
{
    return result.is_narrow ? result.narrow[i] : rd_narrow(result.real[i]);
}

/* Writes the first count elements. Reals round to nearest, and integers keep their low bits. */
RD_INLINE void rd_store(rd_dtype dtype, rd_result result, uint32_t count, void *out)
{
    RD_UNROLL
    for (uint32_t i = 0; i < count; i++)
        switch (dtype) {
        case RD_F32:
            ((float *)out)[i] = rd_f32_of(result, i);
            break;
        case RD_F64:
            ((double *)out)[i] = result.real[i];
            break;
        case RD_U32:
        case RD_I32:
            ((uint32_t *)out)[i] = (uint32_t)result.integer[i];
            break;
        case RD_U64:
        case RD_I64:
            ((uint64_t *)out)[i] = result.integer[i];
            break;
        default:
            break;
        }
}

#endif
