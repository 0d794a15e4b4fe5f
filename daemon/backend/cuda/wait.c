/* CUDA can spin, which takes a core for each waiting worker, or sleep until an interrupt, which
 * takes longer than a block does and halves the rate over PCIe. So one thread at a time spins, and
 * the others poll between short sleeps. */
#include "daemon/backend/cuda/wait.h"

#include "core/clock.h"

#include <stdatomic.h>
#include <sys/prctl.h>

enum {
    MAX_SPIN_NS = 2000000,
    MIN_SLEEP_NS = 20000,
    MAX_SLEEP_NS = 10000000,
    TIMER_SLACK_NS = 1000,
    SLEEPS_PER_WAIT = 8 /* so a long wait ends at most an eighth late */
};

static atomic_flag is_spinning = ATOMIC_FLAG_INIT;

void rd_cuda_pause(uint64_t waited)
{
    static _Thread_local bool has_fine_timer;
    if (!has_fine_timer)
        (void)prctl(PR_SET_TIMERSLACK, (unsigned long)TIMER_SLACK_NS);
    has_fine_timer = true;
    uint64_t length = MIN_SLEEP_NS + waited / SLEEPS_PER_WAIT;
    struct timespec duration = {0, length < MAX_SLEEP_NS ? (long)length : MAX_SLEEP_NS};
    nanosleep(&duration, NULL);
}

static cudaError_t spin(cudaEvent_t event, uint64_t began)
{
    cudaError_t result;
    do
        result = cudaEventQuery(event);
    while (result == cudaErrorNotReady && rd_nanoseconds() - began < MAX_SPIN_NS);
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
        rd_cuda_pause(rd_nanoseconds() - began);
        result = cudaEventQuery(event);
    }
    return result;
}
