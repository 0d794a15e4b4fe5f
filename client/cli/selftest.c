/* randc selftest: known answers, and then the whole catalogue against this process's own values. */
#include "client/cli/catalogue.h"
#include "client/cli/commands.h"
#include "core/engine.h"
#include "core/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BUFFER_BYTES = 2 << 20, /* enough that a daemon uses its GPU */
    SMALL_COUNT = 5,
    ANSWER_COUNT = 3,
    MAX_PARAMETERS = 16,
    SEED = 1234,
    TITLE_BYTES = 160
};

typedef struct answer {
    const char *engine, *distribution, *dtype;
    uint64_t stream, origin;
    double tolerance;
    double values[ANSWER_COUNT];
} answer;

/* Recorded from cuRAND 10.4 on a GPU: its device API, and for curand-* its host API. */
/* clang-format off */
static const answer answers[] = {
    {"philox", "bits", "u32", 0, 0, 0, {546353992, 3665621163, 1140953199}},
    {"philox", "bits", "u32", 4294967301, 17179869192, 0, {3716380585, 1639465804, 2681569506}},
    {"philox", "uniform", "f32", 0, 0, 0, {0.12720795F, 0.853468955F, 0.265648872F}},
    {"philox", "uniform", "f64", 0, 0, 0,
     {0.85346899543001431, 0.79605514883270523, 0.11227557330034327}},
    {"philox", "normal", "f32", 0, 0, 1e-5, {-1.61649048, 1.22915471, -1.56054068}},
    {"philox", "normal", "f64", 0, 0, 1e-12,
     {-0.53952669590731883, 0.16063334644202298, 1.0081967077372695}},
    {"xorwow", "bits", "u32", 4294967301, 17179869192, 0, {1024052137, 3224541412, 3204771125}},
    {"xorwow", "uniform", "f32", 0, 0, 0, {0.145467639F, 0.434898734F, 0.870710075F}},
    {"mrg32k3a", "bits", "u32", 4294967301, 17179869192, 0, {4081830788, 3109401199, 3247461657}},
    {"curand-philox", "bits", "u32", 0, 0, 0, {546353992, 3665621163, 1140953199}},
    {"curand-xorwow", "uniform", "f32", 0, 0, 0, {0.145467639F, 0.820180893F, 0.550399244F}},
};
/* clang-format on */

static _Alignas(double) unsigned char served[BUFFER_BYTES], expected[BUFFER_BYTES];

typedef struct selftest {
    randd_client *subject;
    randd_client *reference;
    const randd_server_info *info;
    unsigned passed, failed, skipped;
} selftest;

/* Counts and shows one check. An error that is not about this one request ends the whole test. */
static randd_status record(selftest *self, const char *title, randd_status status, bool right,
                           rd_error *error)
{
    if (status != RANDD_OK && !randd_is_refusal(status))
        return rd_forward_status(self->subject, status, error);
    if (right) {
        self->passed++;
        printf("ok       %s\n", title);
    } else {
        self->failed++;
        printf("FAILED   %s: %s\n", title,
               status == RANDD_OK ? "wrong values" : randd_message(self->subject));
    }
    return RANDD_OK;
}

static randd_status skip(selftest *self, const char *title, const char *reason)
{
    self->skipped++;
    printf("skipped  %s: %s\n", title, reason);
    return RANDD_OK;
}

static double value_at(const void *values, rd_dtype dtype, size_t index)
{
    if (dtype == RD_F64)
        return ((const double *)values)[index];
    if (dtype == RD_F32)
        return ((const float *)values)[index];
    return dtype == RD_U32 ? (double)((const uint32_t *)values)[index] : NAN;
}

static randd_status check_answer(selftest *self, const answer *known, rd_error *error)
{
    char title[TITLE_BYTES] = "";
    rd_text_append(title, sizeof title, "known answer: %s %s %s%s", known->engine,
                   known->distribution, known->dtype, known->stream ? ", far stream" : "");
    const randd_engine_info *engine = rd_find_engine(self->info, known->engine);
    if (engine && engine->unavailable)
        return skip(self, title, engine->unavailable);
    randd_request request = {.size = sizeof request,
                             .distribution = known->distribution,
                             .dtype = known->dtype,
                             .engine = known->engine,
                             .seed = SEED,
                             .stream = known->stream,
                             .origin = known->origin};
    const uint64_t counts[] = {SMALL_COUNT, BUFFER_BYTES / sizeof(double)};
    randd_status status = RANDD_OK;
    bool right = true;
    for (size_t size = 0; size < sizeof counts / sizeof *counts && right; size++) {
        request.count = counts[size];
        status = randd_fill(self->subject, &request, served, BUFFER_BYTES);
        right = status == RANDD_OK;
        for (size_t i = 0; i < ANSWER_COUNT && right; i++)
            right = fabs(value_at(served, rd_dtype_find(known->dtype), i) - known->values[i]) <=
                    known->tolerance;
    }
    return record(self, title, status, right, error);
}

/* An ordinary value for a parameter that has no default. A small one suits any narrow dtype. */
static randd_param sample_argument(const randd_parameter_info *parameter, bool is_small)
{
    static const double vector[] = {1, 2, 3}, matrix[] = {4, 1, 0, 1, 3, 1, 0, 1, 2};
    static const struct {
        const char *name;
        double value, small;
    } numbers[] = {{"p", 0.25, 0.75},  {"n", 400, 1},   {"lambda", 100, 20}, {"low", 1, 0},
                   {"high", 6, 2},     {"df", 2.5, 40}, {"dfden", 2.5, 40},  {"shape", 2.5, 10},
                   {"mode", 2.5, 0.5}, {"a", 2.5, 40},  {"k", 2, 2},         {"nsample", 3, 1}};
    const char *name = parameter->name;
    if (strcmp(name, "cov") == 0)
        return randd_param_array(name, matrix, sizeof matrix / sizeof *matrix);
    if (strcmp(parameter->type, "array") == 0)
        return randd_param_array(name, vector, strcmp(name, "weights") == 0 && is_small ? 2 : 3);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (strcmp(name, numbers[i].name) == 0)
            return randd_param_real(name, is_small ? numbers[i].small : numbers[i].value);
    /* A range starts "MIN to MAX", unless any number will do. */
    char *rest;
    double min = strtod(parameter->range, &rest);
    double max = strncmp(rest, " to ", 4) == 0 ? strtod(rest + 4, NULL) : INFINITY;
    double value = strcmp(parameter->type, "integer") == 0 ? 3 : 2.5;
    return randd_param_real(name, value >= min && value <= max ? value : (min + max) / 2);
}

static void name_check(char title[TITLE_BYTES], const randd_distribution_info *entry,
                       const char *what)
{
    bool is_default = strcmp(*entry->engines, rd_engine_find(NULL)->name) == 0;
    snprintf(title, TITLE_BYTES, "same as local%s%s: %s %s", is_default ? "" : " on ",
             is_default ? "" : *entry->engines, entry->name, what);
}

static randd_status compare(selftest *self, const char *title, const randd_request *request,
                            size_t bytes, rd_error *error)
{
    randd_status status = randd_fill(self->reference, request, expected, bytes);
    if (rd_forward_status(self->reference, status, error) != RANDD_OK)
        return error->status;
    status = randd_fill(self->subject, request, served, bytes);
    /* A daemon of an earlier release takes no box. */
    if (status == RANDD_ERR_UNSUPPORTED && request->axes)
        return skip(self, title, randd_message(self->subject));
    bool right = status == RANDD_OK && memcmp(served, expected, bytes) == 0;
    return record(self, title, status, right, error);
}

/* A box of scattered streams and, where it may be, a first parameter that differs among values. */
static randd_status check_arrays(selftest *self, const randd_distribution_info *entry,
                                 randd_request request, randd_param *params, size_t value_bytes,
                                 rd_error *error)
{
    static const uint64_t ids[] = {900, 3, UINT64_C(1) << 60, 3};
    static double elements[BUFFER_BYTES / sizeof(float)];
    const uint64_t streams = sizeof ids / sizeof *ids, rows = 4;
    const uint64_t row_values = request.count / streams / rows;
    const randd_axis box[] = {{rows + 3, 2, rows + 2}, {row_values + 10, 5, row_values + 5}};
    request.count = 0;
    request.stream_ids = ids;
    request.stream_id_count = streams;
    request.box = box;
    request.axes = sizeof box / sizeof *box;
    size_t length = streams * rows * row_values;
    const randd_parameter_info *first = *entry->parameters;
    if (first && rd_entry_takes_arrays(entry) && length <= sizeof elements / sizeof *elements) {
        double usual =
            first->default_value ? strtod(first->default_value, NULL) : params->value.real;
        double step = strcmp(first->type, "integer") == 0 ? 1 : usual ? usual / 8 : 0.125;
        for (size_t i = 0; i < length; i++)
            elements[i] = usual + step * (double)(i % 3);
        size_t index = first->default_value ? request.param_count++ : 0;
        params[index] = randd_param_array(first->name, elements, length);
    }
    char title[TITLE_BYTES];
    name_check(title, entry, "with arrays");
    return compare(self, title, &request, length * value_bytes, error);
}

static randd_status check_entry(selftest *self, const randd_distribution_info *entry,
                                const char *dtype, rd_error *error)
{
    char title[TITLE_BYTES];
    name_check(title, entry, dtype);
    randd_param params[MAX_PARAMETERS + 1];
    randd_request request = {.size = sizeof request,
                             .distribution = entry->name,
                             .dtype = dtype,
                             .engine = *entry->engines,
                             .params = params,
                             .seed = SEED,
                             .stream = 7,
                             .offset = 1};
    bool is_narrow = rd_dtype_is_narrow(rd_dtype_find(dtype));
    for (const randd_parameter_info *const *each = entry->parameters; *each; each++)
        if ((!(*each)->default_value || strcmp((*each)->name, "dims") == 0) &&
            request.param_count < MAX_PARAMETERS)
            params[request.param_count++] = sample_argument(*each, is_narrow);
    /* So that a permutation fills the buffer too. */
    request.flags = strcmp(entry->name, "permutation") == 0 ? RANDD_EPOCHS : 0;

    /* A newer daemon may have a distribution that this library lacks. */
    const randd_reply *shape;
    if (randd_shape(self->reference, &request, &shape) != RANDD_OK)
        return skip(self, title, randd_message(self->reference));
    size_t value_bytes = shape->value_bytes;
    request.count = BUFFER_BYTES / value_bytes;
    randd_status status = compare(self, title, &request, request.count * value_bytes, error);
    return status == RANDD_OK && dtype == *entry->dtypes
               ? check_arrays(self, entry, request, params, value_bytes, error)
               : status;
}

static randd_status check_catalogue(selftest *self, rd_error *error)
{
    if (strcmp(self->info->address, "local") == 0)
        return skip(self, "same as local", "the server is local itself");
    for (const randd_distribution_info *const *entry = self->info->distributions; *entry; entry++) {
        const char *first = *(*entry)->engines;
        const randd_engine_info *engine = first ? rd_find_engine(self->info, first) : NULL;
        if (!engine || !engine->portable)
            continue;
        for (const char *const *dtype = (*entry)->dtypes; *dtype; dtype++)
            if (check_entry(self, *entry, *dtype, error) != RANDD_OK)
                return error->status;
    }
    return RANDD_OK;
}

static randd_status check_all(selftest *self, rd_error *error)
{
    if (!self->subject || !self->reference)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    printf("Testing %s: %s, %s\n", self->info->address, self->info->software, self->info->backend);
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++)
        if (check_answer(self, &answers[i], error) != RANDD_OK)
            return error->status;
    if (check_catalogue(self, error) != RANDD_OK)
        return error->status;
    printf("%u passed, %u failed, %u skipped\n", self->passed, self->failed, self->skipped);
    if (self->failed)
        return rd_fail(error, RANDD_ERR_MISMATCH, "%s failed %u of the checks", self->info->address,
                       self->failed);
    return RANDD_OK;
}

randd_status rd_command_selftest(randd_client *client, const rd_options *options, rd_error *error)
{
    selftest self = {0};
    if (rd_forward_status(client, randd_describe(client, &self.info), error) != RANDD_OK)
        return error->status;
    /* Connect to that server alone, so that failover cannot hide its faults. */
    self.subject = randd_open(self.info->address, &options->client);
    self.reference = randd_open("local", NULL);
    randd_status status = check_all(&self, error);
    randd_close(self.reference);
    randd_close(self.subject);
    return status;
}
