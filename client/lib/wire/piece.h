/* Puts the slices of a plan's arrays that one piece needs into its Request. */
#ifndef RD_CLIENT_WIRE_PIECE_H
#define RD_CLIENT_WIRE_PIECE_H

#include "client/lib/wire/mapping.h"
#include "proto/slices.h"

enum {
    /* At least what a piece adds to a request's message, apart from the slices themselves. */
    RD_PIECE_OVERHEAD_BYTES = 96 + 48 * RD_MAX_ARRAYS
};

/* What the message then points to. */
typedef struct rd_piece {
    Randd__Parameter parameters[RD_MAX_PARAMETERS], *parameter_list[RD_MAX_PARAMETERS];
    Randd__Elements elements[RD_MAX_ARRAYS];
    Randd__SharedBytes shared[RD_MAX_ARRAYS];
} rd_piece;

/* request is that of the plan. With an upload, the slices are copied to that slot of it, which must
 * have room. Returns how many of their bytes the message itself holds. */
size_t rd_piece_attach(rd_piece *piece, Randd__Request *request, const rd_plan *plan,
                       rd_range positions, rd_mapping *upload, uint32_t slot);

#endif
