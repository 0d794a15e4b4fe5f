#include "bench/harness/certificate.h"

#include "bench/harness/failure.h"

#include <fcntl.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

enum {
    DAY_SECONDS = 24 * 60 * 60
};

static bool describe(X509 *certificate)
{
    X509_NAME *name = X509_get_subject_name(certificate);
    X509_EXTENSION *host = X509V3_EXT_conf_nid(NULL, NULL, NID_subject_alt_name, "IP:127.0.0.1");
    bool done = host && X509_add_ext(certificate, host, -1) &&
                X509_set_version(certificate, X509_VERSION_3) &&
                ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) &&
                X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                                           (const unsigned char *)"randd-bench", -1, -1, 0) &&
                X509_set_issuer_name(certificate, name) &&
                X509_gmtime_adj(X509_getm_notBefore(certificate), -DAY_SECONDS) &&
                X509_gmtime_adj(X509_getm_notAfter(certificate), DAY_SECONDS);
    X509_EXTENSION_free(host);
    return done;
}

void rd_write_identity(const char *path)
{
    EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
    X509 *certificate = X509_new();
    /* Other users can enter the folder. */
    FILE *file = fdopen(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), "w");
    rd_require(file != NULL, path);
    if (!key || !certificate || !describe(certificate) || !X509_set_pubkey(certificate, key) ||
        !X509_sign(certificate, key, EVP_sha256()) || !PEM_write_X509(file, certificate) ||
        !PEM_write_PrivateKey(file, key, NULL, NULL, 0, NULL, NULL))
        rd_fail_row("OpenSSL cannot make a certificate");
    rd_require(fclose(file) == 0, path);
    X509_free(certificate);
    EVP_PKEY_free(key);
}
