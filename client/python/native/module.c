/* randd._native, which _native.pyi describes. It holds its own copy of librandd. */
#define RD_IMPORTS_NUMPY
#include "client/python/native/client.h"
#include "client/python/native/cuda.h"
#include "client/python/native/cursor.h"
#include "client/python/native/device.h"
#include "client/python/native/draw.h"
#include "client/python/native/receipt.h"
#include "client/python/native/request.h"
#include "client/python/native/words.h"

static bool append(PyObject *list, PyObject *item)
{
    bool added = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return added;
}

static PyObject *describe_entry(const rd_distribution *entry, const rd_engine *engine)
{
    PyObject *parameters = PyList_New(0);
    for (const rd_parameter *each = entry->parameters; parameters && each->name; each++)
        if (!append(parameters,
                    Py_BuildValue("ss", each->name, rd_parameter_type_name(each->type))))
            Py_CLEAR(parameters);
    return Py_BuildValue("ssiN", entry->name, engine->name, entry->is_vector, parameters);
}

static PyObject *list_catalogue(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    PyObject *entries = PyList_New(0);
    for (size_t i = 0; i < rd_catalogue_size(); i++)
        for (size_t engine = 0; entries && engine < RD_ENGINE_COUNT; engine++)
            if (rd_distribution_serves(rd_catalogue_entry(i), &rd_engines[engine]) &&
                !append(entries, describe_entry(rd_catalogue_entry(i), &rd_engines[engine])))
                Py_CLEAR(entries);
    return entries;
}

static PyObject *is_seeded(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *name;
    const rd_engine *engine;
    rd_error unknown;
    return PyArg_ParseTuple(arguments, "z", &name)
               ? PyBool_FromLong(rd_engine_require(name, &engine, &unknown) || engine->seeded)
               : NULL;
}

/* Protocols 0 and 1 rebuild a Generator of release 1.0.0 with object.__new__, which refuses any
 * subclass of NumPy's. It does accept this type, whose allocator hands over to the true one. */
static PyObject *allocate_generator(PyTypeObject *type, Py_ssize_t items)
{
    (void)type, (void)items;
    PyObject *package = PyImport_ImportModule("randd");
    PyObject *class = package ? PyObject_GetAttrString(package, "Generator") : NULL;
    PyObject *made = class ? PyObject_CallMethod(class, "__new__", "O", class) : NULL;
    Py_XDECREF(class);
    Py_XDECREF(package);
    return made;
}

static bool add_old_generator(PyObject *module)
{
    static PyType_Slot slots[] = {{Py_tp_alloc, allocate_generator}, {0}};
    static PyType_Spec spec = {"randd._native.OldGenerator", sizeof(PyObject), .slots = slots};
    return rd_py_add_type(module, &spec);
}

static bool add_constants(PyObject *module)
{
    return PyModule_AddStringConstant(module, "VERSION", RANDD_VERSION) == 0 &&
           PyModule_AddIntConstant(module, "ENDLESS", RANDD_ENDLESS) == 0 &&
           PyModule_AddIntConstant(module, "SEED_GIVEN", RANDD_SEED_GIVEN) == 0 &&
           PyModule_AddIntConstant(module, "STRIPE", RANDD_STRIPE) == 0 &&
           PyModule_AddIntConstant(module, "MAX_AXES", RANDD_MAX_AXES) == 0 &&
           PyModule_AddIntConstant(module, "RNG_BYTES", sizeof(randd_rng)) == 0;
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    static PyMethodDef functions[] = {{"list_catalogue", list_catalogue, METH_NOARGS, NULL},
                                      {"is_seeded", is_seeded, METH_VARARGS, NULL},
                                      {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "randd._native", .m_size = -1,
                                     .m_methods = functions};
    PyObject *module = _import_array() == 0 ? PyModule_Create(&definition) : NULL;
    if (module && !(rd_py_common_init() && add_constants(module) && add_old_generator(module) &&
                    rd_py_request_init(module) && rd_py_client_init(module) &&
                    rd_py_receipt_init(module) && rd_py_device_init(module) &&
                    rd_py_cuda_init(module) && rd_py_cursor_init(module, rd_py_draw) &&
                    rd_py_words_init(module) && rd_py_draw_init(module)))
        Py_CLEAR(module);
    return module;
}
