/* Requests whose first draw is words of our choice, found by running Philox backwards.
 *
 *   words X0 X1 X2 X3 REQUEST               the values there
 *   edge AXIS FROM TO X0 X1 X2 X3 REQUEST   every value met while bisecting for a change of value
 *
 * A count moves by one ulp of a threshold about once in 2^52 draws, so no sample would show it. An
 * edge is the place of one such threshold, to the last bit. */
#include "tests/compatibility/replay/replay.h"
#include "tests/support/philox_address.h"

#include <err.h>
#include <string.h>

static randd_status fill_from_words(replay *self, randd_request request, const uint32_t words[4])
{
    philox_address_of(words, &request);
    return replay_fill(self, &request);
}

static void read_words(char **line, uint32_t words[4])
{
    for (int i = 0; i < 4; i++)
        words[i] = (uint32_t)next_number(line);
}

randd_status replay_words(replay *self, char *line)
{
    uint32_t words[4];
    read_words(&line, words);
    return fill_from_words(self, parse_request(line), words);
}

/* An axis is one of the numbers that docs/streams.md makes of words: J0, U0 or U2. point is the
 * fraction of its range, in 64 bits. */
static void place_on_axis(const char *axis, uint64_t point, uint32_t words[4])
{
    uint32_t *at = words + (axis[1] - '0'), upper = (uint32_t)(point >> 32);
    at[0] = axis[0] == 'J' ? (uint32_t)point : (uint32_t)point >> 11;
    at[1] = axis[0] == 'J' ? upper - at[0] : upper;
}

/* The first 8 bytes, which are the whole of any value that has edges. */
static uint64_t value_from_words(replay *self, randd_request request, const uint32_t words[4])
{
    uint64_t value;
    if (fill_from_words(self, request, words) != RANDD_OK)
        errx(1, "%s", randd_message(self->client));
    memcpy(&value, self->values, sizeof value);
    return value;
}

randd_status replay_edge(replay *self, char *line)
{
    const char *axis = next_field(&line);
    uint64_t inside = next_number(&line), outside = next_number(&line);
    uint32_t words[4];
    read_words(&line, words);
    randd_request request = parse_request(line);
    randd_status status = fill_from_words(self, request, words);
    if (status != RANDD_OK)
        return status;

    place_on_axis(axis, inside, words);
    uint64_t wanted = value_from_words(self, request, words);
    for (;;) {
        uint64_t middle = (inside & outside) + ((inside ^ outside) >> 1);
        if (middle == inside || middle == outside)
            return RANDD_OK;
        place_on_axis(axis, middle, words);
        /* A gamma's candidate moves along U0, and always passes when the last word is 0. */
        if (strcmp(axis, "U0-passes") == 0)
            wanted = value_from_words(self, request, (uint32_t[]){words[0], words[1], words[2], 0});
        *(value_from_words(self, request, words) == wanted ? &inside : &outside) = middle;
    }
}
