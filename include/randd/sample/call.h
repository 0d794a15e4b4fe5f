/* A call for one value: its arguments, checked as a request's are, and the run that it is in. */
#ifndef RD_SAMPLE_CALL_H
#define RD_SAMPLE_CALL_H

#include <randd/sample/distribution.h>

/* A cursor's run in 32 bits, which are never all 0. */
enum {
    RD_RUN_DTYPE = 0,  /* 4 bits */
    RD_RUN_METHOD = 4, /* 2 bits */
    RD_RUN_WORDS = 6,  /* 2 bits: those of a draw, less 1 */
    RD_RUN_VALUES = 8, /* 1 bit: those of a draw, less 1 */
    RD_RUN_ENTRY = 9,  /* 7 bits: the distribution's place in the catalogue */
    RD_RUN_DIMS = 16   /* 16 bits: less 1 */
};

/* For dims 1. */
RD_INLINE uint32_t rd_run_code(uint32_t entry, uint32_t method, rd_dtype dtype, uint32_t words,
                               uint32_t values)
{
    return (uint32_t)dtype << RD_RUN_DTYPE | method << RD_RUN_METHOD | (words - 1) << RD_RUN_WORDS |
           (values - 1) << RD_RUN_VALUES | entry << RD_RUN_ENTRY;
}

RD_INLINE uint32_t rd_run_words(uint32_t run)
{
    return (run >> RD_RUN_WORDS & 3) + 1;
}

typedef struct rd_run_shape {
    uint32_t run;
    uint32_t words, values; /* of a draw */
    bool box_muller;
} rd_run_shape;

/* Inlined, all but the arguments are constants. */
typedef struct rd_call {
    rd_argument arguments[RD_MAX_PARAMETERS];
    bool in_bounds;
    rd_dtype dtype;
    rd_run_shape shape;
} rd_call;

/* Its arguments are yet to be given. */
RD_INLINE void rd_call_begin(rd_call *call, uint32_t entry, uint32_t method, rd_dtype dtype,
                             uint32_t words, uint32_t values, bool box_muller)
{
    const rd_run_shape shape = {rd_run_code(entry, method, dtype, words, values), words, values,
                                box_muller};
    call->in_bounds = true;
    call->dtype = dtype;
    call->shape = shape;
}

RD_INLINE void rd_give_real(rd_call *call, int index, double value, double min, double max)
{
    double real = call->arguments[index].real = rd_given(value);
    call->in_bounds &= real >= min && real <= max;
}

/* For a word, or an integer that has no bounds. */
RD_INLINE void rd_give_bits(rd_call *call, int index, uint64_t bits, bool negative)
{
    call->arguments[index].integer = bits;
    call->arguments[index].negative = negative;
}

RD_INLINE void rd_give_integer(rd_call *call, int index, int64_t value, int64_t min, int64_t max)
{
    rd_give_bits(call, index, (uint64_t)value, value < 0);
    call->arguments[index].real = (double)value;
    call->in_bounds &= value >= min && value <= max;
}

RD_INLINE void rd_give_array(rd_call *call, int index, const double *array, size_t length,
                             size_t max_length, double min, double max)
{
    call->arguments[index].array = array;
    call->arguments[index].length = length;
    call->in_bounds &= array && length >= 1 && length <= max_length;
    for (size_t i = 0; call->in_bounds && i < length; i++)
        call->in_bounds = array[i] >= min && array[i] <= max;
}

/* What a call that fails gives: NaN, or an integer with every bit set. */
RD_INLINE rd_result rd_no_value(void)
{
    const double none = rd_from_bits(0x7FF8000000000000U);
    const float narrow = rd_from_bitsf(0x7FC00000U);
    rd_result result = {
        {none, none, none}, {RD_U64_MAX, 0, 0}, {narrow, narrow, narrow}, true, false};
    return result;
}

/* The value in this slot of a draw's result, as element 0 of the array for the call's dtype. */
RD_INLINE rd_result rd_pick(rd_result result, uint32_t slot)
{
    result.real[0] = slot ? result.real[1] : result.real[0];
    result.integer[0] = slot ? result.integer[1] : result.integer[0];
    result.narrow[0] = slot ? result.narrow[1] : result.narrow[0];
    return result;
}

#endif
