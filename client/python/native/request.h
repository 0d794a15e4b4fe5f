/* A randd_request as a Python object, which keeps alive all that it borrows. */
#ifndef RD_PYTHON_REQUEST_H
#define RD_PYTHON_REQUEST_H

#include "client/python/native/common.h"

typedef struct rd_py_request {
    PyObject ob_base;
    randd_request request;
    PyObject *lender; /* of its strings and arrays */
    void *params, *box;
} rd_py_request;

extern PyTypeObject *rd_py_request_type;

bool rd_py_request_init(PyObject *module);
PyObject *rd_py_request_wrap(const randd_request *request, PyObject *lender);
/* A converter for "O&", to a const randd_request *. */
int rd_py_read_request(PyObject *object, void *request);

/* Sets a parameter's type and value from a float, an int of 64 bits, a str, or a plain ndarray that
 * librandd can read in place. False, with no exception, for anything else. */
bool rd_py_read_plain_value(PyObject *value, randd_param *param);
/* The same for any value that Request takes, with an exception. */
bool rd_py_read_param(PyObject *name, PyObject *value, randd_param *param);

#endif
