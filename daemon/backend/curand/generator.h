/* A curandGenerator_t that knows which value of which sequence it will give next. */
#ifndef RD_DAEMON_BACKEND_CURAND_GENERATOR_H
#define RD_DAEMON_BACKEND_CURAND_GENERATOR_H

#include "core/plan.h"
#include "daemon/backend/curand/api.h"
#include "daemon/tenancy/tenant.h"

#define RD_CURAND_UNREACHABLE UINT64_MAX

/* Everything that determines the values of one long call on a fresh generator. */
typedef struct rd_curand_sequence {
    rd_engine_id engine;
    rd_dtype dtype;
    uint32_t dims;
    uint64_t seed;
    rd_curand_call call;
} rd_curand_sequence;

typedef struct rd_curand_generator {
    rd_curand_handle *handle;
    rd_curand_sequence sequence;
    size_t device;     /* an index into the back end's devices */
    uint64_t position; /* the next value that cuRAND will make */
    bool has_spare;    /* value position - 1 was made only to complete a pair */
    uint64_t spare;    /* its bytes */
    uint64_t reader;   /* the plan_serial of the request that will come back for it, or 0 */
    bool pinned;       /* that request is in the middle of a block */
    rd_tenant *owner;
    uint64_t used_at;
    struct rd_curand_generator *older; /* in the cache */
} rd_curand_generator;

rd_curand_sequence rd_curand_sequence_of(const rd_plan *plan);

bool rd_curand_can_skip(rd_engine_id engine);
/* About how much memory a generator takes. */
uint64_t rd_curand_state_bytes(rd_engine_id engine, bool on_gpu);
/* cuRAND makes values in multiples of this: 1 or 2. */
unsigned rd_curand_granularity(rd_engine_id engine);
/* The last position, up to value, at which a new generator can start. */
uint64_t rd_curand_start_for(rd_engine_id engine, uint64_t value);
/* How many values generator must discard to give that one, or RD_CURAND_UNREACHABLE. */
uint64_t rd_curand_distance(const rd_curand_generator *generator,
                            const rd_curand_sequence *sequence, uint64_t value);

/* Sets up a zeroed generator, on the host or the thread's current device, at a position from
 * rd_curand_start_for. The caller destroys its handle even if this fails. */
randd_status rd_curand_create(const rd_curand_api *api, bool on_gpu,
                              const rd_curand_sequence *sequence, uint64_t position,
                              rd_curand_generator *generator, rd_error *error);

/* Makes count values, a multiple of the granularity, in cuRAND's layout: dimension by dimension,
 * and Poisson in 32 bits. On a GPU the work is only queued, on the default stream. */
randd_status rd_curand_generate(const rd_curand_api *api, rd_curand_generator *generator, void *out,
                                size_t count, rd_error *error);

#endif
