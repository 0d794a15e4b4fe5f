#include "client/lib/cursor/serial.h"

enum {
    LONGEST_WALK = 2048 /* words; about the cost of a jump */
};

static bool is_near(const rd_engine_place *place, uint64_t stream, uint64_t word)
{
    return place->known && place->stream == stream && place->word <= word &&
           word - place->word <= LONGEST_WALK;
}

static uint32_t step(rd_engine_place *place, bool xorwow)
{
    place->word++;
    return xorwow ? rd_xorwow_next(&place->state.xorwow) : rd_mrg_next(&place->state.mrg);
}

void rd_serial_read(rd_serial *serial, const rd_plan *plan, uint64_t word, size_t count,
                    uint32_t *words)
{
    bool xorwow = plan->engine->id == RD_XORWOW;
    rd_engine_place place = {.known = true, .stream = plan->stream, .word = word};
    if (is_near(&serial->end, plan->stream, word))
        place = serial->end;
    else if (is_near(&serial->start, plan->stream, word))
        place = serial->start;
    else if (xorwow)
        place.state.xorwow = rd_xorwow_at(plan->seed, plan->stream, word);
    else
        place.state.mrg = rd_mrg_at(plan->seed, plan->stream, word);
    while (place.word < word)
        step(&place, xorwow);
    serial->start = place;
    for (size_t i = 0; i < count; i++)
        words[i] = step(&place, xorwow);
    /* A read of the stream's last word leaves a number that has wrapped. */
    place.known = place.word > word;
    serial->end = place;
}
