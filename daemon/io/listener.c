#include "daemon/io/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

enum {
    BACKLOG = 65535 /* the kernel lowers it to somaxconn */
};

typedef union {
    struct sockaddr any;
    struct sockaddr_un local;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_name;

static randd_status cannot_listen(const rd_address *address, const char *why, rd_error *error)
{
    char text[RD_ADDRESS_TEXT_BYTES];
    rd_address_format(address, text);
    return rd_fail(error, RANDD_ERR_SYSTEM, "cannot listen on %s: %s", text, why);
}

static randd_status add(rd_listeners *listeners, int socket, const rd_address *address,
                        rd_error *error)
{
    if (socket < 0)
        return cannot_listen(address, strerror(errno), error);
    if (listeners->count == RD_MAX_LISTENERS) {
        close(socket);
        return cannot_listen(address, "there are too many listening sockets", error);
    }
    listeners->items[listeners->count++] = (rd_listener){.socket = socket, .address = *address};
    return RANDD_OK;
}

static int new_socket(int family)
{
    return socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

/* ---- Unix ---- */

static randd_status remove_if_stale(const rd_address *address, const socket_name *name,
                                    rd_error *error)
{
    struct stat file;
    if (lstat(address->path, &file) != 0)
        return RANDD_OK;
    if (!S_ISSOCK(file.st_mode))
        return cannot_listen(address, "something that is not a socket is already there", error);
    int probe = new_socket(AF_UNIX);
    int cause = probe >= 0 && connect(probe, &name->any, sizeof name->local) == 0 ? 0 : errno;
    if (probe >= 0)
        close(probe);
    if (cause == 0 || cause == EAGAIN)
        return cannot_listen(address, "another daemon is already listening there", error);
    if (cause == ECONNREFUSED)
        cause = unlink(address->path) == 0 ? ENOENT : errno;
    return cause == ENOENT ? RANDD_OK : cannot_listen(address, strerror(cause), error);
}

static randd_status open_unix(rd_listeners *listeners, const rd_address *address,
                              const rd_config *config, rd_error *error)
{
    socket_name name = {.local.sun_family = AF_UNIX};
    memcpy(name.local.sun_path, address->path, sizeof name.local.sun_path);
    uint32_t group;
    if (rd_config_group(config, &group, error) != RANDD_OK ||
        remove_if_stale(address, &name, error) != RANDD_OK ||
        add(listeners, new_socket(AF_UNIX), address, error) != RANDD_OK)
        return error->status;

    rd_listener *listener = &listeners->items[listeners->count - 1];
    /* The mode comes from the umask, since chmod would follow a link swapped in meanwhile. */
    mode_t mask = umask(~(mode_t)config->socket_mode & 0777);
    bool bound = bind(listener->socket, &name.any, sizeof name.local) == 0;
    umask(mask);
    listener->owns_file = bound && lstat(address->path, &listener->file) == 0;
    if (!listener->owns_file ||
        (*config->socket_group && lchown(address->path, (uid_t)-1, group) != 0) ||
        listen(listener->socket, BACKLOG) != 0)
        return cannot_listen(address, strerror(errno), error);
    return RANDD_OK;
}

/* ---- TCP ---- */

static in_port_t *port_of(socket_name *name)
{
    return name->any.sa_family == AF_INET6 ? &name->v6.sin6_port : &name->v4.sin_port;
}

static bool is_loopback(const socket_name *name)
{
    if (name->any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&name->v6.sin6_addr);
    return ntohl(name->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

static randd_status check_plaintext(const rd_address *address, const socket_name *name,
                                    const rd_config *config, rd_error *error)
{
    if (address->kind != RD_ADDRESS_TCP || config->allow_plaintext || is_loopback(name))
        return RANDD_OK;
    cannot_listen(address, "plain TCP beyond loopback needs --allow-plaintext", error);
    return error->status = RANDD_ERR_INVALID;
}

/* Gives the socket, and sets the port if it was 0; or -1 with errno. */
static int bind_tcp(socket_name *name, socklen_t length, uint16_t *port)
{
    int on = 1, family = name->any.sa_family;
    int socket = new_socket(family);
    if (socket < 0)
        return -1;
    *port_of(name) = htons(*port);
    if (setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        (family != AF_INET6 ||
         setsockopt(socket, IPPROTO_IPV6, IPV6_V6ONLY, &on, sizeof on) == 0) &&
        bind(socket, &name->any, length) == 0 && listen(socket, BACKLOG) == 0 &&
        getsockname(socket, &name->any, &length) == 0) {
        *port = ntohs(*port_of(name));
        return socket;
    }
    int cause = errno;
    close(socket);
    errno = cause;
    return -1;
}

static bool repeats_earlier(const struct addrinfo *first, const struct addrinfo *entry)
{
    for (; first != entry; first = first->ai_next)
        if (first->ai_addrlen == entry->ai_addrlen &&
            memcmp(first->ai_addr, entry->ai_addr, entry->ai_addrlen) == 0)
            return true;
    return false;
}

/* A name such as localhost has several addresses, and this host may lack some of them. */
static randd_status open_each(rd_listeners *listeners, rd_address *address,
                              const struct addrinfo *first, const rd_config *config,
                              rd_error *error)
{
    size_t before = listeners->count;
    for (const struct addrinfo *entry = first; entry; entry = entry->ai_next) {
        if (repeats_earlier(first, entry))
            continue;
        socket_name name = {0};
        memcpy(&name, entry->ai_addr, entry->ai_addrlen);
        if (check_plaintext(address, &name, config, error) != RANDD_OK)
            return error->status;
        int socket = bind_tcp(&name, entry->ai_addrlen, &address->port);
        bool absent = socket < 0 && (errno == EADDRNOTAVAIL || errno == EAFNOSUPPORT);
        if (!absent && add(listeners, socket, address, error) != RANDD_OK)
            return error->status;
    }
    return listeners->count > before
               ? RANDD_OK
               : cannot_listen(address, "this host has no such address", error);
}

static randd_status open_tcp(rd_listeners *listeners, rd_address *address, const rd_config *config,
                             rd_error *error)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *found;
    int failure = getaddrinfo(address->host, NULL, &hints, &found);
    if (failure)
        return cannot_listen(address, gai_strerror(failure), error);
    randd_status status = open_each(listeners, address, found, config, error);
    freeaddrinfo(found);
    return status;
}

/* ---- Sockets from systemd ---- */

/* It stays systemd's: never unlink it or shut it down. */
static randd_status adopt(rd_listeners *listeners, int socket, bool tls, const rd_config *config,
                          rd_error *error)
{
    if (sd_is_socket_unix(socket, SOCK_STREAM, 1, NULL, 0) <= 0 &&
        sd_is_socket_inet(socket, AF_UNSPEC, SOCK_STREAM, 1, 0) <= 0)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "descriptor %d from systemd is not a listening stream socket: "
                       "use ListenStream= and Accept=no",
                       socket);
    if (fcntl(socket, F_SETFL, fcntl(socket, F_GETFL) | O_NONBLOCK) != 0)
        return rd_fail(error, RANDD_ERR_SYSTEM, "descriptor %d from systemd: %s", socket,
                       strerror(errno));
    socket_name name = {0};
    socklen_t length = sizeof name;
    if (getsockname(socket, &name.any, &length) != 0)
        return rd_fail(error, RANDD_ERR_SYSTEM, "a socket from systemd has no address: %s",
                       strerror(errno));
    rd_address address = {.kind = tls ? RD_ADDRESS_TLS : RD_ADDRESS_TCP};
    if (name.any.sa_family == AF_UNIX) {
        address.kind = RD_ADDRESS_UNIX;
        memcpy(address.path, name.local.sun_path, sizeof address.path - 1);
    } else {
        getnameinfo(&name.any, length, address.host, sizeof address.host, NULL, 0, NI_NUMERICHOST);
        address.port = ntohs(*port_of(&name));
    }
    if (tls && (address.kind == RD_ADDRESS_UNIX || !*config->tls.certificate)) {
        cannot_listen(&address, "a socket named tls needs TCP and tls-certificate", error);
        return error->status = RANDD_ERR_INVALID;
    }
    if (check_plaintext(&address, &name, config, error) != RANDD_OK)
        return error->status;
    return add(listeners, socket, &address, error);
}

static randd_status adopt_all(rd_listeners *listeners, const rd_config *config, rd_error *error)
{
    char **names = NULL; /* from FileDescriptorName= */
    int passed = sd_listen_fds_with_names(1, &names);
    if (passed < 0)
        return rd_fail(error, RANDD_ERR_SYSTEM, "cannot take systemd's sockets: %s",
                       strerror(-passed));
    randd_status status = RANDD_OK;
    if (passed > RD_MAX_LISTENERS)
        status = rd_fail(error, RANDD_ERR_INVALID, "systemd passed %d sockets; the most is %d",
                         passed, RD_MAX_LISTENERS);
    for (int i = 0; i < passed; i++) {
        if (status == RANDD_OK)
            status = adopt(listeners, SD_LISTEN_FDS_START + i, strcmp(names[i], "tls") == 0, config,
                           error);
        free(names[i]);
    }
    free(names);
    return status;
}

/* systemd sets RUNTIME_DIRECTORY for a service that has a folder in /run. */
static randd_status default_address(rd_address *address, rd_error *error)
{
    const char *folder = getenv("RUNTIME_DIRECTORY");
    if (folder && strcmp(folder, "/run/randd") == 0)
        return rd_address_parse(address, "unix:" RD_SYSTEM_SOCKET, error);
    return rd_user_socket(address, true, error);
}

randd_status rd_listeners_open(rd_listeners *listeners, const rd_config *config, rd_error *error)
{
    listeners->count = 0;
    randd_status status = adopt_all(listeners, config, error);
    rd_address address;
    for (size_t i = 0; i < config->listen.count && status == RANDD_OK; i++) {
        status = rd_address_parse(&address, config->listen.items[i], error);
        if (status == RANDD_OK)
            status = address.kind == RD_ADDRESS_UNIX ? open_unix(listeners, &address, config, error)
                                                     : open_tcp(listeners, &address, config, error);
    }
    if (status != RANDD_OK || listeners->count != 0)
        return status;
    if (default_address(&address, error) != RANDD_OK)
        return error->status;
    return open_unix(listeners, &address, config, error);
}

void rd_listeners_close(rd_listeners *listeners)
{
    while (listeners->count) {
        const rd_listener *listener = &listeners->items[--listeners->count];
        struct stat file;
        /* Another daemon may have made a socket of that name since. */
        if (listener->owns_file && lstat(listener->address.path, &file) == 0 &&
            file.st_dev == listener->file.st_dev && file.st_ino == listener->file.st_ino)
            unlink(listener->address.path);
        close(listener->socket);
    }
}
