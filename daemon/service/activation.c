#include "daemon/service/activation.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <systemd/sd-daemon.h>

static randd_status adopt(int descriptor, const char *name, rd_activated_socket *socket,
                          rd_error *error)
{
    if (sd_is_socket_unix(descriptor, SOCK_STREAM, 1, NULL, 0) <= 0 &&
        sd_is_socket_inet(descriptor, AF_UNSPEC, SOCK_STREAM, 1, 0) <= 0)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "descriptor %d from systemd is not a listening stream socket: "
                       "use ListenStream= and Accept=no",
                       descriptor);
    if (fcntl(descriptor, F_SETFL, fcntl(descriptor, F_GETFL) | O_NONBLOCK) != 0)
        return rd_fail(error, RANDD_ERR_SYSTEM, "descriptor %d from systemd: %s", descriptor,
                       strerror(errno));
    *socket = (rd_activated_socket){.descriptor = descriptor, .tls = strcmp(name, "tls") == 0};
    return RANDD_OK;
}

randd_status rd_activated_sockets(rd_activated_socket *sockets, size_t capacity, size_t *count,
                                  rd_error *error)
{
    char **names = NULL;
    int passed = sd_listen_fds_with_names(1, &names);
    if (passed < 0)
        return rd_fail(error, RANDD_ERR_SYSTEM, "cannot take systemd's sockets: %s",
                       strerror(-passed));
    randd_status status = RANDD_OK;
    if ((size_t)passed > capacity)
        status = rd_fail(error, RANDD_ERR_INVALID, "systemd passed %d sockets; the most is %zu",
                         passed, capacity);
    for (int i = 0; i < passed; i++) {
        if (status == RANDD_OK)
            status = adopt(SD_LISTEN_FDS_START + i, names[i], &sockets[i], error);
        free(names[i]);
    }
    free(names);
    *count = (size_t)passed;
    return status;
}
