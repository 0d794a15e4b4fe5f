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

static randd_status add_items(const rd_key *key, const char *text, unsigned line,
                              rd_config_list *list, unsigned *lines, rd_error *error)
{
    do {
        text += strspn(text, " \t");
        size_t span = strcspn(text, ","), length = span;
        while (length > 0 && strchr(" \t", text[length - 1]))
            length--;
        if (length == 0)
            return rd_fail(error, RANDD_ERR_INVALID, "a value is missing");
        if (list->count == RD_CONFIG_LIST_ITEMS)
            return rd_fail(error, RANDD_ERR_INVALID, "more than %d values", RD_CONFIG_LIST_ITEMS);
        if (set_text(key, text, length, list->items[list->count], error) != RANDD_OK)
            return error->status;
        lines[list->count++] = line;
        text += span;
    } while (*text++);
    return RANDD_OK;
}

randd_status rd_key_set(const rd_key *key, const char *text, unsigned line, rd_config *config,
                        rd_error *error)
{
    void *field = (char *)config + key->offset;
    unsigned *lines = config->lines[key - rd_keys];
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
    if (key->type == RD_KEY_LIST)
        return ((const rd_config_list *)field)->count;
    return key->type != RD_KEY_TEXT || *(const char *)field;
}

void rd_key_format(const rd_key *key, const rd_config *config, size_t index, rd_config_text text)
{
    const void *field = (const char *)config + key->offset;
    const char *word;
    size_t length = RD_CONFIG_TEXT_BYTES - 1;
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
