/* A tile's memory, and its attempts and retries. */
#include "core/cpu/tile.h"

#include <stdalign.h>
#include <string.h>
#include <sys/param.h>

enum {
    SCAN_LANES = 8,
    VECTOR_TILE_ELEMENTS = 32768 /* so that raw components stay in L2 */
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are written in memory order");

#ifdef __x86_64__
#define FOR_EACH_ISA(prefix) prefix##_portable, prefix##_avx2, prefix##_avx512
#else
#define FOR_EACH_ISA(prefix) prefix##_portable
#endif

#define RD_DISTRIBUTION(name, kind) extern const rd_cpu_loops FOR_EACH_ISA(rd_##name##_loops);
#include "core/catalogue.def"
#undef RD_DISTRIBUTION

static const rd_cpu_loops *const all_loops[][RD_ISA_COUNT] = {
#define RD_DISTRIBUTION(name, kind) {FOR_EACH_ISA(&rd_##name##_loops)},
#include "core/catalogue.def"
#undef RD_DISTRIBUTION
};

void rd_cpu_kernels_init(rd_cpu_kernels *kernels, const rd_plan *plan, rd_isa isa)
{
    static const rd_cpu_philox *const philox[RD_ISA_COUNT] = {FOR_EACH_ISA(&rd_philox)};
    static const rd_cpu_steps *const steps[RD_ISA_COUNT] = {FOR_EACH_ISA(&rd_steps)};
    static const size_t step_lanes[RD_ISA_COUNT] = {FOR_EACH_ISA(RD_STEP)};
    static const rd_cpu_loops *const sobol[RD_ISA_COUNT] = {FOR_EACH_ISA(&rd_sobol_loops)};
    kernels->plan = plan;
    kernels->variant = rd_plan_variant(plan);
    kernels->loops = plan->engine->quasi ? sobol[isa] : all_loops[plan->catalogue_index][isa];
    kernels->sampler = &kernels->loops->samplers[plan->choice.variant][rd_width_of(plan->dtype)];
    kernels->philox = philox[isa];
    kernels->lane_bytes = rd_quad_bytes(*kernels->variant, rd_dtype_sampled(plan->dtype));
    kernels->steps = steps[isa];
    kernels->step = step_lanes[isa];
}

void rd_cpu_store_fallback(const rd_cpu_kernels *kernels, void *out)
{
    const rd_plan *plan = kernels->plan;
    rd_result result = kernels->loops->fallback(&plan->constants, plan->choice.variant);
    rd_store(rd_attempt_dtype(*kernels->variant, rd_dtype_sampled(plan->dtype)), result,
             kernels->variant->elements, out);
}

static size_t capacity(uint64_t quads, size_t raw_dims)
{
    size_t limit = RD_TILE_LANES;
    if (raw_dims > VECTOR_TILE_ELEMENTS / RD_TILE_LANES)
        limit = VECTOR_TILE_ELEMENTS / raw_dims + 1;
    return rd_round_up(quads < limit ? quads : limit, RD_FOLD_LANES);
}

static size_t plane_count(const rd_plan *plan, const rd_variant *variant)
{
    if (variant->kind != RD_DIRECT || variant->words > 4)
        return 4 + variant->words;
    return plan->origin % 4 ? 8 : 4;
}

unsigned char *rd_tile_memory_of(size_t bytes, void *scratch, size_t scratch_bytes,
                                 void **allocation)
{
    *allocation = NULL;
    if (bytes <= scratch_bytes)
        return scratch;
    /* aligned_alloc is several times slower. */
    unsigned char *memory = *allocation = malloc(bytes + RD_LINE_BYTES - 1);
    return memory ? memory + -(uintptr_t)memory % RD_LINE_BYTES : NULL;
}

randd_status rd_tile_open(rd_tile *tile, const rd_plan *plan, rd_isa isa, uint64_t quads,
                          void *scratch, size_t scratch_bytes, rd_error *error)
{
    rd_cpu_kernels_init(&tile->kernels, plan, isa);
    const rd_variant *variant = tile->kernels.variant;
    size_t raw_dims = variant->kind == RD_VECTOR ? plan->dims : 0;
    size_t lanes = capacity(quads, raw_dims), results = lanes * tile->kernels.lane_bytes;
    size_t values = lanes * plane_count(plan, variant) * sizeof(uint32_t);
    size_t retries = values + results;
    size_t raw = retries + (variant->kind == RD_DIRECT ? 0 : results);
    size_t wide = raw + lanes * raw_dims * sizeof(double);
    size_t bytes = wide + (rd_dtype_is_narrow(plan->dtype) ? lanes * raw_dims * sizeof(float) : 0);
    unsigned char *memory = rd_tile_memory_of(bytes, scratch, scratch_bytes, &tile->allocation);
    if (!memory)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    tile->wide = memory + wide;
    tile->planes = (rd_planes){(uint32_t *)memory, lanes};
    tile->values = memory + values;
    tile->retries = memory + retries;
    tile->raw = (double *)(memory + raw);
    return RANDD_OK;
}

static inline void run_attempt(const rd_tile *tile, rd_planes draws, uint32_t group,
                               uint32_t attempt, size_t lanes, void *out, uint32_t *rejected)
{
    const rd_cpu_kernels *kernels = &tile->kernels;
    rd_planes words = rd_attempt_words(kernels->philox, *kernels->variant, tile->planes, draws,
                                       group, attempt, lanes);
    kernels->sampler->run(&kernels->plan->constants, group, words.words, words.pitch, lanes, out,
                          rejected);
}

/* Most samplers reject few lanes, so it looks at several at a time. */
size_t rd_list_lanes(const uint32_t *flags, size_t lanes, uint16_t *list)
{
    size_t count = 0, lane = 0;
    for (; lane + SCAN_LANES <= lanes; lane += SCAN_LANES) {
        uint64_t pairs[SCAN_LANES / 2];
        memcpy(pairs, flags + lane, sizeof pairs);
        /* Each flag is 0 or 1: gather the even ones in the low half, the odd in the high. */
        uint64_t spread = pairs[0] | pairs[1] << 2 | pairs[2] << 4 | pairs[3] << 6;
        for (uint32_t bits = (uint32_t)(spread | spread >> 31) & 0xFF; bits; bits &= bits - 1)
            list[count++] = (uint16_t)(lane + (size_t)__builtin_ctz(bits));
    }
    for (; lane < lanes; lane++)
        if (flags[lane])
            list[count++] = (uint16_t)lane;
    return count;
}

static void copy_lane(unsigned char *to, const unsigned char *from, size_t bytes)
{
    /* The usual sizes, spelt out so that each is one move. */
    if (bytes == 8)
        memcpy(to, from, 8);
    else if (bytes == 16)
        memcpy(to, from, 16);
    else if (bytes == 4)
        memcpy(to, from, 4);
    else
        memcpy(to, from, bytes);
}

static void retry(const rd_tile *tile, uint32_t group, size_t lanes, uint32_t *rejected,
                  unsigned char *out)
{
    size_t bytes = tile->kernels.lane_bytes;
    const unsigned char *results = tile->retries;
    rd_planes draws = tile->planes, gathered = rd_planes_from(draws, tile->kernels.variant->words);
    uint16_t pending[RD_TILE_LANES];
    size_t count = rd_list_lanes(rejected, lanes, pending);

    for (uint32_t attempt = 1; count && attempt < RD_MAX_ATTEMPTS; attempt++) {
        for (size_t i = 0; i < count; i++)
            for (int word = 0; word < 4; word++)
                rd_plane(gathered, word)[i] = rd_plane(draws, word)[pending[i]];
        rd_tile_pad(gathered, count, tile->kernels.step);
        run_attempt(tile, gathered, group, attempt, count, tile->retries, rejected);
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            copy_lane(out + pending[i] * bytes, results + i * bytes, bytes);
            pending[kept] = pending[i];
            kept += rejected[i];
        }
        count = kept;
    }
    for (size_t i = 0; i < count; i++)
        rd_cpu_store_fallback(&tile->kernels, out + pending[i] * bytes);
}

void rd_tile_sample(const rd_tile *tile, uint32_t group, size_t lanes, void *out)
{
    alignas(RD_LINE_BYTES) uint32_t rejected[RD_TILE_LANES];
    run_attempt(tile, tile->planes, group, 0, lanes, out, rejected);
    if (tile->kernels.variant->kind != RD_DIRECT)
        retry(tile, group, lanes, rejected, out);
}

/* Fills raw with one run for each RD_FOLD_LANES vectors, laid out as finish reads it. */
static void make_components(const rd_tile *tile, uint32_t dims, size_t lanes, double *restrict raw)
{
    const double *groups = (const double *)tile->values;
    uint32_t group_size = tile->kernels.variant->elements;
    for (uint32_t i = 0; i < dims; i++) {
        if (i % group_size == 0)
            rd_tile_sample(tile, i / group_size, lanes, tile->values);
        for (size_t first = 0; first < lanes; first += RD_FOLD_LANES) {
            double *row = raw + first * dims + (size_t)i * RD_FOLD_LANES;
            const double *member = groups + first * group_size + i % group_size;
            size_t vectors = MIN(lanes - first, RD_FOLD_LANES);
            for (size_t v = 0; v < vectors; v++)
                row[v] = member[v * group_size];
            for (size_t v = vectors; v < RD_FOLD_LANES; v++)
                row[v] = row[0];
        }
    }
}

void rd_tile_sample_vectors(const rd_tile *tile, size_t lanes, unsigned char *out)
{
    const rd_cpu_kernels *kernels = &tile->kernels;
    const rd_plan *plan = kernels->plan;
    size_t value_bytes = plan->dims * rd_dtype_bytes(rd_dtype_sampled(plan->dtype));
    make_components(tile, plan->dims, lanes, tile->raw);
    for (size_t lane = 0; lane < lanes; lane += RD_FOLD_LANES)
        kernels->sampler->finish(&plan->constants, plan->dims, tile->raw + lane * plan->dims,
                                 MIN(lanes - lane, RD_FOLD_LANES), out + lane * value_bytes);
}
