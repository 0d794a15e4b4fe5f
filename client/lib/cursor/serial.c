#include "client/lib/cursor/serial.h"

enum {
    MAX_WALK_WORDS = 2048 /* stepping over this many costs about as much as a jump */
};

static bool is_near(const rd_serial_position *position, uint64_t stream, uint64_t word)
{
    return position->known && position->stream == stream && position->word <= word &&
           word - position->word <= MAX_WALK_WORDS;
}

void rd_serial_read(rd_serial *serial, const rd_engine *engine, uint64_t seed, uint64_t stream,
                    uint64_t word, size_t count, uint32_t *words)
{
    rd_serial_position position = {.known = true, .stream = stream, .word = word};
    if (is_near(&serial->end, stream, word))
        position = serial->end;
    else if (is_near(&serial->start, stream, word))
        position = serial->start;
    else
        engine->serial->seek(&position.state, seed, stream, word);
    uint32_t skipped[MAX_WALK_WORDS];
    engine->serial->read(&position.state, word - position.word, skipped);
    position.word = word;
    serial->start = position;
    engine->serial->read(&position.state, count, words);
    /* After the stream's last word, the word's number wraps. */
    position.known = !__builtin_add_overflow(word, count, &position.word);
    serial->end = position;
}
