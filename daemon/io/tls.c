#include "daemon/io/tls.h"

#include "proto/tls_suites.h"

#include <openssl/err.h>
#include <openssl/store.h>
#include <openssl/x509v3.h>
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

/* In PEM or DER. A file of which any part cannot be read must not pass for a shorter list. */
static bool read_revocations(X509_STORE *store, const char *path)
{
    BIO *file = BIO_new_file(path, "rb");
    OSSL_STORE_CTX *reader =
        file ? OSSL_STORE_attach(file, "file", NULL, NULL, NULL, NULL, NULL, NULL, NULL) : NULL;
    unsigned lists = 0, others = 0;
    while (reader && !OSSL_STORE_eof(reader) && others == 0) {
        OSSL_STORE_INFO *item = OSSL_STORE_load(reader);
        X509_CRL *list = item ? OSSL_STORE_INFO_get0_CRL(item) : NULL;
        if (list && X509_STORE_add_crl(store, list) == 1)
            lists++;
        else if (item || !OSSL_STORE_eof(reader))
            others++;
        OSSL_STORE_INFO_free(item);
    }
    OSSL_STORE_close(reader);
    BIO_free(file);
    return lists != 0 && others == 0;
}

/* OpenSSL's own check wants a current list from every authority, and cannot check an intermediate
 * one that is trusted by itself. The operator has vouched for these lists, as for the authorities.
 */
static int refuse_if_revoked(int is_valid, X509_STORE_CTX *check)
{
    X509 *certificate = X509_STORE_CTX_get_current_cert(check);
    STACK_OF(X509_CRL) *lists =
        is_valid ? X509_STORE_CTX_get1_crls(check, X509_get_issuer_name(certificate)) : NULL;
    for (int i = 0; i < sk_X509_CRL_num(lists); i++)
        if (X509_CRL_get0_by_cert(sk_X509_CRL_value(lists, i), NULL, certificate) == 1) {
            X509_STORE_CTX_set_error(check, X509_V_ERR_CERT_REVOKED);
            is_valid = 0;
        }
    sk_X509_CRL_pop_free(lists, X509_CRL_free);
    return is_valid;
}

/* OpenSSL would do this at first use, where TSan reports a race if two loops meet. */
static void parse_extensions(X509_STORE *store)
{
    STACK_OF(X509) *authorities = X509_STORE_get1_all_certs(store);
    for (int i = 0; i < sk_X509_num(authorities); i++)
        X509_check_purpose(sk_X509_value(authorities, i), -1, 0);
    sk_X509_pop_free(authorities, X509_free);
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
    X509_STORE *store = SSL_CTX_get_cert_store(context);
    parse_extensions(store);
    X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
    X509_STORE_set_verify_cb(store, refuse_if_revoked);
    if (*files->client_crl && !read_revocations(store, files->client_crl))
        return refuse_file("tls-client-crl", files->client_crl, error);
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

static void print_alternative_name(BIO *out, const X509 *certificate)
{
    GENERAL_NAMES *names = X509_get_ext_d2i(certificate, NID_subject_alt_name, NULL, NULL);
    BIO_puts(out, "SAN=");
    if (sk_GENERAL_NAME_num(names) > 0)
        GENERAL_NAME_print(out, sk_GENERAL_NAME_value(names, 0));
    GENERAL_NAMES_free(names);
}

randd_status rd_tls_identify(const SSL *tls, rd_identity *identity, rd_error *error)
{
    X509 *certificate = SSL_get0_peer_certificate(tls);
    if (!certificate)
        return rd_fail(error, RANDD_ERR_TLS, "the client showed no certificate");
    const X509_NAME *subject = X509_get_subject_name(certificate);
    /* A certificate may have only alternative names. */
    bool has_subject = X509_NAME_entry_count(subject) > 0;
    unsigned char digest[EVP_MAX_MD_SIZE];
    int digested = has_subject ? X509_NAME_digest(subject, EVP_sha256(), digest, NULL)
                               : X509_pubkey_digest(certificate, EVP_sha256(), digest, NULL);
    BIO *name = digested == 1 ? BIO_new(BIO_s_mem()) : NULL;
    if (!name)
        return rd_tls_explain_failure(tls, error);
    *identity = (rd_identity){.kind = RD_TENANT_CERTIFICATE};
    uint32_t issuer = (uint32_t)X509_issuer_name_hash(certificate);
    memcpy(identity->key, &issuer, sizeof issuer);
    memcpy(identity->key + sizeof issuer, digest, sizeof identity->key - sizeof issuer);
    if (has_subject)
        X509_NAME_print_ex(name, subject, 0, XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB);
    else
        print_alternative_name(name, certificate);
    BIO_read(name, identity->name, sizeof identity->name - 1);
    BIO_free(name);
    rd_make_printable(identity->name);
    return RANDD_OK;
}

randd_status rd_tls_check_again(const SSL *tls, const SSL_CTX *context, rd_error *error)
{
    X509_STORE_CTX *check = X509_STORE_CTX_new();
    randd_status status = RANDD_OK;
    if (!check ||
        X509_STORE_CTX_init(check, SSL_CTX_get_cert_store(context), SSL_get0_peer_certificate(tls),
                            SSL_get_peer_cert_chain(tls)) != 1 ||
        X509_STORE_CTX_set_default(check, "ssl_client") != 1)
        status = rd_fail(error, RANDD_ERR_NO_MEMORY, "the daemon is out of memory");
    else if (X509_verify_cert(check) != 1)
        status = rd_fail(error, RANDD_ERR_DENIED, "your certificate is no longer accepted: %s",
                         X509_verify_cert_error_string(X509_STORE_CTX_get_error(check)));
    X509_STORE_CTX_free(check);
    return status;
}

randd_status rd_tls_explain_failure(const SSL *tls, rd_error *error)
{
    long verdict = SSL_get_verify_result(tls);
    return rd_fail(error, RANDD_ERR_TLS, "%s",
                   verdict != X509_V_OK ? X509_verify_cert_error_string(verdict)
                                        : openssl_reason("the client hung up"));
}
