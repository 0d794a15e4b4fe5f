#include "client/lib/cursor/typed.h"

#include <math.h>

static const struct {
    const char *name;
    rd_dtype dtype; /* of its randd_next_ call, if that gives a scalar */
    const char *parameters[2];
} distributions[] = {
    [RD_TYPED_BITS] = {"bits", RD_U64, {NULL}},
    [RD_TYPED_UNIFORM] = {"uniform", RD_F64, {"low", "high"}},
    [RD_TYPED_NORMAL] = {"normal", RD_F64, {"mean", "stddev"}},
    [RD_TYPED_EXPONENTIAL] = {"exponential", RD_F64, {"scale"}},
    [RD_TYPED_GAMMA] = {"gamma", RD_F64, {"shape", "scale"}},
    [RD_TYPED_INTEGERS] = {"integers", RD_I64, {"low", "high"}},
    [RD_TYPED_POISSON] = {"poisson", RD_I64, {"lambda"}},
    [RD_TYPED_SPHERE] = {"sphere", RD_DTYPE_NONE, {NULL}},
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

static bool take_argument(const randd_param *param, bool is_integer, rd_typed_argument *argument)
{
    if (param->type == RANDD_PARAM_REAL) {
        argument->real = param->value.real;
        return !is_integer;
    }
    bool fits = param->type == RANDD_PARAM_INT ||
                (param->type == RANDD_PARAM_UINT && param->value.integer >= 0);
    argument->integer = param->value.integer;
    if (is_integer)
        return fits;
    /* A larger one would be rounded in the caller's mode. */
    argument->real = (double)param->value.integer;
    return fits && fabs(argument->real) < 0x1p53;
}

bool rd_typed_call_of(const randd_request *request, rd_dtype dtype, rd_typed_call *call)
{
    const char *name = request->distribution;
    size_t found = 0;
    while (distributions[found].name[0] != name[0] || strcmp(distributions[found].name, name) != 0)
        if (++found == sizeof distributions / sizeof *distributions)
            return false;
    const char *const *names = distributions[found].parameters;
    *call = (rd_typed_call){(rd_typed_distribution)found, dtype, {{0}}};
    bool is_standard = found == RD_TYPED_UNIFORM || found == RD_TYPED_NORMAL;
    if (is_standard && request->param_count == 0) {
        call->arguments[1].real = 1;
        return dtype == distributions[found].dtype;
    }
    size_t wanted = !names[0] ? 0 : !names[1] ? 1 : 2;
    if (dtype != distributions[found].dtype || request->param_count != wanted)
        return false;
    for (size_t i = 0; i < wanted; i++)
        if (strcmp(request->params[i].name, names[i]) != 0 ||
            !take_argument(&request->params[i], found == RD_TYPED_INTEGERS, &call->arguments[i]))
            return false;
    return true;
}
