#include "client/lib/cursor/token.h"

#include "client/text/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-_"

static const char white_space[] = " \t\r\n", byte_order_mark[] = "\xEF\xBB\xBF";

static const struct {
    const char *noun, *tag;
    unsigned latest_format;
} kinds[] = {
    [RD_CHECKPOINT] = {"checkpoint", RD_CHECKPOINT_TAG, 2},
    [RD_RECEIPT] = {"receipt", RD_RECEIPT_TAG, 2},
};

static uint32_t crc32(const char *text, size_t length)
{
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < length; i++) {
        crc ^= (unsigned char)text[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320U : 0);
    }
    return ~crc;
}

static void write_checksum(char checksum[RD_CHECKSUM_BYTES], const char *text, size_t length)
{
    snprintf(checksum, RD_CHECKSUM_BYTES, ":%08" PRIx32, crc32(text, length));
}

void rd_token_add_checksum(char *text, size_t length)
{
    write_checksum(text + length, text, length);
}

const char *rd_trim(const char *text, size_t *length)
{
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    text += strspn(text, white_space);
    *length = strlen(text);
    while (*length && strchr(white_space, text[*length - 1]))
        --*length;
    return text;
}

static bool has_tag(const char *text, rd_token_kind kind)
{
    return strncmp(text, kinds[kind].tag, strlen(kinds[kind].tag)) == 0;
}

/* Takes the checksum off *length, and returns whether it is right. */
static bool strip_checksum(const char *text, size_t *length)
{
    char checksum[RD_CHECKSUM_BYTES];
    if (*length < RD_CHECKSUM_BYTES)
        return false;
    *length -= RD_CHECKSUM_BYTES - 1;
    write_checksum(checksum, text, *length);
    return memcmp(checksum, text + *length, RD_CHECKSUM_BYTES - 1) == 0;
}

randd_status rd_fields_open(rd_fields *fields, rd_token_kind kind, const char *text,
                            rd_error *error)
{
    *fields = (rd_fields){.kind = kind, .bare = kind == RD_CHECKPOINT, .error = error};
    const char *noun = kinds[kind].noun;
    size_t length;
    text = rd_trim(text ? text : "", &length);
    if (length == 0)
        return rd_fail(error, RANDD_ERR_INVALID, "the %s is empty", noun);
    rd_token_kind other = kind == RD_CHECKPOINT ? RD_RECEIPT : RD_CHECKPOINT;
    if (has_tag(text, other))
        return rd_fail(error, RANDD_ERR_INVALID, "this is a %s, not a %s", kinds[other].noun, noun);
    if (!has_tag(text, kind))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "'%.24s' does not begin a %s; one begins with %s1: or the like", text, noun,
                       kinds[kind].tag);
    if (!strip_checksum(text, &length))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the %s is damaged or cut short: its checksum does not match", noun);

    fields->rest = fields->copy = strndup(text, length);
    if (!fields->copy)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory for the %s", noun);
    const char *format = rd_fields_next(fields) + strlen(kinds[kind].tag);
    uint64_t number;
    if (!rd_read_digits(format, &number) || number < 1 || number > kinds[kind].latest_format)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "the %s is in format %.24s; librandd " RANDD_VERSION
                       " reads up to format %u",
                       noun, format, kinds[kind].latest_format);
    fields->format = (unsigned)number;
    if (fields->rest && fields->rest[strspn(fields->rest, NAME_CHARACTERS ":=,.+")])
        return rd_fail(error, RANDD_ERR_INVALID, "the %s has a character that none may have", noun);
    error->status = RANDD_OK;
    return RANDD_OK;
}

void rd_fields_refuse(rd_fields *fields, const char *part)
{
    if (fields->error->status == RANDD_OK)
        rd_error_set(fields->error, RANDD_ERR_INVALID, "the %s's %s is missing or malformed",
                     kinds[fields->kind].noun, part);
    fields->rest = NULL;
}

void rd_fields_refuse_unknown(rd_fields *fields)
{
    char *rest = fields->rest;
    if (!rest || !strchr(rest, '=') || fields->error->status != RANDD_OK)
        return;
    rd_error_set(fields->error, RANDD_ERR_UNSUPPORTED,
                 "the %s's field, '%.64s', is unknown to librandd " RANDD_VERSION,
                 kinds[fields->kind].noun, strsep(&rest, "="));
    fields->rest = NULL;
}

char *rd_fields_next(rd_fields *fields)
{
    return strsep(&fields->rest, ":");
}

void rd_fields_expect_keys(rd_fields *fields)
{
    fields->bare = false;
}

bool rd_fields_has(const rd_fields *fields, const char *key)
{
    size_t length = strlen(key);
    return fields->rest && strncmp(fields->rest, key, length) == 0 && fields->rest[length] == '=';
}

char *rd_fields_text(rd_fields *fields, const char *key)
{
    if (fields->bare)
        return fields->rest ? rd_fields_next(fields) : "";
    return rd_fields_has(fields, key) ? rd_fields_next(fields) + strlen(key) + 1 : "";
}

const char *rd_fields_name(rd_fields *fields, const char *key)
{
    const char *name = rd_fields_text(fields, key);
    if (rd_is_name(name))
        return name;
    rd_fields_refuse(fields, key);
    return "";
}

uint64_t rd_fields_number(rd_fields *fields, const char *key, uint64_t min, uint64_t max)
{
    uint64_t number;
    if (rd_read_digits(rd_fields_text(fields, key), &number) && number >= min && number <= max)
        return number;
    rd_fields_refuse(fields, key);
    return 0;
}

bool rd_is_name(const char *text)
{
    size_t length = strspn(text, NAME_CHARACTERS);
    return length > 0 && length < RD_NAME_BYTES && !text[length];
}
