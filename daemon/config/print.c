/* The output of --help and --check-config. */
#include "daemon/config/config.h"
#include "daemon/config/keys.h"

#include <string.h>

enum {
    HELP_COLUMN = 32
};

void rd_config_print(const rd_config *config, FILE *out)
{
    for (const rd_key *key = rd_keys; key < rd_keys + rd_key_count; key++) {
        for (size_t i = 0; i < rd_key_value_count(key, config); i++) {
            rd_config_text value;
            rd_key_format(key, config, i, value);
            const char *quote = !strpbrk(value, " \t\v\f#;'\"") ? ""
                                : strchr(value, '"')            ? "'"
                                                                : "\"";
            fprintf(out, "%s = %s%s%s\n", key->name, quote, value, quote);
        }
    }
}

static void print_key_help(const rd_key *key, FILE *out)
{
    int column = fprintf(out, "  --%s %s", key->name, key->argument);
    if (column >= HELP_COLUMN) {
        fputc('\n', out);
        column = 0;
    }
    fprintf(out, "%*s%s", HELP_COLUMN - column, "", key->help);
    if (*key->default_text && key->type != RD_KEY_SWITCH)
        fprintf(out, " (%s)", key->default_text);
    fputs(key->reloads ? " *\n" : "\n", out);
}

void rd_config_help(FILE *out)
{
    fputs("Usage: randd [FLAG]...\n"
          "Serves reproducible random streams. With no --listen it serves one Unix socket,\n"
          "where clients on this host find it by themselves.\n\n"
          "  --config FILE                 read KEY = VALUE lines; flags win over them\n"
          "  --check-config                check and print the settings, then exit\n"
          "  --help, --version\n",
          out);
    for (const rd_key *key = rd_keys; key < rd_keys + rd_key_count; key++) {
        if (key->heading)
            fprintf(out, "\n%s:\n", key->heading);
        print_key_help(key, out);
    }
    fputs("\nEach flag under a heading is also a key. Defaults are in brackets.\n"
          "SIGHUP reloads those marked *. SIGTERM drains and stops.\n",
          out);
}
