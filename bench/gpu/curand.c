/* The real libcurand, as a peer and as the reference for its own engines. It is loaded and called
 * here with none of the daemon's code, so that a fault there cannot hide in both. */
#include "bench/gpu/device.h"
#include "bench/harness/daemon.h"
#include "bench/harness/failure.h"

#include <curand.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define CALL(function, ...) \
    require_success(((__typeof__(&(function)))find(#function))(__VA_ARGS__), #function)

static const curandOrdering_t orderings[] = {
    CURAND_ORDERING_PSEUDO_DYNAMIC, CURAND_ORDERING_PSEUDO_DEFAULT, CURAND_ORDERING_PSEUDO_LEGACY};
static const char *const ordering_names[RD_LENGTH(orderings) + 1] = {
    "dynamic ordering", "default ordering", "legacy ordering"};

static const curandRngType_t types[RD_ENGINE_COUNT] = {
    [RD_CURAND_DEFAULT] = CURAND_RNG_PSEUDO_DEFAULT,
    [RD_CURAND_XORWOW] = CURAND_RNG_PSEUDO_XORWOW,
    [RD_CURAND_MRG32K3A] = CURAND_RNG_PSEUDO_MRG32K3A,
    [RD_CURAND_MTGP32] = CURAND_RNG_PSEUDO_MTGP32,
    [RD_CURAND_MT19937] = CURAND_RNG_PSEUDO_MT19937,
    [RD_CURAND_PHILOX] = CURAND_RNG_PSEUDO_PHILOX4_32_10,
    [RD_CURAND_SOBOL32] = CURAND_RNG_QUASI_SOBOL32,
    [RD_CURAND_SOBOL64] = CURAND_RNG_QUASI_SOBOL64,
    [RD_CURAND_SCRAMBLED_SOBOL32] = CURAND_RNG_QUASI_SCRAMBLED_SOBOL32,
    [RD_CURAND_SCRAMBLED_SOBOL64] = CURAND_RNG_QUASI_SCRAMBLED_SOBOL64};

typedef void (*any_function)(void);

typedef struct philox_call {
    rd_curand_peer call;
    uint64_t bytes;
    unsigned ordering;
} philox_call;

typedef struct sobol_call {
    curandGenerator_t generator;
    unsigned dims;
    uint64_t bytes;
} sobol_call;

static void *load_libcurand(void)
{
    static void *handle;
    const char *const places[] = {getenv("RANDD_CURAND_LIBRARY"), "libcurand.so.10",
                                  RD_BENCH_CURAND_PATH, "/usr/local/cuda/lib64/libcurand.so.10"};
    for (size_t i = 0; i < RD_LENGTH(places) && !handle; i++)
        if (places[i] && *places[i])
            handle = dlopen(places[i], RTLD_NOW);
    return handle;
}

const char *rd_curand_missing(void)
{
    return load_libcurand() ? NULL : "no libcurand";
}

static any_function find(const char *name)
{
    void *symbol = load_libcurand() ? dlsym(load_libcurand(), name) : NULL;
    if (!symbol)
        rd_fail_row("cannot load %s from libcurand", name);
    any_function function;
    memcpy(&function, &symbol, sizeof function);
    return function;
}

static void require_success(curandStatus_t status, const char *function)
{
    if (status != CURAND_STATUS_SUCCESS)
        rd_fail_row("%s gave status %d", function, (int)status);
}

static curandGenerator_t make_generator(rd_engine_id engine, bool on_gpu)
{
    curandGenerator_t generator = NULL;
    if (on_gpu) {
        CALL(curandCreateGenerator, &generator, types[engine]);
        CALL(curandSetStream, generator, rd_gpu_stream());
    } else {
        CALL(curandCreateGeneratorHost, &generator, types[engine]);
    }
    if (rd_engines[engine].seeded)
        CALL(curandSetPseudoRandomGeneratorSeed, generator, RD_BENCH_SEED);
    return generator;
}

/* Gives count words of each dimension in turn, in host memory that the caller frees. */
static uint32_t *generate_once(const rd_plan *plan, uint64_t count)
{
    bool on_gpu = rd_shared_daemon()->has_gpu;
    size_t words = count * plan->dims;
    uint32_t *host = rd_allocate(words * sizeof *host);
    void *out = on_gpu ? rd_gpu_scratch(words * sizeof *host) : host;
    curandGenerator_t generator = make_generator(plan->engine->id, on_gpu);
    if (plan->dims > 1)
        CALL(curandSetQuasiRandomGeneratorDimensions, generator, plan->dims);
    if (plan->dtype == RD_I64)
        CALL(curandGeneratePoisson, generator, out, words, plan->arguments[0].real);
    else if (plan->dtype == RD_F32)
        CALL(curandGenerateNormal, generator, out, words, 0, 1);
    else
        rd_fail_row("no cuRAND reference in %s", rd_dtype_name(plan->dtype));
    if (on_gpu)
        rd_gpu_copy_to_host(host, out, words * sizeof *host);
    CALL(curandDestroyGenerator, generator);
    return host;
}

rd_checksum rd_curand_checksum(const rd_work *work, uint64_t count)
{
    rd_plan plan;
    rd_work_plan(work, (rd_extent){1, count}, &plan);
    uint64_t even_count = count + count % 2;
    uint32_t *words = generate_once(&plan, even_count);
    /* A Poisson count's upper word stays 0. */
    size_t value_words = plan.value_bytes / sizeof *words;
    uint32_t *values = rd_allocate(count * plan.value_bytes);
    for (uint32_t dimension = 0; dimension < plan.dims; dimension++)
        for (uint64_t i = 0; i < count; i++)
            values[i * value_words + dimension] = words[dimension * even_count + i];
    rd_checksum checksum = {0};
    rd_checksum_add(&checksum, values, count * plan.value_bytes, 0);
    free(values);
    free(words);
    rd_plan_release(&plan);
    return checksum;
}

static curandGenerator_t philox(unsigned ordering)
{
    static curandGenerator_t generators[RD_LENGTH(orderings)];
    if (!generators[ordering]) {
        generators[ordering] = make_generator(RD_CURAND_PHILOX, true);
        CALL(curandSetGeneratorOrdering, generators[ordering], orderings[ordering]);
    }
    return generators[ordering];
}

static void enqueue(void *self, void *out)
{
    const philox_call *job = self;
    curandGenerator_t generator = philox(job->ordering);
    if (job->call == RD_CURAND_UNIFORM_F32)
        CALL(curandGenerateUniform, generator, out, job->bytes / sizeof(float));
    else if (job->call == RD_CURAND_NORMAL_F32)
        CALL(curandGenerateNormal, generator, out, job->bytes / sizeof(float), 0, 1);
    else
        CALL(curandGenerateNormalDouble, generator, out, job->bytes / sizeof(double), 0, 1);
}

void rd_curand_enqueue_uniform(void *out, size_t bytes)
{
    enqueue(&(philox_call){.call = RD_CURAND_UNIFORM_F32, .bytes = bytes}, out);
}

static rd_trial run_philox(void *self, uint64_t count, unsigned variant)
{
    philox_call *job = self;
    job->ordering = variant;
    return rd_time_on_gpu(enqueue, job, job->bytes, count);
}

rd_side rd_curand_side(const rd_row *row, rd_curand_peer call)
{
    static philox_call job;
    job = (philox_call){.call = call, .bytes = row->bytes};
    return (rd_side){.run = run_philox,
                     .self = &job,
                     .variants = ordering_names,
                     .missing = rd_curand_missing()};
}

static void enqueue_sobol(void *self, void *out)
{
    const sobol_call *job = self;
    CALL(curandGenerateNormalDouble, job->generator, out, job->bytes / sizeof(double), 0, 1);
}

static rd_trial run_sobol(void *self, uint64_t count, unsigned variant)
{
    (void)variant;
    sobol_call *job = self;
    if (!job->generator) {
        job->generator = make_generator(RD_CURAND_SCRAMBLED_SOBOL64, true);
        CALL(curandSetQuasiRandomGeneratorDimensions, job->generator, job->dims);
    }
    return rd_time_on_gpu(enqueue_sobol, job, job->bytes, count);
}

rd_side rd_curand_sobol_side(const rd_row *row)
{
    static sobol_call job;
    rd_work work;
    rd_work_parse(&work, row->work);
    job = (sobol_call){.dims = (unsigned)(work.value_bytes / sizeof(double)), .bytes = row->bytes};
    return (rd_side){.run = run_sobol, .self = &job, .missing = rd_curand_missing()};
}
