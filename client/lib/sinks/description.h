/* A server's capabilities and catalogue, as the structs of <randd.h>. */
#ifndef RD_CLIENT_SINKS_DESCRIPTION_H
#define RD_CLIENT_SINKS_DESCRIPTION_H

#include "core/error.h"
#include "proto/describe.h"

typedef struct rd_description {
    randd_server_info info;
    rd_arena arena; /* which info points into; the owner releases it */
    /* Programs built for 1.0.0, such as its selftest, ask whatever is listed for any count. */
    bool hides_permutation;
} rd_description;

/* Replaces what it held. Errors: NO_MEMORY, PROTOCOL. */
randd_status rd_description_set(rd_description *description, const char *address,
                                const Randd__Welcome *welcome, const Randd__Catalogue *catalogue,
                                rd_error *error);

#endif
