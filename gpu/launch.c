/* A rectangle takes one kernel, which makes its own words and writes straight to the destination.
 * Only vectors that are too long for a tile go through scratch memory. */
#include "gpu/launch.h"

#include "core/rectangle.h"
#include "gpu/check.h"
#include "gpu/kernels.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    SCRATCH_BYTES = 8 << 20, /* of each kind; all stay in L2 */
    SCRATCH_DRAWS = 1 << 16,
    MAX_LANES = 1 << 30,
    MAX_GRID_ROWS = 65535,
    MIN_PLAIN_QUADS = 1 << 14, /* in each of several rows, or its last block would count */
    MIN_SPLIT_QUADS = 1 << 19  /* in a row, to pay for another launch */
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
    rd_gpu_jumps jumps;
    rd_quad draws[SCRATCH_DRAWS];
    unsigned char values[SCRATCH_BYTES];
    double raw[SCRATCH_BYTES / sizeof(double)]; /* the folds follow the components */
} device_memory;

struct rd_launcher {
    device_memory *memory;
    uint32_t multiprocessors;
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

static randd_status upload_jumps(rd_launcher *launcher, cudaStream_t stream, rd_error *error)
{
    rd_gpu_jumps *jumps = malloc(sizeof *jumps);
    if (!jumps)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    rd_gpu_jumps_fill(jumps);
    /* Pageable memory has been read by the time that the call returns. */
    randd_status status = upload(stream, &launcher->memory->jumps, jumps, sizeof *jumps, error);
    free(jumps);
    return status;
}

static randd_status prepare(rd_launcher *launcher, cudaStream_t stream, rd_error *error)
{
    int device = 0, multiprocessors = 0;
    if (rd_cuda_check(cudaGetDevice(&device), "finding the device", error) != RANDD_OK ||
        rd_cuda_check(
            cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device),
            "describing the device", error) != RANDD_OK ||
        rd_cuda_check(cudaMalloc((void **)&launcher->memory, sizeof *launcher->memory),
                      "allocating working memory", error) != RANDD_OK)
        return error->status;
    launcher->multiprocessors = (uint32_t)multiprocessors;
    return upload_jumps(launcher, stream, error);
}

randd_status rd_launcher_open(cudaStream_t stream, rd_launcher **launcher, rd_error *error)
{
    rd_launcher *made = calloc(1, sizeof *made);
    if (!made)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    if (prepare(made, stream, error) != RANDD_OK) {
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
    (void)cudaFree(launcher->memory);
    free(launcher);
}

bool rd_launcher_has_table(const rd_launcher *launcher, uint64_t plan_serial)
{
    return launcher->table_serial == plan_serial;
}

static randd_status upload_table(rd_launcher *launcher, const rd_plan *plan, uint64_t serial,
                                 cudaStream_t stream, rd_error *error)
{
    if (rd_launcher_has_table(launcher, serial))
        return RANDD_OK;
    launcher->table_serial = 0;
    if (plan->choice.table_bytes > launcher->table_capacity) {
        void *old = launcher->table;
        launcher->table = NULL;
        launcher->table_capacity = 0;
        /* cudaFree would wait for every stream of the device. */
        if ((old &&
             rd_cuda_check(cudaFreeAsync(old, stream), "freeing a table", error) != RANDD_OK) ||
            rd_cuda_check(cudaMallocAsync(&launcher->table, plan->choice.table_bytes, stream),
                          "allocating a table", error) != RANDD_OK)
            return error->status;
        launcher->table_capacity = plan->choice.table_bytes;
    }
    if (upload(stream, launcher->table, plan->table, plan->choice.table_bytes, error) != RANDD_OK)
        return error->status;
    launcher->table_serial = serial;
    return RANDD_OK;
}

static randd_status queue_grid(const job *work, const void *kernel, dim3 grid, size_t shared_bytes,
                               void **arguments)
{
    dim3 block = {RD_BLOCK_THREADS, 1, 1};
    return rd_cuda_check(
        cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, work->stream),
        "launching a kernel", work->error);
}

static randd_status queue(const job *work, const void *kernel, uint64_t threads, void **arguments)
{
    dim3 grid = {(unsigned)howmany(threads, RD_BLOCK_THREADS), 1, 1};
    return queue_grid(work, kernel, grid, 0, arguments);
}

static rd_sampler_id sampler_id_of(const rd_plan *plan)
{
    return (rd_sampler_id){plan->choice.variant, rd_width_of(plan->dtype)};
}

/* With no constants, the kernel is store_words. */
static randd_status queue_tiles(const job *work, const void *kernel, void *constants,
                                const rd_rectangle *rectangle, rd_lane_shape shape, void *out)
{
    const rd_engine *engine = work->plan->engine;
    rd_word_source source = {.engine = engine->id,
                             .seed = work->plan->seed,
                             .stream = rectangle->stream,
                             .word = rectangle->word,
                             .jumps = &work->launcher->memory->jumps};
    if (engine->serial)
        engine->serial->seek(&source.state, source.seed, source.stream, source.word);
    rd_tiling tiling = rd_tiling_of(rectangle, shape, engine, out, work->launcher->multiprocessors);
    rd_sampler_id id = sampler_id_of(work->plan);
    void *arguments[] = {constants, &id, &source, &tiling, &out};
    return queue_grid(work, kernel, (dim3){howmany(tiling.warps, RD_BLOCK_WARPS), 1, 1},
                      (size_t)RD_BLOCK_WARPS * tiling.warp_bytes,
                      constants ? arguments : arguments + 2);
}

static rd_plain_rows plain_rows_of(const job *work, const rd_rectangle *rectangle)
{
    return (rd_plain_rows){work->plan->seed, rectangle->stream, rectangle->word / 4,
                           (uint32_t)rectangle->quads};
}

static randd_status queue_plain_rows(const job *work, const rd_rectangle *rectangle, void *out)
{
    rd_plain_rows rows = plain_rows_of(work, rectangle);
    dim3 grid = {howmany(rows.quads, RD_BLOCK_THREADS * RD_PLAIN_QUADS_PER_THREAD),
                 (unsigned)rectangle->rows, 1};
    return queue_grid(work, work->kernels.plain, grid, 0, (void *[]){work->constants, &rows, &out});
}

static uint64_t vectors_in_scratch(const rd_plan *plan)
{
    return SCRATCH_BYTES / (plan->dims * sizeof(double) + sizeof(rd_fold));
}

/* Scattered stores are slow over PCIe, so the elements are finished in scratch memory. */
static randd_status queue_vector_batch(const job *work, rd_vector_work batch, void *out)
{
    const rd_gpu_sampler *kernels = &work->kernels;
    uint64_t lanes = batch.lanes, groups = howmany(batch.dims, work->variant->elements);
    void *values = work->launcher->memory->values;
    batch.raw = work->launcher->memory->raw;
    batch.first_folds = (rd_fold *)(batch.raw + lanes * batch.dims);
    void *arguments[] = {work->constants, &batch, &values};
    if (queue(work, kernels->components, lanes * groups, arguments) != RANDD_OK ||
        queue(work, kernels->fold, lanes, arguments) != RANDD_OK ||
        queue(work, kernels->finish, lanes * batch.dims, arguments) != RANDD_OK)
        return work->error->status;
    uint32_t units = (uint32_t)(lanes * work->plan->value_bytes / 4);
    return queue(work, rd_gpu_helper_kernels.copy, units, (void *[]){&out, &values, &units});
}

static bool has_plain_words(const job *work, const rd_rectangle *rectangle)
{
    return work->plan->engine->id == RD_PHILOX && rectangle->word % 4 == 0;
}

static randd_status queue_long_vectors(const job *work, const rd_rectangle *rectangle,
                                       unsigned char *out)
{
    rd_quad *draws = work->launcher->memory->draws;
    rd_lane_shape words = {{.kind = RD_DIRECT}, 1, 1, sizeof *draws};
    bool stored = rectangle->rows > 1 || !has_plain_words(work, rectangle);
    if (stored && queue_tiles(work, rd_gpu_helper_kernels.store_words, NULL, rectangle, words,
                              draws) != RANDD_OK)
        return work->error->status;
    uint64_t lanes = rectangle->rows * rectangle->quads, most = vectors_in_scratch(work->plan);
    for (uint64_t done = 0; done < lanes; done += most) {
        rd_vector_work batch = {.draws = stored ? draws + done : NULL,
                                .row = plain_rows_of(work, rectangle),
                                .lanes = (uint32_t)MIN(most, lanes - done),
                                .dims = work->plan->dims};
        batch.row.block += done;
        if (queue_vector_batch(work, batch, out + done * work->plan->value_bytes) != RANDD_OK)
            return work->error->status;
    }
    return RANDD_OK;
}

static bool has_long_vectors(const job *work)
{
    return work->plan->dims > RD_MAX_TILED_DIMS;
}

static bool is_plain(const job *work, const rd_rectangle *rectangle, const void *out)
{
    const rd_plan *plan = work->plan;
    bool rows_fit = rectangle->rows == 1 ||
                    (rectangle->rows <= MAX_GRID_ROWS && rectangle->quads >= MIN_PLAIN_QUADS &&
                     rectangle->values * plan->value_bytes % 16 == 0);
    return work->kernels.plain && has_plain_words(work, rectangle) &&
           rd_rectangle_is_whole(plan, rectangle) && (uintptr_t)out % 16 == 0 && rows_fit;
}

static rd_rectangle choose_rectangle(const job *work, rd_range range, const void *out)
{
    const rd_plan *plan = work->plan;
    if (has_long_vectors(work))
        return rd_rectangle_at(plan, range.first, range.count,
                               SCRATCH_DRAWS - SCRATCH_DRAWS % vectors_in_scratch(plan));
    rd_rectangle all = rd_rectangle_at(plan, range.first, range.count, MAX_LANES);
    if (all.rows > 1 || all.quads < MIN_SPLIT_QUADS)
        return all;
    /* A long row may be plain except for its last, partial quad. */
    uint64_t whole = all.values - all.values % rd_plan_values_per_quad(plan);
    rd_rectangle most = rd_rectangle_at(plan, range.first, whole, MAX_LANES);
    return is_plain(work, &most, out) ? most : all;
}

static randd_status queue_rectangle(const job *work, const rd_rectangle *rectangle, void *out)
{
    const rd_plan *plan = work->plan;
    if (has_long_vectors(work))
        return queue_long_vectors(work, rectangle, out);
    if (is_plain(work, rectangle, out))
        return queue_plain_rows(work, rectangle, out);
    rd_lane_shape shape = {*work->variant, plan->dims, rd_plan_values_per_quad(plan),
                           (uint32_t)plan->value_bytes};
    return queue_tiles(work, work->kernels.tiled, work->constants, rectangle, shape, out);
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
    rd_gpu_sampler kernels = all_kernels[plan->catalogue_index]->find(sampler_id_of(plan));
    job work = {launcher, plan, rd_plan_variant(plan), kernels, stream, &constants, error};
    for (unsigned char *next = destination; range.count;) {
        rd_rectangle rectangle = choose_rectangle(&work, range, next);
        if (queue_rectangle(&work, &rectangle, next) != RANDD_OK)
            return error->status;
        uint64_t done = rectangle.rows * rectangle.values;
        range.first += done;
        range.count -= done;
        next += done * plan->value_bytes;
    }
    return RANDD_OK;
}
