/* Waits for the GPU, promptly and with little CPU. */
#ifndef RD_DAEMON_BACKEND_CUDA_WAIT_H
#define RD_DAEMON_BACKEND_CUDA_WAIT_H

#include <cuda_runtime_api.h>
#include <stdint.h>

/* Waits for what is now queued on the stream, using an event made with cudaEventDisableTiming. */
cudaError_t rd_cuda_wait(cudaStream_t stream, cudaEvent_t event);
/* Sleeps between two polls of work that has taken this many nanoseconds so far. */
void rd_cuda_pause(uint64_t waited);

#endif
