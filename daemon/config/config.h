/* The daemon's settings: defaults, then the file, then flags. A config owns no memory, so it is
 * copied by assignment. Sizes are in bytes. */
#ifndef RD_DAEMON_CONFIG_H
#define RD_DAEMON_CONFIG_H

#include "core/error.h"
#include "daemon/config/limits.h"

#include <stdbool.h>
#include <stdio.h>

enum {
    RD_CONFIG_TEXT_BYTES = 1024,
    RD_CONFIG_LIST_ITEMS = 16,
    RD_CONFIG_MOST_KEYS = 64
};

/* Empty when not set. */
typedef char rd_config_text[RD_CONFIG_TEXT_BYTES];

typedef struct rd_config_list {
    size_t count;
    rd_config_text items[RD_CONFIG_LIST_ITEMS];
} rd_config_list;

typedef enum rd_backend_choice {
    RD_BACKEND_AUTO,
    RD_BACKEND_GPU,
    RD_BACKEND_CPU
} rd_backend_choice;

/* All three or none. A reload changes these too. */
typedef struct rd_tls_files {
    rd_config_text certificate, key, client_ca;
} rd_tls_files;

typedef struct rd_config {
    rd_config_text file;

    rd_config_list listen; /* each parses; none: the default socket */
    uint64_t socket_mode;
    rd_config_text socket_group; /* a name or a number; see rd_config_group */
    bool allow_plaintext;
    rd_tls_files tls;
    rd_config_text metrics;
    unsigned log_level; /* an rd_log_level */

    unsigned backend; /* an rd_backend_choice */
    bool require_gpu;
    rd_config_list devices;
    uint64_t threads, loops; /* 0: chosen from the number of cores */
    uint64_t gpu_timeout_ms;

    rd_limits limits;

    uint64_t pool_bytes, block_bytes, gpu_threshold_bytes;
    uint64_t socket_buffer_bytes, ring_slots, ring_slot_bytes; /* 0: the daemon chooses */
    uint64_t curand_generators, curand_seek_values;

    /* For messages: the line of the file that set each value of each key, or 0. */
    unsigned lines[RD_CONFIG_MOST_KEYS][RD_CONFIG_LIST_ITEMS];
} rd_config;

typedef enum rd_command {
    RD_COMMAND_SERVE,
    RD_COMMAND_CHECK,
    RD_COMMAND_HELP,
    RD_COMMAND_VERSION
} rd_command;

/* Reads the flags and the file that they name, and checks that the settings agree. It uses getopt,
 * so call it from one thread at a time. It opens no other file. */
randd_status rd_config_load(int argc, char *const argv[], rd_config *config, rd_command *command,
                            rd_error *error);

/* Loads again, giving running with the new limits, TLS files and log level. Logs a warning for
 * each other setting that has changed. The caller adopts next once the TLS files have loaded. */
randd_status rd_config_reload(int argc, char *const argv[], const rd_config *running,
                              rd_config *next, rd_error *error);

void rd_config_defaults(rd_config *config);

/* Applies the text of config->file on top of the defaults. Errors begin "FILE:LINE: ". */
randd_status rd_config_parse(rd_config *config, const char *text, size_t bytes, rd_error *error);

/* Whether the settings agree with one another. */
randd_status rd_config_check(const rd_config *config, rd_error *error);

/* Looks up socket_group; gives (uint32_t)-1, which chown ignores, when it is not set. */
randd_status rd_config_group(const rd_config *config, uint32_t *group, rd_error *error);

/* Writes the settings as a file that reads back the same: the output of --check-config. */
void rd_config_print(const rd_config *config, FILE *out);

void rd_config_help(FILE *out);

#endif
