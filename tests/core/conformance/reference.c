#include "tests/core/conformance/reference.h"

#include "tests/core/conformance/narrowing.h"
#include "tests/core/conformance/permutation.h"

#include <randd/sample/distributions/gamma.h>
#include <randd/sample/philox.h>

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    CHUNK_VALUES = 1 << 14
};

/* One set of parameters. */
typedef struct {
    rd_plan wide;
    narrowing step;
} sampler;

typedef struct {
    const test_case *wanted;
    rd_isa isa;
    sampler samplers[CASE_SETS];
    unsigned char *values; /* of a chunk's draws */
    unsigned char *out;
    bool fits;
} reference;

static void engine_words(const rd_plan *plan, uint64_t stream, uint64_t first, size_t count,
                         uint32_t *words)
{
    if (plan->engine->serial) {
        rd_serial_position position;
        plan->engine->serial->seek(&position.state, plan->seed, stream, first);
        plan->engine->serial->read(&position.state, count, words);
    } else {
        rd_quad block = {{0}};
        for (size_t i = 0; i < count; i++) {
            if (i == 0 || (first + i) % 4 == 0)
                block = rd_philox(rd_philox_counter(stream, (first + i) / 4), (uint32_t)plan->seed,
                                  (uint32_t)(plan->seed >> 32));
            words[i] = block.w[(first + i) % 4];
        }
    }
}

static bool is(const rd_plan *plan, const char *name)
{
    return strcmp(plan->distribution->name, name) == 0;
}

static void open_sampler(sampler *opened, const test_case *wanted, const randd_param *params)
{
    randd_request request = case_scalar_request(wanted, params);
    rd_dtype dtype = wanted->plan.dtype;
    if (rd_dtype_bytes(dtype) < 4)
        request.dtype = dtype == RD_F16 || dtype == RD_BF16 ? "f32" : "i32";
    if (wanted->plan.engine->quasi)
        request.offset = wanted->plan.offset + wanted->plan.count - 1;
    rd_plan *wide = &opened->wide;
    rd_error error;
    if (rd_plan_init(wide, &request, &error) != RANDD_OK ||
        rd_plan_build_table(wide, &error) != RANDD_OK)
        abort();
    opened->step = narrowing_of(wide, dtype);
    /* The first exception in streams.md. Shape 1 has the constants that attempts need. */
    if (wanted->plan.per_value &&
        (is(wide, "gamma") || is(wide, "log-gamma") || is(wide, "chi-square")) &&
        wide->choice.variant == RD_GAMMA_UNIT)
        wide->choice.variant = RD_GAMMA_PLAIN;
}

/* The second exception: the first attempt in which the value's own half passes. */
static uint64_t wide_integer(uint64_t low, uint64_t span, const uint32_t *draw, size_t half)
{
    const rd_quad counter = {{draw[0], draw[1], draw[2], draw[3]}};
    for (uint32_t attempt = 0;; attempt++) {
        rd_quad x = attempt ? rd_philox(counter, 0, 0x72640000 + attempt) : counter;
        uint64_t joined = x.w[2 * half] + ((uint64_t)(x.w[2 * half] + x.w[2 * half + 1]) << 32);
        __extension__ unsigned __int128 product = (unsigned __int128)joined * span;
        if ((uint64_t)product >= (0 - span) % span)
            return low + (uint64_t)(product >> 64);
    }
}

static void sample(reference *self, const sampler *from, const uint32_t *words, size_t draws)
{
    const rd_plan *wide = &from->wide;
    uint64_t low = wide->arguments[0].integer, span = wide->arguments[1].integer - low;
    rd_error error;
    if (self->wanted->plan.per_value && is(wide, "integers") && span > UINT64_C(1) << 32)
        for (size_t i = 0; i < 2 * draws; i++)
            ((uint64_t *)self->values)[i] = wide_integer(low, span, words + i / 2 * 4, i % 2);
    else if (rd_generate_from_words(wide, self->isa, words, draws, self->values, &error) !=
             RANDD_OK)
        abort();
}

static void store(reference *self, const sampler *from, size_t first, size_t count,
                  uint64_t position)
{
    const unsigned char *values = self->values + first * from->wide.value_bytes;
    unsigned char *out = self->out + position * self->wanted->plan.value_bytes;
    if (from->wide.dtype == from->step.dtype)
        memcpy(out, values, count * from->wide.value_bytes);
    else
        self->fits &= narrowing_apply(&from->step, values, count * from->wide.dims, out);
}

static void make_places(reference *self, uint64_t stream, uint64_t index, size_t count)
{
    const rd_plan *wide = &self->samplers[0].wide;
    const uint64_t n = wide->arguments[0].integer;
    permutation epoch;
    for (size_t i = 0; i < count; i++, index++) {
        if (i == 0 || index % n == 0) {
            uint32_t draw[4];
            engine_words(wide, stream, self->wanted->request.origin + index / n * 4, 4, draw);
            permutation_init(&epoch, draw, n);
        }
        uint64_t place = permutation_value(&epoch, index % n, wide->arguments[1].integer);
        memcpy(self->values + i * wide->value_bytes, &place, wide->value_bytes);
    }
}

/* Joint vectors and points come from a request for this row alone. */
static void make_alone(reference *self, uint64_t stream, uint64_t index, size_t count)
{
    rd_plan row = self->samplers[0].wide;
    const randd_request extent = {.size = sizeof extent,
                                  .origin = self->wanted->request.origin,
                                  .offset = index,
                                  .count = count};
    rd_error error;
    row.stream = stream;
    if (rd_plan_set_extent(&row, &extent, &error) != RANDD_OK)
        abort();
    row.sobol = self->samplers[0].wide.sobol; /* its table was built for the case's last point */
    if (rd_generate(&row, self->isa, 0, count, self->values, &error) != RANDD_OK)
        abort();
}

/* Consecutive values of one stream. Each set of parameters makes the whole draws of its values. */
static void make_chunk(reference *self, uint64_t stream, uint64_t index, size_t count,
                       uint64_t position)
{
    static uint32_t words[4 * (CHUNK_VALUES + 1)], chosen[4 * CHUNK_VALUES], places[CHUNK_VALUES];
    const test_case *wanted = self->wanted;
    const rd_plan *any = &self->samplers[0].wide;
    if (rd_plan_is_joint(any)) {
        (is(any, "permutation") ? make_places : make_alone)(self, stream, index, count);
        store(self, &self->samplers[0], 0, count, position);
        return;
    }
    const size_t w = any->words_per_draw, k = any->values_per_draw, skip = index % k;
    const size_t draws = howmany(skip + count, k);
    engine_words(any, stream, wanted->request.origin + index / k * w, draws * w, words);
    if (!wanted->plan.per_value) {
        sample(self, &self->samplers[0], words, draws);
        store(self, &self->samplers[0], skip, count, position);
        return;
    }
    for (size_t set = 0; set < wanted->set_count; set++) {
        size_t found = 0;
        for (uint32_t i = 0; i < count; i++) {
            places[found] = i;
            found += wanted->set_of[position + i] == set;
        }
        for (size_t i = 0; i < found; i++)
            memcpy(chosen + i * w, words + (skip + places[i]) / k * w, w * sizeof *words);
        if (found)
            sample(self, &self->samplers[set], chosen, found);
        for (size_t i = 0; i < found; i++)
            store(self, &self->samplers[set], i * k + (skip + places[i]) % k, 1,
                  position + places[i]);
    }
}

/* Rows here run along the last axis alone. */
static void make_rows(reference *self)
{
    const randd_request *request = &self->wanted->request;
    const randd_axis line = {request->count, 0, request->count};
    const randd_axis *box = request->axes ? request->box : &line;
    const size_t last = request->axes ? request->axes - 1 : 0;
    const uint64_t length = box[last].stop - box[last].start;
    for (uint64_t row = 0; row < self->wanted->plan.total / length; row++) {
        uint64_t index = request->offset + box[last].start, rest = row, stride = box[last].length;
        for (size_t i = last; i-- > 0;) {
            index += (box[i].start + rest % (box[i].stop - box[i].start)) * stride;
            rest /= box[i].stop - box[i].start;
            stride *= box[i].length;
        }
        uint64_t stream =
            request->stream + (request->stream_ids ? request->stream_ids[rest] : rest);
        for (uint64_t done = 0; done < length; done += CHUNK_VALUES)
            make_chunk(self, stream, index + done, MIN(length - done, CHUNK_VALUES),
                       row * length + done);
    }
}

bool reference_values(const test_case *wanted, rd_isa isa, unsigned char *out)
{
    static reference self;
    self.wanted = wanted;
    self.isa = isa;
    self.out = out;
    self.fits = true;
    size_t sets = wanted->plan.per_value ? wanted->set_count : 1;
    for (size_t set = 0; set < sets; set++)
        open_sampler(&self.samplers[set], wanted,
                     wanted->plan.per_value ? wanted->sets[set] : wanted->request.params);
    const rd_plan *any = &self.samplers[0].wide;
    self.values = malloc((MIN(wanted->plan.total, CHUNK_VALUES) + 1) * any->values_per_draw *
                         any->value_bytes);
    if (!self.values)
        abort();
    make_rows(&self);
    free(self.values);
    for (size_t set = 0; set < sets; set++)
        rd_plan_release(&self.samplers[set].wide);
    return self.fits;
}
