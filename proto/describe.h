/* The catalogue as a message. */
#ifndef RD_PROTO_DESCRIBE_H
#define RD_PROTO_DESCRIBE_H

#include "proto/arena.h"

#include <randd.pb-c.h>

enum {
    RD_CATALOGUE_ARENA_BYTES = 1 << 20 /* a limit that the catalogue stays well within */
};

/* curand_unavailable says why the curand-* engines are not served, or is NULL if they are. The
 * result lives in the arena; NULL when that has no room. */
Randd__Catalogue *rd_describe_catalogue(rd_arena *arena, const char *curand_unavailable);

#endif
