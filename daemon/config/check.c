/* Rules that span keys, or that depend on the host. */
#include "daemon/config/config.h"
#include "daemon/config/keys.h"
#include "daemon/config/quantity.h"
#include "daemon/service/log.h"
#include "proto/address.h"

#include <arpa/inet.h>
#include <grp.h>
#include <pwd.h>
#include <string.h>
#include <strings.h>

/* Fails with the place where this value of the key was set. */
static randd_status refuse_value(const rd_config *config, const char *key, size_t index,
                                 const char *problem, rd_error *error)
{
    rd_config_text value;
    rd_key_format(rd_key_find(key), config, index, value);
    unsigned line = rd_key_line(rd_key_find(key), config, index);
    if (line == 0)
        return rd_fail(error, RANDD_ERR_INVALID, "--%s: '%s' %s", key, value, problem);
    return rd_fail(error, RANDD_ERR_INVALID, "%s:%u: %s: '%s' %s", config->file, line, key, value,
                   problem);
}

static bool is_loopback(const char *host)
{
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, host, &v4) == 1)
        return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
    if (inet_pton(AF_INET6, host, &v6) == 1)
        return IN6_IS_ADDR_LOOPBACK(&v6);
    return strcasecmp(host, "localhost") == 0;
}

static randd_status check_listener(const rd_config *config, size_t index, rd_error *error)
{
    rd_address address;
    if (rd_address_parse(&address, config->listen.items[index], error) != RANDD_OK)
        return error->status;
    if (address.kind == RD_ADDRESS_TCP && !config->allow_plaintext && !is_loopback(address.host))
        return refuse_value(config, "listen", index,
                            "is plain TCP beyond loopback: use tls:HOST:PORT, or --allow-plaintext",
                            error);
    if (address.kind == RD_ADDRESS_TLS && !*config->tls.certificate)
        return refuse_value(config, "listen", index,
                            "needs tls-certificate, tls-key and tls-client-ca", error);
    return RANDD_OK;
}

static randd_status check_tls(const rd_config *config, rd_error *error)
{
    const rd_tls_files *tls = &config->tls;
    if (*tls->certificate && !*tls->key)
        return refuse_value(config, "tls-certificate", 0, "needs tls-key", error);
    if (*tls->key && !*tls->client_ca)
        return refuse_value(config, "tls-key", 0, "needs tls-client-ca", error);
    if (*tls->client_ca && !*tls->certificate)
        return refuse_value(config, "tls-client-ca", 0, "needs tls-certificate", error);
    if (*tls->client_crl && !*tls->client_ca)
        return refuse_value(config, "tls-client-crl", 0, "needs tls-client-ca", error);
    return RANDD_OK;
}

randd_status rd_config_check(const rd_config *config, rd_error *error)
{
    for (size_t i = 0; i < config->listen.count; i++)
        if (check_listener(config, i, error) != RANDD_OK)
            return error->status;
    if (config->backend == RD_BACKEND_CPU && config->require_gpu)
        return refuse_value(config, "backend", 0, "contradicts require-gpu", error);
    if (config->pool_bytes < 2 * config->block_bytes)
        return refuse_value(config, "pool-size", 0, "is less than twice block-size", error);
    return check_tls(config, error);
}

randd_status rd_config_group(const rd_config *config, uint32_t *group, rd_error *error)
{
    uint64_t number = UINT32_MAX;
    if (*config->socket_group) {
        const struct group *entry = getgrnam(config->socket_group);
        if (entry)
            number = entry->gr_gid;
        else if (!rd_quantity_parse(RD_KEY_COUNT, config->socket_group, &number) ||
                 number >= UINT32_MAX)
            return refuse_value(config, "socket-group", 0, "is not a group on this host", error);
    }
    *group = (uint32_t)number;
    return RANDD_OK;
}

randd_status rd_config_resolve_policy(rd_config *config, rd_error *error)
{
    randd_status status = RANDD_OK;
    for (const rd_key *key = rd_keys; key < rd_keys + rd_key_count; key++) {
        rd_rules *rules = key->per_tenant ? rd_key_rules(key, config) : NULL;
        for (size_t i = 0; rules && i < rules->count; i++) {
            const char *pattern = rd_rule_pattern(rules, i);
            const struct passwd *user = rd_pattern_is_user_name(pattern) ? getpwnam(pattern) : NULL;
            if (user)
                rules->items[i].user = user->pw_uid;
            else if (rd_pattern_is_user_name(pattern) && status == RANDD_OK)
                status = refuse_value(config, key->name, i,
                                      "names no user on this host: give a user's name or number, a "
                                      "numeric address, or a subject like CN=pricing",
                                      error);
            if (key->type != RD_KEY_TENANTS && *config->tls.certificate &&
                rd_pattern_is_network(pattern))
                rd_log_line(RD_LOG_WARNING,
                            "%s: %s does not apply to TLS clients, which go by their subjects",
                            key->name, pattern);
        }
    }
    return status;
}
