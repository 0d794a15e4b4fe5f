#include "proto/address.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_"

static const char *after_prefix(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static randd_status refuse(const char *text, const char *cause, rd_error *error)
{
    return rd_fail(error, RANDD_ERR_INVALID,
                   "address '%.200s' %s; the forms are unix:PATH, HOST:PORT, [IPV6]:PORT, "
                   "tls:HOST:PORT and local",
                   text, cause);
}

static randd_status set_path(rd_address *address, const char *path, rd_error *error)
{
    size_t length = strlen(path);
    if (length >= RD_PATH_BYTES)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "socket path '%.200s' has %zu bytes; the most is %d", path, length,
                       RD_PATH_BYTES - 1);
    *address = (rd_address){.kind = RD_ADDRESS_UNIX};
    memcpy(address->path, path, length + 1);
    return RANDD_OK;
}

/* Returns what is wrong, or NULL. */
static const char *read_host_and_port(rd_address *address, const char *host)
{
    const char *colon = strrchr(host, ':');
    if (!colon || colon[1] == '\0' || strchr(colon, ']'))
        return "has no port";
    size_t length = (size_t)(colon - host);
    bool bracketed = length >= 2 && host[0] == '[' && colon[-1] == ']';
    if (bracketed) {
        host++;
        length -= 2;
    }
    if (length == 0)
        return "has no host";
    if (length >= RD_HOST_BYTES)
        return "has too long a host";
    if (strspn(host, bracketed ? HOST_CHARACTERS ":%" : HOST_CHARACTERS) < length)
        return "has a malformed host";
    memcpy(address->host, host, length);

    const char *digits = colon + 1;
    unsigned long port = strtoul(digits, NULL, 10);
    if (digits[strspn(digits, "0123456789")] != '\0' || port > UINT16_MAX)
        return "has a port that is not a number up to 65535";
    address->port = (uint16_t)port;
    return NULL;
}

randd_status rd_address_parse(rd_address *address, const char *text, rd_error *error)
{
    if (strcmp(text, "local") == 0) {
        *address = (rd_address){.kind = RD_ADDRESS_LOCAL};
        return RANDD_OK;
    }
    const char *path = after_prefix(text, "unix:");
    if (path)
        return *path ? set_path(address, path, error) : refuse(text, "has no path", error);
    if (text[0] == '/' || after_prefix(text, "./"))
        return refuse(text, "lacks unix: before the path", error);

    const char *secured = after_prefix(text, "tls:");
    *address = (rd_address){.kind = secured ? RD_ADDRESS_TLS : RD_ADDRESS_TCP};
    const char *fault = read_host_and_port(address, secured ? secured : text);
    return fault ? refuse(text, fault, error) : RANDD_OK;
}

void rd_address_format(const rd_address *address, char text[RD_ADDRESS_TEXT_BYTES])
{
    bool bracketed = strchr(address->host, ':') != NULL;
    if (address->kind == RD_ADDRESS_LOCAL)
        snprintf(text, RD_ADDRESS_TEXT_BYTES, "local");
    else if (address->kind == RD_ADDRESS_UNIX)
        snprintf(text, RD_ADDRESS_TEXT_BYTES, "unix:%s", address->path);
    else
        snprintf(text, RD_ADDRESS_TEXT_BYTES, "%s%s%s%s:%u",
                 address->kind == RD_ADDRESS_TLS ? "tls:" : "", bracketed ? "[" : "", address->host,
                 bracketed ? "]" : "", address->port);
}

/* Anyone can make a folder in /tmp, and could then pose as this user's daemon. */
static randd_status check_private_folder(const char *folder, bool create, rd_error *error)
{
    struct stat facts;
    if ((create && mkdir(folder, S_IRWXU) != 0 && errno != EEXIST) || lstat(folder, &facts) != 0)
        return rd_fail(error, RANDD_ERR_SYSTEM, "%s: %s", folder, strerror(errno));
    if (!S_ISDIR(facts.st_mode) || facts.st_uid != geteuid() ||
        (facts.st_mode & (S_IWGRP | S_IWOTH)))
        return rd_fail(error, RANDD_ERR_SYSTEM, "%s is not a folder of this user's alone", folder);
    return RANDD_OK;
}

randd_status rd_user_socket(rd_address *address, bool create, rd_error *error)
{
    char fallback[RD_PATH_BYTES];
    const char *folder = secure_getenv("XDG_RUNTIME_DIR");
    if (!folder || folder[0] != '/') {
        snprintf(fallback, sizeof fallback, "/tmp/randd-%u", geteuid());
        if (check_private_folder(fallback, create, error) != RANDD_OK)
            return error->status;
        folder = fallback;
    }
    char path[2 * RD_PATH_BYTES];
    snprintf(path, sizeof path, "%s/randd.sock", folder);
    return set_path(address, path, error);
}
