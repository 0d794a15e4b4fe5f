/* The text of --shape and --box. */
#ifndef RD_CLIENT_CLI_BOX_H
#define RD_CLIENT_CLI_BOX_H

#include "client/cli/shape.h"
#include "core/error.h"

typedef struct rd_box {
    size_t rank; /* 0: there is none */
    randd_axis axes[RANDD_MAX_AXES];
} rd_box;

/* The first gives the whole of such as 1000,500, and the second narrows it to such as 10:20,:128.
 * They modify their text in place. Errors: INVALID. */
randd_status rd_box_parse_shape(char *text, rd_box *box, rd_error *error);
randd_status rd_box_parse_ranges(char *text, rd_box *box, rd_error *error);

/* The shapes of the whole array, and of the part that is made. */
rd_shape rd_box_whole(const rd_box *box);
rd_shape rd_box_part(const rd_box *box);
bool rd_box_is_whole(const rd_box *box);

#endif
