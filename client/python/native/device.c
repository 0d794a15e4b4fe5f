#include "client/python/native/device.h"

#include "client/python/native/dlpack.h"

#include <stdatomic.h>

/* An array, shared by a DeviceMemory and its tensors. Any thread may drop those, with no GIL. */
typedef struct share {
    atomic_uint references;
    randd_device_array *array;
    struct share *next;
} share;

typedef struct memory {
    PyObject ob_base;
    share *share;
} memory;

/* One exported tensor. A consumer gets the address of the union. */
typedef struct export
{
    union {
        rd_dl_managed managed;
        rd_dl_versioned versioned;
    };
    share *share;
    int64_t lengths_and_strides[];
}
export;

static PyTypeObject *memory_type;
/* Kernels that read these may still be queued, on any stream. To wait for them at once would stall
 * the program and break a graph capture, so that is left until the memory is wanted again. */
static _Atomic(share *) dropped;

static void drop(share *self)
{
    if (atomic_fetch_sub(&self->references, 1) > 1)
        return;
    self->next = atomic_load(&dropped);
    while (!atomic_compare_exchange_weak(&dropped, &self->next, self))
        continue;
}

static void release_all(share *first)
{
    for (share *each = first, *next; each; each = next) {
        next = each->next;
        /* If the wait fails, the context is lost and its kernels will never run. */
        randd_device_wait(each->array);
        randd_device_release(each->array);
        free(each);
    }
}

static PyObject *release_dropped(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    RD_WITHOUT_GIL(release_all(atomic_exchange(&dropped, NULL)));
    return Py_NewRef(Py_None);
}

PyObject *rd_py_device_memory(randd_device_array *array)
{
    share *made = malloc(sizeof *made);
    memory *self = made ? rd_py_new(memory_type) : NULL;
    if (!self) {
        free(made);
        randd_device_release(array);
        return PyErr_NoMemory();
    }
    *made = (share){.references = 1, .array = array};
    self->share = made;
    return (PyObject *)self;
}

static void memory_free(memory *self)
{
    drop(self->share);
    rd_py_free(self);
}

static PyObject *get_address(memory *self, void *unused)
{
    (void)unused;
    return PyLong_FromVoidPtr(randd_device_pointer(self->share->array));
}

static void delete_export(export *self)
{
    drop(self->share);
    free(self);
}

static void delete_managed(rd_dl_managed *self)
{
    delete_export((export *)self);
}

static void delete_versioned(rd_dl_versioned *self)
{
    delete_export((export *)self);
}

/* A consumer renames the capsule, and then calls the deleter itself. */
static void delete_unused(PyObject *capsule)
{
    if (PyCapsule_IsValid(capsule, RD_DL_NAME) || PyCapsule_IsValid(capsule, RD_DL_VERSIONED_NAME))
        delete_export(PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)));
}

static PyObject *to_dlpack(memory *self, PyObject *arguments)
{
    PyObject *shape;
    int versioned;
    rd_dl_tensor tensor = {randd_device_pointer(self->share->array), RD_DL_CUDA, .lanes = 1};
    if (!PyArg_ParseTuple(arguments, "O!(bb)ip", &PyTuple_Type, &shape, &tensor.code, &tensor.bits,
                          &tensor.device_id, &versioned))
        return NULL;
    tensor.ndim = (int32_t)PyTuple_Size(shape);
    export *made = malloc(sizeof *made + 2 * (size_t)tensor.ndim * sizeof(int64_t));
    if (!made)
        return PyErr_NoMemory();
    tensor.shape = made->lengths_and_strides;
    tensor.strides = tensor.shape + tensor.ndim;
    uint64_t stride = 1;
    for (int32_t i = tensor.ndim; i-- > 0; stride *= (uint64_t)tensor.shape[i]) {
        tensor.shape[i] = PyLong_AsLongLong(PyTuple_GetItem(shape, i));
        tensor.strides[i] = (int64_t)stride;
    }
    if (versioned)
        made->versioned = (rd_dl_versioned){1, .deleter = delete_versioned, .tensor = tensor};
    else
        made->managed = (rd_dl_managed){tensor, .deleter = delete_managed};
    made->share = self->share;
    atomic_fetch_add(&made->share->references, 1);
    const char *name = versioned ? RD_DL_VERSIONED_NAME : RD_DL_NAME;
    PyObject *capsule = PyErr_Occurred() ? NULL : PyCapsule_New(made, name, delete_unused);
    if (!capsule)
        delete_export(made);
    return capsule;
}

static PyObject *tuple_of(const int64_t *numbers, int32_t count)
{
    PyObject *tuple = PyTuple_New(count);
    for (int32_t i = 0; tuple && i < count; i++) {
        PyObject *number = PyLong_FromLongLong(numbers[i]);
        if (!number || PyTuple_SetItem(tuple, i, number) != 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

/* The capsule stays unused, and so keeps the memory for as long as it lives. */
static PyObject *read_dlpack(PyObject *module, PyObject *capsule)
{
    (void)module;
    const rd_dl_versioned *versioned = PyCapsule_IsValid(capsule, RD_DL_VERSIONED_NAME)
                                           ? PyCapsule_GetPointer(capsule, RD_DL_VERSIONED_NAME)
                                           : NULL;
    if (versioned && versioned->major != 1)
        return PyErr_Format(PyExc_BufferError, "DLPack %u is unknown", versioned->major);
    const rd_dl_tensor *tensor =
        versioned ? &versioned->tensor : PyCapsule_GetPointer(capsule, RD_DL_NAME);
    if (!tensor)
        return NULL;
    bool writable = !versioned || !(versioned->flags & (RD_DL_READ_ONLY | RD_DL_IS_COPIED));
    return Py_BuildValue(
        "KNN(ii)N", (unsigned long long)(uintptr_t)tensor->data + tensor->byte_offset,
        tuple_of(tensor->shape, tensor->ndim),
        tensor->strides ? tuple_of(tensor->strides, tensor->ndim) : Py_NewRef(Py_None),
        tensor->code, tensor->lanes == 1 ? tensor->bits : 0, PyBool_FromLong(writable));
}

bool rd_py_device_init(PyObject *module)
{
    static PyMethodDef functions[] = {{"release_dropped", release_dropped, METH_NOARGS, NULL},
                                      {"read_dlpack", read_dlpack, METH_O, NULL},
                                      {0}};
    static PyMethodDef methods[] = {{"to_dlpack", RD_METHOD(to_dlpack), METH_VARARGS, NULL}, {0}};
    static PyGetSetDef properties[] = {{.name = "address", .get = (getter)get_address}, {0}};
    static PyType_Slot slots[] = {
        {Py_tp_dealloc, memory_free}, {Py_tp_methods, methods}, {Py_tp_getset, properties}, {0}};
    static PyType_Spec spec = {"randd._native.DeviceMemory", sizeof(memory),
                               .flags = Py_TPFLAGS_DISALLOW_INSTANTIATION, .slots = slots};
    return PyModule_AddFunctions(module, functions) == 0 &&
           (memory_type = rd_py_add_type(module, &spec));
}
