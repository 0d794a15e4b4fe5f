#include "daemon/service/liveness.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

struct rd_liveness {
    void (*wake_loops)(void *context);
    void *context;
    unsigned loops;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool ended;
    _Atomic uint64_t asked; /* the number of the latest probe */
    uint64_t answered[];    /* written under the lock, by its own loop alone */
};

rd_liveness *rd_liveness_new(unsigned loops, void (*wake_loops)(void *context), void *context)
{
    rd_liveness *liveness = calloc(1, sizeof *liveness + loops * sizeof *liveness->answered);
    if (!liveness)
        return NULL;
    liveness->wake_loops = wake_loops;
    liveness->context = context;
    liveness->loops = loops;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&liveness->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&liveness->lock, NULL);
    return liveness;
}

void rd_liveness_free(rd_liveness *liveness)
{
    if (!liveness)
        return;
    pthread_cond_destroy(&liveness->changed);
    pthread_mutex_destroy(&liveness->lock);
    free(liveness);
}

void rd_liveness_answer(rd_liveness *liveness, unsigned loop)
{
    uint64_t asked = atomic_load(&liveness->asked);
    if (liveness->answered[loop] == asked)
        return;
    pthread_mutex_lock(&liveness->lock);
    liveness->answered[loop] = asked;
    pthread_cond_broadcast(&liveness->changed);
    pthread_mutex_unlock(&liveness->lock);
}

static struct timespec deadline_after(uint64_t microseconds)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    microseconds += (uint64_t)now.tv_nsec / 1000;
    return (struct timespec){.tv_sec = now.tv_sec + (time_t)(microseconds / 1000000),
                             .tv_nsec = (long)(microseconds % 1000000 * 1000)};
}

bool rd_liveness_probe(rd_liveness *liveness, uint64_t timeout_us, unsigned *stuck)
{
    uint64_t probe = atomic_fetch_add(&liveness->asked, 1) + 1;
    liveness->wake_loops(liveness->context);
    struct timespec deadline = deadline_after(timeout_us);
    pthread_mutex_lock(&liveness->lock);
    unsigned loop = 0;
    bool overdue = false;
    while (loop < liveness->loops && !liveness->ended) {
        if (liveness->answered[loop] >= probe)
            loop++;
        else if (overdue)
            break;
        else
            overdue = pthread_cond_timedwait(&liveness->changed, &liveness->lock, &deadline) != 0;
    }
    bool alive = loop == liveness->loops || liveness->ended;
    pthread_mutex_unlock(&liveness->lock);
    *stuck = loop;
    return alive;
}

bool rd_liveness_pause(rd_liveness *liveness, uint64_t microseconds)
{
    struct timespec deadline = deadline_after(microseconds);
    pthread_mutex_lock(&liveness->lock);
    while (!liveness->ended &&
           pthread_cond_timedwait(&liveness->changed, &liveness->lock, &deadline) == 0)
        continue;
    bool goes_on = !liveness->ended;
    pthread_mutex_unlock(&liveness->lock);
    return goes_on;
}

void rd_liveness_end(rd_liveness *liveness)
{
    pthread_mutex_lock(&liveness->lock);
    liveness->ended = true;
    pthread_cond_broadcast(&liveness->changed);
    pthread_mutex_unlock(&liveness->lock);
}
