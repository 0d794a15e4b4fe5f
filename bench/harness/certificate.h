/* A throwaway identity for TLS on loopback. */
#ifndef RD_BENCH_CERTIFICATE_H
#define RD_BENCH_CERTIFICATE_H

/* Writes a new key and its self-signed certificate for 127.0.0.1 into one PEM file, which serves
 * as the daemon's, the client's and their authority's. */
void rd_write_identity(const char *path);

#endif
