#include "client/python/native/cuda.h"

#include "client/lib/gpu/caller.h"
#include "client/python/native/request.h"

#include <pthread.h>

enum {
    POLL_NS = 100000 /* other threads' fills, and signal handlers, run between polls */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static randd_client *client;
static PyObject *served;

/* A forked child could find the lock held for ever. */
static void reset_lock(void)
{
    pthread_mutex_init(&lock, NULL);
}

static randd_status unlock(randd_status status, rd_error *error)
{
    if (status > RANDD_END)
        rd_error_set(error, status, "%s", randd_message(client));
    pthread_mutex_unlock(&lock);
    return status;
}

static randd_status fill(const randd_request *request, void *out, size_t bytes, void *stream,
                         rd_error *error)
{
    pthread_mutex_lock(&lock);
    return unlock(randd_cuda_fill(client, request, out, bytes, stream), error);
}

PyObject *rd_py_cuda_fill(const randd_request *request, void *out, size_t bytes, void *stream)
{
    rd_error error;
    randd_status status;
    RD_WITHOUT_GIL(status = fill(request, out, bytes, stream, &error));
    return status == RANDD_OK ? Py_NewRef(served) : rd_py_raise(status, error.message);
}

static int read_address(PyObject *number, void *address)
{
    *(void **)address = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}

static PyObject *cuda_fill(PyObject *module, PyObject *arguments)
{
    (void)module;
    const randd_request *request;
    void *out, *stream;
    Py_ssize_t bytes;
    return PyArg_ParseTuple(arguments, "O&O&nO&", rd_py_read_request, &request, read_address, &out,
                            &bytes, read_address, &stream)
               ? rd_py_cuda_fill(request, out, (size_t)bytes, stream)
               : NULL;
}

static randd_status check_or_sleep(rd_error *error)
{
    pthread_mutex_lock(&lock);
    randd_status status = unlock(randd_cuda_check(client, 0), error);
    if (status == RANDD_AGAIN)
        nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    return status;
}

static PyObject *cuda_check(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    rd_error error;
    randd_status status;
    do
        RD_WITHOUT_GIL(status = check_or_sleep(&error));
    while (status == RANDD_AGAIN && PyErr_CheckSignals() == 0);
    return status == RANDD_AGAIN ? NULL : rd_py_check(status, error.message);
}

static PyObject *refuse_capture(PyObject *module, PyObject *number)
{
    (void)module;
    void *stream;
    rd_error error;
    return read_address(number, &stream)
               ? rd_py_check(rd_cuda_refuse_capture(stream, &error), error.message)
               : NULL;
}

static PyObject *order_streams(PyObject *module, PyObject *arguments)
{
    (void)module;
    void *first, *then;
    int device;
    rd_error error;
    randd_status status;
    if (!PyArg_ParseTuple(arguments, "O&O&i", read_address, &first, read_address, &then, &device))
        return NULL;
    RD_WITHOUT_GIL(status = rd_cuda_order(first, then, device, &error));
    return rd_py_check(status, error.message);
}

static PyObject *device_of(PyObject *module, PyObject *number)
{
    (void)module;
    void *pointer;
    int device;
    rd_error error;
    if (!read_address(number, &pointer))
        return NULL;
    randd_status status = rd_cuda_device_of(pointer, &device, &error);
    return status == RANDD_OK ? PyLong_FromLong(device) : rd_py_raise(status, error.message);
}

bool rd_py_cuda_init(PyObject *module)
{
    static PyMethodDef functions[] = {{"cuda_fill", cuda_fill, METH_VARARGS, NULL},
                                      {"cuda_check", cuda_check, METH_NOARGS, NULL},
                                      {"refuse_capture", refuse_capture, METH_O, NULL},
                                      {"order_streams", order_streams, METH_VARARGS, NULL},
                                      {"device_of", device_of, METH_O, NULL},
                                      {0}};
    client = randd_open("local", NULL);
    pthread_atfork(NULL, NULL, reset_lock);
    return (served = rd_py_served_locally("gpu")) && PyModule_AddFunctions(module, functions) == 0;
}
