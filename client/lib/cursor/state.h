/* A place in a stream, and the rule by which it moves. A checkpoint is a place as text. */
#ifndef RD_CLIENT_CURSOR_PLACE_H
#define RD_CLIENT_CURSOR_PLACE_H

#include "client/lib/cursor/source.h"
#include "core/plan.h"

/* Draws that agree in all of this but the coupling continue one another by offset. The names are
 * the catalogue's own, so that their addresses can be compared. */
typedef struct rd_run {
    const rd_distribution *distribution; /* NULL: nothing has been drawn */
    const char *method;                  /* NULL: the distribution has no choice of one */
    rd_dtype dtype;
    uint32_t dims, words_per_draw, values_per_draw;
    uint64_t coupling; /* of the latest call's parameters */
} rd_run;

typedef struct rd_position {
    uint64_t origin, offset;
} rd_position;

typedef struct rd_cursor_place {
    const rd_engine *engine;
    uint32_t version;
    uint64_t seed;
    uint64_t name_hash, stream; /* their sum is the engine's stream */
    rd_position position;
    rd_run run;
    rd_source source;
} rd_cursor_place;

/* The parameter that chooses a distribution's method, or NULL. */
const rd_parameter *rd_method_parameter(const rd_distribution *distribution);

rd_run rd_run_of(const rd_plan *plan);
/* How many values of the place's latest draw are still to come. */
uint32_t rd_cursor_place_rest_of_draw(const rd_cursor_place *place);
/* Where the next value of this run would be. False if the stream has no words left for it. */
bool rd_cursor_place_find(const rd_cursor_place *place, const rd_run *run, rd_position *position);

/* Sets the address fields of request to the place's, with no regard to its run. */
void rd_cursor_place_address(const rd_cursor_place *place, randd_request *request);
/* Checks that the stream exists. Errors: INVALID, UNSUPPORTED. */
randd_status rd_cursor_place_check(const rd_cursor_place *place, uint32_t flags, rd_error *error);

/* Gives request the address of its next draw from place, and plans it. Errors: any refusal. */
randd_status rd_cursor_place_locate(const rd_cursor_place *place, randd_request *request,
                                    rd_plan *plan, rd_error *error);
/* Whether the plan's first value is the next from place, or is behind it in the same run while
 * value count - 1 is not. */
bool rd_cursor_place_leads_to(const rd_cursor_place *place, const rd_plan *plan, uint64_t count);

#endif
