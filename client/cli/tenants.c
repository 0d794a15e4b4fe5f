/* randc status and randc disconnect. */
#include "client/cli/commands.h"
#include "client/cli/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

randd_status rd_command_status(randd_client *client, const rd_options *options, rd_error *error)
{
    const char *format = options->format_name ? options->format_name : "text";
    bool json = strcasecmp(format, "json") == 0;
    if (!json && strcasecmp(format, "text") != 0)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "status: --format must be text or json, not '%.60s'", format);
    const randd_report *report;
    if (rd_forward_status(client, randd_inspect(client, &report), error) != RANDD_OK)
        return error->status;
    if (json)
        return rd_report_print_json(report, error);
    rd_report_print_text(report);
    return RANDD_OK;
}

randd_status rd_command_disconnect(randd_client *client, const rd_options *options, rd_error *error)
{
    if (options->word_count == 1)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "disconnect needs a tenant: 'randc status' shows their names");
    uint64_t connections;
    randd_status status = randd_disconnect_tenant(client, options->words[1], &connections);
    if (status == RANDD_OK)
        printf("ended %" PRIu64 " connection%s\n", connections, connections == 1 ? "" : "s");
    return rd_forward_status(client, status, error);
}
