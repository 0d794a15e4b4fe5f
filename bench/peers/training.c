#include "bench/peers/training.h"

#include "bench/peers/python.h"

static rd_python_calls job = {.module = "training_job", .arguments = ""};
static rd_side side;

const char *rd_training_missing(void)
{
    side = rd_python_side(&job);
    return side.missing;
}

static rd_trial tell(const char *command)
{
    job.arguments = command;
    return side.run(side.self, 1, 0);
}

void rd_training_run(void)
{
    tell("run");
}

void rd_training_pause(void)
{
    tell("pause");
}

double rd_training_rate(void)
{
    /* It counts products where a peer counts bytes. */
    return 1e9 * tell("rate").figure;
}
