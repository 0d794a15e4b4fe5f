/* A sampler's kernel maps quads to their values, with no notion of rows or offsets. Where a
 * rectangle is plain enough it makes its own Philox words and writes straight to the destination.
 * Otherwise a kernel before it stores the words, or one after it trims the values. */
#include "gpu/launch.h"

#include "core/rectangle.h"
#include "gpu/check.h"
#include "gpu/kernels.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    SCRATCH_BYTES = 8 << 20, /* of each kind; all stay in L2 */
    MAX_LANES = 1 << 30
};

#define RD_DISTRIBUTION(name, kind) extern const rd_gpu_kernels rd_##name##_kernels;
#include "core/catalogue.def"
#undef RD_DISTRIBUTION

static const rd_gpu_kernels *const all_kernels[] = {
#define RD_DISTRIBUTION(name, kind) &rd_##name##_kernels,
#include "core/catalogue.def"
#undef RD_DISTRIBUTION
};

typedef struct {
    rd_quad words[SCRATCH_BYTES / sizeof(rd_quad)];
    unsigned char values[SCRATCH_BYTES];
    double raw[SCRATCH_BYTES / sizeof(double)]; /* the folds follow the components */
} device_scratch;

struct rd_launcher {
    device_scratch *scratch;
    void *jumps[RD_ENGINE_COUNT]; /* of the serial engines */
    void *table;
    size_t table_capacity;
    uint64_t table_serial;
};

/* One rd_launch. */
typedef struct {
    const rd_launcher *launcher;
    const rd_plan *plan;
    const rd_variant *variant;
    rd_gpu_sampler kernels;
    cudaStream_t stream;
    void *constants;
    rd_error *error;
} job;

static randd_status upload(cudaStream_t stream, void *to, const void *table, size_t bytes,
                           rd_error *error)
{
    return rd_cuda_check(cudaMemcpyAsync(to, table, bytes, cudaMemcpyHostToDevice, stream),
                         "uploading a table", error);
}

static randd_status fill_memory(rd_launcher *launcher, cudaStream_t stream, rd_error *error)
{
    if (rd_cuda_check(cudaMalloc((void **)&launcher->scratch, sizeof *launcher->scratch),
                      "allocating working memory", error) != RANDD_OK)
        return error->status;
    for (int id = 0; id < RD_ENGINE_COUNT; id++) {
        const rd_serial_engine *serial = rd_engines[id].serial;
        if (serial && (rd_cuda_check(cudaMalloc(&launcher->jumps[id], serial->jump_bytes),
                                     "allocating working memory", error) != RANDD_OK ||
                       upload(stream, launcher->jumps[id], serial->jumps(), serial->jump_bytes,
                              error) != RANDD_OK))
            return error->status;
    }
    return RANDD_OK;
}

randd_status rd_launcher_open(cudaStream_t stream, rd_launcher **launcher, rd_error *error)
{
    rd_launcher *made = calloc(1, sizeof *made);
    if (!made)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    if (fill_memory(made, stream, error) != RANDD_OK) {
        rd_launcher_close(made);
        return error->status;
    }
    *launcher = made;
    return RANDD_OK;
}

void rd_launcher_close(rd_launcher *launcher)
{
    if (!launcher)
        return;
    /* These fail only once the context is lost, and the memory with it. */
    (void)cudaFree(launcher->table);
    for (int id = 0; id < RD_ENGINE_COUNT; id++)
        (void)cudaFree(launcher->jumps[id]);
    (void)cudaFree(launcher->scratch);
    free(launcher);
}

static randd_status upload_table(rd_launcher *launcher, const rd_plan *plan, uint64_t serial,
                                 cudaStream_t stream, rd_error *error)
{
    if (launcher->table_serial == serial)
        return RANDD_OK;
    launcher->table_serial = 0;
    if (plan->choice.table_bytes > launcher->table_capacity) {
        void *old = launcher->table;
        launcher->table = NULL;
        launcher->table_capacity = 0;
        if (rd_cuda_check(cudaFree(old), "freeing a table", error) != RANDD_OK ||
            rd_cuda_check(cudaMalloc(&launcher->table, plan->choice.table_bytes),
                          "allocating a table", error) != RANDD_OK)
            return error->status;
        launcher->table_capacity = plan->choice.table_bytes;
    }
    if (upload(stream, launcher->table, plan->table, plan->choice.table_bytes, error) != RANDD_OK)
        return error->status;
    launcher->table_serial = serial;
    return RANDD_OK;
}

static randd_status queue(const job *work, const void *kernel, uint64_t threads, void **arguments)
{
    dim3 grid = {(unsigned)howmany(threads, RD_BLOCK_THREADS), 1, 1};
    dim3 block = {RD_BLOCK_THREADS, 1, 1};
    return rd_cuda_check(cudaLaunchKernel(kernel, grid, block, arguments, 0, work->stream),
                         "launching a kernel", work->error);
}

static randd_status queue_words(const job *work, rd_rectangle rectangle)
{
    const rd_gpu_helpers *kernels = &rd_gpu_helper_kernels;
    uint64_t seed = work->plan->seed;
    rd_quad_rows rows = {work->launcher->scratch->words, (uint32_t)rectangle.rows,
                         (uint32_t)rectangle.quads};
    const rd_engine *engine = work->plan->engine;
    if (engine->id == RD_PHILOX)
        return queue(work, kernels->philox_words, rectangle.rows * rectangle.quads,
                     (void *[]){&rows, &seed, &rectangle.stream, &rectangle.word});
    uint64_t runs = rectangle.rows * howmany(rectangle.quads, RD_SERIAL_QUADS_PER_THREAD);
    rd_serial_position start;
    engine->serial->seek(&start.state, seed, rectangle.stream, rectangle.word);
    void *jumps = work->launcher->jumps[engine->id];
    return queue(work, kernels->serial_words(engine->id), runs,
                 (void *[]){&rows, &start.state, &jumps});
}

static randd_status queue_vectors(const job *work, rd_quad_source source, void *out)
{
    const rd_gpu_sampler *sampler = &work->kernels;
    uint64_t lanes = source.lanes, dims = work->plan->dims;
    double *raw = work->launcher->scratch->raw;
    rd_vector_work vectors = {raw, (rd_fold *)(raw + lanes * dims), source.lanes, work->plan->dims};
    uint64_t groups = howmany(dims, work->variant->elements);
    if (queue(work, sampler->sample, lanes * groups,
              (void *[]){work->constants, &source, &vectors}) != RANDD_OK ||
        queue(work, sampler->fold, lanes, (void *[]){work->constants, &vectors}) != RANDD_OK)
        return work->error->status;
    return queue(work, sampler->finish, lanes * dims, (void *[]){work->constants, &vectors, &out});
}

static randd_status queue_sampler(const job *work, rd_quad_source source, void *out)
{
    if (work->variant->kind == RD_VECTOR)
        return queue_vectors(work, source, out);
    uint64_t per_thread = work->variant->kind == RD_DIRECT ? RD_DIRECT_QUADS_PER_THREAD
                                                           : RD_REJECTING_QUADS_PER_THREAD;
    return queue(work, work->kernels.sample, howmany(source.lanes, per_thread),
                 (void *[]){work->constants, &source, &out});
}

static size_t quad_bytes(const rd_plan *plan)
{
    return rd_plan_values_per_quad(plan) * plan->value_bytes;
}

static randd_status queue_trim(const job *work, const rd_rectangle *rectangle, void *out)
{
    size_t value_bytes = work->plan->value_bytes;
    const void *from = work->launcher->scratch->values + rectangle->skip * value_bytes;
    uint32_t row_units = (uint32_t)(rectangle->values * value_bytes / 4);
    uint32_t units = (uint32_t)rectangle->rows * row_units;
    uint32_t pitch_units = (uint32_t)(rectangle->quads * quad_bytes(work->plan) / 4);
    return queue(work, rd_gpu_helper_kernels.copy_rows, units,
                 (void *[]){&out, &from, &units, &row_units, &pitch_units});
}

static bool makes_own_words(const job *work, const rd_rectangle *rectangle)
{
    return work->plan->engine->id == RD_PHILOX && rectangle->rows == 1 && rectangle->word % 4 == 0;
}

/* Scattered stores are slow over PCIe, so only kernels whose warps write whole runs go straight. */
static bool writes_straight(const job *work, const rd_rectangle *rectangle, const void *out)
{
    rd_variant_kind kind = work->variant->kind;
    bool in_runs = kind == RD_REJECTING || (kind == RD_DIRECT && 16 % quad_bytes(work->plan) == 0);
    return in_runs && rd_rectangle_is_whole(work->plan, rectangle) && (uintptr_t)out % 16 == 0;
}

static rd_rectangle choose_rectangle(const job *work, uint64_t first, uint64_t count,
                                     const void *out)
{
    const rd_plan *plan = work->plan;
    size_t lane_bytes = work->variant->kind == RD_VECTOR
                            ? plan->dims * sizeof(double) + sizeof(rd_fold)
                            : quad_bytes(plan);
    uint64_t fitting =
        SCRATCH_BYTES / (lane_bytes > sizeof(rd_quad) ? lane_bytes : sizeof(rd_quad));
    rd_rectangle staged = rd_rectangle_at(plan, first, count, fitting);
    if (staged.quads < fitting)
        return staged;
    /* A long row may need no scratch at all, except for its last, partial quad. */
    rd_rectangle row = rd_rectangle_at(plan, first, count, MAX_LANES);
    uint64_t per_quad = rd_plan_values_per_quad(plan);
    row = rd_rectangle_at(plan, first,
                          row.values >= per_quad ? row.values / per_quad * per_quad : 1, MAX_LANES);
    return makes_own_words(work, &row) && writes_straight(work, &row, out) ? row : staged;
}

static randd_status queue_rectangle(const job *work, const rd_rectangle *rectangle, void *out)
{
    device_scratch *scratch = work->launcher->scratch;
    rd_quad_source source = {
        .counter = rd_philox_counter(rectangle->stream, rectangle->word / 4),
        .key0 = (uint32_t)work->plan->seed,
        .key1 = (uint32_t)(work->plan->seed >> 32),
        .lanes = (uint32_t)(rectangle->rows * rectangle->quads),
    };
    if (!makes_own_words(work, rectangle)) {
        source.stored = scratch->words;
        if (queue_words(work, *rectangle) != RANDD_OK)
            return work->error->status;
    }
    if (writes_straight(work, rectangle, out))
        return queue_sampler(work, source, out);
    if (queue_sampler(work, source, scratch->values) != RANDD_OK)
        return work->error->status;
    return queue_trim(work, rectangle, out);
}

randd_status rd_launch(rd_launcher *launcher, const rd_plan *plan, uint64_t plan_serial,
                       rd_range range, void *destination, cudaStream_t stream, rd_error *error)
{
    rd_constants constants = plan->constants;
    if (plan->choice.table_bytes) {
        if (upload_table(launcher, plan, plan_serial, stream, error) != RANDD_OK)
            return error->status;
        constants.table = launcher->table;
    }
    rd_gpu_sampler kernels =
        all_kernels[plan->catalogue_index]->find(plan->choice.variant, rd_width_of(plan->dtype));
    job work = {launcher, plan, rd_plan_variant(plan), kernels, stream, &constants, error};
    for (unsigned char *next = destination; range.count;) {
        rd_rectangle rectangle = choose_rectangle(&work, range.first, range.count, next);
        if (queue_rectangle(&work, &rectangle, next) != RANDD_OK)
            return error->status;
        uint64_t done = rectangle.rows * rectangle.values;
        range.first += done;
        range.count -= done;
        next += done * plan->value_bytes;
    }
    return RANDD_OK;
}
