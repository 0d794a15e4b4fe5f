/* A training job: another process that keeps the GPU busy. It starts out paused. */
#ifndef RD_BENCH_TRAINING_H
#define RD_BENCH_TRAINING_H

/* The reason why it cannot run here, or NULL. Only then may the others be called. */
const char *rd_training_missing(void);

/* These return once the GPU is busy, or idle. */
void rd_training_run(void);
void rd_training_pause(void);

/* Matrix products a second since the latest rd_training_run, which may be called again. */
double rd_training_rate(void);

#endif
