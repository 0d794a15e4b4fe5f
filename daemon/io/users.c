#include "daemon/io/users.h"

#include "core/clock.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CACHED_USERS = 251,
    CACHE_S = 600,
    LOOKUP_MS = 250,
    UNMAPPED_USER = 65534
};

typedef struct {
    uint32_t user;
    uint64_t expires;
    char name[128]; /* empty: it has none */
} cached_user;

/* A look-up may outlive its caller, so this state is the process's. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t looked_up = PTHREAD_COND_INITIALIZER;
static cached_user cache[CACHED_USERS];
static uint32_t wanted = RD_NO_USER; /* one is looked up at a time */

static void *look_up(void *unused)
{
    (void)unused;
    char strings[16 << 10];
    struct passwd entry, *found = NULL;
    getpwuid_r(wanted, &entry, strings, sizeof strings, &found);
    pthread_mutex_lock(&lock);
    cached_user *known = &cache[wanted % CACHED_USERS];
    *known = (cached_user){wanted, rd_nanoseconds() + CACHE_S * RD_SECOND, ""};
    snprintf(known->name, sizeof known->name, "%s", found ? found->pw_name : "");
    rd_make_printable(known->name);
    wanted = RD_NO_USER;
    pthread_cond_signal(&looked_up);
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void refresh(uint32_t user)
{
    pthread_t thread;
    wanted = user;
    if (pthread_create(&thread, NULL, look_up, NULL) != 0) {
        wanted = RD_NO_USER;
        return;
    }
    pthread_detach(thread);
    uint64_t deadline = rd_nanoseconds() + LOOKUP_MS * RD_MILLISECOND;
    while (wanted != RD_NO_USER && rd_wait_until(&looked_up, &lock, deadline))
        continue;
}

void rd_user_identify(int socket, rd_identity *identity)
{
    struct ucred peer = {.uid = UNMAPPED_USER};
    socklen_t length = sizeof peer;
    (void)getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &length);
    rd_identity_of_user(identity, peer.uid);
    const cached_user *known = &cache[peer.uid % CACHED_USERS];
    pthread_mutex_lock(&lock);
    if (wanted == RD_NO_USER && (known->user != peer.uid || known->expires < rd_nanoseconds()))
        refresh(peer.uid);
    if (known->user == peer.uid && *known->name)
        snprintf(identity->name, sizeof identity->name, "%s", known->name);
    pthread_mutex_unlock(&lock);
}

/* In a user namespace, every user from outside its map has the same number. */
static bool maps_every_user(void)
{
    char map[64] = "";
    FILE *file = fopen("/proc/self/uid_map", "re");
    bool maps_all = file && fgets(map, sizeof map, file) && strstr(map, " 4294967295");
    if (file)
        fclose(file);
    return maps_all;
}

bool rd_user_is_operator(const rd_identity *identity)
{
    uint32_t user = rd_identity_user(identity);
    return user == 0 || (user == geteuid() && (user != UNMAPPED_USER || maps_every_user()));
}
