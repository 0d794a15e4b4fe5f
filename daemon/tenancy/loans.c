/* The kernel drops an inotify watch when its file is gone, and an epoll entry when its last
 * descriptor is. Neither keeps the file alive, and /proc lists those that are left. A ring's memfd
 * takes the first kind, and a GPU's descriptor, which is one opening of a device, the second. */
#include "daemon/tenancy/loans.h"

#include "core/clock.h"
#include "daemon/service/log.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/inotify.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    MIN_PAUSE_MS = 10,
    MAX_PAUSE_MS = 1000,
    PAUSES_PER_LOOK = 20 /* many mappings make a look slow */
};

#define FIRST_EPOLL_MARK (UINT64_C(1) << 32) /* past any watch's number */

typedef struct {
    rd_item item;
    rd_loan loan;
} open_loan;

struct rd_loans {
    int inotify, epoll;
    _Atomic uint64_t last_mark;
    pthread_t collector;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    rd_fifo open;
    uint64_t pause;
    bool is_asleep, closing;

    pthread_mutex_t look_lock;
};

uint64_t rd_loans_mark(rd_loans *loans, int descriptor)
{
    if (!loans)
        return 0;
    struct epoll_event event = {.data.u64 = atomic_fetch_add(&loans->last_mark, 1) + 1};
    if (epoll_ctl(loans->epoll, EPOLL_CTL_ADD, descriptor, &event) == 0)
        return event.data.u64;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    int watch = loans->inotify < 0 ? 0 : inotify_add_watch(loans->inotify, path, IN_DELETE_SELF);
    if (watch < 0)
        rd_log_client(RD_LOG_WARNING, "a ring will not be counted once it is unmapped: inotify: %s",
                      strerror(errno));
    return (uint64_t)MAX(watch, 0);
}

static void refund(const rd_loan *loan)
{
    atomic_fetch_sub(&loan->tenant->loans, 1);
    rd_tenant_refund(loan->tenant, loan->budget, loan->bytes);
    rd_tenant_refund(loan->tenant, RD_BUDGET_MAPPINGS, loan->is_mapping);
}

static void keep(rd_loans *loans, open_loan *kept, uint64_t pause)
{
    pthread_mutex_lock(&loans->lock);
    if (loans->is_asleep || pause < loans->pause)
        pthread_cond_signal(&loans->changed);
    loans->pause = MIN(loans->pause, pause);
    rd_fifo_push(&loans->open, &kept->item);
    pthread_mutex_unlock(&loans->lock);
}

void rd_loans_add(rd_loans *loans, const rd_loan *loan)
{
    atomic_fetch_add(&loan->tenant->loans, 1);
    open_loan *added = loans && (loan->mark || loan->until) ? malloc(sizeof *added) : NULL;
    if (!added) {
        refund(loan);
        return;
    }
    added->loan = *loan;
    keep(loans, added, MIN_PAUSE_MS * RD_MILLISECOND);
}

typedef struct {
    uint64_t *items;
    size_t count, capacity;
} marks;

/* False if the list could not be read whole. */
static bool read_marks(int descriptor, const char *label, marks *found)
{
    char line[256];
    snprintf(line, sizeof line, "/proc/self/fdinfo/%d", descriptor);
    FILE *file = fopen(line, "re");
    if (!file)
        return errno == ENOENT;
    while (fgets(line, sizeof line, file)) {
        const char *mark = strstr(line, label);
        if (mark && found->count == found->capacity) {
            uint64_t *larger = reallocarray(found->items, 2 * found->count + 64, sizeof *larger);
            if (!larger)
                break;
            found->items = larger;
            found->capacity = 2 * found->count + 64;
        }
        if (mark)
            found->items[found->count++] = strtoull(mark + strlen(label), NULL, 16);
    }
    bool whole = feof(file);
    fclose(file);
    return whole;
}

static int compare_marks(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* The loans are taken first, so that none is newer than the lists of marks. */
static void look(rd_loans *loans, uint64_t now)
{
    pthread_mutex_lock(&loans->lock);
    rd_fifo open = loans->open;
    loans->open = (rd_fifo){0};
    pthread_mutex_unlock(&loans->lock);
    if (!open.first)
        return;

    for (char events[4096]; read(loans->inotify, events, sizeof events) > 0;)
        continue;
    marks left = {0};
    bool known =
        read_marks(loans->inotify, " wd:", &left) && read_marks(loans->epoll, " data:", &left);
    if (left.items)
        qsort(left.items, left.count, sizeof *left.items, compare_marks);
    for (open_loan *each; (each = (open_loan *)rd_fifo_pop(&open));) {
        if (!known || now < each->loan.until ||
            (left.items && bsearch(&each->loan.mark, left.items, left.count, sizeof *left.items,
                                   compare_marks))) {
            keep(loans, each, UINT64_MAX);
        } else {
            refund(&each->loan);
            free(each);
        }
    }
    free(left.items);
}

static void collect(rd_loans *loans)
{
    pthread_mutex_lock(&loans->look_lock);
    look(loans, rd_nanoseconds());
    pthread_mutex_unlock(&loans->look_lock);
}

void rd_loans_collect(rd_loans *loans, const rd_tenant *tenant)
{
    if (loans && atomic_load(&tenant->loans) != 0)
        collect(loans);
}

static void *collect_now_and_then(void *context)
{
    rd_loans *loans = context;
    uint64_t taken = 0;
    pthread_mutex_lock(&loans->lock);
    while (!loans->closing) {
        uint64_t due = rd_nanoseconds() + MAX(loans->pause, PAUSES_PER_LOOK * taken);
        if (!loans->open.first) {
            loans->is_asleep = true;
            pthread_cond_wait(&loans->changed, &loans->lock);
            loans->is_asleep = false;
        } else if (!rd_wait_until(&loans->changed, &loans->lock, due)) {
            loans->pause = MIN(2 * loans->pause, MAX_PAUSE_MS * RD_MILLISECOND);
            pthread_mutex_unlock(&loans->lock);
            uint64_t began = rd_nanoseconds();
            collect(loans);
            taken = MIN(rd_nanoseconds() - began, MAX_PAUSE_MS * RD_MILLISECOND / PAUSES_PER_LOOK);
            pthread_mutex_lock(&loans->lock);
        }
    }
    pthread_mutex_unlock(&loans->lock);
    return NULL;
}

static void release(rd_loans *loans)
{
    for (open_loan *each; (each = (open_loan *)rd_fifo_pop(&loans->open)); free(each))
        refund(&each->loan);
    if (loans->inotify >= 0)
        close(loans->inotify);
    if (loans->epoll >= 0)
        close(loans->epoll);
    free(loans);
}

randd_status rd_loans_open(rd_loans **result, rd_error *error)
{
    rd_loans *loans = malloc(sizeof *loans);
    if (!loans)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    *loans = (rd_loans){.last_mark = FIRST_EPOLL_MARK,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER,
                        .pause = MIN_PAUSE_MS * RD_MILLISECOND,
                        .look_lock = PTHREAD_MUTEX_INITIALIZER};
    loans->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (loans->inotify < 0)
        rd_log_line(RD_LOG_WARNING, "rings will not be counted once they are unmapped: inotify: %s",
                    strerror(errno));
    loans->epoll = epoll_create1(EPOLL_CLOEXEC);
    int failure = loans->epoll < 0
                      ? errno
                      : pthread_create(&loans->collector, NULL, collect_now_and_then, loans);
    if (failure) {
        release(loans);
        return rd_fail(error, RANDD_ERR_SYSTEM, "cannot follow mappings: %s", strerror(failure));
    }
    pthread_setname_np(loans->collector, "randd-loans");
    *result = loans;
    return RANDD_OK;
}

void rd_loans_close(rd_loans *loans)
{
    if (!loans)
        return;
    pthread_mutex_lock(&loans->lock);
    loans->closing = true;
    pthread_cond_signal(&loans->changed);
    pthread_mutex_unlock(&loans->lock);
    pthread_join(loans->collector, NULL);
    release(loans);
}
