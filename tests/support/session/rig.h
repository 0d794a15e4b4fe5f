/* Plays a script to one session, with no socket or thread, and checks all that the session says.
 *
 * A script is a byte of options, a byte N, N bytes of events, and then the client's bytes. The
 * events cut the input and output, reorder and fail jobs, and stop the daemon. After them the rig
 * goes on as a fair daemon and a reading client would. A broken rule aborts. */
#ifndef RD_TESTS_SESSION_RIG_H
#define RD_TESTS_SESSION_RIG_H

#include "daemon/tenancy/tenants.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    RIG_OUTPUT_BYTES = 1 << 18,
    RIG_DESCRIPTORS = 64
};

typedef struct rig_transcript {
    const uint8_t *input; /* what the client sent */
    size_t input_bytes;
    uint8_t output[RIG_OUTPUT_BYTES];
    size_t output_bytes;
    size_t descriptor_at[RIG_DESCRIPTORS], descriptors; /* offsets in output */
    bool idle; /* it had read everything, was open, and had nothing more to do */
} rig_transcript;

/* Also checks that the session gave back every buffer, descriptor and byte of its budgets. */
void rig_play(const uint8_t *script, size_t bytes, rig_transcript *transcript);

/* Checks the replies against the protocol, and their values against the requests. Returns how many
 * requests were done. */
size_t rig_check(const rig_transcript *transcript);

/* False when out of memory. */
bool rig_join(rd_tenants *tenants, uint32_t user, rd_member *member);

#endif
