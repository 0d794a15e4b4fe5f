/* Settings that differ from tenant to tenant. Each is a list of rules: [PATTERN] VALUE. */
#ifndef RD_DAEMON_CONFIG_RULES_H
#define RD_DAEMON_CONFIG_RULES_H

#include "daemon/config/identity.h"

enum {
    RD_MAX_RULES = 1000
};

typedef struct rd_rule {
    uint64_t value;
    uint32_t pattern_at; /* in the rules' text; the default's pattern is empty */
    uint32_t user;       /* whom the pattern names, once that has been looked up */
    unsigned line;       /* 0: a flag */
} rd_rule;

/* Plain data. A zeroed one is empty. */
typedef struct rd_rules {
    uint32_t count, text_bytes;
    rd_rule items[RD_MAX_RULES];
    char text[32 << 10];
} rd_rules;

static inline const char *rd_rule_pattern(const rd_rules *rules, size_t index)
{
    return rules->text + rules->items[index].pattern_at;
}

/* Errors: INVALID. */
randd_status rd_rules_add(rd_rules *rules, const char *pattern, uint64_t value, unsigned line,
                          rd_error *error);
/* Adds those of others, which win for the same pattern. Errors: INVALID. */
randd_status rd_rules_merge(rd_rules *rules, const rd_rules *others, rd_error *error);
/* The value of the narrowest rule that matches, and of the last among equals. */
uint64_t rd_rules_find(const rd_rules *rules, const rd_identity *identity, uint64_t otherwise);

#endif
