/* A small draw, or one into GPU memory, costs less here than Python would take to look at its
 * arguments. All else goes back to Python, as does any refusal, to be worded there. */
#include "client/python/native/draw.h"

#include "client/lib/common/fork.h"
#include "client/python/native/call.h"
#include "client/python/native/cuda.h"
#include "client/python/native/cursor.h"
#include "core/cost.h"

enum {
    MAX_SINGLES = 24,              /* up to here, one value at a time beats making a plan */
    MAX_COST = 4 * RD_SMALL_BYTES, /* the GIL is held for about 0.1 ms at most */
    MAX_TABLE_BYTES = 16 << 10
};

static PyObject *served_here, *slow_method, *describe;

typedef union element {
    double f64;
    float f32;
    int64_t i64;
    uint64_t u64;
    int32_t i32;
    uint32_t u32;
} element;

/* With no exception set, NULL stands for "left to Python" in this file. */
static PyObject *number_of(rd_dtype dtype, const element *value)
{
    switch (dtype) {
    case RD_F64:
        return PyFloat_FromDouble(value->f64);
    case RD_F32:
        return PyFloat_FromDouble(value->f32);
    case RD_I64:
        return PyLong_FromLongLong(value->i64);
    case RD_U64:
        return PyLong_FromUnsignedLongLong(value->u64);
    case RD_I32:
        return PyLong_FromLong(value->i32);
    default:
        return PyLong_FromUnsignedLong(value->u32);
    }
}

static randd_request request_of(const rd_py_call *call, uint64_t count)
{
    return (randd_request){.size = sizeof(randd_request),
                           .distribution = call->distribution,
                           .dtype = rd_dtype_name(call->dtype),
                           .params = call->params,
                           .param_count = call->param_count,
                           .count = count};
}

static void note_draw(rd_py_cursor *self, PyObject *served)
{
    PyObject *old = self->served;
    if (old != served) {
        self->served = Py_NewRef(served);
        Py_XDECREF(old);
    }
}

/* ---- On the host ---- */

static bool make_singly(randd_cursor *cursor, const rd_typed_call *call, uint64_t count, void *out)
{
    if (count == 1)
        return rd_next(cursor, call, out) == RANDD_OK;
    const rd_cursor_state mark = rd_cursor_mark(cursor);
    for (uint64_t i = 0; i < count; i++)
        if (rd_next(cursor, call, (char *)out + i * rd_dtype_bytes(call->dtype)) != RANDD_OK)
            return i > 0 && (rd_cursor_rewind(cursor, &mark), false);
    return true;
}

static bool overlaps(const void *out, size_t bytes, PyArrayObject *array)
{
    uintptr_t start = (uintptr_t)PyArray_DATA(array);
    return start < (uintptr_t)out + bytes && (uintptr_t)out < start + PyArray_NBYTES(array);
}

static bool make_planned(rd_py_cursor *self, const rd_py_call *call, randd_request *request,
                         void *out)
{
    randd_cursor *cursor = self->handle;
    rd_error *error = &cursor->error;
    rd_plan plan;
    if (rd_cursor_enter(cursor) != RANDD_OK ||
        rd_cursor_state_locate(&cursor->state, request, &plan, error) != RANDD_OK ||
        plan.dims != 1 || plan.total * rd_plan_cost(&plan) > MAX_COST ||
        plan.choice.table_bytes > MAX_TABLE_BYTES)
        return false;
    for (size_t i = 0; call->has_arrays && i < call->param_count; i++)
        if (call->arrays[i] && overlaps(out, plan.total * plan.value_bytes, call->arrays[i]))
            return false;
    bool made = rd_plan_build_table(&plan, error) == RANDD_OK &&
                (!plan.per_value || rd_check_arrays(&plan, self->isa, error) == RANDD_OK) &&
                rd_generate(&plan, self->isa, 0, plan.total, out, error) == RANDD_OK &&
                rd_cursor_move_past(cursor, &plan, NULL, plan.count) == RANDD_OK;
    rd_plan_release(&plan);
    return made;
}

static bool make(rd_py_cursor *self, const rd_py_call *call, uint64_t count, void *out)
{
    randd_request request = request_of(call, count);
    rd_typed_call typed;
    rd_py_cursor_hold(self);
    bool made = count <= MAX_SINGLES && rd_typed_call_of(&request, call->dtype, &typed)
                    ? make_singly(self->handle, &typed, count, out)
                    : make_planned(self, call, &request, out);
    self->moves += made;
    rd_py_cursor_release(self);
    if (made)
        note_draw(self, served_here);
    return made;
}

static bool agree_with(rd_py_call *call, PyArrayObject *array)
{
    return rd_py_agree_shape(&call->shape, PyArray_NDIM(array), PyArray_DIMS(array));
}

static bool take_out(rd_py_call *call, PyArrayObject *out)
{
    rd_dtype dtype = rd_py_dense_dtype(out);
    if (!dtype || !PyArray_ISWRITEABLE(out) || (call->names_dtype && dtype != call->dtype))
        return false;
    call->dtype = dtype;
    return agree_with(call, out);
}

static PyObject *draw_on_host(rd_py_cursor *self, rd_py_call *call)
{
    PyArrayObject *out = (PyArrayObject *)call->out;
    if (!self->is_local || self->isa == RD_ISA_COUNT || (out && !take_out(call, out)))
        return NULL;
    for (size_t i = 0; call->has_arrays && i < call->param_count; i++)
        if (call->arrays[i] && !agree_with(call, call->arrays[i]))
            return NULL;
    if (call->shape.axes < 0) {
        element value;
        return !rd_dtype_is_narrow(call->dtype) && make(self, call, 1, &value)
                   ? number_of(call->dtype, &value)
                   : NULL;
    }
    uint64_t count;
    int type = rd_py_type_number(call->dtype);
    if (type == NPY_NOTYPE || !rd_py_count_values(&call->shape, &count) ||
        count > RD_SMALL_BYTES / rd_dtype_bytes(call->dtype))
        return NULL;
    PyObject *values =
        out ? Py_NewRef(call->out) : PyArray_SimpleNew(call->shape.axes, call->shape.lengths, type);
    if (values && !make(self, call, count, PyArray_DATA((PyArrayObject *)values)))
        Py_CLEAR(values);
    return values;
}

/* ---- In GPU memory ---- */

static PyObject *fill_gpu(rd_py_cursor *self, const rd_py_call *call, uint64_t count, void *out,
                          void *stream)
{
    randd_cursor *cursor = self->handle;
    randd_request request = request_of(call, count);
    rd_plan plan;
    rd_py_cursor_hold(self);
    bool located = rd_cursor_enter(cursor) == RANDD_OK &&
                   !rd_cursor_state_locate(&cursor->state, &request, &plan, &cursor->error);
    rd_py_cursor_release(self);
    PyObject *served = located && plan.dims == 1
                           ? rd_py_cuda_fill(&request, out, count * plan.value_bytes, stream)
                           : NULL;
    if (!served)
        return NULL;
    rd_py_cursor_hold(self);
    randd_status status = rd_cursor_enter(cursor);
    if (status == RANDD_OK)
        status = rd_cursor_move_past(cursor, &plan, NULL, count);
    self->moves++;
    rd_py_cursor_release(self);
    note_draw(self, served);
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
    const randd_cursor *cursor = self->handle;
    rd_py_call call;
    if (rd_forked_since(cursor->fork_stamp) || !cursor->state.engine->portable ||
        cursor->state.engine->quasi || !rd_py_read_call(given, &call))
        return NULL;
    if (call.out && !PyArray_Check(call.out)) {
        PyObject *memory =
            call.has_arrays ? NULL : PyObject_CallFunctionObjArgs(describe, call.out, NULL);
        PyObject *result = memory ? draw_into(self, &call, memory) : NULL;
        Py_XDECREF(memory);
        return result;
    }
    /* Nothing from here on lets another thread run, so the GIL is lock enough. */
    bool is_free =
        !self->depth || (!self->is_drawing && self->owner == PyThread_get_thread_ident());
    return is_free && !atomic_load_explicit(&self->lost_words, memory_order_relaxed)
               ? draw_on_host(self, &call)
               : NULL;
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

/* Python's side of this file, which cannot be imported before the extension is. */
static PyObject *configure(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *dtypes, *function;
    if (!PyArg_ParseTuple(arguments, "O!O", &PyDict_Type, &dtypes, &function) ||
        !rd_py_call_init(dtypes))
        return NULL;
    describe = Py_NewRef(function);
    return Py_NewRef(Py_None);
}

bool rd_py_draw_init(PyObject *module)
{
    static PyMethodDef functions[] = {{"configure", configure, METH_VARARGS, NULL}, {0}};
    return (served_here = rd_py_served_locally("cpu")) &&
           (slow_method = PyUnicode_InternFromString("_sample_scalars")) &&
           PyModule_AddFunctions(module, functions) == 0;
}
