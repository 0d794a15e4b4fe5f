#include "client/python/native/words.h"

#include "client/python/native/cursor.h"

#include <numpy/random/bitgen.h>
#include <sys/random.h>

/* It cannot fail, and a constant could hang its caller's rejection loop. So a word that the cursor
 * refuses comes from the OS, and the cursor's next turn reports that. */
static uint64_t next_u64(void *state)
{
    rd_py_cursor *cursor = state;
    uint64_t word = 0;
    if (!rd_forked_since(cursor->handle->fork_stamp)) {
        rd_py_cursor_hold(cursor);
        randd_status status = randd_next_u64(cursor->handle, &word);
        cursor->moves++;
        cursor->words++;
        rd_py_cursor_release(cursor);
        if (status == RANDD_OK)
            return word;
    }
    atomic_store(&cursor->lost_words, true);
    while (getrandom(&word, sizeof word, 0) < 0 && errno == EINTR)
        continue;
    return word;
}

/* These too take a whole word, so that all calls stay in one run and the state is a checkpoint. */

static uint32_t next_u32(void *state)
{
    return (uint32_t)(next_u64(state) >> 32);
}

static double next_double(void *state)
{
    return (double)(next_u64(state) >> 11) * 0x1p-53;
}

static PyObject *connect_words(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *capsule, *cursor;
    if (!PyArg_ParseTuple(arguments, "OO!", &capsule, rd_py_cursor_type, &cursor))
        return NULL;
    bitgen_t *words = PyCapsule_GetPointer(capsule, "BitGenerator");
    if (!words)
        return NULL;
    *words = (bitgen_t){cursor, next_u64, next_u32, next_double, next_u64};
    return Py_NewRef(Py_None);
}

bool rd_py_words_init(PyObject *module)
{
    static PyMethodDef functions[] = {{"connect_words", connect_words, METH_VARARGS, NULL}, {0}};
    return PyModule_AddFunctions(module, functions) == 0;
}
