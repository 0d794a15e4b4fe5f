/* The calls that send one message and get one answer, and where that answer goes. */
#ifndef RD_CLIENT_SINKS_QUESTION_H
#define RD_CLIENT_SINKS_QUESTION_H

#include "client/lib/sinks/description.h"
#include "client/lib/sinks/report.h"
#include "client/lib/wire/connection.h"

typedef struct rd_question {
    rd_wire_question wire;
    union {
        Randd__Describe describe;
        Randd__Inspect inspect;
        Randd__Disconnect disconnect;
    } body;
    const char *feature; /* that a daemon needs for it; NULL: any server can answer, local too */
    bool once;           /* it changes something, so it must not be sent again */
    bool sent;
    union {
        rd_description *description;
        rd_report *report;
        uint64_t *connections;
    } answer;
} rd_question;

/* These borrow their arguments, and the question must not move. */
void rd_question_describe(rd_question *question, rd_description *description);
void rd_question_inspect(rd_question *question, rd_report *report);
void rd_question_disconnect(rd_question *question, const char *tenant, uint64_t *connections);

/* Stores an answer of the kind that it awaits. Errors: NO_MEMORY, PROTOCOL. */
randd_status rd_question_answer(rd_question *question, const char *address,
                                const Randd__Welcome *welcome, const Randd__ServerMessage *answer,
                                rd_error *error);

#endif
