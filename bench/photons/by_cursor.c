#include "bench/harness/failure.h"
#include "bench/photons/photons.h"

#include <randd.h>

typedef struct source {
    randd_cursor *cursor;
    bool in_bulk; /* which takes a plan for each value, and nothing of the header's */
} source;

RD_INLINE void require(const source *random, randd_status status)
{
    if (status != RANDD_OK)
        rd_fail_row("%s", randd_cursor_message(random->cursor));
}

RD_INLINE double next_exponential(source *random, double scale)
{
    double value;
    require(random, random->in_bulk ? randd_exponential_f64(random->cursor, scale, &value, 1)
                                    : randd_next_exponential(random->cursor, scale, &value));
    return value;
}

RD_INLINE void next_direction(source *random, double out[3])
{
    static const randd_request one = {.size = sizeof one, .distribution = "sphere", .count = 1};
    require(random, random->in_bulk ? randd_draw(random->cursor, &one, out, 3 * sizeof *out)
                                    : randd_next_sphere(random->cursor, out));
}

RD_INLINE double next_uniform(source *random)
{
    double value;
    require(random, random->in_bulk ? randd_uniform_f64(random->cursor, 0, 1, &value, 1)
                                    : randd_next_uniform(random->cursor, 0, 1, &value));
    return value;
}

RD_INLINE double next_gamma(source *random, double shape, double scale)
{
    double value;
    require(random, random->in_bulk ? randd_gamma_f64(random->cursor, shape, scale, &value, 1)
                                    : randd_next_gamma(random->cursor, shape, scale, &value));
    return value;
}

#include "bench/photons/loop.h"

RD_INLINE void follow_all(bool in_bulk, uint64_t seed, size_t count, double *out)
{
    const randd_cursor_options options = {.size = sizeof options, .seed = seed};
    source random = {randd_cursor_open(NULL, &options), in_bulk};
    for (size_t photon = 0; photon < count; photon++) {
        require(&random, randd_cursor_set_stream(random.cursor, photon));
        out[photon] = follow_photon(&random);
    }
    randd_cursor_close(random.cursor);
}

void rd_photons_by_cursor(uint64_t seed, size_t count, double *out)
{
    follow_all(false, seed, count, out);
}

void rd_photons_by_request(uint64_t seed, size_t count, double *out)
{
    follow_all(true, seed, count, out);
}
