#include "client/python/native/client.h"

#include "client/lib/api.h"
#include "client/python/native/device.h"
#include "client/python/native/request.h"

enum {
    WAIT_MS = 50 /* signal handlers run between waits */
};

typedef struct client {
    PyObject ob_base;
    randd_client *handle;
    int transfers; /* that are open */
} client;

typedef struct transfer {
    PyObject ob_base;
    client *client;
    randd_transfer *handle;
    PyObject *lenders;
    randd_device_array *array;
} transfer;

static PyTypeObject *transfer_type;

static PyObject *fail(const client *self, randd_status status)
{
    return rd_py_raise(status, randd_message(self->handle));
}

static PyObject *client_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    const char *address;
    randd_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "ziIIIIIzzz", &address, &options.transport, &options.flags,
                          &options.threads, &options.connect_timeout_ms,
                          &options.silence_timeout_ms, &options.failover_timeout_ms,
                          &options.tls_ca, &options.tls_cert, &options.tls_key))
        return NULL;
    client *self = rd_py_new(type);
    if (!self || (self->handle = randd_open(address, &options)))
        return (PyObject *)self;
    Py_DECREF((PyObject *)self);
    return PyErr_NoMemory();
}

static void client_free(client *self)
{
    RD_WITHOUT_GIL(randd_close(self->handle));
    rd_py_free(self);
}

static PyObject *shape(client *self, PyObject *argument)
{
    const randd_request *request;
    const randd_reply *reply;
    randd_status status;
    if (!rd_py_read_request(argument, &request))
        return NULL;
    RD_WITHOUT_GIL(status = randd_shape(self->handle, request, &reply));
    return status == RANDD_OK ? rd_py_served(reply) : fail(self, status);
}

static PyObject *keeps_small_fills_local(client *self, PyObject *unused)
{
    (void)unused;
    return PyBool_FromLong(rd_keeps_small_fills_local(self->handle));
}

/* where is an array to fill, a GPU's ordinal, or None for a read. */
static PyObject *start(client *self, PyObject *arguments)
{
    const randd_request *request;
    PyObject *where;
    if (!PyArg_ParseTuple(arguments, "O&O", rd_py_read_request, &request, &where))
        return NULL;
    PyArrayObject *out = PyArray_Check(where) ? (PyArrayObject *)where : NULL;
    if (out && !(PyArray_IS_C_CONTIGUOUS(out) && PyArray_ISWRITEABLE(out)))
        return rd_py_raise(RANDD_ERR_INVALID, "out must be C-contiguous and writable");
    int device = -1;
    transfer *made = out || where == Py_None || PyArg_Parse(where, "i", &device)
                         ? rd_py_new(transfer_type)
                         : NULL;
    if (!made)
        return NULL;
    made->client = (client *)Py_NewRef((PyObject *)self);
    made->lenders = Py_NewRef(arguments);
    void *data = out ? PyArray_DATA(out) : NULL;
    size_t bytes = out ? (size_t)PyArray_NBYTES(out) : 0;
    randd_status status;
    if (out)
        RD_WITHOUT_GIL(status =
                           randd_start_fill(self->handle, request, data, bytes, &made->handle));
    else if (where == Py_None)
        RD_WITHOUT_GIL(status = randd_start_read(self->handle, request, &made->handle));
    else
        RD_WITHOUT_GIL(status = rd_start_device_fill(self->handle, request, device, &made->array,
                                                     &made->handle));
    self->transfers += status == RANDD_OK;
    if (status == RANDD_OK)
        return (PyObject *)made;
    Py_DECREF((PyObject *)made);
    return fail(self, status);
}

static PyObject *transfer_close(transfer *self, PyObject *unused)
{
    (void)unused;
    randd_transfer *handle = self->handle;
    self->handle = NULL;
    if (handle) {
        RD_WITHOUT_GIL(randd_transfer_close(handle));
        self->client->transfers--;
    }
    return Py_NewRef(Py_None);
}

static void transfer_free(transfer *self)
{
    Py_DECREF(transfer_close(self, NULL));
    randd_device_release(self->array);
    Py_DECREF(self->lenders);
    Py_DECREF((PyObject *)self->client);
    rd_py_free(self);
}

static PyObject *transfer_enter(PyObject *self, PyObject *unused)
{
    (void)unused;
    return Py_NewRef(self);
}

static PyObject *get_served(transfer *self, void *unused)
{
    (void)unused;
    const randd_reply *reply = randd_transfer_reply(self->handle);
    return reply ? rd_py_served(reply) : rd_py_raise(RANDD_ERR_INVALID, "no server has replied");
}

/* Waits for the next block, or with NULL for the end. An exception is set unless it gives OK or
 * END. */
static randd_status await(transfer *self, const randd_block **block)
{
    randd_status status;
    do
        RD_WITHOUT_GIL(status = block ? randd_next_block(self->handle, WAIT_MS, block)
                                      : randd_wait(self->handle, WAIT_MS));
    while (status == RANDD_AGAIN && PyErr_CheckSignals() == 0);
    if (status > RANDD_END)
        fail(self->client, status);
    return status;
}

static PyObject *transfer_wait(transfer *self, PyObject *unused)
{
    (void)unused;
    return await(self, NULL) == RANDD_OK ? get_served(self, NULL) : NULL;
}

static PyObject *next_block(transfer *self, PyObject *unused)
{
    (void)unused;
    const randd_block *block;
    randd_status status = await(self, &block);
    if (status != RANDD_OK)
        return status == RANDD_END ? Py_NewRef(Py_None) : NULL;
    return Py_BuildValue("KnK", (unsigned long long)(uintptr_t)block->data,
                         (Py_ssize_t)block->count, (unsigned long long)block->position);
}

static PyObject *take_memory(transfer *self, PyObject *unused)
{
    (void)unused;
    randd_device_array *array = self->array;
    self->array = NULL;
    return rd_py_device_memory(array);
}

bool rd_py_client_init(PyObject *module)
{
    static PyMethodDef client_methods[] = {
        {"shape", RD_METHOD(shape), METH_O, NULL},
        {"start", RD_METHOD(start), METH_VARARGS, NULL},
        {"keeps_small_fills_local", RD_METHOD(keeps_small_fills_local), METH_NOARGS, NULL},
        {0}};
    static PyMemberDef fields[] = {
        {"transfers", T_INT, offsetof(client, transfers), READONLY, NULL}, {0}};
    static PyType_Slot client_slots[] = {{Py_tp_new, client_new},
                                         {Py_tp_dealloc, client_free},
                                         {Py_tp_methods, client_methods},
                                         {Py_tp_members, fields},
                                         {0}};
    static PyType_Spec client_spec = {"randd._native.Client", sizeof(client),
                                      .slots = client_slots};

    static PyMethodDef methods[] = {{"__enter__", transfer_enter, METH_NOARGS, NULL},
                                    {"__exit__", RD_METHOD(transfer_close), METH_VARARGS, NULL},
                                    {"wait", RD_METHOD(transfer_wait), METH_NOARGS, NULL},
                                    {"next_block", RD_METHOD(next_block), METH_NOARGS, NULL},
                                    {"take_memory", RD_METHOD(take_memory), METH_NOARGS, NULL},
                                    {0}};
    static PyGetSetDef properties[] = {{.name = "served", .get = (getter)get_served}, {0}};
    static PyType_Slot slots[] = {
        {Py_tp_dealloc, transfer_free}, {Py_tp_methods, methods}, {Py_tp_getset, properties}, {0}};
    static PyType_Spec spec = {"randd._native.Transfer", sizeof(transfer),
                               .flags = Py_TPFLAGS_DISALLOW_INSTANTIATION, .slots = slots};
    return PyModule_AddIntConstant(module, "MAX_THREADS", RD_MAX_THREADS) == 0 &&
           rd_py_add_type(module, &client_spec) && (transfer_type = rd_py_add_type(module, &spec));
}
