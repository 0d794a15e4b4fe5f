#include "client/python/native/call.h"

#include <math.h>

#include "client/python/native/request.h"

static PyObject *spellings, *dtype_key, *out_key, *dtype_names[RD_DTYPE_END];

bool rd_py_call_init(PyObject *dtypes)
{
    spellings = Py_NewRef(dtypes);
    for (int dtype = 0; dtype < RD_DTYPE_END; dtype++)
        if (!(dtype_names[dtype] = PyUnicode_InternFromString(rd_dtype_name((rd_dtype)dtype))))
            return false;
    return (dtype_key = PyUnicode_InternFromString("dtype")) &&
           (out_key = PyUnicode_InternFromString("out"));
}

/* Python interns the names in a program's text, so these are compared by address. */
rd_dtype rd_py_read_dtype_name(PyObject *name)
{
    for (int dtype = 0; dtype < RD_DTYPE_END; dtype++)
        if (name == dtype_names[dtype])
            return (rd_dtype)dtype;
    return RD_DTYPE_NONE;
}

static bool read_length(PyObject *number, npy_intp *length)
{
    if (!PyLong_CheckExact(number) && !Py_IS_TYPE(number, &PyLongArrType_Type))
        return false;
    int overflow;
    *length = PyLong_AsLongAndOverflow(number, &overflow);
    return *length >= 0;
}

bool rd_py_read_shape(PyObject *size, rd_py_shape *shape)
{
    shape->axes = size == Py_None ? -1 : 1;
    if (size == Py_None || read_length(size, shape->lengths))
        return true;
    Py_ssize_t axes = PyTuple_Check(size) ? PyTuple_Size(size) : 0;
    if (axes < 1 || axes > RD_PY_MAX_AXES)
        return false;
    for (shape->axes = 0; shape->axes < axes; shape->axes++)
        if (!read_length(PyTuple_GetItem(size, shape->axes), &shape->lengths[shape->axes]))
            return false;
    return true;
}

bool rd_py_count_values(const rd_py_shape *shape, uint64_t *count)
{
    *count = 1;
    for (int axis = 0; axis < shape->axes; axis++)
        if (__builtin_mul_overflow(*count, (uint64_t)shape->lengths[axis], count))
            return false;
    return *count > 0;
}

bool rd_py_agree_shape(rd_py_shape *shape, int axes, const npy_intp *lengths)
{
    if (axes < 1 || axes > RD_PY_MAX_AXES)
        return false;
    size_t bytes = (size_t)axes * sizeof *lengths;
    if (shape->axes >= 0)
        return shape->axes == axes && memcmp(shape->lengths, lengths, bytes) == 0;
    shape->axes = axes;
    memcpy(shape->lengths, lengths, bytes);
    return true;
}

static bool read_options(const rd_py_arguments *given, rd_py_call *call)
{
    PyObject *dtype = given->dtype, *out = given->out, *key, *value;
    for (Py_ssize_t at = 0; PyDict_Next(given->options, &at, &key, &value);) {
        if (key == dtype_key || key == out_key)
            *(key == dtype_key ? &dtype : &out) = value;
        else
            return false;
    }
    call->out = out == Py_None ? NULL : out;
    call->names_dtype = dtype && dtype != Py_None;
    if (!call->names_dtype)
        dtype = given->default_dtype;
    else if (dtype == (PyObject *)&PyDoubleArrType_Type)
        dtype = dtype_names[RD_F64];
    else if (!(dtype = PyDict_GetItemWithError(spellings, dtype)))
        PyErr_Clear();
    call->dtype = rd_py_read_dtype_name(dtype);
    return call->dtype != RD_DTYPE_NONE;
}

static bool read_params(PyObject *params, rd_py_call *call)
{
    PyObject *name, *value;
    call->param_count = 0;
    call->has_arrays = false;
    for (Py_ssize_t at = 0; PyDict_Next(params, &at, &name, &value);) {
        if (value == Py_None)
            return false;
        randd_param *param = &call->params[call->param_count];
        if (call->param_count == RD_MAX_PARAMETERS || !rd_py_read_plain_value(value, param) ||
            !(param->name = PyUnicode_AsUTF8AndSize(name, NULL)))
            return false;
        /* default_rng refuses some of these, as NumPy does. */
        if (param->type == RANDD_PARAM_REAL && param->value.real == 0 && signbit(param->value.real))
            return false;
        bool is_array = param->type >= RANDD_PARAM_ARRAY;
        call->arrays[call->param_count++] = is_array ? (PyArrayObject *)value : NULL;
        call->has_arrays |= is_array;
    }
    return true;
}

bool rd_py_read_call(const rd_py_arguments *given, rd_py_call *call)
{
    call->dims = 0;
    call->is_fresh = false;
    if (PyDict_Check(given->options) && PyDict_Check(given->params) && read_options(given, call) &&
        rd_py_read_shape(given->size, &call->shape) && read_params(given->params, call) &&
        (call->distribution = PyUnicode_AsUTF8AndSize(given->distribution, NULL)))
        return true;
    PyErr_Clear();
    return false;
}
