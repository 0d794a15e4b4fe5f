/* The calls that a cuRAND generator has served. Each of its threads has a state of its own, which
 * each kind of call moves by its own amount, so no offset stands for a series of mixed calls: only
 * making them again does. How a run is cut into calls does not matter, so a history says just which
 * kind of call made each value. docs/protocol.md defines its text and its digest.
 *
 * Any thread may call these. */
#ifndef RD_CORE_CURAND_HISTORY_H
#define RD_CORE_CURAND_HISTORY_H

#include "core/error.h"

#include <stdbool.h>

/* The numbers are part of the digest. */
typedef enum rd_curand_kind {
    RD_NO_KIND,
    RD_KIND_BITS,
    RD_KIND_UNIFORM_F32,
    RD_KIND_UNIFORM_F64,
    RD_KIND_NORMAL_F32,
    RD_KIND_NORMAL_F64,
    RD_KIND_LOGNORMAL_F32,
    RD_KIND_LOGNORMAL_F64,
    RD_KIND_POISSON,
    RD_KIND_LARGE_POISSON /* where cuRAND draws a normal for it */
} rd_curand_kind;

enum {
    RD_HISTORY_MAX_ENTRIES = 1 << 20
};

/* The digest of the values behind digest, followed by count of this kind. That of none is 0. */
uint64_t rd_digest_extend(uint64_t digest, rd_curand_kind kind, uint64_t count);

/* A history that knows only the digest of its first values. NULL when out of memory. */
randd_history *rd_history_new(uint64_t values, uint64_t digest);
randd_history *rd_history_copy(const randd_history *history);
/* Errors: INVALID, LIMIT, NO_MEMORY. */
randd_status rd_history_read(const char *text, randd_history **history, rd_error *error);
/* The memory that rd_history_read takes for this text. */
size_t rd_history_bytes(const char *text);
/* Adds an owner. Both take NULL. */
void rd_history_retain(const randd_history *history);
void rd_history_release(const randd_history *history);

/* Keeps the first values, which are 0 or reach into the last run, and adds count of this kind. Past
 * RD_HISTORY_MAX_ENTRIES it forgets all but the digest. Errors, which change nothing: INVALID,
 * NO_MEMORY. */
randd_status rd_history_record(randd_history *history, uint64_t values, rd_curand_kind kind,
                               uint64_t count, rd_error *error);

uint64_t rd_history_values(const randd_history *history);
/* How many calls it takes to make again, at most. */
uint64_t rd_history_runs(const randd_history *history);
/* The digest of the first values. False if it has fewer, or has forgotten them. */
bool rd_history_digest(const randd_history *history, uint64_t values, uint64_t *digest);
/* The kind of a value that it knows, and how many of that kind begin there, at least. */
rd_curand_kind rd_history_kind_at(const randd_history *history, uint64_t value, uint64_t *count);
/* Text for at least the first values, which the caller frees. Errors: INVALID (it has fewer), LIMIT
 * (it has forgotten some), NO_MEMORY. */
randd_status rd_history_write(const randd_history *history, uint64_t values, char **text,
                              rd_error *error);

#endif
