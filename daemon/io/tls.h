/* The daemon's side of TLS 1.3, in which every client shows a certificate. */
#ifndef RD_DAEMON_IO_TLS_H
#define RD_DAEMON_IO_TLS_H

#include "daemon/config/config.h"

#include <openssl/ssl.h>

/* Gives NULL if no files are set. Errors: INVALID. */
randd_status rd_tls_load(const rd_tls_files *files, SSL_CTX **result, rd_error *error);

/* A tenant is its certificate's subject and issuer, so a renewed certificate is the same tenant.
 * Errors: TLS. */
randd_status rd_tls_identify(const SSL *tls, rd_identity *identity, rd_error *error);
/* Checks a connected client's certificate by the authorities and lists of another context.
 * Errors: DENIED, NO_MEMORY. */
randd_status rd_tls_check_again(const SSL *tls, const SSL_CTX *context, rd_error *error);

/* Why a handshake has just failed. Gives TLS. */
randd_status rd_tls_explain_failure(const SSL *tls, rd_error *error);

#endif
