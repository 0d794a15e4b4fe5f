#include "daemon/service/http.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* These keep this port from using up the daemon's descriptors, and one host from filling it. */
enum {
    MAX_CONNECTIONS = 64,
    MAX_CONNECTIONS_PER_HOST = 16,
    IDLE_SECONDS = 10
};

static enum MHD_Result respond(void *context, struct MHD_Connection *connection, const char *path,
                               const char *method, const char *version, const char *upload,
                               size_t *upload_bytes, void **request_state)
{
    (void)version, (void)upload, (void)upload_bytes, (void)request_state;
    const rd_http *http = context;
    char *text;
    size_t bytes;
    FILE *body = open_memstream(&text, &bytes);
    if (!body)
        return MHD_NO;
    unsigned status = MHD_HTTP_METHOD_NOT_ALLOWED;
    if (strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0)
        status = http->get(http->context, path, body);
    bool written = !ferror(body);
    struct MHD_Response *response = NULL;
    if (fclose(body) == 0 && written)
        response = MHD_create_response_from_buffer(bytes, text, MHD_RESPMEM_MUST_FREE);
    if (!response) {
        free(text);
        return MHD_NO;
    }
    MHD_add_response_header(response, "Content-Type", "text/plain; version=0.0.4; charset=utf-8");
    MHD_add_response_header(response, "Allow", "GET, HEAD");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

/* -1 with errno set on failure. */
static int listen_at(const struct addrinfo *place)
{
    const int on = 1;
    int listener = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener >= 0 &&
        (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
         bind(listener, place->ai_addr, place->ai_addrlen) != 0 || listen(listener, 128) != 0)) {
        int cause = errno;
        close(listener);
        errno = cause;
        return -1;
    }
    return listener;
}

/* Gives the reason for a failure, or NULL. */
static const char *open_listener(const rd_address *address, int *listener)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *places;
    char port[8];
    snprintf(port, sizeof port, "%u", address->port);
    int failure = getaddrinfo(address->host, port, &hints, &places);
    if (failure)
        return gai_strerror(failure);
    for (const struct addrinfo *place = places; place && *listener < 0; place = place->ai_next)
        *listener = listen_at(place);
    const char *reason = *listener < 0 ? strerror(errno) : NULL;
    freeaddrinfo(places);
    return reason;
}

randd_status rd_http_start(rd_http *http, rd_address *address, rd_error *error)
{
    int listener = -1;
    const char *reason = open_listener(address, &listener);
    if (reason)
        return rd_fail(error, RANDD_ERR_SYSTEM, "cannot serve metrics on %s port %u: %s",
                       address->host, address->port, reason);
    http->server = MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
                                    respond, http, MHD_OPTION_LISTEN_SOCKET, listener,
                                    MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
                                    MHD_OPTION_PER_IP_CONNECTION_LIMIT, MAX_CONNECTIONS_PER_HOST,
                                    MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
    if (!http->server)
        return rd_fail(error, RANDD_ERR_SYSTEM, "cannot start the metrics server");
    address->port = MHD_get_daemon_info(http->server, MHD_DAEMON_INFO_BIND_PORT)->port;
    return RANDD_OK;
}

void rd_http_stop(rd_http *http)
{
    if (http->server)
        MHD_stop_daemon(http->server);
    http->server = NULL;
}
