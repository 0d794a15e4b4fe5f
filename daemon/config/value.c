/* One key's value, to and from text. */
#include "daemon/config/keys.h"
#include "daemon/config/quantity.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool allows_auto(const rd_key *key)
{
    return strcmp(key->default_text, "auto") == 0;
}

static uint64_t auto_value(const rd_key *key)
{
    return key->min == 0 ? RD_CONFIG_AUTO : 0;
}

static randd_status set_quantity(const rd_key *key, const char *text, uint64_t *field,
                                 rd_error *error)
{
    uint64_t value = auto_value(key);
    if ((allows_auto(key) && strcasecmp(text, "auto") == 0) ||
        (key->type == RD_KEY_RATE && strcasecmp(text, "unlimited") == 0) ||
        (rd_quantity_parse(key->type, text, &value) && value >= key->min && value <= key->max)) {
        *field = value;
        return RANDD_OK;
    }
    char min[RD_QUANTITY_TEXT_BYTES], max[RD_QUANTITY_TEXT_BYTES];
    rd_quantity_format(key->type, key->min, min);
    rd_quantity_format(key->type, key->max, max);
    return rd_fail(error, RANDD_ERR_INVALID, "'%.64s' is not %s from %s to %s%s", text,
                   rd_quantity_description(key->type), min, max,
                   allows_auto(key) ? ", or auto" : "");
}

/* The word at index in "one|two", or NULL past the last. */
static const char *nth_word(const char *words, unsigned index, size_t *length)
{
    for (; index > 0; index--) {
        words = strchr(words, '|');
        if (!words)
            return NULL;
        words++;
    }
    *length = strcspn(words, "|");
    return words;
}

static bool find_word(const char *words, const char *text, unsigned *index)
{
    size_t length;
    const char *word;
    for (unsigned i = 0; (word = nth_word(words, i, &length)); i++) {
        if (strlen(text) == length && strncasecmp(word, text, length) == 0) {
            *index = i;
            return true;
        }
    }
    return false;
}

static randd_status set_switch(const char *text, bool *field, rd_error *error)
{
    unsigned index;
    if (!find_word("false|true|no|yes|off|on|0|1", text, &index))
        return rd_fail(error, RANDD_ERR_INVALID, "'%.64s' is neither true nor false", text);
    *field = index % 2;
    return RANDD_OK;
}

static randd_status set_text(const rd_key *key, const char *text, size_t length,
                             rd_config_text field, rd_error *error)
{
    if (length >= RD_CONFIG_TEXT_BYTES)
        return rd_fail(error, RANDD_ERR_INVALID, "the value is longer than %d bytes",
                       RD_CONFIG_TEXT_BYTES - 1);
    memcpy(field, text, length);
    field[length] = '\0';
    /* The file has no escapes, so --check-config could not print it. */
    if (strchr(field, '"') && strchr(field, '\''))
        return rd_fail(error, RANDD_ERR_INVALID, "a value cannot hold both kinds of quote");
    return key->check && length > 0 ? key->check(field, error) : RANDD_OK;
}

/* Copies text up to the first of these separators, without the spaces around it, and moves there.
 */
static randd_status next_item(const rd_key *key, const char **text, const char *separators,
                              rd_config_text item, rd_error *error)
{
    const char *start = *text + strspn(*text, " \t");
    size_t length = strcspn(start, separators);
    *text = start + length;
    while (length > 0 && strchr(" \t", start[length - 1]))
        length--;
    if (length == 0)
        return rd_fail(error, RANDD_ERR_INVALID, "a value is missing");
    return set_text(key, start, length, item, error);
}

static randd_status add_items(const rd_key *key, const char *text, unsigned line,
                              rd_config_list *list, unsigned *lines, rd_error *error)
{
    do {
        if (list->count == RD_CONFIG_LIST_ITEMS)
            return rd_fail(error, RANDD_ERR_INVALID, "more than %d values", RD_CONFIG_LIST_ITEMS);
        if (next_item(key, &text, ",", list->items[list->count], error) != RANDD_OK)
            return error->status;
        lines[list->count++] = line;
    } while (*text++);
    return RANDD_OK;
}

/* A subject has commas of its own, so it stands alone. */
static randd_status add_tenants(const rd_key *key, const char *text, uint64_t value, unsigned line,
                                rd_rules *rules, rd_error *error)
{
    const char *separators = strchr(text, '=') ? "" : ",";
    do {
        rd_config_text pattern;
        if (next_item(key, &text, separators, pattern, error) != RANDD_OK ||
            rd_rules_add(rules, pattern, value, line, error) != RANDD_OK)
            return error->status;
    } while (*text++);
    return RANDD_OK;
}

/* Both the tenants and the value, as in 5 G, may hold spaces. */
static randd_status add_rule(const rd_key *key, const char *text, unsigned line, rd_rules *rules,
                             rd_error *error)
{
    rd_config_text words;
    rd_error problem;
    if (next_item(key, &text, "", words, error) != RANDD_OK)
        return error->status;
    for (size_t at = strlen(words), tries = 0; at-- > 0 && tries < 2;) {
        uint64_t value;
        if (strchr(" \t", words[at]) || (at != 0 && !strchr(" \t", words[at - 1])))
            continue;
        if (set_quantity(key, words + at, &value, tries++ ? error : &problem) != RANDD_OK)
            continue;
        words[at] = '\0';
        return at == 0 ? rd_rules_add(rules, "", value, line, error)
                       : add_tenants(key, words, value, line, rules, error);
    }
    return rd_fail(error, RANDD_ERR_INVALID, "%s; write %s", problem.message, key->argument);
}

randd_status rd_key_set(const rd_key *key, const char *text, unsigned line, rd_config *config,
                        rd_error *error)
{
    void *field = (char *)config + key->offset;
    unsigned *lines = config->lines[key - rd_keys];
    if (key->type == RD_KEY_TENANTS)
        return add_tenants(key, text, 1, line, field, error);
    if (key->per_tenant)
        return add_rule(key, text, line, field, error);
    if (key->type == RD_KEY_LIST)
        return add_items(key, text, line, field, lines, error);
    lines[0] = line;
    switch (key->type) {
    case RD_KEY_SWITCH:
        return set_switch(text, field, error);
    case RD_KEY_CHOICE:
        if (!find_word(key->argument, text, field))
            return rd_fail(error, RANDD_ERR_INVALID, "'%.64s' is not one of %s", text,
                           key->argument);
        return RANDD_OK;
    case RD_KEY_TEXT:
        return set_text(key, text, strlen(text), field, error);
    default:
        return set_quantity(key, text, field, error);
    }
}

void rd_key_copy(const rd_key *key, const rd_config *from, rd_config *to)
{
    memcpy((char *)to + key->offset, (const char *)from + key->offset, key->bytes);
    memcpy(to->lines[key - rd_keys], from->lines[key - rd_keys], sizeof *to->lines);
}

size_t rd_key_value_count(const rd_key *key, const rd_config *config)
{
    const void *field = (const char *)config + key->offset;
    if (key->per_tenant)
        return ((const rd_rules *)field)->count;
    if (key->type == RD_KEY_LIST)
        return ((const rd_config_list *)field)->count;
    return key->type != RD_KEY_TEXT || *(const char *)field;
}

unsigned rd_key_line(const rd_key *key, const rd_config *config, size_t index)
{
    const void *field = (const char *)config + key->offset;
    return key->per_tenant ? ((const rd_rules *)field)->items[index].line
                           : config->lines[key - rd_keys][index];
}

static void format_rule(const rd_key *key, const rd_rules *rules, size_t index, rd_config_text text)
{
    const char *pattern = rd_rule_pattern(rules, index);
    char value[RD_QUANTITY_TEXT_BYTES] = "unlimited";
    if (key->type == RD_KEY_TENANTS)
        *value = '\0';
    else if (rules->items[index].value != 0)
        rd_quantity_format(key->type, rules->items[index].value, value);
    snprintf(text, RD_CONFIG_TEXT_BYTES, "%s%s%s", pattern, *pattern && *value ? " " : "", value);
}

void rd_key_format(const rd_key *key, const rd_config *config, size_t index, rd_config_text text)
{
    const void *field = (const char *)config + key->offset;
    const char *word;
    size_t length = RD_CONFIG_TEXT_BYTES - 1;
    if (key->per_tenant) {
        format_rule(key, field, index, text);
        return;
    }
    switch (key->type) {
    case RD_KEY_SWITCH:
        word = *(const bool *)field ? "true" : "false";
        break;
    case RD_KEY_CHOICE:
        word = nth_word(key->argument, *(const unsigned *)field, &length);
        break;
    case RD_KEY_TEXT:
        word = field;
        break;
    case RD_KEY_LIST:
        word = ((const rd_config_list *)field)->items[index];
        break;
    default:
        word = "auto";
        if (*(const uint64_t *)field != auto_value(key) || !allows_auto(key)) {
            rd_quantity_format(key->type, *(const uint64_t *)field, text);
            return;
        }
    }
    snprintf(text, RD_CONFIG_TEXT_BYTES, "%.*s", (int)length, word ? word : "");
}
