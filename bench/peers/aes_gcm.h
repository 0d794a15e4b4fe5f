/* The ceiling of one TLS connection: one core seals 16 KiB messages with OpenSSL's AES-128-GCM. */
#ifndef RD_BENCH_AES_GCM_H
#define RD_BENCH_AES_GCM_H

#include "bench/harness/compare.h"

rd_side rd_aes_gcm(void);

#endif
