#include "client/python/native/cursor.h"

#include "client/python/native/request.h"
#include "core/curand_history.h"

PyTypeObject *rd_py_cursor_type;

#define HOLDING(self, statement)    \
    do {                            \
        rd_py_cursor_hold(self);    \
        statement;                  \
        rd_py_cursor_release(self); \
    } while (0)

static PyObject *check(const rd_py_cursor *self, randd_status status)
{
    return rd_py_check(status, randd_cursor_message(self->handle));
}

/* ---- Turns ---- */

static bool take_turn(rd_py_cursor *self)
{
    /* This comes before the lock, which a fork can leave held for ever. */
    if (rd_forked_since(self->handle->fork_stamp))
        return rd_py_raise(
            RANDD_ERR_FORKED,
            "this generator was made before a fork, so every child would repeat its "
            "values. Give each worker a stream of its own: "
            "generator.child(worker_number), or Generator(seed, stream=item_number).");
    unsigned long thread = PyThread_get_thread_ident();
    if (!self->depth || self->owner != thread) {
        PyLockStatus got = PyThread_acquire_lock_timed(self->lock, 0, 0);
        while (got != PY_LOCK_ACQUIRED) {
            RD_WITHOUT_GIL(got = PyThread_acquire_lock_timed(self->lock, -1, 1));
            if (got != PY_LOCK_ACQUIRED && PyErr_CheckSignals() != 0)
                return false;
        }
    }
    self->owner = thread;
    self->depth++;
    return true;
}

static void end_turn(rd_py_cursor *self)
{
    if (--self->depth == 0)
        PyThread_release_lock(self->lock);
}

static bool report_lost_words(rd_py_cursor *self)
{
    if (!atomic_exchange(&self->lost_words, false))
        return true;
    return rd_py_raise(RANDD_ERR_UNSUPPORTED,
                       "words were taken through the bit generator that its stream could not give, "
                       "so they came from the OS and cannot be repeated. It serves only philox, "
                       "xorwow and mrg32k3a, up to the stream's end");
}

bool rd_py_cursor_enter(rd_py_cursor *self)
{
    if (!take_turn(self))
        return false;
    if (!self->is_drawing && report_lost_words(self))
        return true;
    if (self->is_drawing)
        rd_py_raise(RANDD_ERR_CANCELLED,
                    "the generator is in the middle of a draw on this thread: a signal handler may "
                    "take its checkpoint or copy it, but cannot move it");
    end_turn(self);
    return false;
}

void rd_py_cursor_leave(rd_py_cursor *self)
{
    self->is_drawing = false;
    end_turn(self);
}

static PyObject *enter(rd_py_cursor *self, PyObject *unused)
{
    (void)unused;
    return rd_py_cursor_enter(self) ? Py_NewRef((PyObject *)self) : NULL;
}

static PyObject *leave(rd_py_cursor *self, PyObject *unused)
{
    (void)unused;
    if (!self->depth || self->owner != PyThread_get_thread_ident())
        return PyErr_Format(PyExc_RuntimeError, "this thread does not hold the generator's lock");
    rd_py_cursor_leave(self);
    return report_lost_words(self) ? Py_NewRef(Py_None) : NULL;
}

randd_status rd_py_cursor_check_words(rd_py_cursor *self)
{
    if (self->words == self->words_at_locate)
        return RANDD_OK;
    return rd_fail(&self->handle->error, RANDD_ERR_CANCELLED,
                   "during this draw another thread took words from the bit generator without its "
                   "lock, as Numba does; give each thread a generator of its own with spawn");
}

PyObject *rd_py_cursor_call(rd_py_cursor *self, PyObject *function, PyObject *arguments,
                            PyObject *keywords)
{
    if (!rd_py_cursor_enter(self))
        return NULL;
    rd_cursor_state mark;
    uint64_t moves, words;
    HOLDING(self, (mark = rd_cursor_mark(self->handle), moves = self->moves, words = self->words));
    const rd_cursor_state *outer = self->fallback;
    self->fallback = outer ? outer : &mark;
    PyObject *result = PyObject_Call(function, arguments, keywords);
    self->fallback = outer;
    /* A rewind must not give a forked child the parent's place, or give words again. */
    if (!result && !rd_forked_since(self->handle->fork_stamp)) {
        rd_py_cursor_hold(self);
        if (self->moves != moves && self->words == words &&
            rd_cursor_rewind(self->handle, &mark) == RANDD_OK)
            self->moves = moves;
        rd_py_cursor_release(self);
    }
    rd_history_release(mark.history);
    rd_py_cursor_leave(self);
    return result;
}

/* ---- Looking at its place, which a signal handler may do at any time ---- */

/* A copy that stands before any call that is under way. */
static randd_cursor *copy_at_rest(rd_py_cursor *self)
{
    if (!take_turn(self))
        return NULL;
    randd_cursor *copy;
    HOLDING(self, copy = randd_cursor_copy(self->handle));
    randd_status status = !copy            ? RANDD_ERR_NO_MEMORY
                          : self->fallback ? rd_cursor_rewind(copy, self->fallback)
                                           : RANDD_OK;
    end_turn(self);
    if (status == RANDD_OK)
        return copy;
    rd_py_raise(status, randd_cursor_message(copy));
    randd_cursor_close(copy);
    return NULL;
}

static PyObject *checkpoint(rd_py_cursor *self, PyObject *unused)
{
    (void)unused;
    randd_cursor *copy = copy_at_rest(self);
    if (!copy)
        return NULL;
    const char *text;
    randd_status status = randd_checkpoint(copy, &text);
    PyObject *result =
        status ? rd_py_raise(status, randd_cursor_message(copy)) : PyUnicode_FromString(text);
    randd_cursor_close(copy);
    return result;
}

static PyObject *get_rng(rd_py_cursor *self, PyObject *unused)
{
    (void)unused;
    randd_cursor *copy = copy_at_rest(self);
    if (!copy)
        return NULL;
    randd_rng rng;
    randd_status status = randd_cursor_get_rng(copy, &rng);
    PyObject *result = status ? rd_py_raise(status, randd_cursor_message(copy))
                              : PyByteArray_FromStringAndSize((const char *)&rng, sizeof rng);
    randd_cursor_close(copy);
    return result;
}

/* The rest of the address changes only under the GIL, and a forked child may read it. */
static PyObject *get_address(rd_py_cursor *self, void *unused)
{
    (void)unused;
    const rd_cursor_state *state = &self->handle->state;
    unsigned long long seed = state->seed, stream = state->name_hash + state->stream;
    return Py_BuildValue(
        "NKsI", state->engine->seeded ? PyLong_FromUnsignedLongLong(seed) : Py_NewRef(Py_None),
        stream, state->engine->name, state->version);
}

static PyObject *get_engine(rd_py_cursor *self, void *unused)
{
    (void)unused;
    return PyUnicode_FromString(self->handle->state.engine->name);
}

/* ---- Moving, for the thread whose turn it is ---- */

static PyObject *moved(rd_py_cursor *self, randd_status status)
{
    self->moves += status == RANDD_OK;
    rd_py_cursor_release(self);
    return check(self, status);
}

static PyObject *locate(rd_py_cursor *self, PyObject *argument)
{
    const randd_request *what = NULL;
    randd_request found = {.size = sizeof found};
    randd_status status;
    if (argument != Py_None && !rd_py_read_request(argument, &what))
        return NULL;
    rd_py_cursor_hold(self);
    status = what ? randd_cursor_locate(self->handle, what, &found)
                  : randd_cursor_place(self->handle, &found);
    self->words_at_locate = self->is_drawing ? self->words_at_locate : self->words;
    rd_py_cursor_release(self);
    self->is_drawing = self->depth > 0;
    return status == RANDD_OK ? rd_py_request_wrap(&found, argument) : check(self, status);
}

static PyObject *advance(rd_py_cursor *self, PyObject *arguments)
{
    const randd_request *located;
    PyObject *served;
    unsigned long long count;
    randd_reply reply;
    if (!PyArg_ParseTuple(arguments, "O&OK", rd_py_read_request, &located, &served, &count) ||
        !rd_py_read_served(served, &reply))
        return NULL;
    rd_py_cursor_hold(self);
    randd_status status = rd_py_cursor_check_words(self);
    return moved(self,
                 status ? status : randd_cursor_advance(self->handle, located, &reply, count));
}

static PyObject *seek(rd_py_cursor *self, PyObject *arguments)
{
    PyObject *given;
    const randd_request *what = NULL;
    unsigned long long origin, offset;
    if (!PyArg_ParseTuple(arguments, "OKK", &given, &origin, &offset) ||
        (given != Py_None && !rd_py_read_request(given, &what)))
        return NULL;
    rd_py_cursor_hold(self);
    randd_status status = self->is_drawing ? rd_py_cursor_check_words(self) : RANDD_OK;
    return moved(self, status ? status : randd_cursor_seek(self->handle, what, origin, offset));
}

/* To a checkpoint's text, or a randd_rng's bytes. */
static PyObject *restore(rd_py_cursor *self, PyObject *place)
{
    const char *text = NULL;
    randd_rng rng;
    if (PyBytes_Check(place) && PyBytes_Size(place) == sizeof rng)
        memcpy(&rng, PyBytes_AsString(place), sizeof rng);
    else if (!PyArg_Parse(place, "s", &text))
        return NULL;
    if (!rd_py_cursor_enter(self))
        return NULL;
    rd_py_cursor_hold(self);
    PyObject *result = moved(self, text ? randd_restore(self->handle, text)
                                        : randd_cursor_set_rng(self->handle, &rng));
    if (result)
        rd_py_cursor_set_served(self, NULL);
    rd_py_cursor_leave(self);
    return result;
}

static PyObject *cursor_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    randd_cursor_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "|KIKzzKI", &options.seed, &options.flags, &options.stream,
                          &options.stream_name, &options.engine, &options.origin, &options.version))
        return NULL;
    rd_py_cursor *self = rd_py_new(type);
    if (!self)
        return NULL;
    self->handle = randd_cursor_open(NULL, &options);
    self->lock = PyThread_allocate_lock();
    rd_error ignored;
    if (rd_isa_choose(&self->isa, &ignored) != RANDD_OK)
        self->isa = RD_ISA_COUNT;
    randd_status status = self->lock ? rd_cursor_enter(self->handle) : RANDD_ERR_NO_MEMORY;
    if (status == RANDD_OK)
        return (PyObject *)self;
    check(self, status);
    Py_DECREF((PyObject *)self);
    return NULL;
}

static void cursor_free(rd_py_cursor *self)
{
    randd_cursor_close(self->handle);
    if (self->lock)
        PyThread_free_lock(self->lock);
    Py_XDECREF(self->served);
    rd_py_free(self);
}

bool rd_py_cursor_init(PyObject *module, binaryfunc subscript)
{
    static PyMethodDef methods[] = {{"__enter__", RD_METHOD(enter), METH_NOARGS, NULL},
                                    {"__exit__", RD_METHOD(leave), METH_VARARGS, NULL},
                                    {"acquire", RD_METHOD(enter), METH_NOARGS, NULL},
                                    {"release", RD_METHOD(leave), METH_NOARGS, NULL},
                                    {"checkpoint", RD_METHOD(checkpoint), METH_NOARGS, NULL},
                                    {"get_rng", RD_METHOD(get_rng), METH_NOARGS, NULL},
                                    {"locate", RD_METHOD(locate), METH_O, NULL},
                                    {"advance", RD_METHOD(advance), METH_VARARGS, NULL},
                                    {"seek", RD_METHOD(seek), METH_VARARGS, NULL},
                                    {"restore", RD_METHOD(restore), METH_O, NULL},
                                    {0}};
    static PyMemberDef fields[] = {
        {"moves", T_ULONGLONG, offsetof(rd_py_cursor, moves), READONLY, NULL},
        {"is_local", T_BOOL, offsetof(rd_py_cursor, is_local), 0, NULL},
        {"served", T_OBJECT, offsetof(rd_py_cursor, served), 0, NULL},
        {0}};
    static PyGetSetDef properties[] = {{.name = "address", .get = (getter)get_address},
                                       {.name = "engine", .get = (getter)get_engine},
                                       {0}};
    PyType_Slot slots[] = {{Py_tp_new, cursor_new},
                           {Py_tp_dealloc, cursor_free},
                           {Py_tp_methods, methods},
                           {Py_tp_members, fields},
                           {Py_tp_getset, properties},
                           {Py_mp_subscript, subscript},
                           {0}};
    PyType_Spec spec = {"randd._native.Cursor", sizeof(rd_py_cursor), .slots = slots};
    return (rd_py_cursor_type = rd_py_add_type(module, &spec));
}
