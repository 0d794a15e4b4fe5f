/* The types Client and Transfer. Each is for one thread at a time, and waits without the GIL. */
#ifndef RD_PYTHON_CLIENT_H
#define RD_PYTHON_CLIENT_H

#include "client/python/native/common.h"

bool rd_py_client_init(PyObject *module);

#endif
