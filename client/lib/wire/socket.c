#include "client/lib/wire/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

randd_status rd_socket_prepare(int fd, bool tcp, rd_error *error)
{
    /* A blocking socket lets one recv do the waiting too; all other calls pass MSG_DONTWAIT. */
    const struct timeval limit = {.tv_usec = RD_RECEIVE_WAIT_MS * 1000L};
    const int on = 1;
    if (fcntl(fd, F_SETFL, 0) != 0 ||
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) != 0 ||
        (tcp && setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0))
        return rd_fail(error, RANDD_ERR_CONNECTION, "%s", strerror(errno));
    return RANDD_OK;
}

static randd_status explain_errno(rd_error *error)
{
    if (errno == EAGAIN || errno == EINTR)
        return RANDD_AGAIN;
    return rd_fail(error, RANDD_ERR_CONNECTION, "%s", strerror(errno));
}

randd_status rd_socket_send(int fd, const void *data, size_t bytes, size_t *sent, rd_error *error)
{
    ssize_t result = send(fd, data, bytes, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (result < 0 && errno != EPIPE && errno != ECONNRESET)
        return explain_errno(error);
    *sent = result < 0 ? bytes : (size_t)result;
    return RANDD_OK;
}

static bool keep_descriptor(rd_descriptors *descriptors, int descriptor)
{
    if (descriptors->count == RD_MAX_DESCRIPTORS) {
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    descriptors->list[descriptors->count++] = descriptor;
    return true;
}

static bool keep_descriptors(rd_descriptors *descriptors, struct msghdr *message)
{
    const struct cmsghdr *header = CMSG_FIRSTHDR(message);
    if (!header || header->cmsg_level != SOL_SOCKET || header->cmsg_type != SCM_RIGHTS)
        return !(message->msg_flags & MSG_CTRUNC) || keep_descriptor(descriptors, -1);
    size_t count = (header->cmsg_len - CMSG_LEN(0)) / sizeof(int);
    bool kept = count == 1;
    for (size_t i = 0; i < count; i++) {
        int descriptor;
        memcpy(&descriptor, CMSG_DATA(header) + i * sizeof descriptor, sizeof descriptor);
        kept &= keep_descriptor(descriptors, descriptor);
    }
    return kept;
}

randd_status rd_socket_receive(int fd, struct iovec *parts, size_t part_count, bool wait,
                               rd_descriptors *descriptors, size_t *received, rd_error *error)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(2 * sizeof(int))];
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = part_count};
    if (descriptors) {
        message.msg_control = control;
        message.msg_controllen = sizeof control;
    }
    int flags = wait ? 0 : MSG_DONTWAIT;
    /* recv is the cheaper call. */
    ssize_t result = descriptors || part_count > 1
                         ? recvmsg(fd, &message, flags | MSG_CMSG_CLOEXEC)
                         : recv(fd, parts->iov_base, parts->iov_len, flags);
    if (result < 0)
        return explain_errno(error);
    if (result == 0)
        return rd_fail(error, RANDD_ERR_CONNECTION, "the server closed the connection");
    if (descriptors && !keep_descriptors(descriptors, &message))
        return rd_fail(error, RANDD_ERR_PROTOCOL, "the server sent too many descriptors");
    *received = (size_t)result;
    return RANDD_OK;
}

int rd_descriptors_take(rd_descriptors *descriptors)
{
    if (descriptors->count == 0)
        return -1;
    int oldest = descriptors->list[0];
    descriptors->count--;
    memmove(descriptors->list, descriptors->list + 1, descriptors->count * sizeof oldest);
    return oldest;
}
