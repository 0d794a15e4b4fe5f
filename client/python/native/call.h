/* A method's call as a request, if its arguments are so plain that Python need not look at them. */
#ifndef RD_PYTHON_CALL_H
#define RD_PYTHON_CALL_H

#include "client/python/native/common.h"

#include <randd/sample/distribution.h>

/* What a method was given. All are borrowed. */
typedef struct rd_py_arguments {
    PyObject *distribution, *params, *size, *default_dtype, *options;
    PyObject *dtype, *out; /* NULL unless the method names them, and they are not in options */
} rd_py_arguments;

enum {
    RD_PY_MAX_AXES = 8
};

typedef struct rd_py_shape {
    int axes; /* -1 if nothing has given one */
    npy_intp lengths[RD_PY_MAX_AXES + 1];
} rd_py_shape;

typedef struct rd_py_call {
    const char *distribution;
    rd_dtype dtype;
    randd_param params[RD_MAX_PARAMETERS];
    PyArrayObject *arrays[RD_MAX_PARAMETERS]; /* NULL for a number or a word */
    size_t param_count;
    bool has_arrays;
    rd_py_shape shape; /* from size */
    PyObject *out;     /* NULL if there is none */
    bool names_dtype;
    uint32_t dims; /* of a vector, which adds an axis; 0 for a scalar */
    bool is_fresh; /* a permutation must start at its beginning */
} rd_py_call;

/* dtypes maps the spellings that may be taken here to the catalogue's names. */
bool rd_py_call_init(PyObject *dtypes);

/* These give false, and no exception, for whatever is left to Python. */
bool rd_py_read_call(const rd_py_arguments *given, rd_py_call *call);
bool rd_py_read_shape(PyObject *size, rd_py_shape *shape);
bool rd_py_count_values(const rd_py_shape *shape, uint64_t *count);
/* Takes these lengths as the shape, or checks that they are. */
bool rd_py_agree_shape(rd_py_shape *shape, int axes, const npy_intp *lengths);
rd_dtype rd_py_read_dtype_name(PyObject *name);

static inline randd_request rd_py_request_of(const rd_py_call *call, uint64_t count)
{
    return (randd_request){.size = sizeof(randd_request),
                           .distribution = call->distribution,
                           .dtype = rd_dtype_name(call->dtype),
                           .params = call->params,
                           .param_count = call->param_count,
                           .count = count};
}

#endif
