#include "bench/harness/options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

rd_bench_options rd_bench = {.python = "python3", .effort = 1, .deadline = 20};

static const char usage[] =
    "Usage: randd-bench [OPTION]... [GROUP|ROW|PATTERN]...\n"
    "Measures randd beside its peers and ceilings, and checks the bytes that it times.\n"
    "The name `added` chooses the rows of the distributions and engines that 1.0.0 lacks.\n"
    "\n"
    "  --list              name the chosen rows and measure nothing\n"
    "  --skip PATTERN      leave out these rows (repeats)\n"
    "  --json FILE         write the results and the hardware there too, after every row\n"
    "  --quick             short repeats and small sizes: a check, not a measurement\n"
    "  --effort FACTOR     make each repeat this many times as long (1)\n"
    "  --deadline SECONDS  give up on an ordinary row after this long (20)\n"
    "  --set KEY=VALUE     a setting for every daemon (repeats)\n"
    "  --daemon PROGRAM    the daemon to start (the randd beside this program)\n"
    "  --python PROGRAM    the interpreter that has the Python peers (python3)\n"
    "\n"
    "The exit status is 1 if a row failed or gave wrong bytes. A missed target is not a failure.\n";

static _Noreturn void refuse(const char *flag, const char *problem)
{
    fprintf(stderr, "randd-bench: %s %s\n", flag, problem);
    exit(2);
}

static void append(rd_words *words, const char *word)
{
    if (words->count == RD_MAX_WORDS)
        refuse(word, "is one too many of its kind");
    words->items[words->count++] = word;
}

static double positive(const char *flag, const char *text)
{
    char *end = NULL;
    double value = strtod(text, &end);
    if (*end || !(value > 0 && value <= 1e4))
        refuse(flag, "takes a number above 0, up to 10000");
    return value;
}

static void apply(int flag)
{
    switch (flag) {
    case 'l':
        rd_bench.list = true;
        break;
    case 'k':
        append(&rd_bench.skipped, optarg);
        break;
    case 'j':
        rd_bench.json = optarg;
        break;
    case 'q':
        rd_bench.quick = true;
        break;
    case 'e':
        rd_bench.effort = positive("--effort", optarg);
        break;
    case 't':
        rd_bench.deadline = positive("--deadline", optarg);
        break;
    case 's':
        if (!strchr(optarg, '='))
            refuse("--set", "takes KEY=VALUE");
        append(&rd_bench.settings, optarg);
        break;
    case 'd':
        rd_bench.daemon = optarg;
        break;
    case 'p':
        rd_bench.python = optarg;
        break;
    case 'o':
        rd_bench.serve_hand_off = true;
        break;
    case 'h':
        fputs(usage, stdout);
        exit(0);
    default:
        refuse("--help", "lists the options");
    }
}

void rd_read_options(int argc, char **argv)
{
    static const struct option flags[] = {
        {"list", no_argument, NULL, 'l'},         {"skip", required_argument, NULL, 'k'},
        {"json", required_argument, NULL, 'j'},   {"quick", no_argument, NULL, 'q'},
        {"effort", required_argument, NULL, 'e'}, {"deadline", required_argument, NULL, 't'},
        {"set", required_argument, NULL, 's'},    {"daemon", required_argument, NULL, 'd'},
        {"python", required_argument, NULL, 'p'}, {"serve-hand-off", no_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},         {NULL, 0, NULL, 0}};
    for (int flag; (flag = getopt_long(argc, argv, "h", flags, NULL)) != -1;)
        apply(flag);
    for (int i = optind; i < argc; i++)
        append(&rd_bench.chosen, argv[i]);

    if (readlink("/proc/self/exe", rd_bench.programs, sizeof rd_bench.programs - 1) <= 0)
        refuse("/proc/self/exe", "cannot be read");
    *strrchr(rd_bench.programs, '/') = '\0';
}

uint64_t rd_scaled(uint64_t size)
{
    return rd_bench.quick ? (size + RD_QUICK_DIVISOR - 1) / RD_QUICK_DIVISOR : size;
}
