/* The table of settings. Each is a key in the file and a flag of the same name. */
#ifndef RD_DAEMON_CONFIG_KEYS_H
#define RD_DAEMON_CONFIG_KEYS_H

#include "core/error.h"
#include "daemon/config/settings.h"

typedef enum rd_key_type {
    /* uint64_t */
    RD_KEY_COUNT,
    RD_KEY_SIZE,
    RD_KEY_RATE,
    RD_KEY_TIME,
    RD_KEY_PERCENT,
    RD_KEY_MODE,

    RD_KEY_SWITCH, /* bool */
    RD_KEY_CHOICE, /* unsigned: the word's place in argument */
    RD_KEY_TEXT,
    RD_KEY_LIST,
    RD_KEY_TENANTS /* rules that have no value */
} rd_key_type;

typedef struct rd_key {
    const char *name;
    rd_key_type type;
    size_t offset, bytes;     /* of its field in rd_config */
    const char *argument;     /* as --help shows it */
    const char *default_text; /* as a user would write it; "auto" allows that word, and stores 0 */
    const char *help;
    uint64_t min, max;
    randd_status (*check)(const char *text, rd_error *error);
    bool per_tenant; /* its field is rd_rules */
    bool reloads;
    const char *heading; /* of the group of keys that starts here */
} rd_key;

extern const rd_key rd_keys[];
extern const size_t rd_key_count;

/* Ignores letter case, and accepts _ for -. NULL if there is none. */
const rd_key *rd_key_find(const char *name);

/* Sets the key's value, or adds to its list. line is 0 for a flag. */
randd_status rd_key_set(const rd_key *key, const char *text, unsigned line, rd_config *config,
                        rd_error *error);
void rd_key_copy(const rd_key *key, const rd_config *from, rd_config *to);

/* Of a per_tenant key. */
static inline rd_rules *rd_key_rules(const rd_key *key, rd_config *config)
{
    return (void *)((char *)config + key->offset);
}

/* 0 for a text that is not set. */
size_t rd_key_value_count(const rd_key *key, const rd_config *config);
/* The line of the file that set this value, or 0. */
unsigned rd_key_line(const rd_key *key, const rd_config *config, size_t index);
void rd_key_format(const rd_key *key, const rd_config *config, size_t index, rd_config_text text);

#endif
