/* A small draw, or one into GPU memory, costs less here than Python would take to look at its
 * arguments. All else goes back to Python, as does any refusal, to be worded there. */
#include "client/python/native/draw.h"

#include "client/python/native/cuda.h"
#include "client/python/native/small.h"

static PyObject *slow_method, *describe, *note_fill;

/* Here NULL with no exception stands for "left to Python". */
static PyObject *fill_gpu(rd_py_cursor *self, const rd_py_call *call, uint64_t count, void *out,
                          void *stream)
{
    randd_cursor *cursor = self->handle;
    randd_request request = rd_py_request_of(call, count);
    rd_plan plan;
    rd_py_cursor_hold(self);
    bool located = rd_py_has_words(self) && rd_cursor_enter(cursor) == RANDD_OK &&
                   !rd_cursor_state_locate(&cursor->state, &request, &plan, &cursor->error);
    self->words_at_locate = self->words;
    self->is_drawing = true;
    rd_py_cursor_release(self);
    PyObject *served = located && plan.dims == 1
                           ? rd_py_cuda_fill(&request, out, count * plan.value_bytes, stream)
                           : NULL;
    PyObject *noted = served ? PyObject_CallFunctionObjArgs(note_fill, call->out, NULL) : NULL;
    if (!noted) {
        Py_XDECREF(served);
        return NULL;
    }
    Py_DECREF(noted);
    rd_py_cursor_hold(self);
    randd_status status = rd_py_cursor_check_words(self);
    if (status == RANDD_OK)
        status = rd_cursor_move_past(cursor, &plan, NULL, count);
    self->moves++;
    rd_py_cursor_release(self);
    rd_py_cursor_set_served(self, served);
    Py_DECREF(served);
    return status == RANDD_OK ? Py_NewRef(call->out)
                              : rd_py_raise(status, randd_cursor_message(cursor));
}

/* memory is a Memory of _foreign.py. */
static PyObject *draw_into(rd_py_cursor *self, rd_py_call *call, PyObject *memory)
{
    unsigned long long address, stream;
    PyObject *lengths, *name, *device, *unused;
    int is_dense, is_writable;
    if (!PyArg_ParseTuple(memory, "KOOOKppOO", &address, &lengths, &name, &device, &stream,
                          &is_dense, &is_writable, &unused, &unused))
        return NULL;
    rd_dtype dtype = rd_py_read_dtype_name(name);
    /* NumPy's defaults give way to a tensor's own dtype. */
    bool has_other =
        call->names_dtype && call->dtype != dtype && call->dtype != RD_F64 && call->dtype != RD_I64;
    rd_py_shape shape;
    uint64_t count;
    call->dtype = dtype;
    if (device == Py_None || !is_dense || !is_writable || !dtype || has_other ||
        !rd_py_read_shape(lengths, &shape) ||
        !rd_py_agree_shape(&call->shape, shape.axes, shape.lengths) ||
        !rd_py_count_values(&shape, &count) || !rd_py_cursor_enter(self))
        return NULL;
    PyObject *result =
        fill_gpu(self, call, count, (void *)(uintptr_t)address, (void *)(uintptr_t)stream);
    rd_py_cursor_leave(self);
    return result;
}

static PyObject *draw_quickly(rd_py_cursor *self, const rd_py_arguments *given)
{
    rd_py_call call;
    if (!rd_py_read_call(given, &call))
        return NULL;
    if (!call.out || PyArray_Check(call.out))
        return rd_py_draw_small(self, &call);
    PyObject *memory =
        call.has_arrays ? NULL : PyObject_CallFunctionObjArgs(describe, call.out, NULL);
    PyObject *result = memory ? draw_into(self, &call, memory) : NULL;
    Py_XDECREF(memory);
    return result;
}

static PyObject *draw_in_python(rd_py_cursor *self, PyObject *generator,
                                const rd_py_arguments *given)
{
    PyObject *options = given->dtype
                            ? Py_BuildValue("{sOsO}", "dtype", given->dtype, "out", given->out)
                            : PyDict_New();
    PyObject *method = options && PyDict_Update(options, given->options) == 0
                           ? PyObject_GetAttr(generator, slow_method)
                           : NULL;
    PyObject *arguments = method ? PyTuple_Pack(5, given->distribution, given->params, given->size,
                                                given->default_dtype, options)
                                 : NULL;
    PyObject *result = arguments ? rd_py_cursor_call(self, method, arguments, NULL) : NULL;
    Py_XDECREF(arguments);
    Py_XDECREF(method);
    Py_XDECREF(options);
    return result;
}

PyObject *rd_py_draw(PyObject *cursor, PyObject *key)
{
    rd_py_cursor *self = (rd_py_cursor *)cursor;
    PyObject *items[8] = {0};
    Py_ssize_t count = PyTuple_Size(key);
    if (count != 3 && count != 6 && count != 8)
        return PyErr_Format(PyExc_TypeError, "a cursor's subscript has 3, 6 or 8 items");
    for (Py_ssize_t i = 0; i < count; i++)
        items[i] = PyTuple_GetItem(key, i);
    if (count == 3)
        return rd_py_cursor_call(self, items[0], items[1], items[2]);
    const rd_py_arguments given = {items[1], items[2], items[3], items[4],
                                   items[5], items[6], items[7]};
    PyObject *result = draw_quickly(self, &given);
    return result || PyErr_Occurred() ? result : draw_in_python(self, items[0], &given);
}

static PyObject *try_small(PyObject *module, PyObject *arguments)
{
    (void)module;
    rd_py_cursor *cursor;
    rd_py_arguments given = {0};
    unsigned long long dims;
    int is_fresh;
    rd_py_call call;
    if (!PyArg_ParseTuple(arguments, "O!UOOOOKp", rd_py_cursor_type, &cursor, &given.distribution,
                          &given.params, &given.size, &given.default_dtype, &given.options, &dims,
                          &is_fresh))
        return NULL;
    if (dims > RD_MAX_DIMS || !rd_py_read_call(&given, &call))
        return Py_NewRef(Py_None);
    call.dims = (uint32_t)dims;
    call.is_fresh = is_fresh;
    PyObject *values = rd_py_draw_small(cursor, &call);
    return values || PyErr_Occurred() ? values : Py_NewRef(Py_None);
}

/* Python's side of this file, which cannot be imported before the extension is. */
static PyObject *configure(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *dtypes;
    if (!PyArg_ParseTuple(arguments, "O!OO", &PyDict_Type, &dtypes, &describe, &note_fill) ||
        !rd_py_call_init(dtypes))
        return NULL;
    Py_INCREF(describe);
    Py_INCREF(note_fill);
    return Py_NewRef(Py_None);
}

bool rd_py_draw_init(PyObject *module)
{
    static PyMethodDef functions[] = {{"configure", configure, METH_VARARGS, NULL},
                                      {"try_small", try_small, METH_VARARGS, NULL},
                                      {0}};
    return rd_py_small_init() && (slow_method = PyUnicode_InternFromString("_sample_scalars")) &&
           PyModule_AddFunctions(module, functions) == 0;
}
