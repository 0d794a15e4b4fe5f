/* The type Cursor: a randd_cursor, and the lock by which threads take turns with it. */
#ifndef RD_PYTHON_CURSOR_H
#define RD_PYTHON_CURSOR_H

#include "client/lib/common/fork.h"
#include "client/lib/cursor/cursor.h"
#include "client/python/native/common.h"

#include <stdatomic.h>

/* The GIL guards all but handle, moves and words, which a bit generator's callers use without it.
 */
typedef struct rd_py_cursor {
    PyObject ob_base;
    randd_cursor *handle;
    atomic_flag in_use; /* held around each use of those three */
    uint64_t moves;
    uint64_t words;         /* that a bit generator has given */
    atomic_bool lost_words; /* a bit generator had to give words that are not the cursor's */

    PyThread_type_lock lock;
    unsigned long owner;
    unsigned depth;  /* of the owner's turns; 0 if there is no owner */
    bool is_drawing; /* it has located values, and not yet moved past them */
    uint64_t words_at_locate;
    const rd_cursor_state *fallback; /* where the owner's outermost call goes back to if it fails */

    char is_local; /* whether small draws may be made in-process */
    rd_isa isa;
    PyObject *served; /* the latest draw's, or NULL */
} rd_py_cursor;

/* A racing thread, as in Numba's prange, would otherwise read past the prefetched values. */
static inline void rd_py_cursor_hold(rd_py_cursor *self)
{
    while (atomic_flag_test_and_set_explicit(&self->in_use, memory_order_acquire))
        continue;
}

static inline void rd_py_cursor_release(rd_py_cursor *self)
{
    atomic_flag_clear_explicit(&self->in_use, memory_order_release);
}

/* Whether its engine gives words, and it belongs to this process. Python sees to all others. */
static inline bool rd_py_has_words(const rd_py_cursor *self)
{
    const rd_engine *engine = self->handle->state.engine;
    return engine->portable && !engine->quasi && !rd_forked_since(self->handle->fork_stamp);
}

static inline void rd_py_cursor_set_served(rd_py_cursor *self, PyObject *served)
{
    PyObject *old = self->served;
    if (old != served) {
        self->served = Py_XNewRef(served);
        Py_XDECREF(old);
    }
}

/* Takes a turn, which may be inside another of this thread's, but not inside its draw. */
bool rd_py_cursor_enter(rd_py_cursor *self);
void rd_py_cursor_leave(rd_py_cursor *self);
/* For one who holds the cursor, and is about to move past located values. A caller that ignores the
 * lock may have been given their words. Errors: CANCELLED. */
randd_status rd_py_cursor_check_words(rd_py_cursor *self);
/* Calls function in one turn, and puts the cursor back if that raises. keywords may be NULL. */
PyObject *rd_py_cursor_call(rd_py_cursor *self, PyObject *function, PyObject *arguments,
                            PyObject *keywords);

extern PyTypeObject *rd_py_cursor_type;
bool rd_py_cursor_init(PyObject *module, binaryfunc subscript);

#endif
