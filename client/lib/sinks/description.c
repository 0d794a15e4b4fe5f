/* What a server offers, as the header's structs. */
#include "client/lib/client.h"

#include "proto/describe.h"

enum {
    DESCRIPTION_BYTES = 16 << 20
};

/* These leave any failure in the arena's flags. */

static const char *text(rd_arena *arena, const char *told)
{
    char *copy = rd_arena_copy_text(arena, told);
    if (copy)
        rd_make_printable(copy);
    return copy;
}

static const char *text_or_null(rd_arena *arena, const char *told)
{
    return *told ? text(arena, told) : NULL;
}

static const char *const *texts(rd_arena *arena, char *const *told, size_t count)
{
    const char **list = rd_arena_alloc(arena, count + 1, sizeof *list);
    for (size_t i = 0; list && i < count; i++)
        list[i] = text(arena, told[i]);
    return list;
}

static const randd_parameter_info *parameter(rd_arena *arena, const Randd__ParameterInfo *told)
{
    randd_parameter_info *info = rd_arena_alloc(arena, 1, sizeof *info);
    if (info)
        *info = (randd_parameter_info){.name = text(arena, told->name),
                                       .type = text(arena, told->type),
                                       .default_value = text_or_null(arena, told->default_value),
                                       .range = text(arena, told->range)};
    return info;
}

static const randd_distribution_info *distribution(rd_arena *arena,
                                                   const Randd__DistributionInfo *told)
{
    const randd_parameter_info **parameters =
        rd_arena_alloc(arena, told->n_parameters + 1, sizeof(void *));
    for (size_t i = 0; parameters && i < told->n_parameters; i++)
        parameters[i] = parameter(arena, told->parameters[i]);
    randd_distribution_info *info = rd_arena_alloc(arena, 1, sizeof *info);
    if (info)
        *info = (randd_distribution_info){.name = text(arena, told->name),
                                          .summary = text(arena, told->summary),
                                          .reach = text(arena, told->reach),
                                          .dtypes = texts(arena, told->dtypes, told->n_dtypes),
                                          .engines = texts(arena, told->engines, told->n_engines),
                                          .parameters = parameters,
                                          .is_vector = told->is_vector};
    return info;
}

static const randd_engine_info *engine(rd_arena *arena, const Randd__EngineInfo *told)
{
    randd_engine_info *info = rd_arena_alloc(arena, 1, sizeof *info);
    if (info)
        *info = (randd_engine_info){.name = text(arena, told->name),
                                    .summary = text(arena, told->summary),
                                    .unavailable = text_or_null(arena, told->unavailable),
                                    .portable = told->portable,
                                    .seeded = told->seeded};
    return info;
}

randd_status rd_describe_daemon(randd_client *client, const char *address,
                                const Randd__Welcome *welcome, const Randd__Catalogue *catalogue,
                                rd_error *error)
{
    rd_arena *arena = &client->description;
    rd_arena_release(arena);
    rd_arena_init(arena, NULL, 0, DESCRIPTION_BYTES);
    const randd_engine_info **engines =
        rd_arena_alloc(arena, catalogue->n_engines + 1, sizeof(void *));
    for (size_t i = 0; engines && i < catalogue->n_engines; i++)
        engines[i] = engine(arena, catalogue->engines[i]);
    const randd_distribution_info **distributions =
        rd_arena_alloc(arena, catalogue->n_distributions + 1, sizeof(void *));
    for (size_t i = 0; distributions && i < catalogue->n_distributions; i++)
        distributions[i] = distribution(arena, catalogue->distributions[i]);
    client->info =
        (randd_server_info){.address = address,
                            .software = text(arena, welcome->software),
                            .backend = text(arena, welcome->backend),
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

randd_status rd_describe_local(randd_client *client, rd_error *error)
{
    rd_error backend;
    if (client->isa_error.status != RANDD_OK) {
        *error = client->isa_error;
        return error->status;
    }
    rd_error_set(&backend, RANDD_OK, "cpu (%s), in this process", rd_isa_name(client->isa));
    Randd__Welcome welcome = RANDD__WELCOME__INIT;
    welcome.protocol_version = RD_PROTOCOL_VERSION;
    welcome.software = "librandd " RANDD_VERSION;
    welcome.backend = backend.message;
    welcome.stream_version = RD_STREAM_VERSION;

    rd_arena arena;
    rd_arena_init(&arena, NULL, 0, RD_CATALOGUE_ARENA_BYTES);
    const Randd__Catalogue *catalogue =
        rd_describe_catalogue(&arena, "it needs a daemon that has libcurand");
    randd_status status = catalogue
                              ? rd_describe_daemon(client, "local", &welcome, catalogue, error)
                              : rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    rd_arena_release(&arena);
    return status;
}

randd_status randd_describe(randd_client *client, const randd_server_info **info)
{
    randd_transfer *transfer;
    randd_status status = rd_transfer_new(client, RD_DESCRIBE, NULL, &transfer);
    if (status == RANDD_OK)
        status = rd_transfer_run(transfer, NULL);
    *info = status == RANDD_OK ? &client->info : NULL;
    return status;
}
