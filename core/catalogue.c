#include "core/catalogue.h"

#include "core/curand_entries.h"
#include "core/sobol_entries.h"
#include "core/text.h"

#include <inttypes.h>

#define RD_DISTRIBUTION(name, kind) extern const rd_entry rd_##name##_entry;
#include "core/catalogue.def"
#undef RD_DISTRIBUTION

static const rd_entry *const portable[] = {
#define RD_DISTRIBUTION(name, kind) &rd_##name##_entry,
#include "core/catalogue.def"
#undef RD_DISTRIBUTION
};

enum {
    PORTABLE_COUNT = sizeof portable / sizeof(const rd_entry *)
};

size_t rd_catalogue_first_sobol(void)
{
    return PORTABLE_COUNT + rd_curand_entry_count;
}

size_t rd_catalogue_size(void)
{
    return rd_catalogue_first_sobol() + rd_sobol_entry_count;
}

const rd_distribution *rd_catalogue_entry(size_t index)
{
    if (index >= rd_catalogue_first_sobol())
        return rd_sobol_entry(index - rd_catalogue_first_sobol());
    return index < PORTABLE_COUNT ? portable[index]->distribution
                                  : &rd_curand_entries[index - PORTABLE_COUNT].distribution;
}

rd_choice rd_catalogue_setup(size_t index, void *constants, rd_inputs in)
{
    if (index >= rd_catalogue_first_sobol())
        return rd_sobol_setup(index - rd_catalogue_first_sobol(), constants, in);
    return index < PORTABLE_COUNT
               ? portable[index]->setup(constants, in)
               : rd_curand_setup(&rd_curand_entries[index - PORTABLE_COUNT], constants, in);
}

rd_reach rd_catalogue_reach(size_t index, const rd_argument *arguments)
{
    return index < PORTABLE_COUNT ? portable[index]->reach(arguments)
                                  : rd_sobol_reach(index - rd_catalogue_first_sobol(), arguments);
}

bool rd_distribution_serves(const rd_distribution *distribution, const rd_engine *engine)
{
    return distribution->engines ? distribution->engines >> engine->id & 1
                                 : engine->portable && !engine->quasi;
}

const rd_distribution *rd_catalogue_find(const char *name, const rd_engine *engine, size_t *index)
{
    for (size_t i = 0; i < rd_catalogue_size(); i++) {
        const rd_distribution *entry = rd_catalogue_entry(i);
        if (entry->name[0] != name[0] || strcmp(entry->name, name) != 0 ||
            (engine && !rd_distribution_serves(entry, engine)))
            continue;
        if (index)
            *index = i;
        return entry;
    }
    return NULL;
}

const char *rd_parameter_type_name(rd_parameter_type type)
{
    static const char *const names[] = {
        [RD_REAL] = "real", [RD_INTEGER] = "integer", [RD_WORD] = "word", [RD_ARRAY] = "array"};
    return names[type];
}

static void append_bound(char *text, const rd_parameter *parameter, double bound)
{
    if (parameter->type != RD_INTEGER)
        rd_text_append_real(text, RD_RANGE_TEXT_BYTES, bound);
    else if (bound >= 0x1p64)
        rd_text_append(text, RD_RANGE_TEXT_BYTES, "%" PRIu64, UINT64_MAX);
    else
        rd_text_append(text, RD_RANGE_TEXT_BYTES, "%.0f", bound);
}

static void append_bounds(char *text, const rd_parameter *parameter, rd_bounds bounds)
{
    if (!rd_bounds_given(bounds)) {
        rd_text_append(text, RD_RANGE_TEXT_BYTES, "%s",
                       parameter->type == RD_INTEGER ? "any 64-bit integer" : "finite");
        return;
    }
    append_bound(text, parameter, bounds.min);
    rd_text_append(text, RD_RANGE_TEXT_BYTES, " to ");
    append_bound(text, parameter, bounds.max);
}

static const char *narrow_dtype_name(const rd_distribution *distribution)
{
    const rd_dtype *dtype = distribution->dtypes;
    while (dtype[1] && rd_dtype_bytes(*dtype) != 4)
        dtype++;
    return rd_dtype_name(*dtype);
}

void rd_parameter_append_bounds(const rd_parameter *parameter, rd_bounds bounds,
                                char text[RD_RANGE_TEXT_BYTES])
{
    if (parameter->type == RD_WORD) {
        for (const char *const *word = parameter->words; *word; word++)
            rd_text_append_item(text, RD_RANGE_TEXT_BYTES, *word);
        return;
    }
    if (parameter->type == RD_ARRAY)
        rd_text_append(text, RD_RANGE_TEXT_BYTES, "1 to %zu numbers, each ", parameter->max_length);
    append_bounds(text, parameter, bounds);
}

void rd_parameter_range(const rd_distribution *distribution, const rd_parameter *parameter,
                        char text[RD_RANGE_TEXT_BYTES])
{
    text[0] = '\0';
    rd_parameter_append_bounds(parameter, parameter->bounds, text);
    if (rd_bounds_given(parameter->narrow_bounds)) {
        rd_text_append(text, RD_RANGE_TEXT_BYTES, " (%s: ", narrow_dtype_name(distribution));
        append_bounds(text, parameter, parameter->narrow_bounds);
        rd_text_append(text, RD_RANGE_TEXT_BYTES, ")");
    }
    if (parameter->condition)
        rd_text_append(text, RD_RANGE_TEXT_BYTES, "; %s", parameter->condition);
}

void rd_parameter_default(const rd_parameter *parameter, char text[RD_RANGE_TEXT_BYTES])
{
    text[0] = '\0';
    if (parameter->required)
        return;
    if (parameter->type == RD_WORD)
        rd_text_append(text, RD_RANGE_TEXT_BYTES, "%s", parameter->words[0]);
    else
        append_bound(text, parameter, parameter->default_value);
}
