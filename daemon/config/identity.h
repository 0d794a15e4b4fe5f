/* Who a tenant is, and the patterns with which an operator names tenants. */
#ifndef RD_DAEMON_CONFIG_IDENTITY_H
#define RD_DAEMON_CONFIG_IDENTITY_H

#include "core/error.h"

#include <stdbool.h>
#include <sys/socket.h>

enum {
    RD_TENANT_NAME_BYTES = 512
};

#define RD_NO_USER UINT32_MAX

typedef enum rd_tenant_kind {
    RD_TENANT_USER,
    RD_TENANT_CERTIFICATE,
    RD_TENANT_ADDRESS,
    RD_TENANT_HANDSHAKE /* an address whose clients have yet to show their certificates */
} rd_tenant_kind;

typedef struct rd_identity {
    rd_tenant_kind kind;
    unsigned char key[20];           /* with kind, it tells tenants apart; names may repeat */
    char name[RD_TENANT_NAME_BYTES]; /* printable */
} rd_identity;

/* Its name is the number. */
void rd_identity_of_user(rd_identity *identity, uint32_t user);
void rd_identity_of_address(rd_identity *identity, rd_tenant_kind kind,
                            const struct sockaddr_storage *address);
/* RD_NO_USER unless it is a user. */
uint32_t rd_identity_user(const rd_identity *identity);

/* A pattern is a user's name or number, an address or a network, or attributes of a certificate's
 * subject. Errors: INVALID. */
randd_status rd_pattern_check(const char *pattern, rd_error *error);
bool rd_pattern_is_user_name(const char *pattern);
bool rd_pattern_is_network(const char *pattern); /* or one address */
/* 0 if it does not match, and otherwise more for a narrower pattern. */
unsigned rd_pattern_match(const char *pattern, const rd_identity *identity);

#endif
