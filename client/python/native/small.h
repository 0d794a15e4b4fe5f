/* Small draws on the host, made at once with the GIL held. */
#ifndef RD_PYTHON_SMALL_H
#define RD_PYTHON_SMALL_H

#include "client/python/native/call.h"
#include "client/python/native/cursor.h"

bool rd_py_small_init(void);
/* NULL with no exception if the draw is not small, or would be refused. Nothing has then moved. */
PyObject *rd_py_draw_small(rd_py_cursor *self, rd_py_call *call);

#endif
