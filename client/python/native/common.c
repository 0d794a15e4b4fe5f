#include "client/python/native/common.h"

static PyObject *error_for, *served_type;

bool rd_py_common_init(void)
{
    PyObject *outcomes = PyImport_ImportModule("randd._errors");
    PyObject *replies = outcomes ? PyImport_ImportModule("randd._reply") : NULL;
    error_for = replies ? PyObject_GetAttrString(outcomes, "error_for") : NULL;
    served_type = error_for ? PyObject_GetAttrString(replies, "Served") : NULL;
    Py_XDECREF(outcomes);
    Py_XDECREF(replies);
    return served_type;
}

PyObject *rd_py_raise(randd_status status, const char *message)
{
    PyObject *error = PyObject_CallFunction(error_for, "ysi", message, randd_status_name(status),
                                            randd_is_refusal(status));
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    return NULL;
}

PyObject *rd_py_check(randd_status status, const char *message)
{
    return status == RANDD_OK ? Py_NewRef(Py_None) : rd_py_raise(status, message);
}

PyTypeObject *rd_py_add_type(PyObject *module, PyType_Spec *spec)
{
    PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(spec);
    return type && PyModule_AddType(module, type) == 0 ? type : NULL;
}

void *rd_py_new(PyTypeObject *type)
{
    return PyType_GenericAlloc(type, 0);
}

void rd_py_free(void *self)
{
    PyObject *type = (PyObject *)Py_TYPE((PyObject *)self);
    PyObject_Free(self);
    Py_DECREF(type);
}

PyObject *rd_py_served(const randd_reply *reply)
{
    return PyObject_CallFunction(served_type, "siIsnyiIi", reply->backend, reply->portable,
                                 reply->curand_version, reply->dtype, (Py_ssize_t)reply->dims,
                                 reply->server, (int)reply->transport, reply->failovers,
                                 reply->fell_back);
}

PyObject *rd_py_served_locally(const char *backend)
{
    return rd_py_served(&(randd_reply){.dtype = "",
                                       .server = "local",
                                       .backend = backend,
                                       .transport = RANDD_TRANSPORT_LOCAL,
                                       .portable = 1});
}

bool rd_py_read_served(PyObject *served, randd_reply *reply)
{
    PyObject *unused;
    *reply = (randd_reply){0};
    return PyArg_ParseTuple(served, "siIOOOOOO", &reply->backend, &reply->portable,
                            &reply->curand_version, &unused, &unused, &unused, &unused, &unused,
                            &unused);
}

static const int type_numbers[RD_DTYPE_END] = {
    [RD_DTYPE_NONE] = NPY_NOTYPE, [RD_F32] = NPY_FLOAT32, [RD_F64] = NPY_FLOAT64,
    [RD_U32] = NPY_UINT32,        [RD_U64] = NPY_UINT64,  [RD_I32] = NPY_INT32,
    [RD_I64] = NPY_INT64,         [RD_F16] = NPY_FLOAT16, [RD_BF16] = NPY_NOTYPE,
    [RD_BOOL] = NPY_BOOL,         [RD_U8] = NPY_UINT8,    [RD_I8] = NPY_INT8,
    [RD_U16] = NPY_UINT16,        [RD_I16] = NPY_INT16};

int rd_py_type_number(rd_dtype dtype)
{
    return type_numbers[dtype];
}

rd_dtype rd_py_dense_dtype(PyArrayObject *array)
{
    int number = PyArray_TYPE(array);
    /* NumPy has two numbers for each of these. */
    number = number == NPY_LONGLONG ? NPY_INT64 : number == NPY_ULONGLONG ? NPY_UINT64 : number;
    for (int dtype = RD_DTYPE_NONE; PyArray_ISCARRAY_RO(array) && dtype < RD_DTYPE_END; dtype++)
        if (type_numbers[dtype] == number)
            return (rd_dtype)dtype;
    return RD_DTYPE_NONE;
}
