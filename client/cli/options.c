#include "client/cli/options.h"

#include "client/text/number.h"
#include "core/names.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    WORD = 1,         /* getopt's code for what is not an option */
    FIRST_CODE = 256, /* above every short option */
    MAX_THREADS = 256 /* librandd's limit */
};

#define WHOLE_NUMBER "a whole number from 0 to 2^64 - 1, such as 42, 1e9 or 0x2A"

/* Sets a field of rd_options. Returns NULL for a good value, and otherwise what it expected. */
typedef const char *parser(const char *text, void *field);

static const char *parse_whole(const char *text, void *value)
{
    return rd_read_whole(text + (*text == '+'), value) ? NULL : WHOLE_NUMBER;
}

static const char *parse_count(const char *text, void *field)
{
    rd_options *options = field;
    randd_request *request = &options->request;
    options->has_count = true;
    if (strcmp(text, "endless") == 0) {
        request->flags |= RANDD_ENDLESS;
        request->count = 0;
        return NULL;
    }
    request->flags &= ~(uint32_t)RANDD_ENDLESS;
    return parse_whole(text, &request->count) ? "endless or " WHOLE_NUMBER : NULL;
}

static const char *parse_seed(const char *text, void *field)
{
    randd_request *request = field;
    request->flags |= RANDD_SEED_GIVEN;
    return parse_whole(text, &request->seed);
}

static const char *parse_streams(const char *text, void *field)
{
    uint64_t *streams = field;
    return parse_whole(text, streams) || *streams == 0 ? "a whole number from 1 to 2^64 - 1" : NULL;
}

static const char *parse_threads(const char *text, void *field)
{
    uint64_t threads;
    if (parse_whole(text, &threads) || threads > MAX_THREADS)
        return "a whole number from 0 to 256";
    *(uint32_t *)field = (uint32_t)threads;
    return NULL;
}

static const char *parse_seconds(const char *text, void *milliseconds)
{
    double seconds;
    if (!rd_read_real(text, &seconds) || !(seconds >= 0.001 && seconds <= 1e6))
        return "a number of seconds from 0.001 to 1e6";
    *(uint32_t *)milliseconds = (uint32_t)lround(seconds * 1000);
    return NULL;
}

static const char *parse_transport(const char *text, void *field)
{
    static const char *const names[] = {[RANDD_TRANSPORT_AUTO] = "auto",
                                        [RANDD_TRANSPORT_SOCKET] = "socket",
                                        [RANDD_TRANSPORT_SHM] = "shm"};
    randd_transport *transport = field;
    for (*transport = RANDD_TRANSPORT_AUTO; *transport <= RANDD_TRANSPORT_SHM; ++*transport)
        if (strcmp(text, names[*transport]) == 0)
            return NULL;
    return "auto, socket or shm";
}

static const char *parse_text(const char *text, void *value)
{
    *(const char **)value = text;
    return *text ? NULL : "given a value";
}

#define FIELD(name) offsetof(rd_options, name)

static const struct {
    const char *name;
    const char *value; /* NULL: a switch, whose field is a bool */
    unsigned groups;
    size_t offset;
    parser *parse;
    const char *help;
} known[] = {
    {"count", "N|endless", RD_OPTIONS_ADDRESS, 0, parse_count,
     "values in each stream (1, n, or an array's length)"},
    {"seed", "S", RD_OPTIONS_ADDRESS, FIELD(request), parse_seed,
     "the seed (from the system, shown on stderr)"},
    {"stream", "N", RD_OPTIONS_ADDRESS, FIELD(request.stream), parse_whole, "the stream (0)"},
    {"stream-name", "NAME", RD_OPTIONS_ADDRESS, FIELD(request.stream_name), parse_text,
     "add this name's hash to the stream"},
    {"streams", "N", RD_OPTIONS_ADDRESS, FIELD(request.streams), parse_streams,
     "consecutive streams, one after another (1)"},
    {"stream-ids", "LIST|@FILE", RD_OPTIONS_OUTPUT, FIELD(stream_ids), parse_text,
     "these streams, such as 7,3,900"},
    {"columns", "NAMES", RD_OPTIONS_OUTPUT, FIELD(columns), parse_text,
     "a table, with a stream for each name: x,y,z"},
    {"shape", "LENGTHS", RD_OPTIONS_OUTPUT, FIELD(shape), parse_text,
     "each stream's values as an array: 1000,500"},
    {"box", "RANGES", RD_OPTIONS_ADDRESS, FIELD(box), parse_text,
     "only this part of that array: 10:20,:128"},
    {"offset", "I", RD_OPTIONS_ADDRESS, FIELD(request.offset), parse_whole,
     "the index of the first value (0)"},
    {"origin", "W", RD_OPTIONS_ADDRESS, FIELD(request.origin), parse_whole,
     "the engine's word where value 0 starts (0)"},
    {"engine", "E", RD_OPTIONS_ADDRESS, FIELD(request.engine), parse_text,
     "one of those in 'randc list' (philox)"},
    {"dtype", "T", RD_OPTIONS_ADDRESS, FIELD(request.dtype), parse_text,
     "such as f32, bf16, i64, u8 or bool"},
    {"format", "F", RD_OPTIONS_OUTPUT | RD_OPTIONS_REPORT, FIELD(format_name), parse_text,
     "text, csv, raw or npy (FILE's suffix, or text)"},
    {"output", "FILE", RD_OPTIONS_OUTPUT, FIELD(output), parse_text,
     "write here, and show a receipt on stderr"},
    {"receipt", "FILE", RD_OPTIONS_OUTPUT, FIELD(receipt), parse_text, "write the receipt here"},
    {"server", "ADDRESSES", RD_OPTIONS_SERVER, FIELD(servers), parse_text,
     "unix:PATH, [tls:]HOST:PORT, local, or a list"},
    {"transport", "T", RD_OPTIONS_SERVER, FIELD(client.transport), parse_transport,
     "auto, socket or shm (auto)"},
    {"stripe", NULL, RD_OPTIONS_SERVER, FIELD(stripe), NULL,
     "spread a large request over all the daemons"},
    {"threads", "N", RD_OPTIONS_SERVER, FIELD(client.threads), parse_threads,
     "share a large request among N threads (1)"},
    {"connect-timeout", "SECONDS", RD_OPTIONS_SERVER, FIELD(client.connect_timeout_ms),
     parse_seconds, "for one connection (10)"},
    {"silence-timeout", "SECONDS", RD_OPTIONS_SERVER, FIELD(client.silence_timeout_ms),
     parse_seconds, "until a silent server counts as lost (60)"},
    {"failover-timeout", "SECONDS", RD_OPTIONS_SERVER, FIELD(client.failover_timeout_ms),
     parse_seconds, "to find a server after losing one (30)"},
    {"tls-ca", "FILE", RD_OPTIONS_SERVER, FIELD(client.tls_ca), parse_text,
     "authorities to trust ($RANDD_TLS_CA)"},
    {"tls-cert", "FILE", RD_OPTIONS_SERVER, FIELD(client.tls_cert), parse_text,
     "the client's certificate ($RANDD_TLS_CERT)"},
    {"tls-key", "FILE", RD_OPTIONS_SERVER, FIELD(client.tls_key), parse_text,
     "its key ($RANDD_TLS_KEY)"},
    {"help", NULL, 0, FIELD(help), NULL, "show this"},
    {"version", NULL, 0, FIELD(version), NULL, "show the version"},
};

enum {
    OPTION_COUNT = sizeof known / sizeof *known
};

_Static_assert(OPTION_COUNT <= 32, "rd_options.given has a bit for each");

static const char *take(rd_options *options, int id, const char *text)
{
    void *field = (char *)options + known[id].offset;
    options->given |= 1U << id;
    if (known[id].value)
        return known[id].parse(text, field);
    *(bool *)field = true;
    return NULL;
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
    int id = optopt - FIRST_CODE;
    return rd_fail(error, RANDD_ERR_INVALID, "--%s %s value", known[id].name,
                   known[id].value ? "needs a" : "takes no");
}

/* Abbreviations are refused: getopt accepts them, but a new option could make one ambiguous. */
static bool is_full_name(const char *word, int id)
{
    return strcspn(word + 2, "=") == strlen(known[id].name);
}

randd_status rd_options_choose_format(rd_options *options, rd_error *error)
{
    if (options->format_name && rd_format_find(options->format_name, &options->format))
        return RANDD_OK;
    if (options->format_name)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "--format must be text, csv, raw or npy, not '%.60s'", options->format_name);
    const char *suffix = options->output ? strrchr(options->output, '.') : NULL;
    options->format = options->columns ? RD_FORMAT_CSV : RD_FORMAT_TEXT;
    if (suffix && !rd_format_find(suffix + 1, &options->format) &&
        rd_suffix_implies_other_format(suffix + 1))
        options->misleading_suffix = suffix;
    return RANDD_OK;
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
        int id = code - FIRST_CODE;
        const char *expected;
        if (code == WORD)
            options->words[options->word_count++] = optarg;
        else if (code == 'h')
            options->help = true;
        else if (code == '?' || !is_full_name(word, id))
            return refuse_option(word, error);
        else if ((expected = take(options, id, optarg)))
            return rd_fail(error, RANDD_ERR_INVALID, "--%s must be %s, not '%.60s'", known[id].name,
                           expected, optarg);
    }
    while (optind < argc)
        options->words[options->word_count++] = argv[optind++];

    options->client.flags = options->stripe ? RANDD_STRIPE : 0;
    return RANDD_OK;
}

randd_status rd_options_allow(const rd_options *options, unsigned groups, const char *command,
                              rd_error *error)
{
    for (int id = 0; id < OPTION_COUNT; id++)
        if (options->given & 1U << id && !(known[id].groups & groups))
            return rd_fail(error, RANDD_ERR_INVALID, "%s takes no --%s", command, known[id].name);
    return RANDD_OK;
}

void rd_options_print_help(void)
{
    puts("Usage: randc DISTRIBUTION [NAME=VALUE]... [OPTION]...\n"
         "       randc list [NAME]            the catalogue, or a distribution or engine\n"
         "       randc info                   the server in use\n"
         "       randc status [--format json] a daemon's GPUs, and what each tenant uses\n"
         "       randc disconnect TENANT      end a tenant's connections\n"
         "       randc selftest               check known answers against the server\n"
         "       randc replay RECEIPT|@FILE [NAME=@FILE]...\n"
         "                                    draw the same values again\n"
         "\n"
         "Draws reproducible random values for simulation. They are not for keys or tokens.\n"
         "An array is a comma list (weights=1,0,3) or a text or .npy file (weights=@FILE).\n"
         "weights=@FILE:COLUMN takes one column, by its name or its number from 1.\n"
         "An array in the place of a number (lambda=1,5,9, lambda=[0,5] or lambda=@FILE)\n"
         "is a parameter for each value, and its length is the count.\n"
         "A permutation runs from --offset to n. With --engine sobol, each value is a\n"
         "quasi-random point, and dims=D gives it D coordinates.\n");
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
