/* The keys are the names of the fields in proto/randd.proto. */
#include "client/cli/report.h"

#include <jansson.h>
#include <stdlib.h>

/* Jansson's integers are signed. */
static json_t *whole(uint64_t number)
{
    return number <= INT64_MAX ? json_integer((json_int_t)number) : json_real((double)number);
}

typedef struct field {
    const char *key;
    json_t *value;
} field;

/* These two take over their values, and give NULL if any is NULL or memory runs out. */

static json_t *object(const field *fields)
{
    json_t *made = json_object();
    for (; fields->key; fields++)
        if (json_object_set_new(made, fields->key, fields->value) != 0) {
            json_decref(made);
            made = NULL;
        }
    return made;
}

static json_t *append(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *gpu_object(const randd_gpu_report *gpu)
{
    return object((field[]){{"index", whole(gpu->index)},
                            {"name", json_string(gpu->name)},
                            {"uuid", json_string(gpu->uuid)},
                            {"state", json_string(gpu->state)},
                            {"memory_bytes", whole(gpu->memory_bytes)},
                            {"staging_bytes", whole(gpu->staging_bytes)},
                            {"load", json_real(gpu->load)},
                            {0}});
}

static json_t *tenant_object(const randd_tenant_report *tenant)
{
    return object((field[]){{"name", json_string(tenant->name)},
                            {"kind", json_string(tenant->kind)},
                            {"connections", whole(tenant->connections)},
                            {"requests", whole(tenant->requests)},
                            {"mappings", whole(tenant->mappings)},
                            {"generators", whole(tenant->generators)},
                            {"host_bytes", whole(tenant->host_bytes)},
                            {"gpu_bytes", whole(tenant->gpu_bytes)},
                            {"socket_bytes", whole(tenant->socket_bytes)},
                            {"total_requests", whole(tenant->total_requests)},
                            {"total_bytes", whole(tenant->total_bytes)},
                            {"bytes_per_second", json_real(tenant->bytes_per_second)},
                            {"cpu_load", json_real(tenant->cpu_load)},
                            {"gpu_share", json_real(tenant->gpu_share)},
                            {"rate_limit", whole(tenant->rate_limit)},
                            {"weight", whole(tenant->weight)},
                            {0}});
}

randd_status rd_report_print_json(const randd_report *report, rd_error *error)
{
    json_t *gpus = json_array(), *tenants = json_array();
    for (const randd_gpu_report *const *gpu = report->gpus; *gpu; gpu++)
        gpus = append(gpus, gpu_object(*gpu));
    for (const randd_tenant_report *const *tenant = report->tenants; *tenant; tenant++)
        tenants = append(tenants, tenant_object(*tenant));
    json_t *all = object((field[]){{"server", json_string(report->server)},
                                   {"backend", json_string(report->backend)},
                                   {"gpus", gpus},
                                   {"is_operator", json_boolean(report->is_operator)},
                                   {"tenants", tenants},
                                   {"omitted_tenants", whole(report->omitted_tenants)},
                                   {0}});
    char *text = json_dumps(all, JSON_INDENT(2));
    json_decref(all);
    if (!text)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    puts(text);
    free(text);
    return RANDD_OK;
}
