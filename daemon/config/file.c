/* The configuration file's syntax. inih splits the lines. Left alone it would cut a long line in
 * two, and take an indented key for more of the value above, so it is fed by next_line. */
#include "core/names.h"
#include "daemon/config/config.h"
#include "daemon/config/keys.h"

#include <ctype.h>
#include <ini.h>
#include <string.h>
#include <strings.h>

typedef struct parser {
    rd_config *config;
    const char *next, *end;
    unsigned line;
    rd_error problem; /* the first; reading stops at it */
} parser;

/* Text pasted from a web page has no-break spaces. */
static bool no_break_space(const char *at, const char *end)
{
    return end - at >= 2 && memcmp(at, "\xC2\xA0", 2) == 0;
}

/* inih takes " ;" for a comment even within quotes, so there a byte that no line holds stands in.
 */
static const char quoted_semicolon = '\r';

static void hide_quoted_semicolons(char *line)
{
    char *value = line + strcspn(line, "=:");
    value += *value != '\0';
    value += strspn(value, " \t");
    char *closing = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
    for (; closing && value < closing; value++)
        if (*value == ';')
            *value = quoted_semicolon;
}

static char *next_line(char *buffer, int capacity, void *context)
{
    parser *p = context;
    if (p->next == p->end || p->problem.status != RANDD_OK)
        return NULL;
    const char *start = p->next, *stop = start;
    while (stop < p->end && *stop != '\n' && *stop != '\r')
        stop++;
    p->next = stop + (stop < p->end && *stop == '\r');
    p->next += p->next < p->end && *p->next == '\n';
    p->line++;

    if (memchr(start, '\0', (size_t)(stop - start))) {
        rd_error_set(&p->problem, RANDD_ERR_INVALID, "a NUL byte: save the file as UTF-8");
        return NULL;
    }
    while (start < stop && (isspace((unsigned char)*start) || no_break_space(start, stop)))
        start += 1 + no_break_space(start, stop);
    size_t length = start < stop && strchr("#;", *start) ? 0 : (size_t)(stop - start);
    if (length + 2 >= (size_t)capacity) {
        rd_error_set(&p->problem, RANDD_ERR_INVALID, "the line is longer than %d bytes",
                     capacity - 3);
        return NULL;
    }
    memcpy(buffer, start, length);
    memcpy(buffer + length, "\n", 2);
    for (size_t i = 0; i < length; i++)
        if (no_break_space(buffer + i, buffer + length))
            memset(buffer + i, ' ', 2);
    hide_quoted_semicolons(buffer);
    return buffer;
}

/* Finds the value inside its quotes, or before its comment. */
static bool unwrap(const char **value, size_t *length)
{
    const char *text = *value;
    if (*text == '"' || *text == '\'') {
        const char *closing = strchr(text + 1, *text);
        if (!closing)
            return false;
        *value = text + 1;
        *length = (size_t)(closing - *value);
        char after = closing[1 + strspn(closing + 1, " \t")];
        return after == '\0' || after == '#';
    }
    *length = 0;
    for (size_t i = 0; text[i] && (text[i] != '#' || (i > 0 && i == *length)); i++)
        if (!isspace((unsigned char)text[i]))
            *length = i + 1;
    return true;
}

static randd_status set_from_line(parser *p, const rd_key *key, const char *value, rd_error *error)
{
    unsigned earlier = p->config->lines[key - rd_keys][0];
    if (earlier != 0 && key->type != RD_KEY_LIST)
        return rd_fail(error, RANDD_ERR_INVALID, "already set on line %u", earlier);
    size_t length;
    if (!unwrap(&value, &length))
        return rd_fail(error, RANDD_ERR_INVALID, "quotes must enclose the whole value");
    char bare[2 * RD_CONFIG_TEXT_BYTES];
    snprintf(bare, sizeof bare, "%.*s", (int)length, value);
    for (char *hidden = bare; (hidden = strchr(hidden, quoted_semicolon));)
        *hidden = ';';
    return rd_key_set(key, bare, p->line, p->config, error);
}

static void refuse_key(const char *name, rd_error *error)
{
    rd_names known = {.given = name};
    for (size_t i = 0; i < rd_key_count; i++)
        rd_names_add(&known, rd_keys[i].name);
    rd_error_set(error, RANDD_ERR_INVALID, "unknown key '%.64s'; %srandd --help lists the keys",
                 name, known.hint);
}

static int take_setting(void *context, const char *section, const char *name, const char *value)
{
    parser *p = context;
    const rd_key *key = rd_key_find(name);
    rd_error error;
    if (*section && strcasecmp(section, "randd") != 0)
        rd_error_set(&p->problem, RANDD_ERR_INVALID,
                     "unknown section [%.64s]: put keys in none, or in [randd]", section);
    else if (!key)
        refuse_key(name, &p->problem);
    else if (set_from_line(p, key, value, &error) != RANDD_OK)
        rd_error_set(&p->problem, RANDD_ERR_INVALID, "%s: %s", key->name, error.message);
    return 1;
}

randd_status rd_config_parse(rd_config *config, const char *text, size_t bytes, rd_error *error)
{
    static const char bom[] = "\xEF\xBB\xBF";
    parser p = {.config = config, .next = text, .end = text + bytes};
    if (bytes >= strlen(bom) && memcmp(text, bom, strlen(bom)) == 0)
        p.next += strlen(bom);
#ifdef RD_INI_HAS_MAX_LINE
    ini_max_line = 2 * RD_CONFIG_TEXT_BYTES;
#endif
    int malformed_line = ini_parse_stream(next_line, &p, take_setting, &p);
    if (malformed_line < 0)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "%s: out of memory", config->file);
    if (malformed_line > 0)
        return rd_fail(error, RANDD_ERR_INVALID, "%s:%d: expected KEY = VALUE", config->file,
                       malformed_line);
    if (p.problem.status != RANDD_OK)
        return rd_fail(error, RANDD_ERR_INVALID, "%s:%u: %s", config->file, p.line,
                       p.problem.message);
    return RANDD_OK;
}
