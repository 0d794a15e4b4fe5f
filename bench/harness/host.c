#include "bench/harness/host.h"

#include "bench/harness/cores.h"
#include "bench/harness/failure.h"
#include "bench/harness/options.h"
#include "bench/harness/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

static json_t *describe_gpu(void)
{
    const char *const query[] = {"nvidia-smi", "--query-gpu=name,driver_version",
                                 "--format=csv,noheader", NULL};
    int channel = -1;
    pid_t pid = rd_try_spawn(query, &channel);
    if (pid < 0)
        return json_string("none");
    int status = 0;
    char text[256] = "";
    waitpid(pid, &status, 0);
    bool answered = status == 0 && read(channel, text, sizeof text - 1) > 0;
    close(channel);
    return answered ? json_stringn(text, strcspn(text, "\n")) : json_string("none");
}

json_t *rd_describe_host(void)
{
    struct utsname system;
    rd_require(uname(&system) == 0, "uname");
    char *model = rd_read_field("/proc/cpuinfo", "model name");
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    json_t *host =
        json_pack("{s:o, s:o, s:o, s:o}", "cpu",
                  json_sprintf("%s, %u cores", model ? model : system.machine, rd_core_count()),
                  "memory", json_sprintf("%.0f GiB", memory / RD_GIB), "gpu", describe_gpu(),
                  "system", json_sprintf("%s %s", system.sysname, system.release));
    free(model);
    return host;
}
