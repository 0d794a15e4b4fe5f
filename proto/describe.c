#include "proto/describe.h"

#include "core/catalogue.h"

/* protobuf-c's strings are not const, but packing only reads them. */
static char *borrow(const char *text)
{
    return (char *)(text ? text : protobuf_c_empty_string);
}

static void describe_engine(rd_arena *arena, const rd_engine *engine,
                            const char *curand_unavailable, Randd__EngineInfo *info)
{
    randd__engine_info__init(info);
    info->name = borrow(engine->name);
    info->summary = borrow(engine->summary);
    info->portable = engine->portable;
    info->seeded = engine->seeded;
    if (!engine->portable && curand_unavailable)
        info->unavailable = rd_arena_copy_text(arena, curand_unavailable);
}

static void describe_parameter(rd_arena *arena, const rd_distribution *distribution,
                               const rd_parameter *parameter, Randd__ParameterInfo *info)
{
    randd__parameter_info__init(info);
    info->name = borrow(parameter->name);
    info->type = borrow(rd_parameter_type_name(parameter->type));
    char text[RD_RANGE_TEXT_BYTES];
    rd_parameter_default(parameter, text);
    info->default_value = rd_arena_copy_text(arena, text);
    rd_parameter_range(distribution, parameter, text);
    info->range = rd_arena_copy_text(arena, text);
}

static Randd__DistributionInfo *describe_distribution(rd_arena *arena,
                                                      const rd_distribution *distribution)
{
    struct {
        Randd__DistributionInfo info;
        char *dtypes[RD_MAX_DTYPES], *engines[RD_ENGINE_COUNT];
        Randd__ParameterInfo parameters[RD_MAX_PARAMETERS], *parameter_list[RD_MAX_PARAMETERS];
    } *memory = rd_arena_alloc(arena, 1, sizeof *memory);
    if (!memory)
        return NULL;
    Randd__DistributionInfo *info = &memory->info;
    randd__distribution_info__init(info);
    info->name = borrow(distribution->name);
    info->summary = borrow(distribution->summary);
    info->reach = borrow(distribution->reach);
    info->is_vector = distribution->is_vector;
    info->dtypes = memory->dtypes;
    info->engines = memory->engines;
    info->parameters = memory->parameter_list;
    for (const rd_dtype *dtype = distribution->dtypes; *dtype; dtype++)
        info->dtypes[info->n_dtypes++] = borrow(rd_dtype_name(*dtype));
    for (size_t i = 0; i < RD_ENGINE_COUNT; i++)
        if (rd_distribution_serves(distribution, &rd_engines[i]))
            info->engines[info->n_engines++] = borrow(rd_engines[i].name);
    for (size_t i = 0; distribution->parameters[i].name; i++) {
        describe_parameter(arena, distribution, &distribution->parameters[i],
                           &memory->parameters[i]);
        info->parameters[info->n_parameters++] = &memory->parameters[i];
    }
    return info;
}

Randd__Catalogue *rd_describe_catalogue(rd_arena *arena, const char *curand_unavailable)
{
    size_t count = rd_catalogue_size();
    struct {
        Randd__Catalogue catalogue;
        Randd__EngineInfo engines[RD_ENGINE_COUNT], *engine_list[RD_ENGINE_COUNT];
        Randd__DistributionInfo *distributions[];
    } *memory =
        rd_arena_alloc(arena, 1, sizeof *memory + count * sizeof(Randd__DistributionInfo *));
    if (!memory)
        return NULL;
    Randd__Catalogue *catalogue = &memory->catalogue;
    randd__catalogue__init(catalogue);
    catalogue->engines = memory->engine_list;
    catalogue->distributions = memory->distributions;
    for (size_t i = 0; i < RD_ENGINE_COUNT; i++) {
        describe_engine(arena, &rd_engines[i], curand_unavailable, &memory->engines[i]);
        catalogue->engines[catalogue->n_engines++] = &memory->engines[i];
    }
    for (size_t i = 0; i < count; i++)
        catalogue->distributions[catalogue->n_distributions++] =
            describe_distribution(arena, rd_catalogue_entry(i));
    return arena->over_limit || arena->out_of_memory ? NULL : catalogue;
}
