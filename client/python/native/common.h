/* What every part of the extension needs: Python's stable ABI, NumPy's, and errors. */
#ifndef RD_PYTHON_COMMON_H
#define RD_PYTHON_COMMON_H

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030A0000
#include <Python.h>
#include <structmember.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL rd_numpy_api
#ifndef RD_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include "core/dtype.h"
#include "core/error.h"

#include <numpy/arrayobject.h>

/* For a method table, whatever the method's flags. */
#define RD_METHOD(function) ((PyCFunction)(void (*)(void))(function))

/* Runs a statement that touches no Python object, while other threads run. */
#define RD_WITHOUT_GIL(statement)                   \
    do {                                            \
        PyThreadState *saved = PyEval_SaveThread(); \
        statement;                                  \
        PyEval_RestoreThread(saved);                \
    } while (0)

/* Like all here that fail, these leave a Python exception set. */
bool rd_py_common_init(void);
/* Gives NULL. */
PyObject *rd_py_raise(randd_status status, const char *message);
/* None, or NULL if the status is an error. */
PyObject *rd_py_check(randd_status status, const char *message);

/* Gives a reference that lasts as long as the process. */
PyTypeObject *rd_py_add_type(PyObject *module, PyType_Spec *spec);
/* A zeroed instance. */
void *rd_py_new(PyTypeObject *type);
/* Ends a tp_dealloc. */
void rd_py_free(void *self);

/* The tuple of a reply's fields as a Served of _reply.py. */
PyObject *rd_py_served(const randd_reply *reply);
/* That of any draw in this process. It has no dtype or dims. */
PyObject *rd_py_served_locally(const char *backend);
/* Sets what values depend on besides their address, borrowing from served. */
bool rd_py_read_served(PyObject *served, randd_reply *reply);

/* NumPy's number for a dtype, or NPY_NOTYPE. */
int rd_py_type_number(rd_dtype dtype);
/* RD_DTYPE_NONE unless the array is aligned, C-contiguous, and of a dtype that librandd has. */
rd_dtype rd_py_dense_dtype(PyArrayObject *array);

#endif
