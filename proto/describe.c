#include "proto/describe.h"

#include "core/catalogue.h"

/* protobuf-c's strings are not const, but packing only reads them. */
static char *borrow(const char *text)
{
    return (char *)(text ? text : protobuf_c_empty_string);
}

static Randd__EngineInfo *describe_engine(rd_arena *arena, const rd_engine *engine,
                                          const char *library_unavailable)
{
    Randd__EngineInfo *info = rd_arena_alloc(arena, 1, sizeof *info);
    if (!info)
        return NULL;
    randd__engine_info__init(info);
    info->name = borrow(engine->name);
    info->summary = borrow(engine->summary);
    info->portable = engine->portable;
    info->seeded = engine->seeded;
    if (!engine->portable && library_unavailable)
        info->unavailable = rd_arena_copy_text(arena, library_unavailable);
    return info->unavailable ? info : NULL;
}

static Randd__ParameterInfo *describe_parameter(rd_arena *arena,
                                                const rd_distribution *distribution,
                                                const rd_parameter *parameter)
{
    Randd__ParameterInfo *info = rd_arena_alloc(arena, 1, sizeof *info);
    if (!info)
        return NULL;
    randd__parameter_info__init(info);
    info->name = borrow(parameter->name);
    info->type = borrow(rd_parameter_type_name(parameter->type));
    char text[RD_RANGE_TEXT_BYTES];
    rd_parameter_default(parameter, text);
    info->default_value = rd_arena_copy_text(arena, text);
    rd_parameter_range(distribution, parameter, text);
    info->range = rd_arena_copy_text(arena, text);
    return info->default_value && info->range ? info : NULL;
}

static Randd__DistributionInfo *describe_distribution(rd_arena *arena,
                                                      const rd_distribution *distribution)
{
    Randd__DistributionInfo *info = rd_arena_alloc(arena, 1, sizeof *info);
    if (!info)
        return NULL;
    randd__distribution_info__init(info);
    info->name = borrow(distribution->name);
    info->summary = borrow(distribution->summary);
    info->reach = borrow(distribution->reach);
    info->is_vector = distribution->is_vector;
    info->dtypes = rd_arena_alloc(arena, RD_MAX_DTYPES, sizeof(char *));
    info->engines = rd_arena_alloc(arena, RD_ENGINE_COUNT, sizeof(char *));
    info->parameters = rd_arena_alloc(arena, RD_MAX_PARAMETERS, sizeof(Randd__ParameterInfo *));
    if (!info->dtypes || !info->engines || !info->parameters)
        return NULL;
    for (const rd_dtype *dtype = distribution->dtypes; *dtype; dtype++)
        info->dtypes[info->n_dtypes++] = borrow(rd_dtype_name(*dtype));
    for (size_t i = 0; i < RD_ENGINE_COUNT; i++)
        if (rd_distribution_serves(distribution, &rd_engines[i]))
            info->engines[info->n_engines++] = borrow(rd_engines[i].name);
    for (const rd_parameter *parameter = distribution->parameters; parameter->name; parameter++) {
        Randd__ParameterInfo *described = describe_parameter(arena, distribution, parameter);
        if (!described)
            return NULL;
        info->parameters[info->n_parameters++] = described;
    }
    return info;
}

Randd__Catalogue *rd_describe_catalogue(rd_arena *arena, const char *library_unavailable)
{
    Randd__Catalogue *catalogue = rd_arena_alloc(arena, 1, sizeof *catalogue);
    if (!catalogue)
        return NULL;
    randd__catalogue__init(catalogue);
    catalogue->n_engines = RD_ENGINE_COUNT;
    catalogue->n_distributions = rd_catalogue_size();
    catalogue->engines = rd_arena_alloc(arena, catalogue->n_engines, sizeof(Randd__EngineInfo *));
    catalogue->distributions =
        rd_arena_alloc(arena, catalogue->n_distributions, sizeof(Randd__DistributionInfo *));
    if (!catalogue->engines || !catalogue->distributions)
        return NULL;
    for (size_t i = 0; i < catalogue->n_engines; i++) {
        catalogue->engines[i] = describe_engine(arena, &rd_engines[i], library_unavailable);
        if (!catalogue->engines[i])
            return NULL;
    }
    for (size_t i = 0; i < catalogue->n_distributions; i++) {
        catalogue->distributions[i] = describe_distribution(arena, rd_catalogue_entry(i));
        if (!catalogue->distributions[i])
            return NULL;
    }
    return catalogue;
}
