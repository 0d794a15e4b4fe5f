#include "daemon/config/rules.h"

#include <string.h>

randd_status rd_rules_add(rd_rules *rules, const char *pattern, uint64_t value, unsigned line,
                          rd_error *error)
{
    if (*pattern && rd_pattern_check(pattern, error) != RANDD_OK)
        return error->status;
    for (size_t i = 0; i < rules->count; i++)
        if (strcmp(rd_rule_pattern(rules, i), pattern) == 0 && rules->items[i].value != value)
            return rd_fail(error, RANDD_ERR_INVALID, "%.200s already has another value",
                           *pattern ? pattern : "the default");
    size_t bytes = strlen(pattern) + 1;
    if (rules->count == RD_MAX_RULES || bytes > sizeof rules->text - rules->text_bytes)
        return rd_fail(error, RANDD_ERR_INVALID, "more than %d tenants, or %zu bytes of names",
                       RD_MAX_RULES, sizeof rules->text);
    rules->items[rules->count++] = (rd_rule){value, rules->text_bytes, RD_NO_USER, line};
    memcpy(rules->text + rules->text_bytes, pattern, bytes);
    rules->text_bytes += (uint32_t)bytes;
    return RANDD_OK;
}

randd_status rd_rules_merge(rd_rules *rules, const rd_rules *others, rd_error *error)
{
    for (size_t i = 0; i < others->count; i++) {
        const char *pattern = rd_rule_pattern(others, i);
        const rd_rule *other = &others->items[i];
        for (size_t j = 0; j < rules->count; j++)
            if (strcmp(rd_rule_pattern(rules, j), pattern) == 0)
                rules->items[j].value = other->value;
        if (rd_rules_add(rules, pattern, other->value, other->line, error) != RANDD_OK)
            return error->status;
    }
    return RANDD_OK;
}

uint64_t rd_rules_find(const rd_rules *rules, const rd_identity *identity, uint64_t otherwise)
{
    unsigned narrowest = 0;
    for (size_t i = 0; i < rules->count; i++) {
        const rd_rule *rule = &rules->items[i];
        const char *pattern = rd_rule_pattern(rules, i);
        unsigned match = rule->user != RD_NO_USER ? rule->user == rd_identity_user(identity)
                                                  : rd_pattern_match(pattern, identity);
        if ((match != 0 || !*pattern) && match >= narrowest) {
            narrowest = match;
            otherwise = rule->value;
        }
    }
    return otherwise;
}
