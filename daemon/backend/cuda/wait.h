/* Waits for the GPU, promptly and with little CPU. */
#ifndef RD_DAEMON_BACKEND_CUDA_WAIT_H
#define RD_DAEMON_BACKEND_CUDA_WAIT_H

#include <cuda_runtime_api.h>
#include <stdbool.h>

/* Waits for what is now queued on the stream, using an event made with cudaEventDisableTiming.
 * Without may_spin it uses almost no CPU, and ends some tens of microseconds late. */
cudaError_t rd_cuda_wait(cudaStream_t stream, cudaEvent_t event, bool may_spin);

#endif
