/* The requests behind the typed calls, both the bulk draws and the randd_next_ calls. */
#ifndef RD_CLIENT_CURSOR_TYPED_H
#define RD_CLIENT_CURSOR_TYPED_H

#include "core/dtype.h"

#include <randd.h>
#include <stdbool.h>

typedef enum rd_typed_distribution {
    RD_TYPED_BITS,
    RD_TYPED_UNIFORM,
    RD_TYPED_NORMAL,
    RD_TYPED_EXPONENTIAL,
    RD_TYPED_GAMMA,
    RD_TYPED_INTEGERS,
    RD_TYPED_POISSON,
    RD_TYPED_SPHERE
} rd_typed_distribution;

typedef union rd_typed_argument {
    double real;
    int64_t integer;
} rd_typed_argument;

typedef struct rd_typed_call {
    rd_typed_distribution distribution;
    rd_dtype dtype;
    rd_typed_argument arguments[2];
} rd_typed_call;

/* Compares bits, which neither a NaN nor the caller's denormals-are-zero mode can confuse. */
static inline bool rd_same_call(const rd_typed_call *a, const rd_typed_call *b)
{
    return a->distribution == b->distribution && a->dtype == b->dtype &&
           a->arguments[0].integer == b->arguments[0].integer &&
           a->arguments[1].integer == b->arguments[1].integer;
}

/* The request borrows params. */
randd_request rd_typed_request(const rd_typed_call *call, size_t count, randd_param params[2]);
/* The reverse, for a scalar that has a randd_next_ call. False unless the request gives all of that
 * call's parameters in order, or is a standard uniform or normal with none. */
bool rd_typed_call_of(const randd_request *request, rd_dtype dtype, rd_typed_call *call);

#endif
