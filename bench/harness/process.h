/* Other programs, and what they use. */
#ifndef RD_BENCH_PROCESS_H
#define RD_BENCH_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

/* Spawns without fork, which is unsafe once CUDA has started. channel becomes a socket to the
 * program's input and output; with NULL both are /dev/null. Gives -1 and sets errno on failure. */
pid_t rd_try_spawn(const char *const *arguments, int *channel);
pid_t rd_spawn(const char *const *arguments, int *channel);

/* Both fail the row if the program ended with anything but success. */
void rd_await(pid_t pid, const char *name);
bool rd_has_ended(pid_t pid, const char *name);

/* The text after "key:" on the first such line of a file, or NULL. The caller frees it. */
char *rd_read_field(const char *path, const char *key);
double rd_resident_mib(pid_t pid);
/* Peak resident memory: the present size where the system keeps no peak, and 0 after exit. */
double rd_peak_mib(pid_t pid);
double rd_cpu_seconds(pid_t pid);

#endif
