#include "client/python/native/receipt.h"

#include "client/python/native/request.h"

typedef struct receipt {
    PyObject ob_base;
    randd_receipt *handle;
    PyObject *supplied; /* a list */
} receipt;

static PyObject *check(const receipt *self, randd_status status)
{
    return rd_py_check(status, randd_receipt_message(self->handle));
}

/* From text, or from a request and perhaps how it is served. */
static bool open_receipt(receipt *self, PyObject *source, PyObject *served)
{
    const char *text = NULL;
    const randd_request *request = NULL;
    randd_reply reply;
    randd_status status;
    if (!(PyUnicode_Check(source) ? PyArg_Parse(source, "s", &text)
                                  : rd_py_read_request(source, &request)) ||
        (served != Py_None && !rd_py_read_served(served, &reply)))
        return false;
    const randd_reply *given = served != Py_None ? &reply : NULL;
    RD_WITHOUT_GIL(status = text ? randd_receipt_parse(text, &self->handle)
                                 : randd_receipt_make(request, given, &self->handle));
    if (status != RANDD_OK)
        check(self, status);
    return status == RANDD_OK;
}

static PyObject *receipt_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    PyObject *source, *served = Py_None;
    receipt *self = PyArg_ParseTuple(arguments, "O|O", &source, &served) ? rd_py_new(type) : NULL;
    if (!self || ((self->supplied = PyList_New(0)) && open_receipt(self, source, served)))
        return (PyObject *)self;
    Py_DECREF((PyObject *)self);
    return NULL;
}

static void receipt_free(receipt *self)
{
    randd_receipt_free(self->handle);
    Py_XDECREF(self->supplied);
    rd_py_free(self);
}

static PyObject *supply(receipt *self, PyObject *arguments)
{
    PyObject *name, *array;
    randd_param param;
    randd_status status;
    if (!PyArg_ParseTuple(arguments, "OO", &name, &array) ||
        !rd_py_read_param(name, array, &param) || PyList_Append(self->supplied, array) != 0)
        return NULL;
    RD_WITHOUT_GIL(status = randd_receipt_supply(self->handle, &param));
    return check(self, status);
}

static PyObject *check_served(receipt *self, PyObject *served)
{
    randd_reply reply;
    return rd_py_read_served(served, &reply)
               ? check(self, randd_receipt_check(self->handle, &reply))
               : NULL;
}

static PyObject *get_text(receipt *self, void *unused)
{
    (void)unused;
    return Py_BuildValue("s", randd_receipt_text(self->handle));
}

static PyObject *get_needs(receipt *self, void *unused)
{
    (void)unused;
    return Py_BuildValue("z", randd_receipt_needs(self->handle));
}

static PyObject *get_request(receipt *self, void *unused)
{
    (void)unused;
    return rd_py_request_wrap(randd_receipt_request(self->handle), (PyObject *)self);
}

bool rd_py_receipt_init(PyObject *module)
{
    static PyMethodDef methods[] = {{"supply", RD_METHOD(supply), METH_VARARGS, NULL},
                                    {"check", RD_METHOD(check_served), METH_O, NULL},
                                    {0}};
    static PyGetSetDef properties[] = {{.name = "text", .get = (getter)get_text},
                                       {.name = "needs", .get = (getter)get_needs},
                                       {.name = "request", .get = (getter)get_request},
                                       {0}};
    static PyType_Slot slots[] = {{Py_tp_new, receipt_new},
                                  {Py_tp_dealloc, receipt_free},
                                  {Py_tp_methods, methods},
                                  {Py_tp_getset, properties},
                                  {0}};
    static PyType_Spec spec = {"randd._native.Receipt", sizeof(receipt), .slots = slots};
    return rd_py_add_type(module, &spec);
}
