/* Calls on one cursor. A request here has engine "-", and zeros for its address.
 *
 *   cursor open ENGINE SEED STREAM ORIGIN [NAME]
 *   cursor draw REQUEST      randd_draw
 *   cursor halves REQUEST    locate, fill, and advance in two steps
 *   cursor next REQUEST      the randd_next_ call for it, with the parameters in order
 *   cursor stream NUMBER
 *   cursor place             its origin and offset
 *   cursor checkpoint
 *   cursor resume [TEXT]     goes on in a new cursor, from TEXT or this one's checkpoint */
#include "tests/compatibility/replay/replay.h"

#include <err.h>
#include <inttypes.h>
#include <string.h>

static randd_status open_cursor(replay *self, char *line)
{
    randd_cursor_options options = {.size = sizeof options};
    options.engine = next_field(&line);
    options.seed = next_number(&line);
    options.stream = next_number(&line);
    options.origin = next_number(&line);
    options.stream_name = line;
    randd_cursor_close(self->cursor);
    self->cursor = randd_cursor_open(self->client, &options);
    return RANDD_OK;
}

static randd_request parse_draw(char *line)
{
    randd_request what = parse_request(line);
    what.engine = NULL;
    return what;
}

static randd_status draw(replay *self, char *line)
{
    randd_request what = parse_draw(line);
    randd_status status = randd_draw(self->cursor, &what, self->values, VALUES_BYTES);
    if (status == RANDD_OK)
        replay_keep_values(self, &what);
    return status;
}

static randd_status draw_in_halves(replay *self, char *line)
{
    randd_request what = parse_draw(line), located;
    randd_status status = randd_cursor_locate(self->cursor, &what, &located);
    if (status == RANDD_OK)
        status = replay_fill(self, &located);
    const randd_reply *reply = randd_last_reply(self->client);
    if (status == RANDD_OK)
        status = randd_cursor_advance(self->cursor, &located, reply, what.count / 2);
    if (status == RANDD_OK)
        status = randd_cursor_advance(self->cursor, &located, reply, what.count);
    return status;
}

static randd_status call_next(randd_cursor *cursor, const randd_request *what, void *out)
{
    const char *name = what->distribution;
    const randd_param *a = &what->params[0], *b = &what->params[1];
    if (strcmp(name, "bits") == 0)
        return what->dtype[1] == '3' ? randd_next_u32(cursor, out) : randd_next_u64(cursor, out);
    if (strcmp(name, "uniform") == 0)
        return randd_next_uniform(cursor, a->value.real, b->value.real, out);
    if (strcmp(name, "normal") == 0)
        return randd_next_normal(cursor, a->value.real, b->value.real, out);
    if (strcmp(name, "exponential") == 0)
        return randd_next_exponential(cursor, a->value.real, out);
    if (strcmp(name, "gamma") == 0)
        return randd_next_gamma(cursor, a->value.real, b->value.real, out);
    if (strcmp(name, "integers") == 0)
        return randd_next_integer(cursor, a->value.integer, b->value.integer, out);
    if (strcmp(name, "poisson") == 0)
        return randd_next_poisson(cursor, a->value.real, out);
    errx(1, "%s has no single-value call", name);
}

static randd_status draw_singly(replay *self, char *line)
{
    randd_request what = parse_draw(line);
    for (uint64_t i = 0; i < what.count; i++) {
        randd_status status = call_next(self->cursor, &what, self->values);
        if (status != RANDD_OK)
            return status;
        fwrite(self->values, what.dtype[1] == '3' ? 4 : 8, 1, self->answer);
    }
    return RANDD_OK;
}

static randd_status set_stream(replay *self, char *line)
{
    return randd_cursor_set_stream(self->cursor, next_number(&line));
}

static randd_status tell_place(replay *self, char *line)
{
    (void)line;
    randd_request place = {.size = sizeof place};
    randd_status status = randd_cursor_place(self->cursor, &place);
    fprintf(self->answer, "%" PRIu64 " %" PRIu64, place.origin, place.offset);
    return status;
}

static randd_status tell_checkpoint(replay *self, char *line)
{
    (void)line;
    const char *checkpoint;
    randd_status status = randd_checkpoint(self->cursor, &checkpoint);
    if (status == RANDD_OK)
        fputs(checkpoint, self->answer);
    return status;
}

static randd_status resume(replay *self, char *line)
{
    randd_cursor *old = self->cursor;
    const char *checkpoint = line;
    randd_status status = line ? RANDD_OK : randd_checkpoint(old, &checkpoint);
    self->cursor = randd_cursor_open(self->client, NULL);
    if (status == RANDD_OK)
        status = randd_restore(self->cursor, checkpoint);
    randd_cursor_close(old);
    return status;
}

randd_status replay_cursor(replay *self, char *line)
{
    static const struct {
        const char *name;
        randd_status (*run)(replay *, char *);
    } calls[] = {{"open", open_cursor},           {"draw", draw},
                 {"halves", draw_in_halves},      {"next", draw_singly},
                 {"stream", set_stream},          {"place", tell_place},
                 {"checkpoint", tell_checkpoint}, {"resume", resume}};
    const char *name = next_field(&line);
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (strcmp(name, calls[i].name) == 0)
            return calls[i].run(self, line);
    errx(1, "a cursor has no call '%s'", name);
}
