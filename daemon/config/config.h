/* Reads, checks and prints the daemon's settings: defaults, then the file, then flags. */
#ifndef RD_DAEMON_CONFIG_H
#define RD_DAEMON_CONFIG_H

#include "core/error.h"
#include "daemon/config/settings.h"

#include <stdio.h>

typedef enum rd_command {
    RD_COMMAND_SERVE,
    RD_COMMAND_CHECK,
    RD_COMMAND_HELP,
    RD_COMMAND_VERSION
} rd_command;

/* Reads the flags and the file that they name, and checks that the settings agree. It uses getopt,
 * so call it from one thread at a time. It opens none of the files that the settings name. */
randd_status rd_config_load(int argc, char *const argv[], rd_config *config, rd_command *command,
                            rd_error *error);

/* Loads again. next is running with the new limits, policy, TLS files and log level; any other
 * setting that has changed gets a warning. The caller adopts next once the TLS files have loaded.
 */
randd_status rd_config_reload(int argc, char *const argv[], const rd_config *running,
                              rd_config *next, rd_error *error);

void rd_config_defaults(rd_config *config);

/* Applies the text of config->file on top of the defaults. Errors begin "FILE:LINE: ". */
randd_status rd_config_parse(rd_config *config, const char *text, size_t bytes, rd_error *error);

/* Checks that the settings agree with one another. */
randd_status rd_config_check(const rd_config *config, rd_error *error);

/* Looks up socket_group; gives (uint32_t)-1, which chown ignores, when it is not set. */
randd_status rd_config_group(const rd_config *config, uint32_t *group, rd_error *error);

/* Looks up the users that the policy names, and warns of rules that may not do what was meant.
 * Errors: INVALID, for the first unknown user, whose rules then go by the name alone. */
randd_status rd_config_resolve_policy(rd_config *config, rd_error *error);

/* Writes the settings as a file that reads back the same: the output of --check-config. */
void rd_config_print(const rd_config *config, FILE *out);

void rd_config_help(FILE *out);

#endif
