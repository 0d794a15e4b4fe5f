#include "client/python/native/small.h"

#include "core/cost.h"

enum {
    MAX_SINGLES = 24,              /* up to here, one value at a time beats making a plan */
    MAX_COST = 4 * RD_SMALL_BYTES, /* so other threads wait for about 0.1 ms at most */
    MAX_TABLE_BYTES = 16 << 10
};

static PyObject *served;

typedef union element {
    double f64;
    float f32;
    int64_t i64;
    uint64_t u64;
    int32_t i32;
    uint32_t u32;
} element;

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

static bool make_singly(randd_cursor *cursor, const rd_typed_call *call, uint64_t count, void *out)
{
    if (count == 1)
        return rd_next(cursor, call, out) == RANDD_OK;
    const rd_cursor_state mark = rd_cursor_mark(cursor);
    for (uint64_t i = 0; i < count; i++)
        if (rd_next(cursor, call, (char *)out + i * rd_dtype_bytes(call->dtype)) != RANDD_OK) {
            rd_cursor_rewind(cursor, &mark);
            return false;
        }
    return true;
}

static bool overlaps(const void *out, size_t bytes, PyArrayObject *array)
{
    uintptr_t start = (uintptr_t)PyArray_DATA(array);
    return start < (uintptr_t)out + bytes && (uintptr_t)out < start + PyArray_NBYTES(array);
}

static bool is_small(const rd_py_call *call, const rd_plan *plan)
{
    bool is_whole = !plan->epoch || (call->shape.axes >= 0 && !(call->is_fresh && plan->offset));
    return is_whole && plan->dims == (call->dims ? call->dims : 1) &&
           plan->total * rd_plan_cost(plan) <= MAX_COST &&
           plan->choice.table_bytes <= MAX_TABLE_BYTES;
}

static bool make_planned(rd_py_cursor *self, const rd_py_call *call, randd_request *request,
                         void *out)
{
    randd_cursor *cursor = self->handle;
    rd_error *error = &cursor->error;
    rd_plan plan;
    if (rd_cursor_enter(cursor) != RANDD_OK ||
        rd_cursor_state_locate(&cursor->state, request, &plan, error) != RANDD_OK ||
        !is_small(call, &plan))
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

/* Nothing here lets another thread run, so the GIL stands in for a turn. */
static bool make(rd_py_cursor *self, const rd_py_call *call, uint64_t count, void *out)
{
    if ((self->depth && (self->is_drawing || self->owner != PyThread_get_thread_ident())) ||
        atomic_load_explicit(&self->lost_words, memory_order_relaxed) || !rd_py_has_words(self))
        return false;
    randd_request request = rd_py_request_of(call, count);
    rd_typed_call typed;
    rd_py_cursor_hold(self);
    bool made = count <= MAX_SINGLES && rd_typed_call_of(&request, call->dtype, &typed)
                    ? make_singly(self->handle, &typed, count, out)
                    : make_planned(self, call, &request, out);
    self->moves += made;
    rd_py_cursor_release(self);
    if (made)
        rd_py_cursor_set_served(self, served);
    return made;
}

static bool take_out(rd_py_call *call, PyArrayObject *out)
{
    rd_dtype dtype = rd_py_dense_dtype(out);
    if (!dtype || !PyArray_ISWRITEABLE(out) || (call->names_dtype && dtype != call->dtype) ||
        call->dims)
        return false;
    call->dtype = dtype;
    return rd_py_agree_shape(&call->shape, PyArray_NDIM(out), PyArray_DIMS(out));
}

/* With no size, the shape is that of the largest array, if the others broadcast to it. */
static bool take_largest_shape(rd_py_call *call)
{
    PyArrayObject *largest = NULL;
    for (size_t i = 0; i < call->param_count; i++)
        if (call->arrays[i] && (!largest || PyArray_SIZE(call->arrays[i]) > PyArray_SIZE(largest)))
            largest = call->arrays[i];
    return largest && rd_py_agree_shape(&call->shape, PyArray_NDIM(largest), PyArray_DIMS(largest));
}

/* Gives each array an element for each value. copies gets the new ones. */
static bool broadcast(rd_py_call *call, PyObject *copies[RD_MAX_PARAMETERS])
{
    rd_py_shape *shape = &call->shape;
    for (size_t i = 0; i < call->param_count; i++) {
        PyArrayObject *array = call->arrays[i];
        if (!array || rd_py_agree_shape(shape, PyArray_NDIM(array), PyArray_DIMS(array)))
            continue;
        if (PyArray_NDIM(array) == 0 || PyArray_NDIM(array) > shape->axes)
            return false;
        copies[i] = PyArray_SimpleNew(shape->axes, shape->lengths, PyArray_TYPE(array));
        PyArrayObject *copy = call->arrays[i] = (PyArrayObject *)copies[i];
        if (!copy || PyArray_CopyInto(copy, array) != 0) {
            PyErr_Clear();
            return false;
        }
        call->params[i].value.elements = PyArray_DATA(copy);
        call->params[i].length = (size_t)PyArray_SIZE(copy);
    }
    return true;
}

static PyObject *make_array(rd_py_cursor *self, rd_py_call *call, uint64_t count)
{
    rd_py_shape shape = call->shape;
    shape.axes = shape.axes < 0 ? 0 : shape.axes;
    if (call->dims)
        shape.lengths[shape.axes++] = call->dims;
    PyObject *values =
        call->out ? Py_NewRef(call->out)
                  : PyArray_SimpleNew(shape.axes, shape.lengths, rd_py_type_number(call->dtype));
    if (values && !make(self, call, count, PyArray_DATA((PyArrayObject *)values)))
        Py_CLEAR(values);
    return values;
}

PyObject *rd_py_draw_small(rd_py_cursor *self, rd_py_call *call)
{
    if (!self->is_local || self->isa == RD_ISA_COUNT ||
        (call->out && !(PyArray_Check(call->out) && take_out(call, (PyArrayObject *)call->out))))
        return NULL;
    const rd_distribution *entry =
        call->has_arrays ? rd_catalogue_find(call->distribution, NULL, NULL) : NULL;
    bool per_value = entry && rd_takes_arrays(entry);
    if (per_value && call->shape.axes < 0 && !take_largest_shape(call))
        return NULL;
    if (call->shape.axes < 0 && !call->dims) {
        element value;
        return !rd_dtype_is_narrow(call->dtype) && make(self, call, 1, &value)
                   ? number_of(call->dtype, &value)
                   : NULL;
    }
    uint64_t count;
    if (rd_py_type_number(call->dtype) == NPY_NOTYPE || !rd_py_count_values(&call->shape, &count) ||
        count > RD_SMALL_BYTES ||
        count * (call->dims ? call->dims : 1) * rd_dtype_bytes(call->dtype) > RD_SMALL_BYTES)
        return NULL;
    if (!per_value)
        return make_array(self, call, count);
    PyObject *copies[RD_MAX_PARAMETERS] = {0};
    PyObject *values = broadcast(call, copies) ? make_array(self, call, count) : NULL;
    for (size_t i = 0; i < call->param_count; i++)
        Py_XDECREF(copies[i]);
    return values;
}

bool rd_py_small_init(void)
{
    return (served = rd_py_served_locally("cpu"));
}
