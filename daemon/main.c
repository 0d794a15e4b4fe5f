#include "daemon/io/server.h"
#include "daemon/io/tls.h"
#include "daemon/service/log.h"

#include <unistd.h>

enum {
    EXIT_BAD_SETTINGS = 2,
    FLUSH_MS = 5000 /* a stop's deadline cuts this short */
};

/* Opens what the settings name, as a start would, and prints them. */
static randd_status check(rd_config *config, rd_error *error)
{
    uint32_t group;
    SSL_CTX *tls;
    if (rd_config_group(config, &group, error) != RANDD_OK ||
        rd_config_resolve_policy(config, error) != RANDD_OK ||
        rd_tls_load(&config->tls, &tls, error) != RANDD_OK)
        return error->status;
    SSL_CTX_free(tls);
    rd_config_print(config, stdout);
    return RANDD_OK;
}

int main(int argc, char *argv[])
{
    static rd_config config;
    rd_command command;
    rd_error error;
    bool gpu_lost = false;
    if (rd_config_load(argc, argv, &config, &command, &error) != RANDD_OK) {
        rd_log_line(RD_LOG_ERROR, "%s", error.message);
        return EXIT_BAD_SETTINGS;
    }
    rd_log_set_level(config.log_level);

    randd_status status = RANDD_OK;
    if (command == RD_COMMAND_HELP)
        rd_config_help(stdout);
    else if (command == RD_COMMAND_VERSION)
        puts("randd " RANDD_VERSION);
    else if (command == RD_COMMAND_CHECK)
        status = check(&config, &error);
    else
        status = rd_serve(argc, argv, &config, &gpu_lost, &error);

    if (status != RANDD_OK)
        rd_log_line(RD_LOG_ERROR, "%s", error.message);
    int exit_status = status == RANDD_OK            ? EXIT_SUCCESS
                      : status == RANDD_ERR_INVALID ? EXIT_BAD_SETTINGS
                                                    : EXIT_FAILURE;
    rd_log_flush(FLUSH_MS);
    if (gpu_lost)
        _exit(exit_status);
    return exit_status;
}
