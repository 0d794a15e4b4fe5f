/* Makes a numpy.random.BitGenerator give a cursor's words. */
#ifndef RD_PYTHON_WORDS_H
#define RD_PYTHON_WORDS_H

#include "client/python/native/common.h"

bool rd_py_words_init(PyObject *module);

#endif
