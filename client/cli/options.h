/* randc's command line. */
#ifndef RD_CLIENT_CLI_OPTIONS_H
#define RD_CLIENT_CLI_OPTIONS_H

#include "client/cli/format.h"
#include "core/error.h"

/* Options come in groups, and each command accepts some of the groups. */
enum rd_option_group {
    RD_OPTIONS_SERVER = 1,
    RD_OPTIONS_OUTPUT = 2,
    RD_OPTIONS_ADDRESS = 4,
    RD_OPTIONS_REPORT = 8
};

typedef struct rd_options {
    char **words; /* the arguments that are not options */
    size_t word_count;
    uint32_t given; /* one bit an option */
    bool help;
    bool version;
    bool stripe;
    bool has_count;
    randd_request request; /* without the distribution, its parameters and the next four */
    char *stream_ids, *shape, *box, *columns; /* as given, or NULL */
    const char *format_name; /* as given, or NULL: commands differ in their formats */
    rd_format format;        /* of values */
    const char *output;
    const char *misleading_suffix; /* the output's suffix, if it is not that of text */
    const char *receipt;
    const char *servers;
    randd_options client;
} rd_options;

/* Borrows argv, and reorders it. Errors: INVALID. */
randd_status rd_options_read(rd_options *options, int argc, char **argv, rd_error *error);

/* Refuses any option that was given and is outside these groups. */
randd_status rd_options_allow(const rd_options *options, unsigned groups, const char *command,
                              rd_error *error);

/* Sets format and misleading_suffix, for a command that writes values. Errors: INVALID. */
randd_status rd_options_choose_format(rd_options *options, rd_error *error);

void rd_options_print_help(void);

#endif
