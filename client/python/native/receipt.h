/* The type Receipt, made from its text or from a request. */
#ifndef RD_PYTHON_RECEIPT_H
#define RD_PYTHON_RECEIPT_H

#include "client/python/native/common.h"

bool rd_py_receipt_init(PyObject *module);

#endif
