/* The user at the other end of a Unix socket. Only one thread may call these. */
#ifndef RD_DAEMON_IO_USERS_H
#define RD_DAEMON_IO_USERS_H

#include "daemon/config/identity.h"

/* A directory service may be slow or down, so after a short wait the name is the user's number. */
void rd_user_identify(int socket, rd_identity *identity);
/* Whether it is root or the daemon's own user. */
bool rd_user_is_operator(const rd_identity *identity);

#endif
