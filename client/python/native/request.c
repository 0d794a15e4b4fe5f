#include "client/python/native/request.h"

#include "core/arguments.h"

PyTypeObject *rd_py_request_type;

static bool set_elements(randd_param *param, rd_dtype dtype, const void *elements, size_t length)
{
    param->value.elements = elements;
    param->length = length;
    for (param->type = RANDD_PARAM_ARRAY; param->type <= RANDD_PARAM_ARRAY_U64; param->type++)
        if (rd_element_dtype(param->type) == dtype)
            return true;
    return false;
}

static bool read_integer(PyObject *value, randd_param *param)
{
    int overflow;
    param->value.integer = PyLong_AsLongLongAndOverflow(value, &overflow);
    param->type = param->value.integer < 0 && !overflow ? RANDD_PARAM_INT : RANDD_PARAM_UINT;
    if (!overflow)
        return true;
    param->value.unsigned_integer = PyLong_AsUnsignedLongLong(value);
    bool fits = !PyErr_Occurred();
    PyErr_Clear();
    return fits;
}

bool rd_py_read_plain_value(PyObject *value, randd_param *param)
{
    param->length = 0;
    if (PyFloat_CheckExact(value) || Py_IS_TYPE(value, &PyDoubleArrType_Type) ||
        Py_IS_TYPE(value, &PyFloatArrType_Type)) {
        param->type = RANDD_PARAM_REAL;
        param->value.real = PyFloat_AsDouble(value);
        return true;
    }
    if (PyLong_CheckExact(value) || Py_IS_TYPE(value, &PyLongArrType_Type) ||
        Py_IS_TYPE(value, &PyIntArrType_Type))
        return read_integer(value, param);
    if (PyArray_CheckExact(value)) {
        PyArrayObject *array = (PyArrayObject *)value;
        return set_elements(param, rd_py_dense_dtype(array), PyArray_DATA(array),
                            (size_t)PyArray_SIZE(array));
    }
    Py_ssize_t length = 0;
    if (!PyUnicode_Check(value))
        return false;
    param->type = RANDD_PARAM_WORD;
    param->value.word = PyUnicode_AsUTF8AndSize(value, &length);
    PyErr_Clear();
    return param->value.word && strlen(param->value.word) == (size_t)length;
}

/* Elements in GPU memory come as their address, length and dtype. */
static bool read_gpu_elements(PyObject *value, randd_param *param)
{
    unsigned long long address;
    Py_ssize_t length;
    const char *dtype;
    PyObject *owner;
    return PyTuple_Check(value) &&
           PyArg_ParseTuple(value, "KnsO", &address, &length, &dtype, &owner) &&
           set_elements(param, rd_dtype_find(dtype), (void *)(uintptr_t)address, (size_t)length);
}

bool rd_py_read_param(PyObject *name, PyObject *value, randd_param *param)
{
    if (!PyArg_Parse(name, "s", &param->name))
        return false;
    if (rd_py_read_plain_value(value, param) || read_gpu_elements(value, param))
        return true;
    PyErr_Format(PyExc_TypeError, "librandd cannot read %U=%R", name, value);
    return false;
}

static bool read_params(rd_py_request *self, PyObject *pairs)
{
    Py_ssize_t count = PyTuple_Size(pairs);
    randd_param *params = self->params = PyMem_Calloc((size_t)count + 1, sizeof *params);
    if (!params)
        return PyErr_NoMemory();
    self->request.params = params;
    self->request.param_count = (size_t)count;
    PyObject *name, *value;
    for (Py_ssize_t i = 0; i < count; i++)
        if (!PyArg_ParseTuple(PyTuple_GetItem(pairs, i), "OO", &name, &value) ||
            !rd_py_read_param(name, value, &params[i]))
            return false;
    return true;
}

static bool read_box(rd_py_request *self, PyObject *axes)
{
    Py_ssize_t count = PyTuple_Size(axes);
    randd_axis *box = self->box = count ? PyMem_Calloc((size_t)count, sizeof *box) : NULL;
    if (count && !box)
        return PyErr_NoMemory();
    self->request.box = box;
    self->request.axes = (size_t)count;
    for (Py_ssize_t i = 0; i < count; i++)
        if (!PyArg_ParseTuple(PyTuple_GetItem(axes, i), "KKK", &box[i].length, &box[i].start,
                              &box[i].stop))
            return false;
    return true;
}

static bool read_ids(rd_py_request *self, PyObject *ids)
{
    if (ids == Py_None)
        return true;
    if (!PyArray_Check(ids) || rd_py_dense_dtype((PyArrayObject *)ids) != RD_U64) {
        PyErr_SetString(PyExc_TypeError, "ids must be a contiguous array of uint64");
        return false;
    }
    self->request.stream_ids = PyArray_DATA((PyArrayObject *)ids);
    self->request.stream_id_count = (size_t)PyArray_SIZE((PyArrayObject *)ids);
    return true;
}

static PyObject *request_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    rd_py_request *self = rd_py_new(type);
    if (!self)
        return NULL;
    randd_request *request = &self->request;
    PyObject *pairs, *ids, *axes;
    request->size = sizeof *request;
    self->lender = Py_NewRef(arguments);
    if (PyArg_ParseTuple(arguments, "szO!OO!KK|IzKKKKI", &request->distribution, &request->dtype,
                         &PyTuple_Type, &pairs, &ids, &PyTuple_Type, &axes, &request->count,
                         &request->streams, &request->flags, &request->engine, &request->seed,
                         &request->stream, &request->origin, &request->offset, &request->version) &&
        read_params(self, pairs) && read_ids(self, ids) && read_box(self, axes))
        return (PyObject *)self;
    Py_DECREF((PyObject *)self);
    return NULL;
}

PyObject *rd_py_request_wrap(const randd_request *request, PyObject *lender)
{
    rd_py_request *self = rd_py_new(rd_py_request_type);
    if (self) {
        self->request = *request;
        self->lender = Py_NewRef(lender);
    }
    return (PyObject *)self;
}

int rd_py_read_request(PyObject *object, void *request)
{
    if (!Py_IS_TYPE(object, rd_py_request_type)) {
        PyErr_SetString(PyExc_TypeError, "a Request is needed");
        return 0;
    }
    *(const randd_request **)request = &((rd_py_request *)object)->request;
    return 1;
}

static void request_free(rd_py_request *self)
{
    PyMem_Free(self->params);
    PyMem_Free(self->box);
    Py_XDECREF(self->lender);
    rd_py_free(self);
}

static PyObject *changed(rd_py_request *self, PyObject *arguments)
{
    randd_request copy = self->request;
    if (!PyArg_ParseTuple(arguments, "sK", &copy.dtype, &copy.offset))
        return NULL;
    PyObject *lenders = PyTuple_Pack(2, (PyObject *)self, arguments);
    PyObject *made = lenders ? rd_py_request_wrap(&copy, lenders) : NULL;
    Py_XDECREF(lenders);
    return made;
}

static const randd_param *find_param(const randd_request *request, const char *name)
{
    for (size_t i = 0; i < request->param_count; i++)
        if (strcmp(request->params[i].name, name) == 0)
            return &request->params[i];
    return NULL;
}

static PyObject *has(rd_py_request *self, PyObject *name)
{
    const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
    return text ? PyBool_FromLong(find_param(&self->request, text) != NULL) : NULL;
}

static PyObject *copy_array(rd_py_request *self, PyObject *name)
{
    const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
    if (!text)
        return NULL;
    const randd_param ids =
        randd_param_array_u64("", self->request.stream_ids, self->request.stream_id_count);
    const randd_param *param = strcmp(text, "stream_ids") ? find_param(&self->request, text) : &ids;
    rd_dtype dtype = param ? rd_element_dtype(param->type) : RD_DTYPE_NONE;
    if (!dtype || !param->value.elements)
        return Py_NewRef(Py_None);
    npy_intp length = (npy_intp)param->length;
    PyObject *copy = PyArray_SimpleNew(1, &length, rd_py_type_number(dtype));
    if (copy)
        memcpy(PyArray_DATA((PyArrayObject *)copy), param->value.elements,
               param->length * rd_dtype_bytes(dtype));
    return copy;
}

static PyObject *get_shape(rd_py_request *self, void *unused)
{
    (void)unused;
    const randd_request *request = &self->request;
    uint64_t lengths[RANDD_MAX_AXES + 1];
    Py_ssize_t count = 0;
    if (request->stream_ids || request->stream_id_count)
        lengths[count++] = request->stream_id_count;
    else if (request->streams > 1)
        lengths[count++] = request->streams;
    for (size_t i = 0; i < request->axes && i < RANDD_MAX_AXES; i++)
        lengths[count++] = request->box[i].stop - request->box[i].start;
    if (!request->axes)
        lengths[count++] = request->count;
    PyObject *shape = PyTuple_New(count);
    for (Py_ssize_t i = 0; shape && i < count; i++) {
        PyObject *length = PyLong_FromUnsignedLongLong(lengths[i]);
        if (!length || PyTuple_SetItem(shape, i, length) != 0)
            Py_CLEAR(shape);
    }
    return shape;
}

#define FIELD(name, type)                                                  \
    {                                                                      \
#name, type, offsetof(rd_py_request, request.name), READONLY, NULL \
    }

bool rd_py_request_init(PyObject *module)
{
    static PyMemberDef fields[] = {FIELD(distribution, T_STRING), FIELD(dtype, T_STRING),
                                   FIELD(engine, T_STRING),       FIELD(seed, T_ULONGLONG),
                                   FIELD(stream, T_ULONGLONG),    FIELD(origin, T_ULONGLONG),
                                   FIELD(offset, T_ULONGLONG),    FIELD(version, T_UINT),
                                   FIELD(flags, T_UINT),          {0}};
    static PyGetSetDef properties[] = {{.name = "shape", .get = (getter)get_shape}, {0}};
    static PyMethodDef methods[] = {{"changed", RD_METHOD(changed), METH_VARARGS, NULL},
                                    {"has", RD_METHOD(has), METH_O, NULL},
                                    {"copy_array", RD_METHOD(copy_array), METH_O, NULL},
                                    {0}};
    static PyType_Slot slots[] = {{Py_tp_new, request_new},   {Py_tp_dealloc, request_free},
                                  {Py_tp_members, fields},    {Py_tp_methods, methods},
                                  {Py_tp_getset, properties}, {0}};
    static PyType_Spec spec = {"randd._native.Request", sizeof(rd_py_request), .slots = slots};
    return (rd_py_request_type = rd_py_add_type(module, &spec));
}
