/* A rectangle takes one kernel, which makes its own words and writes straight to the destination.
 */
#include "gpu/launch.h"

#include "core/rectangle.h"
#include "gpu/check.h"
#include "gpu/joint.h"
#include "gpu/needs.h"

#include <sys/param.h>

enum {
    MAX_LANES = 1 << 30,
    MAX_GRID_ROWS = 65535,
    MIN_PLAIN_QUADS = 1 << 14, /* in each of several rows, or its last block would count */
    MIN_SPLIT_QUADS = 1 << 19  /* in a row, to pay for another launch */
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
    const void *plain;
    rd_narrowing narrowing;
    bool on_host[RD_MAX_PARAMETERS]; /* of the parameters that have elements */
    uint64_t max_values;             /* of a rectangle, for its arrays to fit scratch memory */
} job;

static randd_status queue_grid(const job *work, const void *kernel, dim3 grid, size_t shared_bytes,
                               void **arguments)
{
    return rd_queue_kernel(work->stream, kernel, grid, shared_bytes, arguments, work->error);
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

static randd_status upload_ids(const job *work, rd_range positions, rd_layout *layout)
{
    if (work->launcher->resident) {
        layout->ids = work->launcher->ids;
        return RANDD_OK;
    }
    rd_range ids = rd_plan_ids_of(work->plan, positions);
    const uint64_t *first = layout->ids + (ids.first - layout->first_id);
    layout->ids = work->launcher->scratch->ids;
    layout->first_id = ids.first;
    return rd_upload(work->stream, work->launcher->scratch->ids, first, ids.count * sizeof *first,
                     work->error);
}

static randd_status find_words_of(const job *work, const rd_rectangle *rectangle,
                                  rd_range positions, rd_word_source *source)
{
    const rd_plan *plan = work->plan;
    const bool scattered = rectangle->scattered;
    *source = (rd_word_source){.engine = plan->engine->id,
                               .seed = plan->seed,
                               .stream = scattered ? plan->stream : rectangle->stream,
                               .word = scattered ? plan->origin : rectangle->word,
                               .jumps = work->launcher->jumps,
                               .scattered = scattered,
                               .quad_values_log2 = rd_plan_values_per_quad(plan) / 2,
                               .row = rectangle->row,
                               .layout = plan->layout};
    source->layout.corner += plan->offset;
    if (plan->engine->serial)
        plan->engine->serial->seek(&source->state, source->seed, source->stream, source->word);
    return scattered && plan->layout.ids ? upload_ids(work, positions, &source->layout) : RANDD_OK;
}

static randd_status find_words(const job *work, const rd_rectangle *rectangle,
                               rd_word_source *source)
{
    const rd_range rows = {rectangle->row * rectangle->values, rectangle->rows * rectangle->values};
    return find_words_of(work, rectangle, rows, source);
}

/* With no constants, the kernel is store_words. */
static randd_status queue_tiles(const job *work, const void *kernel, void *constants,
                                rd_word_source *source, const rd_rectangle *rectangle,
                                rd_lane_shape shape, void *out)
{
    rd_tiling tiling = rd_tiling_of(rectangle, shape, source->stored ? NULL : work->plan->engine,
                                    out, work->launcher->multiprocessors);
    rd_sampler_id id = sampler_id_of(work->plan);
    void *arguments[] = {constants, &id, source, &tiling, &out};
    return queue_grid(work, kernel, (dim3){howmany(tiling.warps, RD_BLOCK_WARPS), 1, 1},
                      (size_t)RD_BLOCK_WARPS * tiling.warp_bytes,
                      constants ? arguments : arguments + 2);
}

/* Makes all the rectangle's quads, row after row. */
static randd_status queue_words(const job *work, rd_word_source *source,
                                const rd_rectangle *rectangle, rd_quad *out)
{
    if (source->scattered) {
        rd_tile_size size = {(uint32_t)rectangle->rows, (uint32_t)rectangle->quads};
        return queue(work, rd_gpu_helper_kernels.seek_words,
                     rectangle->rows * howmany(rectangle->quads, RD_QUADS_PER_SEEK),
                     (void *[]){source, &size, &out});
    }
    const rd_rectangle quads = {
        .rows = rectangle->rows, .quads = rectangle->quads, .values = rectangle->quads};
    const rd_lane_shape words = {
        {.kind = RD_DIRECT}, .dims = 1, .values = 1, .value_bytes = sizeof *out};
    return queue_tiles(work, rd_gpu_helper_kernels.store_words, NULL, source, &quads, words, out);
}

static rd_plain_rows plain_rows_of(const job *work, const rd_rectangle *rectangle)
{
    const rd_plan *plan = work->plan;
    uint64_t stride = rectangle->scattered ? plan->layout.steps[0].stride : 0;
    return (rd_plain_rows){plan->seed,
                           rectangle->stream,
                           rectangle->word / 4,
                           (uint32_t)rectangle->quads,
                           !rectangle->scattered,
                           (uint32_t)(stride / rd_plan_values_per_quad(plan))};
}

static randd_status queue_plain_rows(const job *work, const rd_rectangle *rectangle, void *out)
{
    rd_plain_rows rows = plain_rows_of(work, rectangle);
    dim3 grid = {howmany(rows.quads, RD_BLOCK_THREADS * RD_PLAIN_QUADS_PER_THREAD),
                 (unsigned)rectangle->rows, 1};
    rd_ends ends = work->narrowing.ends;
    return queue_grid(work, work->plain, grid, 0, (void *[]){work->constants, &rows, &out, &ends});
}

static uint64_t vectors_in_scratch(const rd_plan *plan)
{
    return RD_SCRATCH_BYTES / (plan->dims * sizeof(double) + sizeof(rd_fold));
}

/* Scattered stores are slow over PCIe, so the elements are finished in scratch memory. */
static randd_status queue_vector_batch(const job *work, rd_vector_work batch, void *out)
{
    const rd_gpu_sampler *kernels = &work->kernels;
    uint64_t lanes = batch.lanes, groups = howmany(batch.dims, work->variant->elements);
    void *values = work->launcher->scratch->values;
    batch.raw = work->launcher->scratch->raw;
    batch.first_folds = (rd_fold *)(batch.raw + lanes * batch.dims);
    void *arguments[] = {work->constants, &batch, &values};
    if (queue(work, kernels->components, lanes * groups, arguments) != RANDD_OK ||
        queue(work, kernels->fold, lanes, arguments) != RANDD_OK ||
        queue(work, kernels->finish, lanes * batch.dims, arguments) != RANDD_OK)
        return work->error->status;
    uint32_t units = (uint32_t)(lanes * batch.dims) << rd_width_of(work->plan->dtype);
    rd_narrowing narrowing = work->narrowing;
    return queue(work, rd_gpu_helper_kernels.copy, units,
                 (void *[]){&out, &values, &units, &narrowing});
}

static bool has_plain_words(const job *work, const rd_rectangle *rectangle)
{
    return work->plan->engine->id == RD_PHILOX && rectangle->word % 4 == 0 &&
           (!rectangle->scattered || rd_rectangle_is_matrix(work->plan, rectangle));
}

static randd_status queue_long_vectors(const job *work, const rd_rectangle *rectangle,
                                       unsigned char *out)
{
    rd_quad *draws = work->launcher->scratch->draws;
    rd_word_source source;
    bool stored = rectangle->rows > 1 || !has_plain_words(work, rectangle);
    if (stored && (find_words(work, rectangle, &source) != RANDD_OK ||
                   queue_words(work, &source, rectangle, draws) != RANDD_OK))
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
    bool fills_blocks = rectangle->quads >= MIN_PLAIN_QUADS ||
                        (work->variant->kind == RD_DIRECT && !work->narrowing.bytes &&
                         rectangle->quads % RD_BLOCK_THREADS == 0);
    bool rows_fit = rectangle->rows == 1 || (rectangle->rows <= MAX_GRID_ROWS && fills_blocks &&
                                             rectangle->values * plan->value_bytes % 16 == 0);
    bool groups_fit = !work->narrowing.bytes || rectangle->values % RD_PLAIN_NARROW_VALUES == 0;
    return work->plain && has_plain_words(work, rectangle) &&
           rd_rectangle_is_whole(plan, rectangle) && (uintptr_t)out % 16 == 0 && rows_fit &&
           groups_fit;
}

static bool is_general(const job *work, const rd_rectangle *rectangle)
{
    return rectangle->scattered || work->plan->per_value || work->narrowing.bytes;
}

static bool needs_stored_words(const job *work, const rd_rectangle *rectangle)
{
    return work->plan->engine->serial && is_general(work, rectangle);
}

static rd_rectangle choose_rectangle(const job *work, rd_range range, const void *out)
{
    const rd_plan *plan = work->plan;
    uint64_t count = MIN(range.count, work->max_values);
    if (has_long_vectors(work))
        return rd_rectangle_at(plan, range.first, count,
                               RD_SCRATCH_DRAWS - RD_SCRATCH_DRAWS % vectors_in_scratch(plan));
    rd_rectangle all = rd_rectangle_at(plan, range.first, count, MAX_LANES);
    if (all.scattered && all.quads >= MIN_SPLIT_QUADS)
        all = rd_rectangle_at(plan, range.first, all.values, MAX_LANES);
    if (needs_stored_words(work, &all))
        return rd_rectangle_at(plan, range.first, count, RD_SCRATCH_QUADS);
    if (all.rows > 1 || all.quads < MIN_SPLIT_QUADS)
        return all;
    /* A long row may be plain except for its last few values. */
    uint64_t group = work->narrowing.bytes ? RD_PLAIN_NARROW_VALUES : rd_plan_values_per_quad(plan);
    rd_rectangle most =
        rd_rectangle_at(plan, range.first, all.values - all.values % group, MAX_LANES);
    return is_plain(work, &most, out) ? most : all;
}

/* Finds, on the device, the elements of these positions. */
static randd_status find_arguments(const job *work, rd_range range, rd_value_arguments *found)
{
    const rd_plan *plan = work->plan;
    *found = (rd_value_arguments){
        .dtype = rd_dtype_sampled(plan->dtype),
        .shape = *work->variant,
        .narrow = rd_dtypes[plan->dtype],
        .check = {work->launcher->first_bad, range.first, plan->engine->coarse}};
    memcpy(found->shared, plan->arguments, sizeof found->shared);
    uint64_t *scratch = work->launcher->resident ? NULL : work->launcher->scratch->elements;
    for (size_t i = 0; i < RD_MAX_PARAMETERS; i++) {
        rd_dtype dtype = plan->elements[i].dtype;
        if (!dtype)
            continue;
        const void *first = (const char *)plan->elements[i].data +
                            (range.first - plan->held.first) * rd_dtype_bytes(dtype);
        found->elements[i] = (rd_elements){work->on_host[i] ? scratch : first, range.count, dtype};
        if (!work->on_host[i])
            continue;
        if (rd_upload(work->stream, scratch, first, range.count * rd_dtype_bytes(dtype),
                      work->error) != RANDD_OK)
            return work->error->status;
        scratch += range.count;
    }
    return RANDD_OK;
}

static randd_status queue_rectangle(const job *work, const rd_rectangle *rectangle, uint64_t first,
                                    void *out)
{
    const rd_plan *plan = work->plan;
    if (has_long_vectors(work))
        return queue_long_vectors(work, rectangle, out);
    if (is_plain(work, rectangle, out))
        return queue_plain_rows(work, rectangle, out);
    rd_word_source source;
    rd_quad *stored = needs_stored_words(work, rectangle) ? work->launcher->scratch->words : NULL;
    if (find_words(work, rectangle, &source) != RANDD_OK ||
        (stored && queue_words(work, &source, rectangle, stored) != RANDD_OK))
        return work->error->status;
    source.stored = stored;
    uint32_t units = plan->per_value ? 1 : plan->dims << rd_width_of(plan->dtype);
    rd_lane_shape shape = {*work->variant, plan->dims,      rd_plan_values_per_quad(plan),
                           4 * units,      work->narrowing, plan->per_value};
    if (!plan->per_value)
        return queue_tiles(
            work, is_general(work, rectangle) ? work->kernels.general : work->kernels.tiled,
            work->constants, &source, rectangle, shape, out);
    rd_value_arguments arguments;
    if (find_arguments(work, (rd_range){first, rectangle->rows * rectangle->values}, &arguments) !=
        RANDD_OK)
        return work->error->status;
    return queue_tiles(work, work->kernels.per_value, &arguments, &source, rectangle, shape, out);
}

static randd_status queue_joint(const job *work, rd_gpu_joint sampler, rd_range range,
                                unsigned char *out)
{
    while (range.count) {
        const rd_range piece = {range.first, MIN(range.count, work->max_values)};
        rd_joint_work joint = {.out = out, .narrowing = work->narrowing};
        if (find_words_of(work, &(rd_rectangle){.scattered = true}, piece, &joint.source) !=
                RANDD_OK ||
            rd_queue_joint(work->launcher, work->plan, sampler, work->constants, joint, piece,
                           work->stream, work->error) != RANDD_OK)
            return work->error->status;
        range = (rd_range){range.first + piece.count, range.count - piece.count};
        out += piece.count * work->plan->value_bytes;
    }
    return RANDD_OK;
}

static void choose_store(job *work)
{
    const rd_plan *plan = work->plan;
    work->plain = work->kernels.plain;
    if (rd_dtype_is_narrow(plan->dtype)) {
        const rd_dtype_info *dtype = &rd_dtypes[plan->dtype];
        rd_ends ends = plan->per_value ? (rd_ends){-INFINITY, INFINITY} : plan->ends;
        work->narrowing = (rd_narrowing){plan->dtype, dtype->bytes, ends};
        work->plain = work->kernels.narrow_plain[dtype->bytes == 2 && plan->dtype != RD_F16];
    }
    if (plan->per_value)
        work->plain = NULL;
}

static randd_status plan_uploads(job *work)
{
    const rd_plan *plan = work->plan;
    uint64_t uploads = 0;
    work->max_values = UINT64_MAX;
    if (work->launcher->resident)
        return RANDD_OK;
    for (size_t i = 0; i < RD_MAX_PARAMETERS; i++) {
        struct cudaPointerAttributes found;
        if (!plan->elements[i].length)
            continue;
        if (rd_cuda_check(cudaPointerGetAttributes(&found, plan->elements[i].data),
                          "finding an array", work->error) != RANDD_OK)
            return work->error->status;
        work->on_host[i] = found.type != cudaMemoryTypeDevice;
        uploads += work->on_host[i];
    }
    if (uploads)
        work->max_values = RD_SCRATCH_BYTES / sizeof(uint64_t) / uploads;
    /* Its first and last streams may be cut. */
    if (plan->layout.ids && plan->streams > RD_SCRATCH_IDS)
        work->max_values = MIN(work->max_values, (RD_SCRATCH_IDS - 1) * plan->layout.stream_values);
    return RANDD_OK;
}

randd_status rd_launch(rd_launcher *launcher, const rd_plan *plan, uint64_t plan_serial,
                       rd_range range, void *destination, cudaStream_t stream, rd_error *error)
{
    rd_constants constants = plan->constants;
    if (plan->choice.table_bytes) {
        if (rd_launcher_upload_table(launcher, plan, plan_serial, stream, error) != RANDD_OK)
            return error->status;
        if (plan->distribution->tabulate)
            constants.table = launcher->table;
    }
    const rd_gpu_kernels *kernels = rd_kernels_of(plan);
    job work = {launcher, plan, rd_plan_variant(plan), .stream = stream, &constants, error};
    if (kernels->find)
        work.kernels = kernels->find(sampler_id_of(plan));
    choose_store(&work);
    if (plan_uploads(&work) != RANDD_OK)
        return error->status;
    if (kernels->describe_joint)
        return queue_joint(&work, kernels->describe_joint(plan), range, destination);
    for (unsigned char *next = destination; range.count;) {
        rd_rectangle rectangle = choose_rectangle(&work, range, next);
        if (queue_rectangle(&work, &rectangle, range.first, next) != RANDD_OK)
            return error->status;
        uint64_t done = rectangle.rows * rectangle.values;
        range.first += done;
        range.count -= done;
        next += done * plan->value_bytes;
    }
    return RANDD_OK;
}
