#include "bench/peers/python.h"

#include "bench/harness/failure.h"
#include "bench/harness/process.h"
#include "bench/harness/sockets.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *interpreter;

static bool start_interpreter(void)
{
    char *script = rd_new_text("%s/../share/randd-bench/serve_peers.py", rd_bench.programs);
    const char *const arguments[] = {rd_bench.python, "-B", script, NULL};
    int channel = -1;
    if (rd_try_spawn(arguments, &channel) > 0)
        interpreter = fdopen(channel, "r");
    free(script);
    return interpreter != NULL;
}

/* Gives the answer's first word, and puts the others in rest. */
static const char *ask(const rd_python_calls *calls, uint64_t count, char **rest)
{
    static char answer[RD_NOTE_BYTES];
    char *command = rd_new_text("%s %" PRIu64 " %" PRIu64 " %s\n", calls->module, count,
                                calls->bytes, calls->arguments);
    rd_send_all(fileno(interpreter), command, strlen(command));
    free(command);
    if (!fgets(answer, sizeof answer, interpreter))
        rd_fail_row("%s ended in %s", rd_bench.python, calls->module);
    answer[strcspn(answer, "\n")] = '\0';
    *rest = answer;
    const char *outcome = strsep(rest, " ");
    if (!*rest || strcmp(outcome, "failed") == 0)
        rd_fail_row("%s: %s", calls->module, *rest ? *rest : outcome);
    return outcome;
}

static rd_trial run_calls(void *self, uint64_t count, unsigned variant)
{
    (void)variant;
    const rd_python_calls *calls = self;
    char *rest = NULL;
    if (strcmp(ask(calls, count, &rest), "timed") != 0)
        rd_fail_row("%s: %s", calls->module, rest);
    double seconds = strtod(rest, &rest);
    rd_trial trial = rd_throughput(strtoull(rest, &rest, 10), seconds);
    if (calls->per_second > 0)
        trial.figure *= 1e9 / calls->per_second;
    trial.note = *rest ? rest + 1 : NULL;
    return trial;
}

rd_side rd_python_side(rd_python_calls *calls)
{
    char *reason = NULL;
    calls->missing[0] = '\0';
    if (!interpreter && !start_interpreter())
        snprintf(calls->missing, sizeof calls->missing, "cannot run %s", rd_bench.python);
    else if (strcmp(ask(calls, 0, &reason), "missing") == 0)
        snprintf(calls->missing, sizeof calls->missing, "%s", reason);
    return (rd_side){
        .run = run_calls, .self = calls, .missing = calls->missing[0] ? calls->missing : NULL};
}
