#include "daemon/config/identity.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    IPV4_AT = 12, /* in an IPv6 address that stands for an IPv4 one */
    ADDRESS_BITS = 128
};

static const struct in6_addr any_ipv4 = {.s6_addr = {[10] = 0xFF, [11] = 0xFF}};

void rd_identity_of_user(rd_identity *identity, uint32_t user)
{
    *identity = (rd_identity){.kind = RD_TENANT_USER};
    memcpy(identity->key, &user, sizeof user);
    snprintf(identity->name, sizeof identity->name, "%" PRIu32, user);
}

uint32_t rd_identity_user(const rd_identity *identity)
{
    uint32_t user = RD_NO_USER;
    if (identity->kind == RD_TENANT_USER)
        memcpy(&user, identity->key, sizeof user);
    return user;
}

void rd_identity_of_address(rd_identity *identity, rd_tenant_kind kind,
                            const struct sockaddr_storage *address)
{
    *identity = (rd_identity){.kind = kind};
    struct in6_addr host = any_ipv4;
    if (address->ss_family == AF_INET6)
        host = ((const struct sockaddr_in6 *)address)->sin6_addr;
    else
        memcpy(host.s6_addr + IPV4_AT, &((const struct sockaddr_in *)address)->sin_addr,
               sizeof(struct in_addr));
    memcpy(identity->key, &host, sizeof host);
    bool is_ipv4 = IN6_IS_ADDR_V4MAPPED(&host);
    inet_ntop(is_ipv4 ? AF_INET : AF_INET6, host.s6_addr + (is_ipv4 ? IPV4_AT : 0), identity->name,
              sizeof identity->name);
}

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

/* ---- Networks ---- */

static bool read_network(const char *pattern, struct in6_addr *network, unsigned long long *bits)
{
    char host[INET6_ADDRSTRLEN + 1];
    size_t length = strcspn(pattern, "/");
    snprintf(host, sizeof host, "%.*s", (int)length, pattern);
    *network = any_ipv4;
    bool is_ipv4 = inet_pton(AF_INET, host, network->s6_addr + IPV4_AT) == 1;
    if (!is_ipv4 && inet_pton(AF_INET6, host, network) != 1)
        return false;
    unsigned fixed = is_ipv4 ? 8 * IPV4_AT : 0;
    *bits = pattern[length] ? strtoull(pattern + length + 1, NULL, 10) : ADDRESS_BITS - fixed;
    if (*bits > ADDRESS_BITS - fixed || (pattern[length] && !is_number(pattern + length + 1)))
        return false;
    *bits += fixed;
    return true;
}

static unsigned match_address(const char *pattern, const unsigned char *address)
{
    struct in6_addr network;
    unsigned long long bits;
    if (!read_network(pattern, &network, &bits))
        return 0;
    for (unsigned bit = 0; bit < bits; bit++)
        if ((network.s6_addr[bit / 8] ^ address[bit / 8]) & 0x80 >> bit % 8)
            return 0;
    return (unsigned)bits + 1;
}

/* ---- Subjects: CN=a,O=b as RFC 2253 has it, and openssl's "CN = a, O = b" and /CN=a/O=b ---- */

typedef struct {
    const char *rest, *separators;
    unsigned signs; /* of the attribute: each = that is not escaped or quoted */
    char attribute[RD_TENANT_NAME_BYTES]; /* KEY=VALUE in lower case, with no escapes or padding */
} subject_reader;

static void begin_subject(subject_reader *reader, const char *text)
{
    static const char label[] = "subject=";
    if (strncmp(text, label, strlen(label)) == 0)
        text += strlen(label);
    reader->rest = text + (*text == '/');
    reader->separators = *text == '/' ? "/+" : ",+";
}

static char read_escape(const char **at)
{
    const char *code = *at + 1;
    bool is_hex = isxdigit((unsigned char)code[0]) && isxdigit((unsigned char)code[1]);
    *at += is_hex ? 2 : 1;
    return (char)(is_hex ? strtol((char[]){code[0], code[1], 0}, NULL, 16) : *code);
}

static bool next_attribute(subject_reader *reader)
{
    const char *at = reader->rest;
    char *out = reader->attribute;
    size_t length = 0, kept = 0;
    if (!*at)
        return false;
    reader->signs = 0;
    for (bool quoted = false; *at && (quoted || !strchr(reader->separators, *at)); at++) {
        quoted ^= *at == '"';
        if (*at == '"' || (*at == ' ' && (length == 0 || out[length - 1] == '=')))
            continue;
        if (*at == '=' && !quoted && reader->signs++ == 0)
            length = kept;
        int letter = (unsigned char)(*at == '\\' && at[1] ? read_escape(&at) : *at);
        if (length + 1 < sizeof reader->attribute)
            out[length++] = (char)tolower(letter);
        if (letter != ' ')
            kept = length;
    }
    out[kept] = '\0';
    reader->rest = at + (*at != '\0');
    return true;
}

static unsigned match_subject(const char *pattern, const char *subject)
{
    subject_reader wanted, held;
    unsigned count = 0;
    for (begin_subject(&wanted, pattern); next_attribute(&wanted); count++) {
        begin_subject(&held, subject);
        do {
            if (!next_attribute(&held))
                return 0;
        } while (strcmp(wanted.attribute, held.attribute) != 0);
    }
    return count;
}

/* What nobody's subject has is a slip, and would fail silently. NULL if there is none. */
static const char *attribute_fault(const subject_reader *reader)
{
    const char *text = reader->attribute;
    size_t key = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789.");
    if (key == 0 || text[key] != '=' || !text[key + 1] || reader->signs != 1)
        return "write KEY=VALUE with commas between, and \\, or \\= within a value";
    if (key > strlen("name") && strncmp(text + key - strlen("name"), "name", strlen("name")) == 0)
        return "use the short keys, such as CN and O";
    return strchr(":;*", text[strlen(text) - 1])
               ? "a value is matched whole, with no wildcard or mark after it"
               : NULL;
}

/* A list of tenants must not pass for one subject. Only a directory's repeats its common name. */
static const char *subject_fault(const char *pattern)
{
    subject_reader reader, first;
    unsigned count = 0, like_first = 0, common_names = 0, domains = 0;
    begin_subject(&first, pattern);
    if (!next_attribute(&first))
        return "it is empty";
    for (begin_subject(&reader, pattern); next_attribute(&reader); count++) {
        if (attribute_fault(&reader))
            return attribute_fault(&reader);
        like_first +=
            strncmp(reader.attribute, first.attribute, strcspn(first.attribute, "=") + 1) == 0;
        common_names += strncmp(reader.attribute, "cn=", 3) == 0;
        domains += strncmp(reader.attribute, "dc=", 3) == 0;
    }
    bool is_list = domains == 0 && (common_names > 1 || (count > 1 && like_first == count));
    return is_list ? "give each subject a rule of its own" : NULL;
}

/* ---- Patterns ---- */

bool rd_pattern_is_user_name(const char *pattern)
{
    return !strpbrk(pattern, "=/:,") && pattern[strspn(pattern, "0123456789.")];
}

bool rd_pattern_is_network(const char *pattern)
{
    struct in6_addr network;
    unsigned long long bits;
    return read_network(pattern, &network, &bits);
}

randd_status rd_pattern_check(const char *pattern, rd_error *error)
{
    if (!*pattern)
        return rd_fail(error, RANDD_ERR_INVALID, "a tenant is missing");
    if (strlen(pattern) >= RD_TENANT_NAME_BYTES)
        return rd_fail(error, RANDD_ERR_INVALID, "a tenant's name is at most %d bytes",
                       RD_TENANT_NAME_BYTES - 1);
    const char *fault = strchr(pattern, '=') ? subject_fault(pattern) : NULL;
    if (fault)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "'%.200s' is not one certificate's subject, like CN=pricing,O=Example: %s",
                       pattern, fault);
    if (strchr(pattern, '=') || rd_pattern_is_user_name(pattern) ||
        (is_number(pattern) && strtoull(pattern, NULL, 10) < RD_NO_USER) ||
        rd_pattern_is_network(pattern))
        return RANDD_OK;
    return rd_fail(error, RANDD_ERR_INVALID,
                   "'%.200s' is not a user, an address, a network like 10.1.0.0/16 or a subject "
                   "like CN=pricing",
                   pattern);
}

unsigned rd_pattern_match(const char *pattern, const rd_identity *identity)
{
    if (identity->kind == RD_TENANT_CERTIFICATE)
        return match_subject(pattern, identity->name);
    if (identity->kind != RD_TENANT_USER)
        return match_address(pattern, identity->key);
    return is_number(pattern) ? strtoull(pattern, NULL, 10) == rd_identity_user(identity)
                              : strcmp(pattern, identity->name) == 0;
}
