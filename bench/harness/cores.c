#include "bench/harness/cores.h"

#include "bench/harness/failure.h"
#include "bench/harness/process.h"

#include <stdlib.h>

static cpu_set_t allowed_cores(void)
{
    cpu_set_t cores;
    rd_require(sched_getaffinity(0, sizeof cores, &cores) == 0, "sched_getaffinity");
    return cores;
}

unsigned rd_core_count(void)
{
    cpu_set_t cores = allowed_cores();
    return (unsigned)CPU_COUNT(&cores);
}

static long core_of(int cpu)
{
    char *path = rd_new_text("/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
    char *siblings = rd_read_field(path, "");
    long first_sibling = siblings ? strtol(siblings, NULL, 10) : cpu;
    free(siblings);
    free(path);
    return first_sibling;
}

/* Avoids two hardware threads of one core, where there is a choice. */
static cpu_set_t two_cores_of(const cpu_set_t *allowed)
{
    cpu_set_t two;
    CPU_ZERO(&two);
    long first_core = -1;
    for (int cpu = 0; cpu < CPU_SETSIZE && CPU_COUNT(&two) < 2; cpu++) {
        if (CPU_ISSET(cpu, allowed) && core_of(cpu) != first_core) {
            CPU_SET(cpu, &two);
            first_core = core_of(cpu);
        }
    }
    return CPU_COUNT(&two) == 2 ? two : *allowed;
}

cpu_set_t rd_use_two_cores(void)
{
    cpu_set_t allowed = allowed_cores();
    cpu_set_t two = two_cores_of(&allowed);
    rd_use_cores(&two);
    return allowed;
}

void rd_use_cores(const cpu_set_t *cores)
{
    rd_require(sched_setaffinity(0, sizeof *cores, cores) == 0, "sched_setaffinity");
}
