#include "tests/core/conformance/cases.h"

#include "tests/support/samplers.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    SEARCH_TRIES = 20000,
    NARROW_SEARCH_TRIES = 1500 /* many samplers have no values small enough */
};

/* SplitMix64 from a fixed seed: nothing of the code under test. */
static uint64_t random_word(void)
{
    static uint64_t state = 1;
    uint64_t z = state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
}

uint64_t random_below(uint64_t limit)
{
    return random_word() % limit;
}

static double random_between(double low, double high)
{
    return low + (high - low) * (double)(random_word() >> 11) * 0x1p-53;
}

/* Ordinary more often than not, but also tiny, huge, and on the bounds. */
double random_number(const rd_parameter *parameter)
{
    static const double spans[] = {2, 2, 5, 5, 12, 40, 64};
    rd_bounds bounds = parameter->bounds;
    uint64_t kind = random_below(12);
    if (kind == 0)
        return random_below(2) ? bounds.min : bounds.max;
    if (kind == 1)
        return (double)random_below(4);
    double span = spans[random_below(sizeof spans / sizeof *spans)];
    double size = exp2(random_between(parameter->type == RD_INTEGER ? 0 : -span, span));
    size = parameter->type == RD_INTEGER ? floor(size) : size;
    return (bounds.min < 0 || !rd_bounds_given(bounds)) && random_below(3) == 0 ? -size : size;
}

/* Either side numbers, which may all be 1, or a covariance matrix of that side. */
static size_t random_array(double *values, size_t side)
{
    if (random_below(2)) {
        double scale = exp2(random_between(-10, 5));
        bool flat = random_below(8) == 0;
        for (size_t i = 0; i < side; i++)
            values[i] = flat ? 1 : scale * random_between(0.1, 4);
        return side;
    }
    for (size_t i = 0; i < side; i++)
        for (size_t j = 0; j <= i; j++)
            values[i * side + j] = values[j * side + i] =
                random_between(0, 1) + (i == j ? (double)side : 0);
    return side * side;
}

/* Times never fall, colors are whole, and a fifth of either or of weights may add nothing. */
static void suit_array(const char *name, double *values, size_t length)
{
    const bool is_times = strcmp(name, "times") == 0, is_colors = strcmp(name, "colors") == 0;
    const bool has_zeros =
        (is_times || is_colors || strcmp(name, "weights") == 0) && random_below(2);
    const double scale = exp2((double)random_below(24));
    for (size_t i = 0; i < length; i++) {
        double x = has_zeros && random_below(5) == 0 ? 0 : values[i];
        values[i] = is_colors ? floor(x * scale) : is_times && i ? values[i - 1] + x : x;
    }
}

static void random_parameters(test_case *made, const rd_distribution *distribution)
{
    size_t count = 0, side = 1 + random_below(random_below(2) ? 6 : 40);
    for (const rd_parameter *parameter = distribution->parameters; parameter->name; parameter++) {
        if (!parameter->required && random_below(4) == 0)
            continue;
        randd_param *param = &made->params[count];
        *param = (randd_param){.name = parameter->name, .type = RANDD_PARAM_REAL};
        if (parameter->type == RD_WORD) {
            size_t words = 1;
            while (parameter->words[words])
                words++;
            param->type = RANDD_PARAM_WORD;
            param->value.word = parameter->words[random_below(words)];
        } else if (parameter->type == RD_ARRAY) {
            param->type = RANDD_PARAM_ARRAY;
            param->value.array = made->arrays[count];
            param->length = random_array(made->arrays[count], side);
            suit_array(parameter->name, made->arrays[count], param->length);
        } else {
            param->value.real = random_number(parameter);
        }
        count++;
    }
    made->request.params = made->params;
    made->request.param_count = count;
}

void case_forget_plan(test_case *planned)
{
    static uint64_t serial;
    planned->serial = ++serial;
    rd_plan_release(&planned->plan);
}

bool case_plan(test_case *planned)
{
    rd_error error;
    case_forget_plan(planned);
    return rd_plan_init(&planned->plan, &planned->request, &error) == RANDD_OK &&
           rd_plan_build_table(&planned->plan, &error) == RANDD_OK;
}

randd_request case_scalar_request(const test_case *asked, const randd_param *params)
{
    return (randd_request){.size = sizeof(randd_request),
                           .distribution = asked->request.distribution,
                           .dtype = asked->request.dtype,
                           .engine = asked->request.engine,
                           .params = params,
                           .param_count = asked->request.param_count,
                           .seed = asked->request.seed,
                           .count = 1};
}

bool case_find_parameters(test_case *found, size_t catalogue_index, uint32_t sampler,
                          rd_engine_id engine, rd_dtype dtype)
{
    const rd_distribution *distribution = rd_catalogue_entry(catalogue_index);
    size_t dtypes = 1;
    while (distribution->dtypes[dtypes] && !rd_dtype_is_narrow(distribution->dtypes[dtypes]))
        dtypes++;
    for (int attempt = 0; attempt < (dtype ? NARROW_SEARCH_TRIES : SEARCH_TRIES); attempt++) {
        rd_dtype tried = dtype ? dtype : distribution->dtypes[random_below(dtypes)];
        found->request = (randd_request){.size = sizeof found->request,
                                         .distribution = distribution->name,
                                         .dtype = rd_dtype_name(tried),
                                         .engine = rd_engines[engine].name,
                                         .count = 1};
        random_parameters(found, distribution);
        if (case_plan(found) && sampler_of(&found->plan) == sampler)
            return true;
    }
    return false;
}

/* Zero, small, huge, or just below a carry into a counter's upper half. */
static uint64_t random_place(uint64_t near)
{
    switch (random_below(5)) {
    case 0:
        return 0;
    case 1:
        return random_below(16);
    case 2:
        return (UINT64_C(1) << (32 + random_below(4))) - random_below(near + 1);
    case 3:
        return (random_word() >> random_below(64)) & ~UINT64_C(3);
    default:
        return random_word() >> random_below(64);
    }
}

/* Often across the end of an epoch, or up to the last point. */
static uint64_t random_offset(const rd_plan *sampler, uint64_t count)
{
    if (sampler->epoch && random_below(2))
        return sampler->epoch * (1 + random_below(3)) - random_below(count + 1);
    if (sampler->engine->quasi && random_below(8) == 0)
        return sampler->engine->last_value + 1 - count;
    return random_place(count);
}

void case_move(test_case *moved, size_t bytes)
{
    randd_request *request = &moved->request;
    uint64_t values = 1 + (bytes / 2 + random_below(bytes)) / moved->plan.value_bytes;
    const rd_plan sampler = moved->plan;
    do {
        uint64_t shape = random_below(4);
        request->count = shape == 0 ? 1 + random_below(9) : shape == 1 ? 1 + values / 3 : values;
        /* A serial engine pays for every row, so few rows show as much as many. */
        uint64_t rows = 1 + (values - 1) / request->count;
        request->streams = !sampler.engine->serial || rows < 700 ? rows : 700;
        request->seed = random_below(4) ? random_word() : random_below(3);
        request->stream = random_place(request->streams) & sampler.engine->last_stream;
        request->origin = random_below(2) ? 0 : random_place(request->count);
        request->offset = random_offset(&sampler, request->count);
        request->flags = random_below(2) ? RANDD_EPOCHS : 0;
    } while (!case_plan(moved));
}

static void print_params(const randd_param *params, size_t count)
{
    for (const randd_param *param = params; param < params + count; param++) {
        printf(" %s=", param->name);
        if (param->type == RANDD_PARAM_WORD)
            printf("%s", param->value.word);
        else if (param->type == RANDD_PARAM_REAL)
            printf("%.17g", param->value.real);
        else if (param->type == RANDD_PARAM_INT)
            printf("%" PRId64, param->value.integer);
        else if (param->type == RANDD_PARAM_UINT)
            printf("%" PRIu64, param->value.unsigned_integer);
        else
            printf("(%zu of %s)", param->length, rd_dtype_name(rd_element_dtype(param->type)));
    }
}

void case_print(const test_case *printed, uint64_t position)
{
    const randd_request *request = &printed->request;
    printf("%s", request->distribution);
    print_params(request->params, request->param_count);
    printf(" --dtype %s --engine %s --seed %" PRIu64 " --stream %" PRIu64 " --streams %" PRIu64
           " --origin %" PRIu64 " --offset %" PRIu64 " --count %" PRIu64,
           request->dtype, request->engine, request->seed, request->stream, request->streams,
           request->origin, request->offset, request->count);
    for (size_t i = 0; i < request->axes; i++)
        printf("%s%" PRIu64, i ? "," : " --shape ", request->box[i].length);
    for (size_t i = 0; i < request->axes; i++)
        printf("%s%" PRIu64 ":%" PRIu64, i ? "," : " --box ", request->box[i].start,
               request->box[i].stop);
    if (request->flags & RANDD_EPOCHS && printed->plan.epoch)
        printf("; with RANDD_EPOCHS");
    if (request->stream_ids)
        printf("; %zu ids, and there %" PRIu64, request->stream_id_count,
               request->stream_ids[position / (printed->plan.total / request->stream_id_count)]);
    if (printed->plan.per_value) {
        printf("; there");
        print_params(printed->sets[printed->set_of[position]], request->param_count);
    }
    printf("\n");
}
