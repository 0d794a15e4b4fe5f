#include "client/cli/options.h"

#include "client/text/number.h"
#include "core/names.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef enum option_id {
    COUNT,
    SEED,
    STREAM,
    STREAM_NAME,
    STREAMS,
    OFFSET,
    ORIGIN,
    ENGINE,
    DTYPE,
    FORMAT,
    OUTPUT,
    RECEIPT,
    SERVER,
    TRANSPORT,
    STRIPE,
    CONNECT_TIMEOUT,
    SILENCE_TIMEOUT,
    FAILOVER_TIMEOUT,
    TLS_CA,
    TLS_CERT,
    TLS_KEY,
    HELP,
    VERSION,
    OPTION_COUNT
} option_id;

enum {
    WORD = 1,        /* getopt's code for what is not an option */
    FIRST_CODE = 256 /* above every short option */
};

static const struct {
    const char *name;
    const char *value; /* NULL: it takes none */
    unsigned group;
    const char *help;
} known[OPTION_COUNT] = {
    [COUNT] = {"count", "N|endless", RD_OPTIONS_ADDRESS, "values in each stream (1)"},
    [SEED] = {"seed", "S", RD_OPTIONS_ADDRESS, "the seed (from the system, shown on stderr)"},
    [STREAM] = {"stream", "N", RD_OPTIONS_ADDRESS, "the stream (0)"},
    [STREAM_NAME] = {"stream-name", "NAME", RD_OPTIONS_ADDRESS,
                     "add this name's hash to the stream"},
    [STREAMS] = {"streams", "N", RD_OPTIONS_ADDRESS, "consecutive streams, one after another (1)"},
    [OFFSET] = {"offset", "I", RD_OPTIONS_ADDRESS, "the index of the first value (0)"},
    [ORIGIN] = {"origin", "W", RD_OPTIONS_ADDRESS, "the engine's word where value 0 starts (0)"},
    [ENGINE] = {"engine", "E", RD_OPTIONS_ADDRESS, "one of those in 'randc list' (philox)"},
    [DTYPE] = {"dtype", "T", RD_OPTIONS_ADDRESS, "f32, f64, u32, u64, i32 or i64"},
    [FORMAT] = {"format", "F", RD_OPTIONS_OUTPUT, "text, csv, raw or npy (FILE's suffix, or text)"},
    [OUTPUT] = {"output", "FILE", RD_OPTIONS_OUTPUT, "write here, and show a receipt on stderr"},
    [RECEIPT] = {"receipt", "FILE", RD_OPTIONS_OUTPUT, "write the receipt here"},
    [SERVER] = {"server", "ADDRESSES", RD_OPTIONS_SERVER,
                "unix:PATH, [tls:]HOST:PORT, local, or a list"},
    [TRANSPORT] = {"transport", "T", RD_OPTIONS_SERVER, "auto, socket or shm (auto)"},
    [STRIPE] = {"stripe", NULL, RD_OPTIONS_SERVER, "spread a large request over all the daemons"},
    [CONNECT_TIMEOUT] = {"connect-timeout", "SECONDS", RD_OPTIONS_SERVER,
                         "for one connection (10)"},
    [SILENCE_TIMEOUT] = {"silence-timeout", "SECONDS", RD_OPTIONS_SERVER,
                         "until a silent server counts as lost (60)"},
    [FAILOVER_TIMEOUT] = {"failover-timeout", "SECONDS", RD_OPTIONS_SERVER,
                          "to find a server after losing one (30)"},
    [TLS_CA] = {"tls-ca", "FILE", RD_OPTIONS_SERVER, "authorities to trust ($RANDD_TLS_CA)"},
    [TLS_CERT] = {"tls-cert", "FILE", RD_OPTIONS_SERVER,
                  "the client's certificate ($RANDD_TLS_CERT)"},
    [TLS_KEY] = {"tls-key", "FILE", RD_OPTIONS_SERVER, "its key ($RANDD_TLS_KEY)"},
    [HELP] = {"help", NULL, 0, "show this"},
    [VERSION] = {"version", NULL, 0, "show the version"},
};

#define WHOLE_NUMBER "a whole number from 0 to 2^64 - 1, such as 42, 1e9 or 0x2A"

/* These give NULL for a good value, and otherwise what was expected. */

static const char *take_whole(const char *text, uint64_t *value)
{
    return rd_read_whole(text + (*text == '+'), value) ? NULL : WHOLE_NUMBER;
}

static const char *take_count(const char *text, randd_request *request)
{
    if (strcmp(text, "endless") == 0) {
        request->flags |= RANDD_ENDLESS;
        request->count = 0;
        return NULL;
    }
    request->flags &= ~(uint32_t)RANDD_ENDLESS;
    return take_whole(text, &request->count) ? "endless or " WHOLE_NUMBER : NULL;
}

static const char *take_streams(const char *text, uint64_t *streams)
{
    return take_whole(text, streams) || *streams == 0 ? "a whole number from 1 to 2^64 - 1" : NULL;
}

static const char *take_seconds(const char *text, uint32_t *milliseconds)
{
    double seconds;
    if (!rd_read_real(text, &seconds) || !(seconds >= 0.001 && seconds <= 1e6))
        return "a number of seconds from 0.001 to 1e6";
    *milliseconds = (uint32_t)lround(seconds * 1000);
    return NULL;
}

static const char *take_transport(const char *text, randd_transport *transport)
{
    static const char *const names[] = {[RANDD_TRANSPORT_AUTO] = "auto",
                                        [RANDD_TRANSPORT_SOCKET] = "socket",
                                        [RANDD_TRANSPORT_SHM] = "shm"};
    for (*transport = RANDD_TRANSPORT_AUTO; *transport <= RANDD_TRANSPORT_SHM; ++*transport)
        if (strcmp(text, names[*transport]) == 0)
            return NULL;
    return "auto, socket or shm";
}

static const char *take_text(const char *text, const char **value)
{
    *value = text;
    return *text ? NULL : "given a value";
}

static const char *take(rd_options *options, option_id id, const char *text)
{
    randd_request *request = &options->request;
    randd_options *client = &options->client;
    switch (id) {
    case COUNT:
        return take_count(text, request);
    case SEED:
        request->flags |= RANDD_SEED_GIVEN;
        return take_whole(text, &request->seed);
    case STREAM:
        return take_whole(text, &request->stream);
    case STREAM_NAME:
        return take_text(text, &request->stream_name);
    case STREAMS:
        return take_streams(text, &request->streams);
    case OFFSET:
        return take_whole(text, &request->offset);
    case ORIGIN:
        return take_whole(text, &request->origin);
    case ENGINE:
        return take_text(text, &request->engine);
    case DTYPE:
        return take_text(text, &request->dtype);
    case FORMAT:
        return rd_format_find(text, &options->format) ? NULL : "text, csv, raw or npy";
    case OUTPUT:
        return take_text(text, &options->output);
    case RECEIPT:
        return take_text(text, &options->receipt);
    case SERVER:
        return take_text(text, &options->servers);
    case TRANSPORT:
        return take_transport(text, &client->transport);
    case STRIPE:
        client->flags |= RANDD_STRIPE;
        return NULL;
    case CONNECT_TIMEOUT:
        return take_seconds(text, &client->connect_timeout_ms);
    case SILENCE_TIMEOUT:
        return take_seconds(text, &client->silence_timeout_ms);
    case FAILOVER_TIMEOUT:
        return take_seconds(text, &client->failover_timeout_ms);
    case TLS_CA:
        return take_text(text, &client->tls_ca);
    case TLS_CERT:
        return take_text(text, &client->tls_cert);
    case TLS_KEY:
        return take_text(text, &client->tls_key);
    case HELP:
        options->help = true;
        return NULL;
    default:
        options->version = true;
        return NULL;
    }
}

static randd_status refuse_option(const char *word, rd_error *error)
{
    if (optopt < FIRST_CODE) {
        rd_names names = {.given = word + strspn(word, "-"), .prefix = "--"};
        for (int id = 0; id < OPTION_COUNT; id++)
            rd_names_add(&names, known[id].name);
        return rd_fail(error, RANDD_ERR_INVALID,
                       "unknown option '%.60s'; %sparameters are written NAME=VALUE, and "
                       "'randc --help' lists the options",
                       word, names.hint);
    }
    option_id id = (option_id)(optopt - FIRST_CODE);
    return rd_fail(error, RANDD_ERR_INVALID, "--%s %s value", known[id].name,
                   known[id].value ? "needs a" : "takes no");
}

/* getopt takes any clear abbreviation, which a later option could make unclear. */
static bool spelt_out(const char *word, option_id id)
{
    return strcspn(word + 2, "=") == strlen(known[id].name);
}

randd_status rd_options_read(rd_options *options, int argc, char **argv, rd_error *error)
{
    *options = (rd_options){.words = argv + 1,
                            .request = {.size = sizeof options->request, .count = 1},
                            .client = {.size = sizeof options->client}};
    struct option table[OPTION_COUNT + 1] = {{0}};
    for (int id = 0; id < OPTION_COUNT; id++)
        table[id] = (struct option){known[id].name, known[id].value != NULL, NULL, FIRST_CODE + id};

    opterr = 0;
    while (optind < argc) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, "-h", table, NULL);
        if (code == -1)
            break;
        if (code == WORD) {
            options->words[options->word_count++] = optarg;
            continue;
        }
        option_id id = code == 'h' ? HELP : (option_id)(code - FIRST_CODE);
        if (code == '?' || (code != 'h' && !spelt_out(word, id)))
            return refuse_option(word, error);
        const char *expected = take(options, id, optarg);
        if (expected)
            return rd_fail(error, RANDD_ERR_INVALID, "--%s must be %s, not '%.60s'", known[id].name,
                           expected, optarg);
        options->given |= 1U << id;
    }
    while (optind < argc)
        options->words[options->word_count++] = argv[optind++];

    const char *suffix = options->output ? strrchr(options->output, '.') : NULL;
    if (suffix && !(options->given & 1U << FORMAT) &&
        !rd_format_find(suffix + 1, &options->format) && rd_format_is_foreign(suffix + 1))
        options->misleading_suffix = suffix;
    return RANDD_OK;
}

randd_status rd_options_allow(const rd_options *options, unsigned groups, const char *command,
                              rd_error *error)
{
    for (int id = 0; id < OPTION_COUNT; id++)
        if (options->given & 1U << id && !(known[id].group & groups))
            return rd_fail(error, RANDD_ERR_INVALID, "%s takes no --%s", command, known[id].name);
    return RANDD_OK;
}

void rd_options_print_help(void)
{
    puts("Usage: randc DISTRIBUTION [NAME=VALUE]... [OPTION]...\n"
         "       randc list [DISTRIBUTION]    what can be drawn, with parameters and ranges\n"
         "       randc info                   the server in use\n"
         "       randc selftest               check known answers against the server\n"
         "       randc replay RECEIPT|@FILE   draw the same values again\n"
         "\n"
         "Draws reproducible random values for simulation. They are not for keys or tokens.\n"
         "An array is a comma list (weights=1,0,3) or a text or .npy file (weights=@FILE).\n"
         "weights=@FILE:COLUMN takes one column, by its name or its number from 1.\n");
    for (int id = 0; id < OPTION_COUNT; id++) {
        int width = printf("  --%s %s", known[id].name, known[id].value ? known[id].value : "");
        printf("%*s%s\n", 30 - width, "", known[id].help);
    }
    puts("\n"
         "The server is $RANDD_SERVER, else a daemon on a default socket, else local.\n"
         "Exit status: 0, 2 for a refused or malformed request, 1 for any other failure.\n"
         "\n"
         "Example: randc normal mean=5 stddev=2 --seed 42 --count 1e6 --output noise.npy");
}
