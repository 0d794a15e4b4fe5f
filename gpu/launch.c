/* A sampler's kernel maps quads to their values, with no notion of rows or offsets. Where a patch
 * is plain enough it makes its own Philox words and writes straight to the destination. Otherwise a
 * kernel before it stores the words, or one after it trims the values. */
#include "daemon/backend/cuda/launch.h"

#include "core/patch.h"
#include "daemon/backend/cuda/check.h"
#include "daemon/backend/cuda/kernels.h"

#include <stdlib.h>

enum {
    SCRATCH_BYTES = 8 << 20, /* of each kind; all stay in L2 */
    MAX_LANES = 1 << 30
};

#define RD_DISTRIBUTION(name) extern const rd_cuda_sampler rd_cuda_samplers_##name[];
#include "core/catalogue.def"
#undef RD_DISTRIBUTION

static const rd_cuda_sampler *const samplers[] = {
#define RD_DISTRIBUTION(name) rd_cuda_samplers_##name,
#include "core/catalogue.def"
#undef RD_DISTRIBUTION
};

typedef struct {
    rd_quad words[SCRATCH_BYTES / sizeof(rd_quad)];
    unsigned char values[SCRATCH_BYTES];
    double raw[SCRATCH_BYTES / sizeof(double)]; /* the folds follow the components */
    rd_xorwow_jump xorwow_jumps[RD_XORWOW_JUMP_COUNT];
    rd_mrg_jump mrg_jumps[RD_MRG_JUMP_COUNT];
} device_scratch;

struct rd_launcher {
    cudaStream_t stream;
    device_scratch *scratch;
    void *table;
    size_t table_capacity;
    uint64_t table_serial;
};

/* One rd_launch. */
typedef struct {
    const rd_launcher *launcher;
    const rd_plan *plan;
    const rd_cuda_sampler *sampler;
    void *constants;
    rd_error *error;
} job;

static randd_status upload(const rd_launcher *launcher, void *to, const void *table, size_t bytes,
                           rd_error *error)
{
    return rd_cuda_check(
        cudaMemcpyAsync(to, table, bytes, cudaMemcpyHostToDevice, launcher->stream),
        "uploading a table", error);
}

randd_status rd_launcher_open(cudaStream_t stream, rd_launcher **launcher, rd_error *error)
{
    rd_launcher *made = calloc(1, sizeof *made);
    if (!made)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    made->stream = stream;
    if (rd_cuda_check(cudaMalloc((void **)&made->scratch, sizeof *made->scratch),
                      "allocating working memory", error) != RANDD_OK ||
        upload(made, made->scratch->xorwow_jumps, rd_xorwow_jumps(),
               sizeof made->scratch->xorwow_jumps, error) != RANDD_OK ||
        upload(made, made->scratch->mrg_jumps, rd_mrg_jumps(), sizeof made->scratch->mrg_jumps,
               error) != RANDD_OK) {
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
    (void)cudaFree(launcher->scratch);
    free(launcher);
}

static randd_status upload_table(rd_launcher *launcher, const rd_plan *plan, uint64_t serial,
                                 rd_error *error)
{
    if (launcher->table_serial == serial)
        return RANDD_OK;
    launcher->table_serial = 0;
    if (plan->table_bytes > launcher->table_capacity) {
        void *old = launcher->table;
        launcher->table = NULL;
        launcher->table_capacity = 0;
        if (rd_cuda_check(cudaFree(old), "freeing a table", error) != RANDD_OK ||
            rd_cuda_check(cudaMalloc(&launcher->table, plan->table_bytes), "allocating a table",
                          error) != RANDD_OK)
            return error->status;
        launcher->table_capacity = plan->table_bytes;
    }
    if (upload(launcher, launcher->table, plan->table, plan->table_bytes, error) != RANDD_OK)
        return error->status;
    launcher->table_serial = serial;
    return RANDD_OK;
}

static uint64_t divide_up(uint64_t amount, uint64_t unit)
{
    return (amount + unit - 1) / unit;
}

static randd_status queue(const job *work, const void *kernel, uint64_t threads, void **arguments)
{
    dim3 grid = {(unsigned)divide_up(threads, RD_BLOCK_THREADS), 1, 1};
    dim3 block = {RD_BLOCK_THREADS, 1, 1};
    return rd_cuda_check(
        cudaLaunchKernel(kernel, grid, block, arguments, 0, work->launcher->stream),
        "launching a kernel", work->error);
}

static randd_status queue_words(const job *work, rd_patch patch)
{
    const rd_cuda_helpers *kernels = &rd_cuda_helper_kernels;
    uint64_t seed = work->plan->seed;
    rd_quad_rows rows = {work->launcher->scratch->words, (uint32_t)patch.rows,
                         (uint32_t)patch.quads};
    if (work->plan->engine->id == RD_PHILOX)
        return queue(work, kernels->philox_words, patch.rows * patch.quads,
                     (void *[]){&rows, &seed, &patch.stream, &patch.word});
    uint64_t runs = patch.rows * divide_up(patch.quads, RD_SERIAL_QUADS_PER_THREAD);
    if (work->plan->engine->id == RD_XORWOW) {
        rd_xorwow start = rd_xorwow_at(seed, patch.stream, patch.word);
        const rd_xorwow_jump *jumps = work->launcher->scratch->xorwow_jumps;
        return queue(work, kernels->xorwow_words, runs, (void *[]){&rows, &start, &jumps});
    }
    rd_mrg start = rd_mrg_at(seed, patch.stream, patch.word);
    const rd_mrg_jump *jumps = work->launcher->scratch->mrg_jumps;
    return queue(work, kernels->mrg_words, runs, (void *[]){&rows, &start, &jumps});
}

static randd_status queue_vectors(const job *work, rd_quad_source source, void *out)
{
    const rd_cuda_sampler *sampler = work->sampler;
    uint64_t lanes = source.lanes, dims = work->plan->dims;
    double *raw = work->launcher->scratch->raw;
    rd_vector_work vectors = {raw, (rd_fold *)(raw + lanes * dims), source.lanes, work->plan->dims};
    uint64_t groups = divide_up(dims, sampler->lane_bytes / sizeof(double));
    if (queue(work, sampler->sample, lanes * groups,
              (void *[]){work->constants, &source, &vectors}) != RANDD_OK ||
        queue(work, sampler->fold, lanes, (void *[]){work->constants, &vectors}) != RANDD_OK)
        return work->error->status;
    return queue(work, sampler->finish, lanes * dims, (void *[]){work->constants, &vectors, &out});
}

static randd_status queue_sampler(const job *work, rd_quad_source source, void *out)
{
    if (work->sampler->kind == RD_VECTOR)
        return queue_vectors(work, source, out);
    uint64_t per_thread = work->sampler->kind == RD_DIRECT ? RD_DIRECT_QUADS_PER_THREAD
                                                           : RD_REJECTING_QUADS_PER_THREAD;
    return queue(work, work->sampler->sample, divide_up(source.lanes, per_thread),
                 (void *[]){work->constants, &source, &out});
}

static size_t quad_bytes(const rd_plan *plan)
{
    return rd_plan_values_per_quad(plan) * plan->value_bytes;
}

static randd_status queue_trim(const job *work, const rd_patch *patch, void *out)
{
    size_t value_bytes = work->plan->value_bytes;
    const void *from = work->launcher->scratch->values + patch->skip * value_bytes;
    uint32_t row_units = (uint32_t)(patch->values * value_bytes / 4);
    uint32_t units = (uint32_t)patch->rows * row_units;
    uint32_t pitch_units = (uint32_t)(patch->quads * quad_bytes(work->plan) / 4);
    return queue(work, rd_cuda_helper_kernels.copy_rows, units,
                 (void *[]){&out, &from, &units, &row_units, &pitch_units});
}

static bool makes_own_words(const job *work, const rd_patch *patch)
{
    return work->plan->engine->id == RD_PHILOX && patch->rows == 1 && patch->word % 4 == 0;
}

/* Scattered stores are slow over PCIe, so only kernels whose warps write whole runs go straight. */
static bool writes_straight(const job *work, const rd_patch *patch, const void *out)
{
    const rd_cuda_sampler *sampler = work->sampler;
    bool in_runs = sampler->kind == RD_REJECTING ||
                   (sampler->kind == RD_DIRECT && 16 % sampler->lane_bytes == 0);
    return in_runs && rd_patch_is_whole(work->plan, patch) && (uintptr_t)out % 16 == 0;
}

static rd_patch choose_patch(const job *work, uint64_t first, uint64_t count, const void *out)
{
    const rd_plan *plan = work->plan;
    size_t lane_bytes = work->sampler->kind == RD_VECTOR
                            ? plan->dims * sizeof(double) + sizeof(rd_fold)
                            : quad_bytes(plan);
    uint64_t fitting =
        SCRATCH_BYTES / (lane_bytes > sizeof(rd_quad) ? lane_bytes : sizeof(rd_quad));
    rd_patch staged = rd_patch_at(plan, first, count, fitting);
    if (staged.quads < fitting)
        return staged;
    /* A long row may need no scratch at all, but for its last, partial quad. */
    rd_patch row = rd_patch_at(plan, first, count, MAX_LANES);
    uint64_t per_quad = rd_plan_values_per_quad(plan);
    row = rd_patch_at(plan, first, row.values >= per_quad ? row.values / per_quad * per_quad : 1,
                      MAX_LANES);
    return makes_own_words(work, &row) && writes_straight(work, &row, out) ? row : staged;
}

static randd_status queue_patch(const job *work, const rd_patch *patch, void *out)
{
    device_scratch *scratch = work->launcher->scratch;
    rd_quad_source source = {
        .counter = rd_philox_counter(patch->stream, patch->word / 4),
        .key0 = (uint32_t)work->plan->seed,
        .key1 = (uint32_t)(work->plan->seed >> 32),
        .lanes = (uint32_t)(patch->rows * patch->quads),
    };
    if (!makes_own_words(work, patch)) {
        source.stored = scratch->words;
        if (queue_words(work, *patch) != RANDD_OK)
            return work->error->status;
    }
    if (writes_straight(work, patch, out))
        return queue_sampler(work, source, out);
    if (queue_sampler(work, source, scratch->values) != RANDD_OK)
        return work->error->status;
    return queue_trim(work, patch, out);
}

randd_status rd_launch(rd_launcher *launcher, const rd_plan *plan, uint64_t plan_serial,
                       uint64_t first, uint64_t count, void *out, rd_error *error)
{
    rd_constants constants = plan->constants;
    if (plan->table_bytes) {
        if (upload_table(launcher, plan, plan_serial, error) != RANDD_OK)
            return error->status;
        constants.table = launcher->table;
    }
    job work = {launcher, plan, &samplers[plan->catalogue_index][plan->sampler], &constants, error};
    for (unsigned char *next = out; count;) {
        rd_patch patch = choose_patch(&work, first, count, next);
        if (queue_patch(&work, &patch, next) != RANDD_OK)
            return error->status;
        uint64_t done = patch.rows * patch.values;
        first += done;
        count -= done;
        next += done * plan->value_bytes;
    }
    return RANDD_OK;
}
