/* What the commands of replay-calls share. */
#ifndef RD_TESTS_REPLAY_H
#define RD_TESTS_REPLAY_H

#include "tests/compatibility/request_line.h"

#include <stdbool.h>
#include <stdio.h>

enum {
    VALUES_BYTES = 64 << 20
};

typedef struct replay {
    randd_client *client;
    randd_cursor *cursor;
    unsigned char *values; /* VALUES_BYTES of room for any call */
    FILE *addresses;       /* NULL, or see main.c */
    uint64_t line;
    FILE *answer; /* to the current line */
} replay;

/* Fills values, and adds them to the answer. */
randd_status replay_fill(replay *self, const randd_request *request);
/* Adds what the latest call put in values. */
void replay_keep_values(replay *self, const randd_request *request);

/* The commands. Each gets its line without the first word. */
randd_status replay_words(replay *self, char *line);
randd_status replay_edge(replay *self, char *line);
randd_status replay_cursor(replay *self, char *line);

#endif
