#include "client/lib/cursor/typed.h"

static const struct {
    const char *name;
    const char *parameters[2];
} distributions[] = {
    [RD_TYPED_BITS] = {"bits", {NULL}},
    [RD_TYPED_UNIFORM] = {"uniform", {"low", "high"}},
    [RD_TYPED_NORMAL] = {"normal", {"mean", "stddev"}},
    [RD_TYPED_EXPONENTIAL] = {"exponential", {"scale"}},
    [RD_TYPED_GAMMA] = {"gamma", {"shape", "scale"}},
    [RD_TYPED_INTEGERS] = {"integers", {"low", "high"}},
    [RD_TYPED_POISSON] = {"poisson", {"lambda"}},
    [RD_TYPED_SPHERE] = {"sphere", {NULL}},
};

randd_request rd_typed_request(const rd_typed_call *call, size_t count, randd_param params[2])
{
    const char *const *names = distributions[call->distribution].parameters;
    size_t given = 0;
    for (; given < 2 && names[given]; given++)
        params[given] = call->distribution == RD_TYPED_INTEGERS
                            ? randd_param_int(names[given], call->arguments[given].integer)
                            : randd_param_real(names[given], call->arguments[given].real);
    return (randd_request){.size = sizeof(randd_request),
                           .distribution = distributions[call->distribution].name,
                           .dtype = rd_dtype_name(call->dtype),
                           .params = params,
                           .param_count = given,
                           .count = count};
}
