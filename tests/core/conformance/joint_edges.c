#include "tests/core/conformance/joint_edges.h"

#include <sys/param.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define POWER(bits) (UINT64_C(1) << (bits))

enum {
    MAX_WEIGHTS = 1 << 20,
    ELEMENTS = 40000,           /* for many blocks of threads */
    SCRATCH_ELEMENTS = 2200000, /* more than the GPU's scratch memory holds */
    SCRATCH_PICKS = 100000,     /* the same for a weighted sample, which keeps a record of each */
    LONG_VECTOR = 1000,
    SERIAL_ROWS = 2000
};

typedef enum {
    PATH,
    MULTINOMIAL,
    COLORS,
    ALL_WEIGHTS,
    SOME_WEIGHTS,
    MANY_WEIGHTS,
    SOBOL_PATH,
    SOBOL_UNIFORM,
    SOBOL_NORMAL,
    SOBOL_BERNOULLI,
    KINDS
} vector_kind;

static const struct {
    const char *distribution, *dtypes[2], *narrow_dtype;
} kinds[KINDS] = {
    [PATH] = {"brownian-path", {"f64", "f32"}, "bf16"},
    [MULTINOMIAL] = {"multinomial", {"i64", "i32"}, "u8"},
    [COLORS] = {"multivariate-hypergeometric", {"i64", "i32"}, "i16"},
    [ALL_WEIGHTS] = {"weighted-sample", {"i64", "i32"}, "u16"},
    [SOME_WEIGHTS] = {"weighted-sample", {"i64", "i32"}, "i32"},
    [MANY_WEIGHTS] = {"weighted-sample", {"i64", "i32"}, "i32"},
    [SOBOL_PATH] = {"brownian-path", {"f64", "f32"}, "f16"},
    [SOBOL_UNIFORM] = {"uniform", {"f64", "f32"}, "f16"},
    [SOBOL_NORMAL] = {"normal", {"f64", "f32"}, "bf16"},
    [SOBOL_BERNOULLI] = {"bernoulli", {"i64", "i32"}, "bool"},
};

static const size_t lengths[] = {1, 2, 3, 31, 32, 33, 127, 128, 129, 257, 1000, 4097, 21201, 65536};

/* Both sides of the switch to a network, of each width of dtype, and of the largest halves. */
static const uint64_t permutation_sizes[] = {1,         2,
                                             3,         33,
                                             64,        65,
                                             255,       256,
                                             257,       1000,
                                             65536,     POWER(24),
                                             POWER(32), POWER(32) + 1,
                                             POWER(62), POWER(62) + 1,
                                             POWER(63)};

/* 0 stands for one long row. */
static const uint64_t row_lengths[] = {1, 3, 130, 0};

static double numbers[MAX_WEIGHTS];

size_t joint_edge_count(void)
{
    return LENGTH(row_lengths) * (KINDS * LENGTH(lengths) + 2 * LENGTH(permutation_sizes));
}

static void add(test_case *made, randd_param param)
{
    made->params[made->request.param_count++] = param;
}

/* Whole numbers, of which a fifth may be 0. Gives their sum. */
static uint64_t add_numbers(test_case *made, const char *name, size_t length, bool zeros)
{
    uint64_t sum = 0, limit = POWER(random_below(20));
    for (size_t i = 0; i < length; i++) {
        uint64_t number = zeros && i % 5 == 1 ? 0 : 1 + random_below(limit);
        numbers[i] = (double)number;
        sum += number;
    }
    add(made, (randd_param){name, RANDD_PARAM_ARRAY, {.array = numbers}, length});
    return sum;
}

static void add_parameters(test_case *made, vector_kind kind, size_t dims, bool narrow)
{
    switch (kind) {
    case PATH:
    case SOBOL_PATH:
        add_numbers(made, "times", dims, true);
        for (size_t i = 0; i < dims; i++)
            numbers[i] = numbers[i] * 1e-7 + (i ? numbers[i - 1] : 0);
        break;
    case MULTINOMIAL:
        add_numbers(made, "weights", dims, true);
        add(made, randd_param_uint("n", narrow ? 255 : 1 + random_below(POWER(random_below(31)))));
        break;
    case COLORS: {
        uint64_t most = add_numbers(made, "colors", dims, true);
        add(made, randd_param_uint("nsample",
                                   1 + random_below(MIN(most, narrow ? INT16_MAX : INT32_MAX))));
        break;
    }
    case ALL_WEIGHTS:
    case SOME_WEIGHTS:
    case MANY_WEIGHTS: {
        size_t count = kind == ALL_WEIGHTS ? dims : kind == SOME_WEIGHTS ? 2 * dims : MAX_WEIGHTS;
        add_numbers(made, "weights", count, kind != ALL_WEIGHTS);
        add(made, randd_param_uint("k", dims));
        break;
    }
    default:
        add(made, randd_param_uint("dims", dims));
    }
    if (kind == SOBOL_BERNOULLI)
        add(made, randd_param_real("p", 0.3));
    if (kind >= SOBOL_PATH)
        add(made, randd_param_uint("scramble", random_below(4) != 0));
}

static void begin(test_case *made, const char *distribution, const char *dtype, rd_engine_id engine)
{
    made->request = (randd_request){.size = sizeof made->request,
                                    .distribution = distribution,
                                    .dtype = dtype,
                                    .engine = rd_engines[engine].name,
                                    .params = made->params,
                                    .seed = random_below(UINT64_MAX)};
}

static rd_engine_id any_engine_with_words(void)
{
    return random_below(2) ? RD_PHILOX : random_below(2) ? RD_XORWOW : RD_MRG32K3A;
}

static void set_rows(randd_request *request, rd_engine_id id, uint64_t values, uint64_t row_length)
{
    const rd_engine *engine = &rd_engines[id];
    request->count = row_length ? MIN(row_length, values) : values;
    uint64_t rows = MAX(row_length ? 2 : 1, values / request->count);
    request->streams = engine->serial ? MIN(rows, SERIAL_ROWS) : rows;
    request->stream = engine->serial ? 1 : POWER(32) - rows / 2;
    request->origin = engine->quasi ? 0 : random_below(8);
}

/* From the start, from anywhere, across 2^32, and up to Sobol's last point. */
static uint64_t first_value(uint64_t count)
{
    const uint64_t choices[] = {0, random_below(5000), POWER(32) - 1 - random_below(count),
                                POWER(52) - count};
    return choices[random_below(LENGTH(choices))];
}

static void make_vectors(test_case *made, vector_kind kind, size_t dims, uint64_t row_length,
                         bool narrow)
{
    const rd_engine_id engine = kind >= SOBOL_PATH ? RD_SOBOL : any_engine_with_words();
    const bool overflows = dims >= LONG_VECTOR && row_length == (dims % 2 ? 3 : 0);
    const bool is_sample = kind == ALL_WEIGHTS || kind == SOME_WEIGHTS || kind == MANY_WEIGHTS;
    /* One GPU thread makes all of a sample's picks, so long ones must be few. */
    if (is_sample && dims > LONG_VECTOR &&
        !(overflows && dims == (kind == ALL_WEIGHTS    ? 65536
                                : kind == SOME_WEIGHTS ? 21201
                                                       : 4097)))
        dims /= 64;
    dims = engine == RD_SOBOL ? MIN(dims, 21201) : dims;
    begin(made, kinds[kind].distribution,
          narrow ? kinds[kind].narrow_dtype : kinds[kind].dtypes[random_below(2)], engine);
    add_parameters(made, kind, dims, narrow);
    const uint64_t elements = !overflows ? ELEMENTS : is_sample ? SCRATCH_PICKS : SCRATCH_ELEMENTS;
    set_rows(&made->request, engine, 1 + elements / dims, row_length);
    made->request.offset = first_value(made->request.count);
}

static void make_permutation(test_case *made, uint64_t n, bool inverse, uint64_t row_length,
                             bool narrow)
{
    const char *dtype = n > POWER(32)               ? "i64"
                        : narrow && n <= 256        ? "u8"
                        : narrow && n <= 65536      ? "u16"
                        : narrow || random_below(2) ? "u32"
                                                    : "u64";
    const rd_engine_id engine = any_engine_with_words();
    begin(made, "permutation", dtype, engine);
    add(made, randd_param_uint("n", n));
    add(made, randd_param_uint("inverse", inverse));
    randd_request *request = &made->request;
    set_rows(request, engine, row_length ? ELEMENTS : 10 * ELEMENTS, row_length);
    request->flags = RANDD_EPOCHS;
    /* Its rows start in the first epoch, and most end in a later one. */
    request->offset = n - 1 - random_below(MIN(n, request->count));
}

bool joint_edge_case(test_case *made, size_t n, bool narrow)
{
    const uint64_t row_length = row_lengths[n % LENGTH(row_lengths)];
    n /= LENGTH(row_lengths);
    if (n < KINDS * LENGTH(lengths)) {
        make_vectors(made, (vector_kind)(n % KINDS), lengths[n / KINDS], row_length, narrow);
    } else {
        n -= KINDS * LENGTH(lengths);
        make_permutation(made, permutation_sizes[n / 2], n % 2, row_length, narrow);
    }
    return case_plan(made);
}
