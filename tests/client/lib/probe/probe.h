/* A program that makes one librandd call for each line of its input, so that Python tests can drive
 * the library in a process of its own, under sanitizers too.
 *
 * A line is a command and then NAME=VALUE words, with tabs between. The answer is a line of such
 * words, and then as many raw bytes as its word "bytes" says. */
#ifndef RD_TESTS_CLIENT_PROBE_H
#define RD_TESTS_CLIENT_PROBE_H

#include <randd.h>
#include <stdbool.h>

/* ---- words.c ---- */

/* Splits the line in place, and returns its command. */
const char *words_split(char *line);
/* NULL or fallback if the line has no such word. */
const char *word_text(const char *name);
uint64_t word_number(const char *name, uint64_t fallback);
/* Parameters are the words TYPE:NAME=VALUE. Valid until the next line. */
randd_request words_request(void);

void say(const char *name, const char *text);
void say_number(const char *name, uint64_t number);
/* The bytes that follow the answer. */
void say_bytes(const void *data, size_t bytes);
void say_end(void);
_Noreturn void give_up(const char *why);

/* ---- commands.c ---- */

void run_command(const char *command);
void close_all(void);

/* ---- calls.c: the linker sends the library's calls of libc through it ---- */

typedef struct call_counts {
    _Atomic uint64_t allocations, sends, receives, polls;
    _Atomic uint64_t live;    /* allocations not yet freed */
    _Atomic uint64_t failing; /* the allocation with this number fails; 0: none */
} call_counts;

extern call_counts calls;

/* ---- download.c ---- */

void download(void *to, const randd_device_array *array);

#endif
