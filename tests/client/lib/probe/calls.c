#include "tests/client/lib/probe/probe.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#define WRAP(name) __typeof__(name) __real_##name, __wrap_##name

WRAP(malloc);
WRAP(calloc);
WRAP(aligned_alloc);
WRAP(realloc);
WRAP(strdup);
WRAP(free);
WRAP(send);
WRAP(recv);
WRAP(recvmsg);
WRAP(poll);

call_counts calls;

static bool may_allocate(void)
{
    return ++calls.allocations != calls.failing;
}

static void *counted(void *memory)
{
    calls.live += memory != NULL;
    return memory;
}

void *__wrap_malloc(size_t bytes)
{
    return may_allocate() ? counted(__real_malloc(bytes)) : NULL;
}

void *__wrap_calloc(size_t count, size_t bytes)
{
    return may_allocate() ? counted(__real_calloc(count, bytes)) : NULL;
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes)
{
    return may_allocate() ? counted(__real_aligned_alloc(alignment, bytes)) : NULL;
}

void *__wrap_realloc(void *memory, size_t bytes)
{
    if (!memory)
        return __wrap_malloc(bytes);
    return may_allocate() ? __real_realloc(memory, bytes) : NULL;
}

char *__wrap_strdup(const char *text)
{
    return may_allocate() ? counted(__real_strdup(text)) : NULL;
}

void __wrap_free(void *memory)
{
    calls.live -= memory != NULL;
    __real_free(memory);
}

ssize_t __wrap_send(int fd, const void *data, size_t bytes, int flags)
{
    calls.sends++;
    return __real_send(fd, data, bytes, flags);
}

ssize_t __wrap_recv(int fd, void *data, size_t bytes, int flags)
{
    calls.receives++;
    return __real_recv(fd, data, bytes, flags);
}

ssize_t __wrap_recvmsg(int fd, struct msghdr *message, int flags)
{
    calls.receives++;
    return __real_recvmsg(fd, message, flags);
}

int __wrap_poll(struct pollfd *watched, nfds_t count, int timeout_ms)
{
    calls.polls++;
    return __real_poll(watched, count, timeout_ms);
}
