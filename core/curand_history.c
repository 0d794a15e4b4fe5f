#include "core/curand_history.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MODULUS ((UINT64_C(1) << 61) - 1)
#define MAX_VALUES (UINT64_C(1) << 62)

enum {
    BASE = 37, /* a primitive root of the modulus */
    MAX_PERIOD = 128,
    MAX_DEPTH = 16, /* of repeats within repeats, which bounds the time of a look-up */
    MAX_ENTRY_BYTES = sizeof ",r128x4611686018427387904"
};

static const char *const kind_names[] = {
    [RD_KIND_BITS] = "b",           [RD_KIND_UNIFORM_F32] = "uf", [RD_KIND_UNIFORM_F64] = "ud",
    [RD_KIND_NORMAL_F32] = "nf",    [RD_KIND_NORMAL_F64] = "nd",  [RD_KIND_LOGNORMAL_F32] = "lf",
    [RD_KIND_LOGNORMAL_F64] = "ld", [RD_KIND_POISSON] = "p",      [RD_KIND_LARGE_POISSON] = "q",
};

/* A run of one kind, or whole repeats of the period entries before it. */
typedef struct entry {
    uint64_t values, digest, runs; /* of this entry and all before it */
    uint8_t kind, period, depth;
} entry;

struct randd_history {
    atomic_uint owners;
    pthread_mutex_t lock; /* a transfer may read it while its cursor draws on another thread */
    entry *entries;       /* the first stands for the values that are known only by their digest */
    size_t last, capacity;
};

/* ---- Digests: the kinds are the digits of a number, so repeats take logarithmic time ---- */

typedef struct span {
    uint64_t digest, power; /* BASE to the power of its length */
} span;

static uint64_t multiply(uint64_t a, uint64_t b)
{
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    return (((uint64_t)product & MODULUS) + (uint64_t)(product >> 61)) % MODULUS;
}

static uint64_t extend(uint64_t digest, span next)
{
    return (multiply(digest, next.power) + next.digest) % MODULUS;
}

static span join(span a, span b)
{
    return (span){extend(a.digest, b), multiply(a.power, b.power)};
}

static span repeat(span once, uint64_t times)
{
    span all = {0, 1};
    for (; times; times /= 2, once = join(once, once))
        if (times % 2)
            all = join(all, once);
    return all;
}

uint64_t rd_digest_extend(uint64_t digest, rd_curand_kind kind, uint64_t count)
{
    return extend(digest, repeat((span){kind, BASE}, count));
}

/* What follows an entry, up to a place that has this digest. */
static span span_after(const entry *start, uint64_t values, uint64_t digest)
{
    uint64_t power = repeat((span){0, BASE}, values - start->values).power;
    return (span){(digest + MODULUS - multiply(start->digest, power)) % MODULUS, power};
}

/* ---- Blocks: the period entries that end with last ---- */

static uint64_t block_values(const entry *last, size_t period)
{
    return last->values - (last - period)->values;
}

static span block_span(const entry *last, size_t period)
{
    return span_after(last - period, last->values, last->digest);
}

static unsigned block_depth(const entry *last, size_t period)
{
    unsigned depth = 0;
    for (const entry *each = last; each > last - period; each--)
        depth = each->depth > depth ? each->depth : depth;
    return depth;
}

static bool same_blocks(const entry *a, size_t a_period, const entry *b, size_t b_period)
{
    return block_values(a, a_period) == block_values(b, b_period) &&
           block_span(a, a_period).digest == block_span(b, b_period).digest;
}

static entry run_after(const entry *last, rd_curand_kind kind, uint64_t count)
{
    return (entry){last->values + count, rd_digest_extend(last->digest, kind, count),
                   last->runs + 1, .kind = (uint8_t)kind};
}

static entry repeats_after(const entry *last, size_t period, uint64_t times)
{
    return (entry){last->values + block_values(last, period) * times,
                   extend(last->digest, repeat(block_span(last, period), times)),
                   last->runs + (last->runs - (last - period)->runs) * times,
                   .period = (uint8_t)period, .depth = (uint8_t)(block_depth(last, period) + 1)};
}

/* ---- Owners ---- */

static randd_history *allocate(size_t capacity)
{
    randd_history *history = malloc(sizeof *history);
    entry *entries = calloc(capacity, sizeof *entries);
    if (!history || !entries) {
        free(history);
        free(entries);
        return NULL;
    }
    *history = (randd_history){.owners = 1, .entries = entries, .capacity = capacity};
    pthread_mutex_init(&history->lock, NULL);
    return history;
}

static randd_history *lock(const randd_history *shared)
{
    randd_history *history = (randd_history *)shared;
    pthread_mutex_lock(&history->lock);
    return history;
}

static void unlock(const randd_history *shared)
{
    pthread_mutex_unlock(&((randd_history *)shared)->lock);
}

static randd_status no_memory(rd_error *error)
{
    return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory for the history of cuRAND calls");
}

randd_history *rd_history_new(uint64_t values, uint64_t digest)
{
    randd_history *history = allocate(1);
    if (history)
        history->entries[0] = (entry){.values = values, .digest = digest % MODULUS};
    return history;
}

randd_history *rd_history_copy(const randd_history *history)
{
    randd_history *copy = allocate(lock(history)->last + 1);
    if (copy) {
        copy->last = history->last;
        memcpy(copy->entries, history->entries, copy->capacity * sizeof(entry));
    }
    unlock(history);
    return copy;
}

void rd_history_retain(const randd_history *history)
{
    if (history)
        atomic_fetch_add(&((randd_history *)history)->owners, 1);
}

void rd_history_release(const randd_history *history)
{
    randd_history *own = (randd_history *)history;
    if (!own || atomic_fetch_sub(&own->owners, 1) > 1)
        return;
    pthread_mutex_destroy(&own->lock);
    free(own->entries);
    free(own);
}

/* ---- Recording ---- */

/* Turns the last entries into a repeat, if they are one. So a loop takes constant memory. */
static bool fold(randd_history *history)
{
    entry *last = &history->entries[history->last];
    for (size_t period = 1; period <= MAX_PERIOD && period < history->last; period++) {
        entry *before = last - period;
        if (before->period && same_blocks(before - 1, before->period, last, period)) {
            *before = (entry){last->values, last->digest, last->runs, .period = before->period,
                              .depth = before->depth};
            history->last -= period;
            return true;
        }
        if (period > 1 && 2 * period <= history->last &&
            same_blocks(before, period, last, period) && block_depth(before, period) < MAX_DEPTH) {
            before[1] = repeats_after(before, period, 1);
            history->last -= period - 1;
            return true;
        }
    }
    return false;
}

static bool make_room(randd_history *history)
{
    if (history->last + 1 < history->capacity)
        return true;
    entry *entries = reallocarray(history->entries, 2 * history->capacity, sizeof *entries);
    if (!entries)
        return false;
    history->entries = entries;
    history->capacity *= 2;
    return true;
}

static randd_status record(randd_history *history, uint64_t values, rd_curand_kind kind,
                           uint64_t count, rd_error *error)
{
    if (!make_room(history))
        return no_memory(error);
    entry *entries = history->entries, *last = &entries[history->last];
    uint64_t earliest = last->kind ? last[-1].values : last->values;
    if (values != 0 && (values < earliest || values > last->values))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "origin %" PRIu64 " is neither 0 nor in the latest run of cuRAND calls, "
                       "from %" PRIu64 " to %" PRIu64 "; restore a checkpoint to go further back",
                       values, earliest, last->values);
    if (count > MAX_VALUES - values)
        return rd_fail(error, RANDD_ERR_INVALID, "a series of cuRAND calls ends at value 2^62");
    if (values == 0) {
        entries[history->last = 0] = (entry){0};
    } else if (values == earliest) {
        history->last -= last->kind != RD_NO_KIND;
    } else if (last->kind == kind) {
        count += values - earliest;
        history->last--;
    } else {
        *last = run_after(last - 1, (rd_curand_kind)last->kind, values - earliest);
        while (count && fold(history))
            continue;
    }
    if (count == 0)
        return RANDD_OK;
    if (history->last == RD_HISTORY_MAX_ENTRIES) {
        entries[0] = (entry){.values = values, .digest = entries[history->last].digest};
        history->last = 0;
    }
    entries[history->last + 1] = run_after(&entries[history->last], kind, count);
    history->last++;
    return RANDD_OK;
}

randd_status rd_history_record(randd_history *history, uint64_t values, rd_curand_kind kind,
                               uint64_t count, rd_error *error)
{
    randd_status status = record(lock(history), values, kind, count, error);
    unlock(history);
    return status;
}

/* ---- Looking up ---- */

static entry last_entry(const randd_history *history)
{
    entry last = lock(history)->entries[history->last];
    unlock(history);
    return last;
}

uint64_t rd_history_values(const randd_history *history)
{
    return last_entry(history).values;
}

uint64_t rd_history_runs(const randd_history *history)
{
    return last_entry(history).runs;
}

/* The first entry that brings the history to this many values, or else the last. */
static const entry *reaching(const randd_history *history, uint64_t values)
{
    size_t low = 0, high = history->last;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (history->entries[middle].values < values)
            low = middle + 1;
        else
            high = middle;
    }
    return &history->entries[low];
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static uint64_t digest_of(const randd_history *history, uint64_t values)
{
    const entry *at = reaching(history, values);
    if (at->values == values)
        return at->digest;
    const entry *before = at - 1, *start = before - at->period;
    uint64_t count = values - before->values;
    if (at->kind)
        return rd_digest_extend(before->digest, (rd_curand_kind)at->kind, count);
    uint64_t once = block_values(before, at->period), rest = start->values + count % once;
    return extend(extend(before->digest, repeat(block_span(before, at->period), count / once)),
                  span_after(start, rest, digest_of(history, rest)));
}

bool rd_history_digest(const randd_history *history, uint64_t values, uint64_t *digest)
{
    const entry *entries = lock(history)->entries;
    bool known = entries[0].values <= values && values <= entries[history->last].values;
    if (known)
        *digest = digest_of(history, values);
    unlock(history);
    return known;
}

rd_curand_kind rd_history_kind_at(const randd_history *history, uint64_t value, uint64_t *count)
{
    const entry *at = reaching(lock(history), value + 1);
    for (; at->period; at = reaching(history, value + 1))
        value = (at - 1 - at->period)->values +
                (value - at[-1].values) % block_values(at - 1, at->period);
    *count = at->values - value;
    rd_curand_kind kind = (rd_curand_kind)at->kind;
    unlock(history);
    return kind;
}

/* ---- Text ---- */

static randd_status write_text(const randd_history *history, uint64_t values, char **text,
                               rd_error *error)
{
    const entry *last = reaching(history, values);
    if (history->entries[0].values != 0)
        return rd_fail(error, RANDD_ERR_LIMIT,
                       "the series of cuRAND calls has had more than %d runs that fit no loop, so "
                       "it is no longer recorded: it goes on only while a daemon keeps its "
                       "generator, and has no checkpoint or receipt",
                       RD_HISTORY_MAX_ENTRIES);
    if (last->values < values)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the history has %" PRIu64 " values, and not %" PRIu64, last->values,
                       values);
    char *end = *text = calloc((size_t)(last - history->entries) + 1, MAX_ENTRY_BYTES);
    if (!end)
        return no_memory(error);
    for (const entry *each = history->entries + 1; each <= last; each++) {
        const char *comma = end == *text ? "" : ",";
        if (each->period)
            end += snprintf(end, MAX_ENTRY_BYTES, "%sr%dx%" PRIu64, comma, each->period,
                            block_values(each, 1) / block_values(each - 1, each->period));
        else
            end += snprintf(end, MAX_ENTRY_BYTES, "%s%s%" PRIu64, comma, kind_names[each->kind],
                            (each == last ? values : each->values) - each[-1].values);
    }
    return RANDD_OK;
}

randd_status rd_history_write(const randd_history *history, uint64_t values, char **text,
                              rd_error *error)
{
    *text = NULL;
    randd_status status = write_text(lock(history), values, text, error);
    unlock(history);
    return status;
}

static bool skip(const char **text, const char *word)
{
    bool found = strncmp(*text, word, strlen(word)) == 0;
    *text += found ? strlen(word) : 0;
    return found;
}

/* Gives 0 unless there is a number from 1 to max. */
static uint64_t read_number(const char **text, uint64_t max)
{
    char *end;
    if (**text < '1' || **text > '9')
        return 0;
    uint64_t number = strtoull(*text, &end, 10);
    *text = end;
    return number <= max ? number : 0;
}

static bool read_entry(const char **text, randd_history *history)
{
    entry *last = &history->entries[history->last];
    uint64_t room = MAX_VALUES - last->values, count = 0;
    if (skip(text, "r")) {
        size_t period = read_number(text, history->last < MAX_PERIOD ? history->last : MAX_PERIOD);
        if (!period || block_depth(last, period) == MAX_DEPTH || !skip(text, "x"))
            return false;
        count = read_number(text, room / block_values(last, period));
        last[1] = repeats_after(last, period, count);
    } else {
        rd_curand_kind kind = RD_KIND_LARGE_POISSON;
        while (kind && !skip(text, kind_names[kind]))
            kind--;
        count = kind ? read_number(text, room) : 0;
        last[1] = run_after(last, kind, count);
    }
    history->last++;
    return count != 0;
}

static size_t count_entries(const char *text)
{
    size_t count = 1;
    for (; *text; text++)
        count += *text == ',';
    return count;
}

size_t rd_history_bytes(const char *text)
{
    return sizeof(randd_history) + (count_entries(text) + 1) * sizeof(entry);
}

randd_status rd_history_read(const char *text, randd_history **history, rd_error *error)
{
    size_t count = count_entries(text);
    *history = NULL;
    if (count > RD_HISTORY_MAX_ENTRIES)
        return rd_fail(error, RANDD_ERR_LIMIT, "the history has %zu entries; it may have %d", count,
                       RD_HISTORY_MAX_ENTRIES);
    randd_history *read = allocate(count + 1);
    if (!read)
        return no_memory(error);
    for (size_t i = 1; i <= count; i++) {
        if (!read_entry(&text, read) || (i < count ? !skip(&text, ",") : *text != '\0')) {
            rd_history_release(read);
            return rd_fail(error, RANDD_ERR_INVALID,
                           "entry %zu of the history is malformed or out of range", i);
        }
    }
    *history = read;
    return RANDD_OK;
}
