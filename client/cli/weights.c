/* A number that was dropped, added or split would shift every later index without a trace. So
 * whatever has two readings is refused. */
#include "client/cli/weights.h"

#include "client/text/number.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define BLANKS " \t"
#define COMMA_ADVICE "write numbers as 1234.5, with a decimal point and no thousands separator"

enum {
    SHOWN_BYTES = 48
};

/* A line, as it was before it was cut up. */
typedef struct place {
    size_t number;
    char text[SHOWN_BYTES];
} place;

typedef struct reader {
    rd_weights weights;
    size_t capacity;
    place line;
    bool after_heading;
    size_t rows;
    size_t columns; /* of the first row */
    bool ragged;
    size_t rows_left_open; /* that end with a comma */
    bool last_row_open;
    place first_wide; /* the first row of several numbers */
    bool wide_may_be_one_number;
} reader;

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static char *trim(char *text, const char *unwanted)
{
    text += strspn(text, unwanted);
    size_t length = strlen(text);
    while (length > 0 && strchr(unwanted, text[length - 1]))
        text[--length] = '\0';
    return text;
}

static char *next_line(char **rest)
{
    char *line = *rest;
    char *end = line + strcspn(line, "\r\n");
    *rest = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
    *end = '\0';
    return line;
}

/* Drops a comment, and blanks out no-break spaces and the brackets of a printed list. A # that
 * touches a word is a spreadsheet's error, such as #N/A, unless the line has more words. */
static char *tidy(char *line)
{
    for (char *at = line; *at; at++) {
        if (*at == '#' && (at[1] < 'A' || at[1] > 'Z' || strchr(at, ' '))) {
            *at = '\0';
            break;
        }
        if (at[0] == '\xC2' && at[1] == '\xA0')
            at[0] = at[1] = ' ';
        else if (*at == '[' || *at == ']')
            *at = ' ';
    }
    return trim(line, " ");
}

static bool stands_for_number(const char *field, size_t length)
{
    static const char *const words[] = {"nan", "inf", "infinity", "na", "n/a", "null", "none"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (length == strlen(words[i]) && strncasecmp(field, words[i], length) == 0)
            return true;
    return length > 0 && strchr(DIGITS "+-.#", *field);
}

static bool has_letter(const char *line)
{
    while (*line && ((*line | 0x20) < 'a' || (*line | 0x20) > 'z'))
        line++;
    return *line != '\0';
}

static bool is_heading(const char *line)
{
    for (const char *at = line; *at; at++)
        if (*at == '.' && is_digit(at[1]))
            return false;
    /* Such as a number after a currency sign. A heading in another script has no digits. */
    if (!has_letter(line) && (strpbrk(line, DIGITS) || !line[strspn(line, BLANKS ",;\"'")]))
        return false;
    while (*(line += strspn(line, BLANKS ",;\"'"))) {
        size_t length = strcspn(line, ",;\t\"'");
        if (stands_for_number(line, length))
            return false;
        line += length;
    }
    return true;
}

/* "Run 1" cannot be told from "about 1", nor a word in another script from its digits. */
static bool may_hold_number(const char *heading)
{
    return strpbrk(heading, DIGITS) || !has_letter(heading);
}

static randd_status refuse_ambiguous(const place *line, rd_error *error)
{
    return rd_fail(error, RANDD_ERR_INVALID,
                   "line %zu: '%s' is ambiguous: it may have a decimal comma or a thousands "
                   "separator; " COMMA_ADVICE,
                   line->number, line->text);
}

/* Whether a comma between digits may be inside a number, because numbers are also parted in some
 * other way: "0,5 0,25" or "0,5, 0,25". */
static bool has_inner_commas(const char *line)
{
    bool tight = false, loose = false, spaced = false;
    const char *at = line + strcspn(line, DIGITS);
    while (*(at += strspn(at, DIGITS))) {
        size_t gap = strcspn(at, DIGITS);
        size_t parting = strspn(at, BLANKS ",;\"'");
        if (gap == 1 && *at == ',' && at[1])
            tight = true;
        else if (parting > 0 && at[gap] && memchr(at, ',', parting))
            loose = true;
        else if (parting > 0 && at[gap])
            spaced = true;
        at += gap;
    }
    bool has_sign = strpbrk(line, "+-") != NULL;
    return tight && (spaced || (loose && !has_sign && !strchr(line, '.')) ||
                     (strpbrk(line, "\"'") && !loose));
}

/* Whether a row such as "5;1.234;2.000" may come from where points group thousands. */
static bool has_grouping_points(const char *line)
{
    const char *point = strchr(line, '.');
    if (!point || !strchr(line, ';'))
        return false;
    for (; point; point = strchr(point + 1, '.')) {
        const char *first = point;
        while (first > line && is_digit(first[-1]))
            first--;
        if (first == point || point - first > 3 || *first == '0' || strspn(point + 1, DIGITS) != 3)
            return false;
    }
    return true;
}

static randd_status append(reader *self, const char *field, bool among_others, rd_error *error)
{
    rd_weights *weights = &self->weights;
    if (!*field)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "line %zu: '%s' has an empty field; write 0 if that is meant",
                       self->line.number, self->line.text);
    if (among_others && field[0] == '0' && is_digit(field[1]))
        return refuse_ambiguous(&self->line, error);
    if (weights->length == self->capacity) {
        self->capacity = self->capacity * 2 + 64;
        double *grown = realloc(weights->values, self->capacity * sizeof *grown);
        if (!grown)
            return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
        weights->values = grown;
    }
    if (!rd_read_real(field, &weights->values[weights->length++]))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "line %zu: '%.40s' is not a number that fits a double%s", self->line.number,
                       field, self->rows ? "" : "; to skip a line, start it with '# '");
    return RANDD_OK;
}

static const char *separator_of(const char *line)
{
    static const char *const separators[] = {";", ",", "\t"};
    for (size_t i = 0; i < sizeof separators / sizeof *separators; i++)
        if (strstr(line, separators[i]))
            return separators[i];
    return " ";
}

static randd_status read_row(reader *self, char *line, rd_error *error)
{
    if (has_inner_commas(line))
        return refuse_ambiguous(&self->line, error);
    if (has_grouping_points(line))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "line %zu: '%s' is ambiguous: its points may be thousands separators; if "
                       "they are decimal points, put commas between the numbers",
                       self->line.number, self->line.text);
    size_t length = strlen(line);
    self->last_row_open = line[length - 1] == ',';
    self->rows_left_open += self->last_row_open;
    while (strchr(BLANKS ",;", line[length - 1]))
        line[--length] = '\0';
    bool may_be_one_number = strchr(line, ',') && !line[strspn(line, DIGITS "+-,eE")];

    size_t before = self->weights.length;
    const char *separator = separator_of(line + strspn(line, BLANKS));
    while (line) {
        if (*separator == ' ')
            line += strspn(line, BLANKS);
        const char *field = trim(strsep(&line, separator), BLANKS "\"'");
        if (append(self, field, self->weights.length > before, error) != RANDD_OK)
            return error->status;
    }
    size_t columns = self->weights.length - before;
    if (self->rows++ == 0)
        self->columns = columns;
    self->ragged |= columns != self->columns;
    if (columns > 1 && self->first_wide.number == 0) {
        self->first_wide = self->line;
        self->wide_may_be_one_number = may_be_one_number && columns == 2;
    }
    return RANDD_OK;
}

static randd_status read_lines(reader *self, char *text, rd_error *error)
{
    while (text) {
        char *line = tidy(next_line(&text));
        self->line.number++;
        size_t shown = strnlen(line, SHOWN_BYTES - 1);
        *(char *)mempcpy(self->line.text, line, shown) = '\0';
        /* Excel's sep= line says nothing that the rows do not. */
        if (!line[strspn(line, BLANKS ",;")] ||
            (self->rows == 0 && strncmp(line, "sep=", 4) == 0)) {
            self->after_heading = false;
        } else if (self->rows == 0 && !self->after_heading && is_heading(line)) {
            self->after_heading = true;
            if (may_hold_number(line))
                self->weights.doubtful_line = self->line.number;
        } else if (read_row(self, line, error) != RANDD_OK) {
            return error->status;
        }
    }
    return RANDD_OK;
}

static randd_status check_shape(const reader *self, bool is_matrix, rd_error *error)
{
    if (self->rows == 0)
        return rd_fail(error, RANDD_ERR_INVALID, "it holds no numbers");
    bool one_column = self->first_wide.number == 0;
    bool one_list = self->rows == 1 || (self->rows_left_open == self->rows - 1 &&
                                        !self->last_row_open && !self->wide_may_be_one_number);
    bool square = !self->ragged && self->rows == self->columns;
    if (one_column || one_list || (is_matrix && square))
        return RANDD_OK;
    if (self->wide_may_be_one_number)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "line %zu: '%s' is ambiguous: it may have a decimal comma, a thousands "
                       "separator or two columns; keep one column, and " COMMA_ADVICE,
                       self->first_wide.number, self->first_wide.text);
    return rd_fail(error, RANDD_ERR_INVALID,
                   "line %zu: '%s' has several columns, and the file has several rows; keep %sone "
                   "column or one row, and " COMMA_ADVICE,
                   self->first_wide.number, self->first_wide.text,
                   is_matrix ? "a square table, " : "");
}

randd_status rd_weights_parse(char *text, bool is_matrix, rd_weights *weights, rd_error *error)
{
    reader self = {0};
    if (read_lines(&self, text, error) != RANDD_OK ||
        check_shape(&self, is_matrix, error) != RANDD_OK) {
        free(self.weights.values);
        return error->status;
    }
    *weights = self.weights;
    return RANDD_OK;
}
