#include "daemon/service/liveness.h"

#include "core/clock.h"

#include <stdatomic.h>
#include <stdlib.h>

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
    pthread_cond_init(&liveness->changed, NULL);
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

bool rd_liveness_probe(rd_liveness *liveness, uint64_t timeout_us, unsigned *stuck)
{
    uint64_t probe = atomic_fetch_add(&liveness->asked, 1) + 1;
    liveness->wake_loops(liveness->context);
    uint64_t deadline = rd_nanoseconds() + timeout_us * RD_MICROSECOND;
    pthread_mutex_lock(&liveness->lock);
    unsigned loop = 0;
    bool overdue = false;
    while (loop < liveness->loops && !liveness->ended) {
        if (liveness->answered[loop] >= probe)
            loop++;
        else if (overdue)
            break;
        else
            overdue = !rd_wait_until(&liveness->changed, &liveness->lock, deadline);
    }
    bool alive = loop == liveness->loops || liveness->ended;
    pthread_mutex_unlock(&liveness->lock);
    *stuck = loop;
    return alive;
}

bool rd_liveness_pause(rd_liveness *liveness, uint64_t microseconds)
{
    uint64_t deadline = rd_nanoseconds() + microseconds * RD_MICROSECOND;
    pthread_mutex_lock(&liveness->lock);
    while (!liveness->ended && rd_wait_until(&liveness->changed, &liveness->lock, deadline))
        continue;
    bool running = !liveness->ended;
    pthread_mutex_unlock(&liveness->lock);
    return running;
}

void rd_liveness_end(rd_liveness *liveness)
{
    pthread_mutex_lock(&liveness->lock);
    liveness->ended = true;
    pthread_cond_broadcast(&liveness->changed);
    pthread_mutex_unlock(&liveness->lock);
}
