/* What this daemon can serve. Of its own fields, only gpu_lost changes after start-up. */
#ifndef RD_DAEMON_WORKERS_CAPABILITIES_H
#define RD_DAEMON_WORKERS_CAPABILITIES_H

#include "core/cpu/generate.h"
#include "daemon/backend/cuda/gpu.h"
#include "daemon/config/settings.h"
#include "daemon/workers/costs.h"
#include "daemon/workers/probe.h"
#include "daemon/workers/staging.h"

enum {
    RD_SUMMARY_BYTES = 1024
};

typedef struct rd_capabilities {
    char summary[RD_SUMMARY_BYTES];
    rd_isa isa;

    size_t device_count;
    rd_cuda_device devices[RD_CONFIG_LIST_ITEMS];
    rd_error no_gpu; /* why there are no devices */
    atomic_bool gpu_lost;
    rd_staging *staging; /* of each device */
    rd_meter *gpu_loads; /* the same: nanoseconds of our work */

    /* The smallest request that goes to a GPU. With costs, it is only the first guess. */
    uint64_t gpu_threshold_bytes;
    rd_costs *costs;  /* NULL unless the back end is chosen by what is measured */
    rd_probe *probes; /* of each device, if there are costs */

    uint32_t curand_version; /* 0: no libcurand */
    rd_error no_curand;      /* why not */

    uint64_t ring_slots, ring_slot_bytes; /* the defaults for a mapping */
} rd_capabilities;

static inline bool rd_has_gpu(const rd_capabilities *caps)
{
    return caps->device_count != 0 && !atomic_load(&caps->gpu_lost);
}

static inline bool rd_gpu_is_busy(const rd_capabilities *caps, size_t gpu)
{
    return caps->probes && atomic_load(&caps->probes[gpu].busy);
}

#endif
