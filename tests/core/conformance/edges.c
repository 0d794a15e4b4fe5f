#include "tests/core/conformance/edges.h"

#include <string.h>
#include <sys/param.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

enum {
    ENGINES = RD_MRG32K3A + 1,
    /* Enough for full tiles, and for several to a warp, on a GPU of 132 multiprocessors. */
    QUADS = 300000,
    SERIAL_ROWS = 36000,
    TILED_DIMS = 64
};

typedef struct {
    const char *distribution, *dtype, *parameter;
    double value;
    size_t dims; /* if not 0, the parameter is an array of this length */
} edge_sampler;

/* In quads, plus or minus some values. */
typedef struct {
    uint64_t quads;
    int extra_values;
    uint64_t offset, origin;
} edge_row;

/* Direct and rejecting samplers, with each number of bytes to a quad. */
static const edge_sampler scalars[] = {
    {"uniform", "f32", "high", 1, 0}, {"uniform", "f64", "high", 2, 0},
    {"cauchy", "f32", "scale", 2, 0}, {"student-t", "f32", "df", 5, 0},
    {"sphere", "f64", "dims", 2, 0},  {"gamma", "f64", "shape", 1.1, 0},
    {"sphere", "f32", "dims", 3, 0},  {"sphere", "f64", "dims", 3, 0},
};

static const edge_sampler narrow_scalars[LENGTH(scalars)] = {
    {"uniform", "f16", "high", 1, 0},   {"normal", "bf16", "stddev", 2, 0},
    {"gamma", "f16", "shape", 1.1, 0},  {"bernoulli", "bool", "p", 0.5, 0},
    {"poisson", "u8", "lambda", 40, 0}, {"integers", "i16", "high", 30000, 0},
    {"sphere", "bf16", "dims", 2, 0},   {"sphere", "f16", "dims", 3, 0},
};

/* Each shape of draw, with one variant and with several. */
static const edge_sampler per_value_scalars[LENGTH(scalars)] = {
    {"uniform", "f32", "high", 1, 0},     {"normal", "f32", "stddev", 2, 0},
    {"normal", "f64", "stddev", 2, 0},    {"exponential", "f64", "scale", 2, 0},
    {"gamma", "f64", "shape", 1, 0},      {"poisson", "i32", "lambda", 14, 0},
    {"integers", "u64", "high", 1000, 0}, {"bernoulli", "bool", "p", 0.5, 0},
};

static const edge_row scalar_rows[] = {
    /* Many rows to a tile, trimmed at neither end, one or both. */
    {0, 1, 2, 0},
    {1, 0, 0, 0},
    {1, 1, 0, 1},
    {3, -1, 3, 0},
    {9, 0, 0, 2},
    {25, 0, 0, 0},
    /* One row to a tile, and just more. */
    {129, 0, 0, 0},
    {256, 0, 0, 0},
    {256, 0, 1, 3},
    {1000, 1, 1, 0},
    /* Tiles that share a quad, the last of which is full. */
    {496, 0, 1, 0},
    /* The shortest rows that need no tiles. */
    {1 << 14, 0, 0, 0},
    {1 << 14, 1, 0, 0},
    /* One row: misaligned, with a last partial quad, and with a carry inside its last quad. */
    {QUADS, 0, 1, 0},
    {1 << 19, 3, 0, 0},
    {QUADS, 0, 0, (UINT64_C(1) << 34) - 4 * (uint64_t)QUADS + 1},
};

/* Each size of tile, with and without padding, and both sides of the longest that fits one. */
static const edge_sampler vectors[] = {
    {"sphere", "f32", "dims", 1, 0},
    {"dirichlet", "f64", "alpha", 1, 2},
    {"multivariate-normal", "f64", "mean", 1, 3},
    {"dirichlet", "f64", "alpha", 1, 4},
    {"dirichlet", "f32", "alpha", 0.1, 5},
    {"multivariate-normal", "f32", "mean", 1, 8},
    {"dirichlet", "f64", "alpha", 0.1, 16},
    {"multivariate-normal", "f64", "mean", 1, 17},
    {"sphere", "f32", "dims", 63, 0},
    {"multivariate-normal", "f64", "mean", 1, 64},
    {"dirichlet", "f32", "alpha", 1, 65},
    {"sphere", "f64", "dims", 1001, 0},
};

static const edge_row vector_rows[] = {
    {1, 0, 0, 0}, {3, 0, 5, 1}, {130, 0, 0, 0}, {QUADS, 0, 0, 0}};

size_t edge_count(void)
{
    return ENGINES *
           (LENGTH(scalars) * LENGTH(scalar_rows) + LENGTH(vectors) * LENGTH(vector_rows));
}

static randd_param array_param(const char *name, const double *values, size_t length)
{
    return (randd_param){
        .name = name, .type = RANDD_PARAM_ARRAY, .value.array = values, .length = length};
}

static void set_sampler(test_case *made, const edge_sampler *sampler, rd_engine_id engine)
{
    made->request = (randd_request){.size = sizeof made->request,
                                    .distribution = sampler->distribution,
                                    .dtype = sampler->dtype,
                                    .engine = rd_engines[engine].name,
                                    .params = made->params,
                                    .param_count = 1,
                                    .count = 1};
    made->params[0] = (randd_param){
        .name = sampler->parameter, .type = RANDD_PARAM_REAL, .value.real = sampler->value};
    size_t dims = sampler->dims;
    for (size_t i = 0; i < dims; i++)
        made->arrays[0][i] = sampler->value * (double)(1 + i);
    if (dims)
        made->params[0] = array_param(sampler->parameter, made->arrays[0], dims);
    if (strcmp(sampler->distribution, "multivariate-normal") != 0)
        return;
    static double cov[TILED_DIMS * TILED_DIMS];
    for (size_t i = 0; i < dims * dims; i++)
        cov[i] = 1 + (double)MIN(i / dims, i % dims);
    made->params[made->request.param_count++] = array_param("cov", cov, dims * dims);
}

static uint64_t quads_in_all(const rd_plan *plan)
{
    if (rd_plan_variant(plan)->kind != RD_VECTOR)
        return QUADS;
    if (plan->dims <= TILED_DIMS)
        return QUADS / howmany(plan->dims, 2);
    /* Longer vectors must overflow the scratch memory: its draws, or else its components. */
    return plan->dims == TILED_DIMS + 1 ? 66000 : 4 * QUADS / plan->dims;
}

static bool make(test_case *made, const edge_sampler *sampler, edge_row row, rd_engine_id engine)
{
    set_sampler(made, sampler, engine);
    if (!case_plan(made))
        return false;
    const rd_plan *plan = &made->plan;
    uint64_t quads = quads_in_all(plan);
    uint64_t row_quads = row.quads == QUADS ? quads : row.quads;
    uint64_t rows = MAX(1, quads / MAX(1, row_quads));
    randd_request *request = &made->request;
    request->seed = random_below(UINT64_MAX);
    request->streams = plan->engine->serial ? MIN(rows, SERIAL_ROWS) : rows;
    /* With Philox, the stream's low word carries. A serial engine's reference is slow there. */
    request->stream = plan->engine->serial ? 1 : (UINT64_C(1) << 32) - rows / 2;
    request->count = row_quads * rd_plan_values_per_quad(plan) + (uint64_t)row.extra_values;
    request->offset = row.offset;
    request->origin = row.origin;
    return case_plan(made);
}

bool edge_case(test_case *made, size_t n, form purpose)
{
    const edge_sampler *listed = purpose == FORM_DTYPES       ? narrow_scalars
                                 : purpose == FORM_PARAMETERS ? per_value_scalars
                                                              : scalars;
    rd_engine_id engine = (rd_engine_id)(n % ENGINES);
    n /= ENGINES;
    if (n < LENGTH(scalars) * LENGTH(scalar_rows))
        return make(made, &listed[n % LENGTH(scalars)], scalar_rows[n / LENGTH(scalars)], engine);
    n -= LENGTH(scalars) * LENGTH(scalar_rows);
    edge_sampler vector = vectors[n % LENGTH(vectors)];
    if (purpose == FORM_DTYPES)
        vector.dtype = random_below(2) ? "f16" : "bf16";
    return make(made, &vector, vector_rows[n / LENGTH(vectors)], engine);
}
