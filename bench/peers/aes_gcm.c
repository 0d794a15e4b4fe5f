#include "bench/peers/aes_gcm.h"

#include "bench/harness/failure.h"
#include "bench/harness/threads.h"

#include <openssl/evp.h>

enum {
    MESSAGE_BYTES = 16 << 10,
    TAG_BYTES = 16
};

static rd_trial seal_messages(void *self, uint64_t count, unsigned variant)
{
    (void)self;
    (void)variant;
    static const unsigned char key[16];
    static _Alignas(64) unsigned char message[MESSAGE_BYTES + TAG_BYTES];
    unsigned char *tag = message + MESSAGE_BYTES;
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    bool sealed = cipher && EVP_EncryptInit_ex(cipher, EVP_aes_128_gcm(), NULL, key, NULL);
    double start = rd_seconds_now();
    for (uint64_t i = 0; i < count && sealed; i++) {
        const uint64_t nonce[2] = {i};
        int length = 0;
        sealed = EVP_EncryptInit_ex(cipher, NULL, NULL, NULL, (const unsigned char *)nonce) &&
                 EVP_EncryptUpdate(cipher, message, &length, message, MESSAGE_BYTES) &&
                 EVP_EncryptFinal_ex(cipher, tag, &length) &&
                 EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG, TAG_BYTES, tag) > 0;
    }
    rd_trial trial = rd_throughput(count * MESSAGE_BYTES, rd_seconds_now() - start);
    if (!sealed)
        rd_fail_row("OpenSSL cannot encrypt with AES-128-GCM");
    EVP_CIPHER_CTX_free(cipher);
    trial.note = OpenSSL_version(OPENSSL_VERSION_STRING);
    return trial;
}

rd_side rd_aes_gcm(void)
{
    return (rd_side){.run = seal_messages};
}
