/* A kernel that ruins its context. */
#ifndef RD_TESTS_CUDA_TRAP_H
#define RD_TESTS_CUDA_TRAP_H

#ifdef __cplusplus
extern "C" {
#endif

/* It takes no arguments. */
extern const void *const trap_kernel;

#ifdef __cplusplus
}
#endif

#endif
