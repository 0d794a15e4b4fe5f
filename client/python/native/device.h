/* The type DeviceMemory, which is a daemon's GPU memory, and DLPack in both directions. */
#ifndef RD_PYTHON_DEVICE_H
#define RD_PYTHON_DEVICE_H

#include "client/python/native/common.h"

bool rd_py_device_init(PyObject *module);
/* Takes the reference, even if it fails. */
PyObject *rd_py_device_memory(randd_device_array *array);

#endif
