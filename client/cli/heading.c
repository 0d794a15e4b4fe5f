#include "client/cli/heading.h"

#include "client/cli/words.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BREAKS "\t\r\n"

/* The length of the first of these words that text starts with, or 0. */
static size_t match(const char *text, const char *const *words)
{
    for (; *words; words++)
        if (strncasecmp(text, *words, strlen(*words)) == 0)
            return strlen(*words);
    return 0;
}

/* A month's name may be cut short after three letters. */
static size_t match_month(const char *text)
{
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    size_t length = 0;
    while (isalpha((unsigned char)text[length]))
        length++;
    for (size_t i = 0; length >= 3 && i < sizeof months / sizeof *months; i++)
        if (strncasecmp(text, months[i], length) == 0)
            return length;
    return 0;
}

/* Whether it has digits, and no letters except those of 1e5, $5, 3 pm, SEPT2 or an ISO time. */
static bool is_number_or_date(const char *name)
{
    static const char *const signs[] = {"€", "£", "¥", "\u00A0", "\u2212", NULL};
    static const char *const units[] = {"am", "pm", "z", "年", "月", "日", NULL};
    bool has_digit = false;
    for (size_t length; *name; name += length) {
        bool is_letter = isalpha((unsigned char)*name) || *name == '_' || *name & 0x80;
        bool is_infix = strchr("eEtT", *name) && rd_is_digit(name[1 + strspn(name + 1, "+-")]);
        has_digit |= rd_is_digit(*name);
        length = !is_letter || (has_digit && is_infix) ? 1 : match_month(name) + match(name, signs);
        if (length == 0 && !(has_digit && (length = match(name, units))))
            return false;
    }
    return has_digit;
}

static bool needs_apostrophe(const char *name)
{
    static const char *const formulas[] = {"=",  "+",  "-",  "@",  "\t", "\r",
                                           "\n", "＝", "＋", "－", "＠", NULL};
    static const char *const constants[] = {"true", "false", "#N/A", NULL};
    if (*name == '\'')
        return false;
    name += strspn(name, " ");
    return match(name, formulas) || rd_is_one_of(name, constants) ||
           (*name == '#' && strchr("!?", name[strlen(name) - 1])) || is_number_or_date(name);
}

/* Copies a name to out. Gives the comma or the NUL that follows it, or NULL for a stray quote. */
static const char *copy_name(const char *at, char *out)
{
    at += strspn(at, " ");
    if (*at != '"') {
        size_t length = strcspn(at, ","), kept = length;
        while (kept > 0 && at[kept - 1] == ' ')
            kept--;
        *(char *)mempcpy(out, at, kept) = '\0';
        return at + length;
    }
    for (at++; *at && (*at != '"' || *++at == '"'); at++) {
        *out++ = *at;
        if (!at[1])
            return NULL;
    }
    *out = '\0';
    at += strspn(at, " ");
    return !*at || *at == ',' ? at : NULL;
}

static int compare_names(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

/* sorted has room for the names. */
static randd_status check_distinct(const rd_heading *heading, char **sorted, rd_error *error)
{
    memcpy(sorted, heading->names, heading->count * sizeof *sorted);
    qsort(sorted, heading->count, sizeof *sorted, compare_names);
    for (size_t i = 1; i < heading->count; i++)
        if (strcmp(sorted[i - 1], sorted[i]) == 0)
            return rd_fail(error, RANDD_ERR_INVALID, "--columns has the name '%.60s' twice",
                           sorted[i]);
    return RANDD_OK;
}

/* copy has room for the text. */
static randd_status check_characters(const char *text, char *copy, rd_error *error)
{
    size_t i = 0;
    rd_make_printable(memcpy(copy, text, strlen(text) + 1));
    while (text[i] && (text[i] == copy[i] || strchr(BREAKS, text[i])))
        i++;
    if (text[i])
        return rd_fail(error, RANDD_ERR_INVALID,
                       "--columns has a control character, or is not UTF-8, at byte %zu", i + 1);
    return RANDD_OK;
}

randd_status rd_heading_parse(const char *text, rd_heading *heading, rd_error *error)
{
    /* The names, the same again for sorting, and then their text. */
    size_t capacity = strlen(text) + 1;
    *heading = (rd_heading){calloc(capacity, 2 * sizeof(char *) + 2), 0};
    if (!heading->names)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    char *out = (char *)(heading->names + 2 * capacity);
    if (check_characters(text, out, error) != RANDD_OK)
        return error->status;
    do {
        char *name = stpcpy(out, "'");
        if (!(text = copy_name(text, name)))
            return rd_fail(error, RANDD_ERR_INVALID,
                           "--columns: name %zu starts with a quote, and must end with one; double "
                           "a quote inside it",
                           heading->count + 1);
        if (!name[strspn(name, " " BREAKS)])
            return rd_fail(error, RANDD_ERR_INVALID, "--columns: name %zu is empty",
                           heading->count + 1);
        heading->names[heading->count++] = name - needs_apostrophe(name);
        out = name + strlen(name) + 1;
    } while (*text++);
    return check_distinct(heading, heading->names + capacity, error);
}

static bool is_ascii(const rd_heading *heading)
{
    for (size_t i = 0; i < heading->count; i++)
        for (const char *at = heading->names[i]; *at; at++)
            if (*at & 0x80)
                return false;
    return true;
}

static void write_name(FILE *line, const char *name, const char *suffix)
{
    bool is_quoted = strpbrk(name, ",;\"" BREAKS) || *name == ' ' || name[strlen(name) - 1] == ' ';
    fputs(is_quoted ? "\"" : "", line);
    for (; *name; name++) {
        if (*name == '"')
            fputc('"', line);
        fputc(*name, line);
    }
    fprintf(line, "%s%s", suffix, is_quoted ? "\"" : "");
}

char *rd_heading_line(const rd_heading *heading, size_t dims)
{
    char *text = NULL;
    size_t size;
    FILE *line = open_memstream(&text, &size);
    if (!line)
        return NULL;
    /* Excel reads UTF-8 only after a byte-order mark, which pandas drops. */
    fputs(is_ascii(heading) ? "" : "\xEF\xBB\xBF", line);
    for (size_t i = 0; i < heading->count; i++) {
        for (size_t dim = 0; dim == 0 || dim < dims; dim++) {
            char suffix[sizeof "_18446744073709551615"] = "";
            if (dims)
                snprintf(suffix, sizeof suffix, "_%zu", dim);
            fputs(i || dim ? "," : "", line);
            write_name(line, heading->names[i], suffix);
        }
    }
    fputc('\n', line);
    bool failed = ferror(line);
    if (fclose(line) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}
