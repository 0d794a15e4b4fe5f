/* Finds the name that someone meant. */
#ifndef RD_CORE_NAMES_H
#define RD_CORE_NAMES_H

#include "core/error.h"

/* Set given, and leave the rest zeroed. */
typedef struct rd_names {
    const char *given;           /* up to any '=' */
    const char *prefix;          /* such as an option's dashes, for the hint; or NULL */
    size_t nearness;             /* of the best so far */
    char hint[64];               /* "did you mean NAME? ", or empty if none is near */
    char list[RD_MESSAGE_BYTES]; /* all of them, with commas */
} rd_names;

/* Offers a name that exists. It is near if given is a slip away from it, or from what other
 * libraries call the same thing, or is its beginning. */
void rd_names_add(rd_names *names, const char *name);

#endif
