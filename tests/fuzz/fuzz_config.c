/* A configuration file is either refused with its name and line, or prints as a file that reads
 * back the same. */
#include "daemon/config/config.h"
#include "tests/support/fuzz.h"

#include <string.h>

static randd_status parse(rd_config *config, const char *text, size_t bytes, rd_error *error)
{
    rd_config_defaults(config);
    snprintf(config->file, sizeof config->file, "fuzz.conf");
    return rd_config_parse(config, text, bytes, error);
}

static char *print(const rd_config *config)
{
    char *text = NULL;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    FUZZ_CHECK(out);
    rd_config_print(config, out);
    FUZZ_CHECK(fclose(out) == 0);
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char place[] = "fuzz.conf:";
    static rd_config config, again;
    rd_error error;
    if (parse(&config, (const char *)data, size, &error) != RANDD_OK) {
        FUZZ_CHECK(strncmp(error.message, place, strlen(place)) == 0);
        FUZZ_CHECK(strtoul(error.message + strlen(place), NULL, 10) > 0);
        return 0;
    }
    char *printed = print(&config);
    FUZZ_CHECK(parse(&again, printed, strlen(printed), &error) == RANDD_OK);
    char *reprinted = print(&again);
    FUZZ_CHECK(strcmp(printed, reprinted) == 0);
    FUZZ_CHECK(rd_config_check(&config, &error) == rd_config_check(&again, &error));
    free(printed);
    free(reprinted);
    return 0;
}
