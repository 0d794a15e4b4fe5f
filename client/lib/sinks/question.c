#include "client/lib/sinks/question.h"

void rd_question_describe(rd_question *question, rd_description *description)
{
    Randd__Describe *body = &question->body.describe;
    *question = (rd_question){.wire = {*RD_MESSAGE(DESCRIBE, describe, body), &body->id,
                                       RANDD__SERVER_MESSAGE__KIND_CATALOGUE},
                              .answer.description = description};
    randd__describe__init(body);
}

void rd_question_inspect(rd_question *question, rd_report *report)
{
    Randd__Inspect *body = &question->body.inspect;
    *question = (rd_question){.wire = {*RD_MESSAGE(INSPECT, inspect, body), &body->id,
                                       RANDD__SERVER_MESSAGE__KIND_REPORT},
                              .feature = "tenants",
                              .answer.report = report};
    randd__inspect__init(body);
}

void rd_question_disconnect(rd_question *question, const char *tenant, uint64_t *connections)
{
    Randd__Disconnect *body = &question->body.disconnect;
    *question = (rd_question){.wire = {*RD_MESSAGE(DISCONNECT, disconnect, body), &body->id,
                                       RANDD__SERVER_MESSAGE__KIND_DISCONNECTED},
                              .feature = "tenants",
                              .once = true};
    question->answer.connections = connections;
    randd__disconnect__init(body);
    body->tenant = (char *)tenant;
}

randd_status rd_question_answer(rd_question *question, const char *address,
                                const Randd__Welcome *welcome, const Randd__ServerMessage *answer,
                                rd_error *error)
{
    if (answer->kind_case == RANDD__SERVER_MESSAGE__KIND_CATALOGUE)
        return rd_description_set(question->answer.description, address, welcome, answer->catalogue,
                                  error);
    if (answer->kind_case == RANDD__SERVER_MESSAGE__KIND_REPORT)
        return rd_report_set(question->answer.report, address, answer->report, error);
    if (question->answer.connections)
        *question->answer.connections = answer->disconnected->connections;
    return RANDD_OK;
}
