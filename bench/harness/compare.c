#include "bench/harness/compare.h"

#include <math.h>

enum {
    USUAL_REPEATS = 5,
    QUICK_REPEATS = 3
};

static const double usual_slice = 0.08;

rd_trial rd_throughput(uint64_t bytes, double seconds)
{
    return (rd_trial){.seconds = seconds, .figure = (double)bytes / seconds / 1e9};
}

static double slice_of(const rd_row *row)
{
    return (row->slice > 0 ? row->slice : usual_slice) * rd_bench.effort / (rd_bench.quick ? 8 : 1);
}

/* The first run pays for set-up, so it is never used for sizing. */
static uint64_t units_that_fill(const rd_contender *who, double slice)
{
    const rd_side *side = &who->side;
    for (uint64_t units = 1;; units *= 4) {
        double seconds = side->run(side->self, units, who->variant).seconds;
        /* A stall could make too few units look like enough, so measure again. */
        if (seconds >= slice / 4 && seconds < 4 * slice)
            seconds = fmin(seconds, side->run(side->self, units, who->variant).seconds);
        if (seconds >= slice / 4)
            return (uint64_t)ceil((double)units * slice / seconds);
    }
}

static unsigned best_variant(const rd_side *side, uint64_t units)
{
    unsigned best = 0;
    double best_figure = 0;
    for (unsigned variant = 0; side->variants[variant]; variant++) {
        for (int attempt = 0; attempt < 2; attempt++) {
            double figure = side->run(side->self, units, variant).figure;
            if (figure > best_figure) {
                best = variant;
                best_figure = figure;
            }
        }
    }
    return best;
}

static void warm_up(rd_contender *who, double slice)
{
    rd_side *side = &who->side;
    bool sized = side->units != 0;
    side->run(side->self, sized ? side->units : 1, 0);
    if (!sized)
        side->units = units_that_fill(who, slice);
    if (side->variants) {
        who->variant = best_variant(side, sized ? side->units : (side->units + 3) / 4);
        rd_note(who->figures, "%s", side->variants[who->variant]);
    }
}

static void repeat(rd_contender *who)
{
    rd_trial trial = who->side.run(who->side.self, who->side.units, who->variant);
    if (trial.work)
        rd_work_check(trial.work, trial.extent, trial.checksum);
    if (trial.note)
        rd_note(who->figures, "%s", trial.note);
    rd_record(who->figures, trial.figure);
}

void rd_warm_up(const rd_row *row, rd_contender *contenders, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        warm_up(&contenders[i], slice_of(row));
}

void rd_take_turns(const rd_row *row, rd_contender *contenders, unsigned count)
{
    unsigned repeats = rd_bench.quick ? QUICK_REPEATS : row->repeats ? row->repeats : USUAL_REPEATS;
    for (unsigned turn = 0; turn < repeats * count; turn++)
        repeat(&contenders[turn % count]);
}

void rd_compare(const rd_row *row, rd_side subject, rd_side peer, rd_row_result *result)
{
    if (subject.missing) {
        rd_mark_missing(&result->subject, subject.missing);
        return;
    }
    if (peer.missing)
        rd_mark_missing(&result->peer, peer.missing);

    rd_contender both[] = {{subject, &result->subject, 0}, {peer, &result->peer, 0}};
    unsigned sides = peer.run && !peer.missing ? 2 : 1;
    rd_warm_up(row, both, sides);
    rd_take_turns(row, both, sides);
}
