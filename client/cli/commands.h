/* What randc can be asked to do. */
#ifndef RD_CLIENT_CLI_COMMANDS_H
#define RD_CLIENT_CLI_COMMANDS_H

#include "client/cli/options.h"

/* The first of options->words names the command. RANDD_END means that the output's reader left. */
typedef randd_status rd_command_function(randd_client *client, const rd_options *options,
                                         rd_error *error);

rd_command_function rd_command_draw;
rd_command_function rd_command_replay;
rd_command_function rd_command_list;
rd_command_function rd_command_info;
rd_command_function rd_command_selftest;
rd_command_function rd_command_status;
rd_command_function rd_command_disconnect;

/* Passes on the status of one of the client's calls, with its message. */
static inline randd_status rd_forward_status(const randd_client *client, randd_status status,
                                             rd_error *error)
{
    return status == RANDD_OK ? RANDD_OK : rd_fail(error, status, "%s", randd_message(client));
}

#endif
