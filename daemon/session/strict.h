/* Finds what protobuf-c lets pass, but would make a request mean less than its sender meant. */
#ifndef RD_DAEMON_SESSION_STRICT_H
#define RD_DAEMON_SESSION_STRICT_H

#include "core/error.h"

#include <protobuf-c/protobuf-c.h>

/* Takes a message that has unpacked. Errors: UNKNOWN_NAME (a field, at any depth), INVALID (a NUL
 * in a string, or a message given twice). */
randd_status rd_check_strictly(const ProtobufCMessageDescriptor *type, const uint8_t *bytes,
                               size_t length, rd_error *error);

#endif
