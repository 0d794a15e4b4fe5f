/* CUDA can spin, which takes a core for each waiting worker, or sleep until an interrupt, which
 * takes longer than a block does and halves the rate over PCIe. So one thread at a time spins, and
 * the others look again after short naps. */
#include "daemon/backend/cuda/wait.h"

#include "daemon/backend/clock.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/prctl.h>

enum {
    LONGEST_SPIN_NS = 2000000,
    SHORTEST_NAP_NS = 20000,
    LONGEST_NAP_NS = 10000000,
    TIMER_SLACK_NS = 1000,
    NAPS_PER_WAIT = 8 /* so a long wait ends at most an eighth late */
};

static atomic_flag is_spinning = ATOMIC_FLAG_INIT;

static void nap(uint64_t waited)
{
    static _Thread_local bool has_fine_timer;
    if (!has_fine_timer)
        (void)prctl(PR_SET_TIMERSLACK, (unsigned long)TIMER_SLACK_NS);
    has_fine_timer = true;
    uint64_t length = SHORTEST_NAP_NS + waited / NAPS_PER_WAIT;
    struct timespec duration = {0, length < LONGEST_NAP_NS ? (long)length : LONGEST_NAP_NS};
    nanosleep(&duration, NULL);
}

static cudaError_t spin(cudaEvent_t event, uint64_t began)
{
    cudaError_t result;
    do
        result = cudaEventQuery(event);
    while (result == cudaErrorNotReady && rd_nanoseconds() - began < LONGEST_SPIN_NS);
    return result;
}

cudaError_t rd_cuda_wait(cudaStream_t stream, cudaEvent_t event)
{
    cudaError_t result = cudaEventRecord(event, stream);
    if (result != cudaSuccess)
        return result;
    uint64_t began = rd_nanoseconds();
    result = cudaErrorNotReady;
    if (!atomic_flag_test_and_set(&is_spinning)) {
        result = spin(event, began);
        atomic_flag_clear(&is_spinning);
    }
    while (result == cudaErrorNotReady) {
        nap(rd_nanoseconds() - began);
        result = cudaEventQuery(event);
    }
    return result;
}
