/* What this daemon can serve. Only gpu_lost changes after start-up. */
#ifndef RD_DAEMON_BACKEND_OFFER_H
#define RD_DAEMON_BACKEND_OFFER_H

#include "core/generate.h"
#include "daemon/backend/cuda/gpu.h"
#include "daemon/config/config.h"

enum {
    RD_SUMMARY_BYTES = 1024
};

typedef struct rd_offer {
    char summary[RD_SUMMARY_BYTES];
    rd_isa isa;

    size_t device_count;
    rd_cuda_device devices[RD_CONFIG_LIST_ITEMS];
    rd_error no_gpu;              /* why there are none */
    uint64_t gpu_threshold_bytes; /* of the smallest request for the GPU */
    atomic_bool gpu_lost;

    uint32_t curand_version; /* 0: no libcurand */
    rd_error no_library;     /* and why */

    uint64_t ring_slots, ring_slot_bytes; /* of a mapping whose client does not say */
} rd_offer;

static inline bool rd_offer_has_gpu(const rd_offer *offer)
{
    return offer->device_count != 0 && !atomic_load(&offer->gpu_lost);
}

#endif
