/* Fills of the caller's GPU memory. The whole process shares one client for them, so a bad element
 * is reported even if its generator is gone. */
#ifndef RD_PYTHON_CUDA_H
#define RD_PYTHON_CUDA_H

#include "client/python/native/common.h"

bool rd_py_cuda_init(PyObject *module);
/* Gives how it was served. Other threads run meanwhile. */
PyObject *rd_py_cuda_fill(const randd_request *request, void *out, size_t bytes, void *stream);

#endif
