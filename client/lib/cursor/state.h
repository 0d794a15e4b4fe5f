/* Where a cursor stands in its stream, and the rule by which it moves. */
#ifndef RD_CLIENT_CURSOR_STATE_H
#define RD_CLIENT_CURSOR_STATE_H

#include "client/lib/cursor/provenance.h"
#include "core/plan.h"

#include <string.h>

/* Draws that agree in every field except for the last two continue one another by offset. The
 * pointers are into the catalogue, so they can be compared directly. */
typedef struct rd_run {
    const rd_distribution *distribution; /* NULL: nothing has been drawn */
    const char *method;                  /* NULL: the distribution has only one */
    rd_dtype dtype;
    uint32_t dims, words_per_draw;
    uint64_t values_per_draw; /* a permutation's n: one draw is the key of an epoch */
    bool per_value;
    bool has_epochs; /* the position is then within the latest: its offset is at most n */
    bool switched;   /* its rd_switch_parameter does not have the default */
    /* Of the latest call's parameters. */
    uint64_t coupling;
    rd_curand_kind kind;
} rd_run;

typedef struct rd_position {
    uint64_t origin, offset;
} rd_position;

typedef struct rd_cursor_state {
    const rd_engine *engine;
    uint32_t version;
    uint64_t seed;
    uint64_t name_hash, stream; /* their sum is the engine's stream */
    rd_position position;
    rd_run run;
    rd_run sought; /* what a seek to offset 0 left, for a later seek to stay in */
    rd_provenance provenance;
    /* Of all the values before the position, if rd_keeps_history. The state owns it. In a run it is
     * NULL only if a checkpoint in format 1 has left the kind of the calls in doubt. */
    randd_history *history;
} rd_cursor_state;

/* Sobol needs none: each call goes on from the point where the last one ended. */
static inline bool rd_keeps_history(const rd_engine *engine)
{
    return !engine->portable && engine->seeded;
}

/* The parameter that chooses a distribution's method, or NULL. */
const rd_parameter *rd_method_parameter(const rd_distribution *distribution);
/* The parameter, 0 or 1, that chooses between two sequences of its values, or NULL. */
const rd_parameter *rd_switch_parameter(const rd_distribution *distribution);

static inline bool rd_is_permutation(const rd_distribution *distribution)
{
    return strcmp(distribution->name, "permutation") == 0;
}

/* Whether the plan's request needs RANDD_EPOCHS. */
static inline bool rd_passes_first_epoch(const rd_plan *plan)
{
    return plan->epoch && plan->count &&
           (plan->offset >= plan->epoch || plan->count > plan->epoch - plan->offset);
}

/* A randd_rng cannot stand in such a run, only where the next begins. */
static inline bool rd_run_is_bulk_only(const rd_run *run)
{
    return run->per_value || run->has_epochs;
}

rd_run rd_run_of(const rd_plan *plan);
/* How many values of the latest draw are still to come. */
uint64_t rd_cursor_state_rest_of_draw(const rd_cursor_state *state);
/* Where the next value of this run would be. False if the stream has no words left for it, or has
 * given its Sobol points to another run. */
bool rd_cursor_state_find(const rd_cursor_state *state, const rd_run *run, rd_position *position);

/* Sets the address fields of request from state, ignoring its run. */
void rd_cursor_state_address(const rd_cursor_state *state, randd_request *request);
bool rd_cursor_state_has_stream(const rd_cursor_state *state);
/* Checks the whole address. Errors: INVALID, UNSUPPORTED. */
randd_status rd_cursor_state_check(const rd_cursor_state *state, uint32_t flags, rd_error *error);

/* Gives request the address of the cursor's next draw, and plans it. Errors: any refusal. */
randd_status rd_cursor_state_locate(const rd_cursor_state *state, randd_request *request,
                                    rd_plan *plan, rd_error *error);
/* Moves to a position in the run of what, or if that is NULL in the latest run. Errors, which leave
 * state unchanged: any refusal. */
randd_status rd_cursor_state_seek(rd_cursor_state *state, const randd_request *what,
                                  rd_position position, rd_error *error);
/* Whether the cursor's next value is among the plan's first count values, in the same run. Each
 * block of a box moves it to the end of them, so there it may also stand. */
bool rd_cursor_state_leads_to(const rd_cursor_state *state, const rd_plan *plan, uint64_t count,
                              bool is_box);
/* Moves past those values. Errors, which leave state unchanged: MISMATCH, INVALID, NO_MEMORY. */
randd_status rd_cursor_state_move_past(rd_cursor_state *state, const rd_plan *plan,
                                       const randd_reply *reply, uint64_t count, rd_error *error);
/* Notes that count values of the run's kind follow the first values. Errors: those of
 * rd_history_record. */
randd_status rd_cursor_state_record(rd_cursor_state *state, uint64_t values, uint64_t count,
                                    rd_error *error);

#endif
