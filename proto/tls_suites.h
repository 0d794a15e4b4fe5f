/* The order of TLS 1.3 cipher suites, for both ends. Only they link OpenSSL, so it is inline. */
#ifndef RD_PROTO_TLS_SUITES_H
#define RD_PROTO_TLS_SUITES_H

#include "core/text.h"

#include <openssl/ssl.h>
#include <stdbool.h>

/* Moves AES-128-GCM ahead of AES-256-GCM, which OpenSSL puts first and which is slower. It allows
 * no suite that the system's configuration forbids, and keeps another first choice made there. */
static inline bool rd_tls_prefer_fastest_suite(SSL_CTX *context)
{
    const STACK_OF(SSL_CIPHER) *suites = SSL_CTX_get_ciphers(context);
    if (sk_SSL_CIPHER_num(suites) < 1 ||
        SSL_CIPHER_get_id(sk_SSL_CIPHER_value(suites, 0)) != TLS1_3_CK_AES_256_GCM_SHA384)
        return true;
    char order[512] = TLS1_3_RFC_AES_128_GCM_SHA256;
    bool allowed = false;
    for (int i = 0; i < sk_SSL_CIPHER_num(suites); i++) {
        const SSL_CIPHER *suite = sk_SSL_CIPHER_value(suites, i);
        if (SSL_CIPHER_get_id(suite) == TLS1_3_CK_AES_128_GCM_SHA256)
            allowed = true;
        else if (SSL_CIPHER_get_kx_nid(suite) == NID_kx_any) /* one of TLS 1.3 */
            rd_text_append(order, sizeof order, ":%s", SSL_CIPHER_standard_name(suite));
    }
    return !allowed || SSL_CTX_set_ciphersuites(context, order) == 1;
}

#endif
