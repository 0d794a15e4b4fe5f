/* Copies a ring's block into the caller's buffer. */
#ifndef RD_CLIENT_SINKS_COPY_H
#define RD_CLIENT_SINKS_COPY_H

#include <stddef.h>

/* whole_bytes is the size of the fill that this block is a part of. */
void rd_copy_block(unsigned char *to, const unsigned char *from, size_t bytes, size_t whole_bytes);

#endif
