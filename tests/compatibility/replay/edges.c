/* Requests whose first draw is words of our choice, found by running Philox backwards.
 *
 *   words X0 X1 X2 X3 REQUEST               the values there
 *   edge AXIS FROM TO X0 X1 X2 X3 REQUEST   every value met while bisecting for a change of value
 *
 * A count moves by one ulp of a threshold about once in 2^52 draws, so no sample would show it. An
 * edge is the place of one such threshold, to the last bit. */
#include "tests/compatibility/replay/replay.h"

#include <err.h>
#include <string.h>

/* Philox's multipliers, their inverses modulo 2^32, and the steps of its key. */
static const uint32_t multipliers[] = {0xD2511F53, 0xCD9E8D57};
static const uint32_t inverses[] = {0x991A7CDB, 0x6D7CAE67};
static const uint32_t key_steps[] = {0x9E3779B9, 0xBB67AE85};

static void decrypt(uint32_t x[4], uint64_t seed)
{
    for (uint32_t round = 10; round-- > 0;) {
        uint32_t first = x[3] * inverses[0], third = x[1] * inverses[1];
        x[1] = x[0] ^ (uint32_t)((uint64_t)multipliers[1] * third >> 32) ^
               ((uint32_t)seed + round * key_steps[0]);
        x[3] = x[2] ^ (uint32_t)((uint64_t)multipliers[0] * first >> 32) ^
               ((uint32_t)(seed >> 32) + round * key_steps[1]);
        x[0] = first;
        x[2] = third;
    }
}

static randd_status fill_from_words(replay *self, randd_request request, const uint32_t words[4])
{
    /* With one seed in four, the block is among the 2^62 that a stream has. */
    for (;; request.seed++) {
        uint32_t counter[4];
        memcpy(counter, words, sizeof counter);
        decrypt(counter, request.seed);
        if (counter[1] >> 30 == 0) {
            request.origin = 4 * ((uint64_t)counter[1] << 32 | counter[0]);
            request.stream = (uint64_t)counter[3] << 32 | counter[2];
            return replay_fill(self, &request);
        }
    }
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
