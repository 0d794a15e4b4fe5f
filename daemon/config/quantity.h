/* Counts, sizes, times, percentages and file modes, as people write them. */
#ifndef RD_DAEMON_CONFIG_QUANTITY_H
#define RD_DAEMON_CONFIG_QUANTITY_H

#include "daemon/config/keys.h"

enum {
    RD_QUANTITY_TEXT_BYTES = 32
};

/* Sizes come out in bytes and times in milliseconds. False if malformed or past 64 bits. */
bool rd_quantity_parse(rd_key_type type, const char *text, uint64_t *value);

/* In the largest unit that divides it. */
void rd_quantity_format(rd_key_type type, uint64_t value, char text[RD_QUANTITY_TEXT_BYTES]);

/* Such as "a size like 512M". */
const char *rd_quantity_description(rd_key_type type);

#endif
