#include "client/lib/sinks/description.h"

#include "client/lib/sinks/printable.h"

#include <string.h>

enum {
    DESCRIPTION_BYTES = 16 << 20
};

/* These leave any failure in the arena's flags. */

static const char *text_or_null(rd_arena *arena, const char *sent)
{
    return *sent ? rd_printable_copy(arena, sent) : NULL;
}

static const char *const *texts(rd_arena *arena, char *const *sent, size_t count)
{
    const char **list = rd_arena_alloc(arena, count + 1, sizeof *list);
    for (size_t i = 0; list && i < count; i++)
        list[i] = rd_printable_copy(arena, sent[i]);
    return list;
}

static const randd_parameter_info *parameter(rd_arena *arena, const Randd__ParameterInfo *sent)
{
    randd_parameter_info *info = rd_arena_alloc(arena, 1, sizeof *info);
    if (info)
        *info = (randd_parameter_info){.name = rd_printable_copy(arena, sent->name),
                                       .type = rd_printable_copy(arena, sent->type),
                                       .default_value = text_or_null(arena, sent->default_value),
                                       .range = rd_printable_copy(arena, sent->range)};
    return info;
}

static const randd_distribution_info *distribution(rd_arena *arena,
                                                   const Randd__DistributionInfo *sent)
{
    const randd_parameter_info **parameters =
        rd_arena_alloc(arena, sent->n_parameters + 1, sizeof(void *));
    for (size_t i = 0; parameters && i < sent->n_parameters; i++)
        parameters[i] = parameter(arena, sent->parameters[i]);
    randd_distribution_info *info = rd_arena_alloc(arena, 1, sizeof *info);
    if (info)
        *info = (randd_distribution_info){.name = rd_printable_copy(arena, sent->name),
                                          .summary = rd_printable_copy(arena, sent->summary),
                                          .reach = rd_printable_copy(arena, sent->reach),
                                          .dtypes = texts(arena, sent->dtypes, sent->n_dtypes),
                                          .engines = texts(arena, sent->engines, sent->n_engines),
                                          .parameters = parameters,
                                          .is_vector = sent->is_vector};
    return info;
}

static const randd_engine_info *engine(rd_arena *arena, const Randd__EngineInfo *sent)
{
    randd_engine_info *info = rd_arena_alloc(arena, 1, sizeof *info);
    if (info)
        *info = (randd_engine_info){.name = rd_printable_copy(arena, sent->name),
                                    .summary = rd_printable_copy(arena, sent->summary),
                                    .unavailable = text_or_null(arena, sent->unavailable),
                                    .portable = sent->portable,
                                    .seeded = sent->seeded};
    return info;
}

randd_status rd_description_set(rd_description *description, const char *address,
                                const Randd__Welcome *welcome, const Randd__Catalogue *catalogue,
                                rd_error *error)
{
    rd_arena *arena = &description->arena;
    rd_arena_release(arena);
    rd_arena_init(arena, NULL, 0, DESCRIPTION_BYTES);
    const randd_engine_info **engines =
        rd_arena_alloc(arena, catalogue->n_engines + 1, sizeof(void *));
    for (size_t i = 0; engines && i < catalogue->n_engines; i++)
        engines[i] = engine(arena, catalogue->engines[i]);
    const randd_distribution_info **distributions =
        rd_arena_alloc(arena, catalogue->n_distributions + 1, sizeof(void *));
    for (size_t i = 0, listed = 0; distributions && i < catalogue->n_distributions; i++)
        if (!description->hides_permutation ||
            strcmp(catalogue->distributions[i]->name, "permutation") != 0)
            distributions[listed++] = distribution(arena, catalogue->distributions[i]);
    description->info =
        (randd_server_info){.address = address,
                            .software = rd_printable_copy(arena, welcome->software),
                            .backend = rd_printable_copy(arena, welcome->backend),
                            .features = texts(arena, welcome->features, welcome->n_features),
                            .engines = engines,
                            .distributions = distributions,
                            .protocol_version = welcome->protocol_version,
                            .stream_version = welcome->stream_version,
                            .curand_version = welcome->curand_version,
                            .max_requests = welcome->max_requests,
                            .max_frame_bytes = welcome->max_frame_bytes};
    if (arena->over_limit)
        return rd_fail(error, RANDD_ERR_PROTOCOL, "%s sent an oversized catalogue", address);
    return arena->out_of_memory ? rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory") : RANDD_OK;
}
