#include "daemon/io/tls.h"

#include "proto/tls_suites.h"

#include <openssl/err.h>
#include <string.h>

static const char *openssl_reason(const char *otherwise)
{
    unsigned long code = ERR_peek_error();
    if (ERR_SYSTEM_ERROR(code))
        return strerror(ERR_GET_REASON(code));
    const char *reason = ERR_reason_error_string(code);
    return reason ? reason : otherwise;
}

static randd_status refuse_file(const char *key, const char *path, rd_error *error)
{
    return rd_fail(error, RANDD_ERR_INVALID, "%s: cannot use '%s': %s", key, path,
                   openssl_reason("it is not what is needed"));
}

static randd_status read_files(SSL_CTX *context, const rd_tls_files *files, rd_error *error)
{
    if (SSL_CTX_use_certificate_chain_file(context, files->certificate) != 1)
        return refuse_file("tls-certificate", files->certificate, error);
    if (SSL_CTX_use_PrivateKey_file(context, files->key, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        return refuse_file("tls-key", files->key, error);
    if (SSL_CTX_load_verify_file(context, files->client_ca) != 1)
        return refuse_file("tls-client-ca", files->client_ca, error);
    return RANDD_OK;
}

randd_status rd_tls_load(const rd_tls_files *files, SSL_CTX **result, rd_error *error)
{
    *result = NULL;
    if (!*files->certificate)
        return RANDD_OK;
    ERR_clear_error();
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (!context || SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) != 1 ||
        !rd_tls_prefer_fastest_suite(context)) {
        SSL_CTX_free(context);
        return rd_fail(error, RANDD_ERR_INVALID, "cannot set up TLS 1.3: %s",
                       openssl_reason("out of memory"));
    }
    SSL_CTX_set_default_passwd_cb_userdata(context, ""); /* or it would ask on the terminal */
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    /* A client that puts ChaCha20 first has no AES instructions. */
    SSL_CTX_set_options(context, SSL_OP_CIPHER_SERVER_PREFERENCE | SSL_OP_PRIORITIZE_CHACHA);
    /* A resumed session would outlive its certificate. */
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                                  SSL_MODE_RELEASE_BUFFERS);
    if (read_files(context, files, error) != RANDD_OK) {
        SSL_CTX_free(context);
        return error->status;
    }
    *result = context;
    return RANDD_OK;
}

randd_status rd_tls_name_peer(const SSL *tls, char name[RD_TENANT_NAME_BYTES], rd_error *error)
{
    const X509 *certificate = SSL_get0_peer_certificate(tls);
    if (!certificate)
        return rd_fail(error, RANDD_ERR_TLS, "the client showed no certificate");
    const X509_NAME *subject = X509_get_subject_name(certificate);
    /* A certificate may have only alternative names. */
    unsigned char digest[EVP_MAX_MD_SIZE];
    int digested = X509_NAME_entry_count(subject) > 0
                       ? X509_NAME_digest(subject, EVP_sha256(), digest, NULL)
                       : X509_pubkey_digest(certificate, EVP_sha256(), digest, NULL);
    if (digested != 1)
        return rd_tls_explain_failure(tls, error);
    int length = snprintf(name, RD_TENANT_NAME_BYTES, "certificate %08lx-",
                          X509_issuer_name_hash((X509 *)certificate));
    for (int i = 0; i < 16; i++)
        length += snprintf(name + length, RD_TENANT_NAME_BYTES - (size_t)length, "%02x", digest[i]);
    return RANDD_OK;
}

randd_status rd_tls_explain_failure(const SSL *tls, rd_error *error)
{
    long verdict = SSL_get_verify_result(tls);
    return rd_fail(error, RANDD_ERR_TLS, "%s",
                   verdict != X509_V_OK ? X509_verify_cert_error_string(verdict)
                                        : openssl_reason("the client hung up"));
}
