/* The daemon's side of TLS 1.3, in which every client shows a certificate. */
#ifndef RD_DAEMON_IO_TLS_H
#define RD_DAEMON_IO_TLS_H

#include "daemon/config/config.h"
#include "daemon/tenancy/tenants.h"

#include <openssl/ssl.h>

/* Gives NULL if no files are set. Errors: INVALID. */
randd_status rd_tls_load(const rd_tls_files *files, SSL_CTX **result, rd_error *error);

/* A tenant is its certificate's subject and issuer, so a renewed certificate is the same tenant.
 * Errors: TLS. */
randd_status rd_tls_name_peer(const SSL *tls, char name[RD_TENANT_NAME_BYTES], rd_error *error);

/* Why a handshake has just failed. Gives TLS. */
randd_status rd_tls_explain_failure(const SSL *tls, rd_error *error);

#endif
