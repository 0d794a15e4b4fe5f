/* A curandGenerator_t that knows which value of which sequence it will give next. */
#ifndef RD_DAEMON_BACKEND_CURAND_GENERATOR_H
#define RD_DAEMON_BACKEND_CURAND_GENERATOR_H

#include "core/plan.h"
#include "daemon/backend/curand/api.h"
#include "daemon/tenancy/tenant.h"

#define RD_CURAND_UNREACHABLE UINT64_MAX

/* What a generator is made with. */
typedef struct rd_curand_settings {
    rd_engine_id engine;
    uint32_t dims;
    uint64_t seed;
    bool legacy_ordering;
} rd_curand_settings;

/* The values that a request is among: those of its history up to origin, and then one long call. */
typedef struct rd_curand_sequence {
    rd_curand_settings settings;
    const randd_history *history;
    uint64_t origin, origin_digest;
    rd_curand_kind kind;
    rd_curand_call call;
} rd_curand_sequence;

typedef struct rd_curand_generator {
    rd_curand_handle *handle;
    rd_curand_settings settings;
    size_t device;             /* an index into the back end's devices */
    uint64_t position, digest; /* of the values that it has given, in all its runs */
    struct {
        rd_curand_kind kind; /* RD_NO_KIND: there is none */
        double mean, stddev;
        uint64_t bytes;
    } spare;         /* the next value, which was made to complete a pair */
    bool is_cheap;   /* another could skip to where it stands */
    uint64_t reader; /* the plan_serial of the request that will come back for it, or 0 */
    bool pinned;     /* that request is in the middle of a block */
    rd_tenant *owner;
    uint64_t used_at;
    struct rd_curand_generator *older; /* in the cache */
} rd_curand_generator;

rd_curand_sequence rd_curand_sequence_of(const rd_plan *plan);

bool rd_curand_can_skip(const rd_curand_sequence *sequence);
/* About how much memory a generator takes. */
uint64_t rd_curand_state_bytes(rd_engine_id engine, bool on_gpu);
/* Whether cuRAND makes such values only in even numbers. */
bool rd_curand_makes_pairs(rd_engine_id engine, rd_curand_kind kind);
/* How many values generator must discard to give that one, or RD_CURAND_UNREACHABLE. */
uint64_t rd_curand_distance(const rd_curand_generator *generator,
                            const rd_curand_sequence *sequence, uint64_t value);

/* Sets up a zeroed generator, on the host or the thread's current device, as near before value as
 * it can skip. The caller destroys its handle even if this fails. */
randd_status rd_curand_create(const rd_curand_api *api, bool on_gpu,
                              const rd_curand_sequence *sequence, uint64_t value,
                              rd_curand_generator *generator, rd_error *error);

/* One call for count values, in cuRAND's layout: dimension by dimension, and Poisson in 32 bits. On
 * a GPU the work is only queued, on the default stream. It leaves the position to the caller. */
randd_status rd_curand_generate(const rd_curand_api *api, const rd_curand_generator *generator,
                                rd_curand_kind kind, const rd_curand_call *call, void *out,
                                size_t count, rd_error *error);

#endif
