/* Puts the defaults, the file and the flags together. */
#include "daemon/config/config.h"

#include "core/names.h"
#include "daemon/config/keys.h"
#include "daemon/service/log.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FILE_BYTES = 1 << 20
};

/* getopt's results. Key i gives OPTION_KEY + i. */
enum {
    OPTION_HELP = 'h',
    OPTION_VERSION = 256,
    OPTION_CHECK,
    OPTION_CONFIG,
    OPTION_KEY
};

typedef struct command_line {
    rd_command command;
    rd_config config;
    bool given[RD_CONFIG_MAX_KEYS];
} command_line;

void rd_config_defaults(rd_config *config)
{
    memset(config, 0, sizeof *config);
    rd_error unused; /* a test checks that every default parses */
    for (const rd_key *key = rd_keys; key < rd_keys + rd_key_count; key++)
        if (*key->default_text)
            rd_key_set(key, key->default_text, 0, config, &unused);
}

static randd_status take_flag(command_line *flags, int option, const char *value, rd_error *error)
{
    if (option == OPTION_CONFIG) {
        if (*flags->config.file || !*value || strlen(value) >= sizeof flags->config.file)
            return rd_fail(error, RANDD_ERR_INVALID, "--config takes one file, once");
        memcpy(flags->config.file, value, strlen(value) + 1);
    } else if (option >= OPTION_KEY) {
        const rd_key *key = &rd_keys[option - OPTION_KEY];
        rd_error problem;
        flags->given[option - OPTION_KEY] = true;
        if (rd_key_set(key, value, 0, &flags->config, &problem) != RANDD_OK)
            return rd_fail(error, RANDD_ERR_INVALID, "--%s: %s", key->name, problem.message);
    } else if (flags->command < RD_COMMAND_HELP) {
        flags->command = option == OPTION_HELP      ? RD_COMMAND_HELP
                         : option == OPTION_VERSION ? RD_COMMAND_VERSION
                                                    : RD_COMMAND_CHECK;
    }
    return RANDD_OK;
}

static randd_status refuse_flag(const char *word, const struct option *options, rd_error *error)
{
    rd_names known = {.given = word + strspn(word, "-"), .prefix = "--"};
    for (; options->name; options++)
        rd_names_add(&known, options->name);
    return rd_fail(error, RANDD_ERR_INVALID, "unknown flag '%s'; %ssee randd --help", word,
                   known.hint);
}

static randd_status read_flags(int argc, char *const argv[], command_line *flags, rd_error *error)
{
    struct option options[RD_CONFIG_MAX_KEYS + 5] = {
        {"help", no_argument, NULL, OPTION_HELP},
        {"version", no_argument, NULL, OPTION_VERSION},
        {"check-config", no_argument, NULL, OPTION_CHECK},
        {"config", required_argument, NULL, OPTION_CONFIG}};
    for (size_t i = 0; i < rd_key_count; i++) {
        int argument = rd_keys[i].type == RD_KEY_SWITCH ? optional_argument : required_argument;
        options[4 + i] = (struct option){rd_keys[i].name, argument, NULL, OPTION_KEY + (int)i};
    }

    optind = 0; /* starts getopt afresh */
    for (int at = 1;; at = optind) {
        int index = -1, option = getopt_long(argc, argv, "+:h", options, &index);
        if (option == -1)
            break;
        if (option == ':')
            return rd_fail(error, RANDD_ERR_INVALID, "%s needs a value", argv[at]);
        /* An abbreviation would stop working when a later version adds a flag. */
        const char *name = index < 0 ? NULL : options[index].name;
        if (option == '?' || (name && strcspn(argv[at] + 2, "=") != strlen(name)))
            return refuse_flag(argv[at], options, error);
        if (take_flag(flags, option, optarg ? optarg : "true", error) != RANDD_OK)
            return error->status;
    }
    if (optind < argc)
        return rd_fail(error, RANDD_ERR_INVALID, "unexpected argument '%s'; see randd --help",
                       argv[optind]);
    return RANDD_OK;
}

static randd_status read_file(rd_config *config, rd_error *error)
{
    FILE *file = fopen(config->file, "re");
    char *text = file ? malloc(MAX_FILE_BYTES) : NULL;
    size_t bytes = text ? fread(text, 1, MAX_FILE_BYTES, file) : 0;
    randd_status status;
    if (!text || ferror(file))
        status =
            rd_fail(error, RANDD_ERR_INVALID, "cannot read %s: %s", config->file, strerror(errno));
    else if (bytes == MAX_FILE_BYTES)
        status = rd_fail(error, RANDD_ERR_INVALID, "%s is too large for a configuration file",
                         config->file);
    else
        status = rd_config_parse(config, text, bytes, error);
    free(text);
    if (file)
        fclose(file);
    return status;
}

randd_status rd_config_load(int argc, char *const argv[], rd_config *config, rd_command *command,
                            rd_error *error)
{
    command_line flags = {.command = RD_COMMAND_SERVE};
    rd_config_defaults(config);
    if (read_flags(argc, argv, &flags, error) != RANDD_OK)
        return error->status;
    *command = flags.command;
    if (flags.command >= RD_COMMAND_HELP)
        return RANDD_OK;

    memcpy(config->file, flags.config.file, sizeof config->file);
    if (*config->file && read_file(config, error) != RANDD_OK)
        return error->status;
    for (const rd_key *key = rd_keys; key < rd_keys + rd_key_count; key++) {
        if (flags.given[key - rd_keys] && !key->per_tenant)
            rd_key_copy(key, &flags.config, config);
        if (key->per_tenant && rd_rules_merge(rd_key_rules(key, config),
                                              rd_key_rules(key, &flags.config), error) != RANDD_OK)
            return error->status;
    }
    return rd_config_check(config, error);
}

randd_status rd_config_reload(int argc, char *const argv[], const rd_config *running,
                              rd_config *next, rd_error *error)
{
    rd_command command;
    if (rd_config_load(argc, argv, next, &command, error) != RANDD_OK)
        return error->status;
    for (const rd_key *key = rd_keys; key < rd_keys + rd_key_count; key++) {
        /* A field starts zeroed and the flags never change, so equal values have equal bytes. */
        if (!key->reloads && memcmp((const char *)running + key->offset,
                                    (const char *)next + key->offset, key->bytes) != 0) {
            rd_log_line(RD_LOG_WARNING, "%s changes only at a restart", key->name);
            rd_key_copy(key, running, next);
        }
    }
    if (rd_config_check(next, error) != RANDD_OK)
        return error->status;
    return rd_config_resolve_policy(next, error);
}
