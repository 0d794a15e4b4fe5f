#include "tests/core/conformance/forms.h"

#include "core/cpu/generate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    SET_TRIES = 300,
    MANY_SERIAL_ROWS = 1000
};

/* Exactly that much, so that a sanitizer sees a read past the end. */
static void *renew(void *old, size_t bytes)
{
    free(old);
    void *memory = malloc(bytes);
    if (!memory)
        abort();
    return memory;
}

static bool has_slow_seeks(const test_case *asked)
{
    return asked->plan.engine->serial && asked->request.streams > MANY_SERIAL_ROWS;
}

/* ---- Boxes ---- */

/* What an axis leaves out at one end. */
static uint64_t random_margin(unsigned most_bits)
{
    switch (random_below(4)) {
    case 0:
        return 0;
    case 1:
        return random_below(UINT64_C(1) << random_below(most_bits + 1));
    default:
        return random_below(6);
    }
}

static randd_axis random_axis(uint64_t taken, uint64_t unit, unsigned most_bits)
{
    if (random_below(5) == 0 && taken % unit == 0)
        return (randd_axis){taken, 0, taken};
    uint64_t start = unit * random_margin(most_bits);
    uint64_t length = roundup(start + taken + random_margin(most_bits), unit);
    return (randd_axis){length, start, start + taken};
}

/* An origin at which Philox's counter carries into its second word in some row of the box. */
static uint64_t origin_with_a_carry(const test_case *boxed, const rd_plan *sampler)
{
    uint64_t index = 0;
    for (const randd_axis *axis = boxed->box; axis < boxed->box + boxed->request.axes; axis++)
        index = index * axis->length + axis->start + random_below(axis->stop - axis->start);
    uint64_t quad = (boxed->request.offset + index) / rd_plan_values_per_quad(sampler);
    return (0 - 4 * quad) % (UINT64_C(1) << 34) + boxed->request.origin % 4;
}

void form_add_box(test_case *changed, bool keep_alignment)
{
    const randd_request plain = changed->request;
    const rd_plan sampler = changed->plan;
    const bool slow_seeks = has_slow_seeks(changed);
    randd_request *request = &changed->request;
    do {
        *request = plain;
        request->box = changed->box;
        request->axes = 1 + random_below(random_below(2) ? 3 : RANDD_MAX_AXES);
        unsigned most_bits = slow_seeks ? 2 : 10 + 50 / (unsigned)request->axes;
        size_t last = request->axes - 1;
        changed->box[last] = random_axis(plain.count, keep_alignment ? 4 : 1, most_bits);
        for (size_t i = last; i-- > 0;) {
            uint64_t rows = request->streams;
            uint64_t most = (uint64_t)ceil(2 * pow((double)rows, 1 / (double)(i + 2)));
            uint64_t taken = i == 0 && random_below(2) ? rows : 1 + random_below(MIN(most, rows));
            changed->box[i] = random_axis(taken, 1, most_bits);
            request->streams = rows / taken;
        }
        request->count = 0;
        request->flags |= random_below(2) ? RANDD_EPOCHS : 0;
        request->offset = random_below(8) ? plain.offset : 0;
        if (random_below(3) == 0 && !slow_seeks)
            request->origin = origin_with_a_carry(changed, &sampler);
    } while (!case_plan(changed));
}

/* ---- Ids ---- */

static uint64_t random_id(uint64_t kind, uint64_t row, uint64_t rows, uint64_t last)
{
    switch (kind) {
    case 0:
        return random_below(rows + 1);
    case 1:
        return rows - 1 - row;
    case 2: /* runs of consecutive streams, which invite a short cut */
        return row % 7 + 1000 * (row / 7 % 5);
    case 3:
        return (UINT64_C(1) << 32) - 4 + random_below(8);
    case 4:
        return last - MIN(last, random_below(8));
    default:
        return random_below(UINT64_MAX) >> random_below(64) & last;
    }
}

void form_add_ids(test_case *changed)
{
    randd_request *request = &changed->request;
    uint64_t rows = request->streams, kinds = has_slow_seeks(changed) ? 3 : 6;
    uint64_t kind = random_below(kinds + 1);
    uint64_t last = changed->plan.engine->last_stream - request->stream;
    changed->ids = renew(changed->ids, rows * sizeof *changed->ids);
    for (uint64_t row = 0; row < rows; row++) {
        uint64_t id = random_id(kind < kinds ? kind : random_below(kinds), row, rows, last);
        changed->ids[row] = MIN(id, last);
    }
    request->stream_ids = changed->ids;
    request->stream_id_count = rows;
    request->streams = random_below(2) ? rows : 0;
    if (!case_plan(changed))
        abort();
}

/* ---- A parameter for each value ---- */

unsigned form_numeric_parameters(const rd_distribution *distribution)
{
    unsigned found = 0;
    bool is_scalar = !distribution->is_vector && strcmp(distribution->name, "permutation") != 0;
    for (size_t i = 0; is_scalar && distribution->parameters[i].name; i++) {
        rd_parameter_type type = distribution->parameters[i].type;
        found |= (unsigned)(type == RD_REAL || type == RD_INTEGER) << i;
    }
    return found;
}

static size_t element_bytes(randd_param_type type)
{
    return type == RANDD_PARAM_ARRAY_F32 || type == RANDD_PARAM_ARRAY_I32 ? 4 : 8;
}

/* A lone number that an element of this type can hold. Large integers use all their bits. */
static randd_param random_element(const rd_parameter *parameter, randd_param_type type)
{
    double x = random_number(parameter);
    uint64_t low_bits = fabs(x) > 0x1p53 ? random_below(1 << 10) : 0;
    switch (type) {
    case RANDD_PARAM_ARRAY_F32:
        return randd_param_real(parameter->name, fabs(x) < 0x1p127 ? (float)x : 1);
    case RANDD_PARAM_ARRAY_I32:
        return randd_param_int(parameter->name, (int64_t)fmax(INT32_MIN, fmin(x, INT32_MAX)));
    case RANDD_PARAM_ARRAY_I64:
        return randd_param_int(parameter->name, fabs(x) < 0x1p63 ? (int64_t)x + (int64_t)low_bits
                                                : x < 0          ? INT64_MIN
                                                                 : INT64_MAX);
    case RANDD_PARAM_ARRAY_U64:
        return randd_param_uint(parameter->name,
                                fabs(x) < 0x1p64 ? (uint64_t)fabs(x) + low_bits : UINT64_MAX);
    default:
        return randd_param_real(parameter->name, x == 0 && random_below(2) ? -0.0 : x);
    }
}

static void store_element(void *elements, randd_param_type type, size_t i, const randd_param *from)
{
    if (type == RANDD_PARAM_ARRAY_F32)
        ((float *)elements)[i] = (float)from->value.real;
    else if (type == RANDD_PARAM_ARRAY_I32)
        ((int32_t *)elements)[i] = (int32_t)from->value.integer;
    else
        memcpy((uint64_t *)elements + i, &from->value, sizeof(uint64_t));
}

/* Where the request has this parameter, which is added with its default if need be. */
static size_t place_of(test_case *changed, const rd_parameter *parameter)
{
    size_t place = 0, *count = &changed->request.param_count;
    while (place < *count && strcmp(changed->params[place].name, parameter->name) != 0)
        place++;
    if (place == *count)
        changed->params[(*count)++] = randd_param_real(parameter->name, parameter->default_value);
    return place;
}

/* Neighbours that differ, runs of equal ones, and rare strangers take different paths. */
static void choose_sets(test_case *changed, uint64_t total)
{
    static const uint64_t run_lengths[] = {1, 1, 1, 3, 40, 3000};
    uint64_t run = run_lengths[random_below(sizeof run_lengths / sizeof *run_lengths)];
    uint64_t strangers_one_in = random_below(4) ? 1 : 300;
    uint8_t set = 0;
    changed->set_of = renew(changed->set_of, total);
    for (uint64_t i = 0; i < total; i++) {
        if (random_below(run) == 0)
            set = random_below(strangers_one_in) ? 0 : (uint8_t)random_below(changed->set_count);
        changed->set_of[i] = set;
    }
}

static bool accepts(const test_case *asked, const randd_param *params)
{
    randd_request scalar = case_scalar_request(asked, params);
    rd_plan plan;
    rd_error error;
    return rd_plan_init(&plan, &scalar, &error) == RANDD_OK;
}

bool form_add_elements(test_case *changed, unsigned parameters, randd_param_type type)
{
    const rd_distribution *distribution = changed->plan.distribution;
    const bool keeps_own = !type && parameters == form_numeric_parameters(distribution);
    const rd_parameter *varied[RD_MAX_PARAMETERS] = {NULL};
    randd_param_type types[RD_MAX_PARAMETERS] = {0};
    for (size_t i = 0; i < RD_MAX_PARAMETERS; i++)
        if (parameters >> i & 1) {
            size_t place = place_of(changed, &distribution->parameters[i]);
            varied[place] = &distribution->parameters[i];
            types[place] = type ? type : RANDD_PARAM_ARRAY + (keeps_own ? 0 : random_below(5));
        }

    size_t wanted = 2 + random_below(CASE_SETS - 1), found = 0;
    for (int attempt = 0; attempt < SET_TRIES && found < wanted; attempt++) {
        randd_param *set = memcpy(changed->sets[found], changed->params, sizeof changed->params);
        for (size_t place = 0; place < RD_MAX_PARAMETERS; place++)
            if (varied[place] && !(keeps_own && (attempt == 0 || random_below(4) == 0)))
                set[place] = random_element(varied[place], types[place]);
        found += accepts(changed, set);
    }
    if (!found)
        return false;

    uint64_t total = changed->plan.total;
    changed->set_count = found;
    choose_sets(changed, total);
    for (size_t place = 0; place < RD_MAX_PARAMETERS; place++) {
        if (!varied[place])
            continue;
        void *elements = changed->elements[place] =
            renew(changed->elements[place], total * element_bytes(types[place]));
        for (uint64_t i = 0; i < total; i++)
            store_element(elements, types[place], i, &changed->sets[changed->set_of[i]][place]);
        changed->params[place] =
            (randd_param){varied[place]->name, types[place], {.elements = elements}, total};
    }
    if (!case_plan(changed))
        abort();
    return true;
}

/* ---- Parts ---- */

bool form_plan_part(test_case *part, const test_case *whole, rd_range range)
{
    randd_request *request = &part->request;
    *request = whole->request;
    request->params = memcpy(part->params, whole->params, sizeof part->params);
    for (size_t place = 0; whole->plan.per_value && place < request->param_count; place++) {
        randd_param *param = &part->params[place];
        if (param->type < RANDD_PARAM_ARRAY)
            continue;
        size_t bytes = element_bytes(param->type);
        part->elements[place] = renew(part->elements[place], range.count * bytes);
        param->value.elements =
            memcpy(part->elements[place], (const char *)param->value.elements + range.first * bytes,
                   range.count * bytes);
        param->length = range.count;
    }
    if (request->stream_ids) {
        request->streams = request->stream_id_count;
        uint64_t each = whole->plan.total / request->streams, first = range.first / each;
        request->stream_id_count = howmany(range.first + range.count, each) - first;
        size_t bytes = request->stream_id_count * sizeof *part->ids;
        part->ids = renew(part->ids, bytes);
        request->stream_ids = memcpy(part->ids, whole->ids + first, bytes);
    }
    rd_error error;
    case_forget_plan(part);
    return rd_plan_init_part(&part->plan, request, range, &error) == RANDD_OK &&
           rd_plan_build_table(&part->plan, &error) == RANDD_OK &&
           rd_check_arrays(&part->plan, RD_ISA_PORTABLE, &error) == RANDD_OK;
}
