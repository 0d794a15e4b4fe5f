#include "client/lib/cursor/state.h"

#include "core/text.h"

#include <inttypes.h>

const rd_parameter *rd_method_parameter(const rd_distribution *distribution)
{
    for (const rd_parameter *parameter = distribution->parameters; parameter->name; parameter++)
        if (parameter->type == RD_WORD &&
            (strcmp(parameter->name, "method") == 0 || strcmp(parameter->name, "ordering") == 0))
            return parameter;
    return NULL;
}

const rd_parameter *rd_switch_parameter(const rd_distribution *distribution)
{
    for (const rd_parameter *parameter = distribution->parameters; parameter->name; parameter++)
        if (strcmp(parameter->name, "inverse") == 0 || strcmp(parameter->name, "scramble") == 0)
            return parameter;
    return NULL;
}

static uint64_t argument_of(const rd_plan *plan, const rd_parameter *parameter)
{
    return plan->arguments[parameter - plan->distribution->parameters].integer;
}

rd_run rd_run_of(const rd_plan *plan)
{
    rd_run run = {.distribution = plan->distribution,
                  .dtype = plan->dtype,
                  .dims = plan->dims,
                  .words_per_draw = plan->words_per_draw,
                  .values_per_draw = plan->epoch ? plan->epoch : plan->values_per_draw,
                  .per_value = plan->per_value,
                  .has_epochs = plan->epoch != 0,
                  .coupling = plan->choice.coupling};
    if (!plan->engine->portable)
        run.kind = rd_curand_kind_of(plan->engine->id, &plan->constants.curand, plan->dtype);
    const rd_parameter *method = rd_method_parameter(plan->distribution);
    if (method)
        run.method = method->words[argument_of(plan, method)];
    /* Looking for it in the others would slow a small draw. */
    const rd_parameter *choice =
        plan->epoch || plan->engine->quasi ? rd_switch_parameter(plan->distribution) : NULL;
    run.switched = choice && argument_of(plan, choice) != (uint64_t)choice->default_value;
    return run;
}

static bool same_run(const rd_run *a, const rd_run *b)
{
    return a->distribution == b->distribution && a->method == b->method && a->dtype == b->dtype &&
           a->dims == b->dims && a->words_per_draw == b->words_per_draw &&
           a->values_per_draw == b->values_per_draw && a->per_value == b->per_value &&
           a->switched == b->switched;
}

uint64_t rd_cursor_state_rest_of_draw(const rd_cursor_state *state)
{
    uint64_t values = state->run.values_per_draw;
    return state->run.distribution ? values - 1 - (state->position.offset - 1) % values : 0;
}

bool rd_cursor_state_find(const rd_cursor_state *state, const rd_run *run, rd_position *position)
{
    const rd_run *last = &state->run;
    *position = state->position;
    if (!last->distribution)
        return true;
    if (!state->engine->portable) {
        /* Release 1.0.0 served the first run as one long call, whatever its lambdas. */
        bool goes_on = same_run(last, run) && (position->origin == 0 || last->kind == run->kind);
        if (rd_keeps_history(state->engine) && !goes_on)
            *position = (rd_position){.origin = position->origin + position->offset};
        return true;
    }
    if (state->engine->quasi)
        return same_run(last, run);
    if (same_run(last, run) && last->has_epochs && position->offset == last->values_per_draw) {
        position->offset = 0;
        return !__builtin_add_overflow(position->origin, last->words_per_draw, &position->origin);
    }
    if (same_run(last, run))
        return !rd_couplings_clash(run->distribution->couplings_agree, last->coupling,
                                   run->coupling) ||
               !__builtin_add_overflow(position->offset, rd_cursor_state_rest_of_draw(state),
                                       &position->offset);
    uint64_t draws = (position->offset - 1) / last->values_per_draw + 1, words, end;
    if (__builtin_mul_overflow(draws, last->words_per_draw, &words) ||
        __builtin_add_overflow(position->origin, words, &end) || end > UINT64_MAX - 3)
        return false;
    *position = (rd_position){.origin = (end + 3) / 4 * 4};
    return true;
}

void rd_cursor_state_address(const rd_cursor_state *state, randd_request *request)
{
    request->engine = state->engine->name;
    request->version = state->version;
    request->seed = state->seed;
    request->stream = state->name_hash + state->stream;
    request->origin = state->position.origin;
    request->offset = state->position.offset;
    request->history = request->origin ? state->history : NULL;
}

bool rd_cursor_state_has_stream(const rd_cursor_state *state)
{
    uint64_t last = state->engine->last_stream;
    return state->name_hash <= last && state->stream <= last - state->name_hash;
}

randd_status rd_cursor_state_check(const rd_cursor_state *state, uint32_t flags, rd_error *error)
{
    if (state->name_hash && !rd_cursor_state_has_stream(state))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "stream %" PRIu64 " plus its name's hash, %" PRIu64
                       ", is out of range; the streams of %s are 0 to %" PRIu64,
                       state->stream, state->name_hash, state->engine->name,
                       state->engine->last_stream);
    randd_request nothing = {.distribution = "uniform", .flags = flags};
    rd_cursor_state_address(state, &nothing);
    rd_plan plan;
    return rd_plan_init(&plan, &nothing, error);
}

static void describe_points(const rd_run *run, char text[RD_RANGE_TEXT_BYTES])
{
    text[0] = '\0';
    rd_text_append(text, RD_RANGE_TEXT_BYTES, "%s %s in %" PRIu32 " dimension%s%s",
                   run->distribution->name, rd_dtype_name(run->dtype), run->dims,
                   run->dims == 1 ? "" : "s", run->switched ? " with scramble=0" : "");
}

static randd_status refuse_other_points(const rd_run *last, const rd_run *run, rd_error *error)
{
    char drawn[RD_RANGE_TEXT_BYTES], wanted[RD_RANGE_TEXT_BYTES];
    describe_points(last, drawn);
    describe_points(run, wanted);
    return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                   "a sobol cursor serves one run, and this one has drawn %s; %s would reuse the "
                   "same points. Draw all of a point's coordinates in one call, with dims, or use "
                   "a cursor on another stream",
                   drawn, wanted);
}

static randd_status find_start(const rd_cursor_state *state, const rd_plan *plan,
                               randd_request *request, rd_error *error)
{
    const rd_run *last = &state->run, run = rd_run_of(plan);
    if (!state->engine->portable && last->distribution && last->method != run.method)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "this cursor has drawn from %s with ordering=%s, and every call must say "
                       "the same: after a change of ordering, cuRAND's own host and GPU generators "
                       "can disagree",
                       state->engine->name, last->method);
    if (state->engine->quasi && last->distribution && !same_run(last, &run))
        return refuse_other_points(last, &run, error);
    rd_position start;
    if (!rd_cursor_state_find(state, &run, &start))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the cursor has reached the stream's end at word 2^64");
    request->origin = start.origin;
    request->offset = start.offset;
    request->history = start.origin ? state->history : NULL;
    if (rd_keeps_history(state->engine) && start.origin && !state->history)
        return rd_fail(
            error, RANDD_ERR_UNSUPPORTED,
            "this cursor comes from a checkpoint in format 1, which does not say whether "
            "its lambdas were below %.0f. What %s gives after them depends on that, so "
            "the cursor can go on only with poisson %s",
            RD_CURAND_LARGE_LAMBDA, state->engine->name, rd_dtype_name(last->dtype));
    return RANDD_OK;
}

randd_status rd_cursor_state_locate(const rd_cursor_state *state, randd_request *request,
                                    rd_plan *plan, rd_error *error)
{
    /* The start depends on the run, which takes the first half of a plan to know. */
    rd_cursor_state_address(state, request);
    request->flags |= RANDD_EPOCHS;
    if (rd_plan_init_sampler(plan, request, error) != RANDD_OK ||
        find_start(state, plan, request, error) != RANDD_OK ||
        rd_plan_set_extent(plan, request, error) != RANDD_OK)
        return error->status;
    if (!rd_passes_first_epoch(plan))
        request->flags &= ~(uint32_t)RANDD_EPOCHS;
    if (request->axes)
        request->count = plan->count;
    if (request->count > UINT64_MAX - request->offset)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "count %" PRIu64 " would take the cursor to offset 2^64", request->count);
    return RANDD_OK;
}

/* Whether the value before this position lies inside the stream. */
static bool is_inside(const rd_engine *engine, const rd_run *run, rd_position position)
{
    uint64_t last = position.offset - 1, word;
    return last <= engine->last_value &&
           !__builtin_mul_overflow(last / run->values_per_draw, run->words_per_draw, &word) &&
           !__builtin_add_overflow(word, run->words_per_draw - 1, &word) &&
           !__builtin_add_overflow(word, position.origin, &word);
}

/* The same place, with the origin of the epoch that holds the value before it. */
static rd_position in_latest_epoch(const rd_run *run, rd_position position)
{
    uint64_t epochs = run->has_epochs ? (position.offset - 1) / run->values_per_draw : 0;
    return (rd_position){position.origin + epochs * run->words_per_draw,
                         position.offset - epochs * run->values_per_draw};
}

randd_status rd_cursor_state_record(rd_cursor_state *state, uint64_t values, uint64_t count,
                                    rd_error *error)
{
    randd_history *history = state->history ? state->history : rd_history_new(0, 0);
    if (!history)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory for the cursor's history");
    randd_status status = rd_history_record(history, values, state->run.kind, count, error);
    if (status == RANDD_OK)
        state->history = history;
    else if (!state->history)
        rd_history_release(history);
    return status;
}

randd_status rd_cursor_state_seek(rd_cursor_state *state, const randd_request *what,
                                  rd_position position, rd_error *error)
{
    rd_cursor_state moved = *state;
    moved.position = position;
    if (rd_cursor_state_check(&moved, 0, error) != RANDD_OK)
        return error->status;
    if (what) {
        /* A plan for the last value that is passed, if there is one. */
        randd_request passed = *what;
        rd_cursor_state_address(&moved, &passed);
        passed.flags = RANDD_EPOCHS;
        passed.axes = 0;
        passed.count = position.offset > 0;
        passed.offset -= passed.count;
        rd_plan plan;
        if (rd_plan_init_sampler(&plan, &passed, error) != RANDD_OK ||
            (!plan.per_value && rd_plan_set_extent(&plan, &passed, error) != RANDD_OK))
            return error->status;
        moved.run = rd_run_of(&plan);
    } else if (!moved.run.distribution) {
        moved.run = state->sought;
    }
    if (position.offset == 0 && position.origin != 0 && !state->engine->portable) {
        return rd_fail(error, RANDD_ERR_INVALID,
                       "on %s, a seek to offset 0 must be to origin 0; restore a checkpoint to go "
                       "back to a change of run",
                       state->engine->name);
    } else if (position.offset == 0) {
        moved.sought = moved.run;
        moved.run = (rd_run){0};
    } else if (!moved.run.distribution) {
        return rd_fail(error, RANDD_ERR_INVALID,
                       "an offset counts the values of one distribution, and the cursor has drawn "
                       "none on this stream: say which");
    } else if (!is_inside(state->engine, &moved.run, position)) {
        return rd_fail(error, RANDD_ERR_INVALID,
                       "origin %" PRIu64 " with offset %" PRIu64 " is past the stream's end",
                       position.origin, position.offset);
    } else if (!state->engine->portable && !*state->provenance.backend) {
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "the values of %s depend on the server, so a cursor can seek in them only "
                       "after its first draw",
                       state->engine->name);
    }
    moved.position = in_latest_epoch(&moved.run, position);
    bool stays_in_doubt = !what && !state->history;
    if (rd_keeps_history(state->engine) && !stays_in_doubt &&
        rd_cursor_state_record(&moved, position.origin, position.offset, error) != RANDD_OK)
        return error->status;
    *state = moved;
    return RANDD_OK;
}

/* Counts a position in a run of epochs from an earlier one's origin, if that is what this is. */
static rd_position from_epoch_at(uint64_t origin, const rd_run *run, rd_position position)
{
    uint64_t words = position.origin - origin, offset;
    if (position.origin < origin || words % run->words_per_draw != 0 ||
        __builtin_mul_overflow(words / run->words_per_draw, run->values_per_draw, &offset) ||
        __builtin_add_overflow(offset, position.offset, &offset))
        return position;
    return (rd_position){origin, offset};
}

bool rd_cursor_state_leads_to(const rd_cursor_state *state, const rd_plan *plan, uint64_t count,
                              bool is_box)
{
    const rd_run run = rd_run_of(plan);
    rd_position next;
    if (!rd_cursor_state_find(state, &run, &next))
        return false;
    /* Earlier blocks of the request may have taken the cursor into a later epoch. */
    if (run.has_epochs && same_run(&state->run, &run))
        next = from_epoch_at(plan->origin, &run, next);
    return plan->engine == state->engine && plan->seed == state->seed &&
           plan->stream == state->name_hash + state->stream && plan->origin == next.origin &&
           (next.origin == 0 || plan->history == state->history) && plan->offset <= next.offset &&
           count - !is_box >= next.offset - plan->offset;
}

randd_status rd_cursor_state_move_past(rd_cursor_state *state, const rd_plan *plan,
                                       const randd_reply *reply, uint64_t count, rd_error *error)
{
    rd_cursor_state moved = *state;
    moved.run = rd_run_of(plan);
    moved.position = in_latest_epoch(&moved.run, (rd_position){plan->origin, plan->offset + count});
    if ((state->engine->portable || *state->provenance.backend
             ? rd_provenance_check(&state->provenance, reply, error)
             : rd_provenance_of(reply, &moved.provenance, error)) != RANDD_OK)
        return error->status;
    bool stays_in_doubt = state->run.distribution && !state->history;
    uint64_t before = state->position.origin + state->position.offset;
    if (rd_keeps_history(state->engine) && !stays_in_doubt &&
        rd_cursor_state_record(&moved, before, plan->origin + moved.position.offset - before,
                               error) != RANDD_OK)
        return error->status;
    *state = moved;
    return RANDD_OK;
}
