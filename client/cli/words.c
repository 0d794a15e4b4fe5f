#include "client/cli/words.h"

#include <ctype.h>
#include <string.h>

#define WORD_ENDS " \t,;\"']\r\n"
#define FIELD_ENDS "\t,;\"'"
#define PADDING " []" FIELD_ENDS

bool rd_is_one_of(const char *text, const char *const *words)
{
    while (*words && strcasecmp(text, *words) != 0)
        words++;
    return *words != NULL;
}

bool rd_has_letter(const char *text)
{
    while (*text && !isalpha((unsigned char)*text))
        text++;
    return *text != '\0';
}

bool rd_is_whole(const char *text)
{
    return *text && !text[strspn(text, RD_DIGITS)];
}

bool rd_starts_with_number(const char *text)
{
    return rd_is_digit(text[strspn(text, "+-.")]) &&
           strchr(WORD_ENDS, text[strspn(text, RD_DIGITS "+-.eE")]);
}

/* Errors are translated, but keep their form: #N/A, #NV, #¡DIV/0!, #ИМЯ?, or ##### for a number
 * that is too wide. */
static bool has_error_form(const char *text, bool starts_line)
{
    size_t length = strcspn(text, WORD_ENDS);
    const char *next = text + length + strspn(text + length, " ");
    bool ends_cell = strchr(WORD_ENDS "#", *next);
    if (!ends_cell && !rd_starts_with_number(next))
        return false;
    if (strspn(text, "#") == length)
        return length > (ends_cell ? 1 : 2);
    for (size_t i = 1; i < length; i++)
        if (islower((unsigned char)text[i]))
            return memmem(text, length, "/0!", 3);
    if (strchr("!?", text[length - 1]) || memchr(text, '/', length))
        return isupper((unsigned char)text[1]) || text[1] & 0x80;
    /* "#RUN 1" and "#NOTE, see below" are comments. */
    const char *after = next + strspn(next, " \t,;");
    bool among_numbers = strchr("#\r\n", *after) || rd_starts_with_number(after);
    bool among_cells = text[length] && strchr(",;\t", text[length]) && text[length + 1] != ' ';
    return isupper((unsigned char)text[1]) &&
           (among_cells || (among_numbers && (ends_cell || !starts_line)));
}

bool rd_is_spreadsheet_error(const char *text, bool starts_line)
{
    /* The last test is for errors such as Access's #Error. */
    return strncasecmp(text, "#N/A", 4) == 0 || has_error_form(text, starts_line) ||
           (isupper((unsigned char)text[1]) && text[strcspn(text, " \r\n")] != ' ');
}

static bool is_missing_value(const char *field, size_t length)
{
    static const char *const words[] = {"nan",  "inf",  "infinity", "na",  "n/a",
                                        "n.a.", "<na>", "null",     "none"};
    while (length > 0 && strchr(" ]", field[length - 1]))
        length--;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (length == strlen(words[i]) && strncasecmp(field, words[i], length) == 0)
            return true;
    /* LibreOffice writes Err:502. */
    return (strncmp(field, "Err:", 4) == 0 && rd_is_digit(field[4])) ||
           (*field == '#' && rd_is_spreadsheet_error(field, true));
}

/* Such as 5 kg, O.5 or $5. A name in another script has no digits. */
static bool may_be_number(const char *text)
{
    for (const char *at = text; *at; at++)
        if (*at == '.' && rd_is_digit(at[1]))
            return true;
    return strchr(RD_DIGITS "+-.", *text) || (!rd_has_letter(text) && strpbrk(text, RD_DIGITS));
}

bool rd_is_heading(const char *line)
{
    if (may_be_number(line + strspn(line, PADDING)))
        return false;
    while (*(line += strspn(line, PADDING))) {
        size_t length = strcspn(line, FIELD_ENDS);
        if (strchr(RD_DIGITS "+-.", *line) || is_missing_value(line, length))
            return false;
        line += length;
    }
    return true;
}

/* Such as 2024-01-31, 31/1/2024, 12:30 or 18-24. */
static bool is_date_or_range(const char *text)
{
    const char *first = text + strspn(text, RD_DIGITS);
    if (first == text || !*first || !strchr("-:/.", *first) || !rd_is_digit(first[1]))
        return false;
    size_t digits = strspn(first + 1, RD_DIGITS);
    return strchr("-:", *first) || (digits <= 2 && first[1 + digits] == *first);
}

bool rd_is_name(const char *cell, bool in_first_column)
{
    /* The first column is the usual place of labels such as #1, #FF0000, 1st and v1.2. */
    if (in_first_column && *cell == '#' && !strpbrk(cell, "!?/") && strpbrk(cell, RD_DIGITS))
        return true;
    bool is_fullwidth_digit = strncmp(cell, "\xEF\xBC", 2) == 0 && (cell[2] & 0xF0) == 0x90;
    if (is_fullwidth_digit || is_missing_value(cell, strlen(cell)))
        return false;
    if (in_first_column && rd_has_letter(cell + strspn(cell, RD_DIGITS "+-.,eE")))
        return true;
    return !may_be_number(cell) || is_date_or_range(cell);
}
