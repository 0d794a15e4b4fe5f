/* What Cursor's subscript does: see Sampler in _sampler.py. */
#ifndef RD_PYTHON_DRAW_H
#define RD_PYTHON_DRAW_H

#include "client/python/native/common.h"

bool rd_py_draw_init(PyObject *module);
PyObject *rd_py_draw(PyObject *cursor, PyObject *key);

#endif
