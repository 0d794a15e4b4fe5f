/* What the command line asked for. Set once, before any row runs. */
#ifndef RD_BENCH_OPTIONS_H
#define RD_BENCH_OPTIONS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RD_KIB ((uint64_t)1 << 10)
#define RD_MIB ((uint64_t)1 << 20)
#define RD_GIB ((uint64_t)1 << 30)
#define RD_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

enum {
    RD_MAX_WORDS = 64,
    RD_QUICK_DIVISOR = 64
};

typedef struct rd_words {
    const char *items[RD_MAX_WORDS];
    size_t count;
} rd_words;

typedef struct rd_bench_options {
    rd_words chosen, skipped; /* patterns of row names */
    rd_words settings;        /* KEY=VALUE, for every daemon */
    const char *json, *python, *daemon;
    double effort;   /* multiplies the length of each repeat */
    double deadline; /* seconds for an ordinary row */
    bool quick, list, serve_hand_off;
    char programs[PATH_MAX]; /* the folder of this program */
} rd_bench_options;

extern rd_bench_options rd_bench;

/* Exits after --help or a bad flag. */
void rd_read_options(int argc, char **argv);

/* A size that --quick cuts down. */
uint64_t rd_scaled(uint64_t size);

#endif
