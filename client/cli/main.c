/* randc, the command-line client. */
#include "client/cli/commands.h"
#include "core/names.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct command {
    const char *name;
    rd_command_function *run;
    unsigned option_groups;
    size_t max_arguments;
} command;

/* A word that names no command selects the last entry, and is taken as a distribution. */
static const command commands[] = {
    {"list", rd_command_list, RD_OPTIONS_SERVER, 1},
    {"info", rd_command_info, RD_OPTIONS_SERVER, 0},
    {"status", rd_command_status, RD_OPTIONS_SERVER | RD_OPTIONS_REPORT, 0},
    {"disconnect", rd_command_disconnect, RD_OPTIONS_SERVER, 1},
    {"selftest", rd_command_selftest, RD_OPTIONS_SERVER, 0},
    {"replay", rd_command_replay, RD_OPTIONS_SERVER | RD_OPTIONS_OUTPUT, SIZE_MAX},
    {NULL, rd_command_draw, RD_OPTIONS_SERVER | RD_OPTIONS_OUTPUT | RD_OPTIONS_ADDRESS, SIZE_MAX},
};

/* Called when a distribution was refused, since its name may be a misspelt command. */
static void suggest_command(const char *name, rd_error *error)
{
    rd_names known = {.given = name};
    for (const command *each = commands; each->name; each++)
        rd_names_add(&known, each->name);
    if (*known.hint)
        rd_error_set(error, error->status, "unknown command '%.64s'; %sthere are: %s", name,
                     known.hint, known.list);
}

static randd_status run_command(rd_options *options, rd_error *error)
{
    if (options->word_count == 0)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "name a distribution: 'randc list' shows them, and 'randc --help' the rest");
    const char *name = options->words[0];
    const command *chosen = commands;
    while (chosen->name && strcmp(chosen->name, name) != 0)
        chosen++;
    if (options->word_count - 1 > chosen->max_arguments)
        return rd_fail(error, RANDD_ERR_INVALID, "%s: unexpected argument '%.60s'", name,
                       options->words[chosen->max_arguments + 1]);
    if (rd_options_allow(options, chosen->option_groups, name, error) != RANDD_OK)
        return error->status;
    randd_status status = chosen->option_groups & RD_OPTIONS_OUTPUT
                              ? rd_options_choose_format(options, error)
                              : RANDD_OK;
    if (status == RANDD_OK) {
        randd_client *client = randd_open(options->servers, &options->client);
        status = chosen->run(client, options, error);
        randd_close(client);
    }
    if (!chosen->name && randd_is_refusal(status))
        suggest_command(name, error);
    return status;
}

static randd_status run(int argc, char **argv, rd_error *error)
{
    rd_options options;
    if (rd_options_read(&options, argc, argv, error) != RANDD_OK)
        return error->status;
    randd_status status = RANDD_OK;
    if (options.help)
        rd_options_print_help();
    else if (options.version)
        puts("randc " RANDD_VERSION);
    else
        status = run_command(&options, error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE && status == RANDD_OK)
        return rd_fail(error, RANDD_ERR_SYSTEM, "cannot write standard output: %s",
                       strerror(errno));
    return status;
}

/* Opens /dev/null read-only on each closed standard descriptor, so that writes to it still fail.
 * Otherwise a socket or the output file could take its number and receive the messages. */
static void occupy_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

int main(int argc, char **argv)
{
    occupy_standard_descriptors();
    /* With these ignored, write reports a closed pipe or a size limit as an error. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    rd_error error;
    randd_status status = run(argc, argv, &error);
    if (status == RANDD_OK || status == RANDD_END)
        return 0;
    fprintf(stderr, "randc: %s\n", error.message);
    return randd_is_refusal(status) ? 2 : 1;
}
