#include "client/cli/table/internal.h"

#include "client/cli/input.h"

#include <stdlib.h>
#include <string.h>

#define BREAKS "\r\n"

enum {
    MIN_BANNER_LENGTH = 20
};

typedef struct scanner {
    rd_table *table;
    char *at;
    uint32_t line;
} scanner;

const char *rd_closing_quote(const char *text)
{
    char quote = *text;
    if (quote != '"' && quote != '\'')
        return NULL;
    for (const char *at = text + 1; *at && (quote == '"' || !strchr(BREAKS, *at)); at++) {
        /* CSV doubles a quote, and R's write.table puts a backslash before it. */
        if ((*at == quote && at[1] == quote) ||
            (*at == '\\' && at[1] == quote && !strchr(",;\t" BREAKS, at[2])))
            at++;
        else if (*at == quote)
            return strchr(RD_GAP "#" BREAKS, at[1]) ? at : NULL;
    }
    return NULL;
}

/* Turns no-break spaces into spaces, except one that groups thousands: that number is refused. */
static void blank_no_break_spaces(char *text)
{
    for (char *at = text; (at = strstr(at, "\xC2\xA0")); at += 2)
        if (at == text || !rd_is_digit(at[-1]) || strspn(at + 2, RD_DIGITS) != 3)
            at[0] = at[1] = ' ';
}

/* A whole list may be in one pair of quotes: "1, 2, 3". */
static void unquote_list(char *line)
{
    char *close = (char *)rd_closing_quote(line);
    if (close && strchr(BREAKS, close[1]) &&
        strcspn(line, " ;\t" BREAKS) < (size_t)(close - line) &&
        line + 1 + strspn(line + 1, RD_DIGITS "+-.eE" RD_GAP BREAKS) == close)
        *line = *close = ' ';
}

/* Skips R's index, [12] or [12,]. Alone or before a bracket, [12] is a list, and is kept. */
static char *skip_r_index(char *line, rd_row *row)
{
    char *open = line + strspn(line, " "), *end;
    if (*open != '[' || !rd_is_digit(open[1]))
        return line;
    unsigned long index = strtoul(open + 1, &end, 10);
    bool is_matrix = *end == ',';
    end += is_matrix;
    if (*end != ']' || !end[1] || !strchr(" \t", end[1]) ||
        strchr(RD_GAP "#" BREAKS, end[1 + strspn(end + 1, " \t")]))
        return line;
    row->r_index = index == 0 || index > UINT32_MAX ? UINT32_MAX : (uint32_t)index;
    row->is_r_matrix = is_matrix;
    return end + 2;
}

/* Whether a later cell of the line would be a number. */
static bool hides_number(const char *at)
{
    while (*(at += strcspn(at, ",;\t" BREAKS)) && !strchr(BREAKS, *at)) {
        at += strspn(at, ",;\t \"");
        const char *end = at + strspn(at, RD_DIGITS "+-.eE \"");
        if (rd_starts_with_number(at) && strchr(",;\t" BREAKS, *end))
            return true;
    }
    return false;
}

/* Among words, a # may be part of a label: C#, or Item #1. */
static bool starts_comment(scanner *self, const char *line, bool after_word)
{
    const char *at = self->at;
    const char *before = at;
    while (before > line && before[-1] == ' ')
        before--;
    bool starts_line = line + strspn(line, " \t") == at;
    if (rd_is_spreadsheet_error(at, starts_line))
        return false;
    if (after_word)
        return strchr(" \t", at[-1]) && !rd_is_digit(at[1]) && !hides_number(at);
    if (!(starts_line || strchr(",;\t", before[-1])) || !hides_number(at))
        return true;
    if (at[strspn(at, "#")] != ' ' && (starts_line || !strchr("\t#", at[1])))
        *(starts_line ? &self->table->hash_row : &self->table->hash_cell) = self->line;
    else if (starts_line)
        self->table->comment_row = self->line;
    return true;
}

/* Passes one character, or a quoted cell, which may have several lines. */
static void advance(scanner *self, const char *line)
{
    bool starts_cell = self->at == line || strchr(RD_GAP, self->at[-1]);
    const char *close = starts_cell ? rd_closing_quote(self->at) : NULL;
    for (; close && self->at < close; self->at++)
        self->line += *self->at == '\n' || (*self->at == '\r' && self->at[1] != '\n');
    self->at++;
}

/* Cuts off the next line. Returns whether it had a comment. */
static bool scan_line(scanner *self, rd_row *row)
{
    *row = (rd_row){.line = ++self->line};
    unquote_list(self->at);
    const char *line = row->text = self->at = skip_r_index(self->at, row);
    bool after_word = false, has_comment = false;
    while (!strchr(BREAKS, *self->at)) {
        if (*self->at == '#' && (has_comment = starts_comment(self, line, after_word)))
            break;
        after_word |= !strchr(RD_DIGITS "+-.eE\"'" RD_GAP, *self->at);
        advance(self, line);
    }
    char *cut = self->at, *end = cut + strcspn(cut, BREAKS);
    self->at = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
    *cut = '\0';
    return has_comment;
}

static bool is_rule(const rd_row *row)
{
    return *row->text == '#' && !row->text[strspn(row->text, "# ")];
}

/* Drops the lines of #s that frame a comment. Any other is a cell that was too narrow. */
static void drop_rules(rd_table *table, const rd_row *comment)
{
    const rd_row *rule = is_rule(comment) ? comment : NULL;
    for (uint32_t line = comment->line - 1; table->row_count > 0; line--, table->row_count--) {
        const rd_row *above = &table->rows[table->row_count - 1];
        if (above->line != line || !is_rule(above))
            break;
        rule = above;
    }
    if (rule)
        table->lone_rule = table->lone_rule ? 0 : rule->line;
}

/* Whether a line of #s is too long for a cell, or has a blank line or the file's start above it
 * and a blank line below. */
static bool is_banner(const rd_row *row, bool follows_blank, const char *next_line)
{
    bool precedes_blank = next_line && *next_line && strchr(BREAKS, *next_line);
    return is_rule(row) && (strspn(row->text, "#") >= MIN_BANNER_LENGTH ||
                            ((follows_blank || row->line == 1) && precedes_blank));
}

/* Whether the line is Excel's sep= or R's [,1] [,2], which add nothing to the rows. */
static bool is_redundant(const rd_table *table, const char *line)
{
    if (strncmp(line, "sep=", 4) != 0 && strncmp(line + strspn(line, " "), "[,1]", 4) != 0)
        return false;
    return table->row_count == 0 || rd_is_heading(table->rows[table->row_count - 1].text);
}

static size_t count_lines(const char *text)
{
    size_t count = 1;
    for (; *text; text++)
        count += !strchr(BREAKS, text[0]) && strchr(BREAKS, text[1]);
    return count;
}

bool rd_table_split_lines(rd_table *table, char *text)
{
    table->row_count = 0;
    table->rows = table->row_memory = rd_input_allocate(count_lines(text), sizeof *table->rows);
    if (!table->rows)
        return false;
    blank_no_break_spaces(text);
    scanner self = {.table = table, .at = text};
    bool follows_blank = false, follows_comment = false, follows_empty = false;
    while (self.at) {
        rd_row row;
        bool has_comment = scan_line(&self, &row);
        bool is_blank = !row.text[strspn(row.text, RD_GAP)];
        follows_comment = (is_blank && has_comment) || (follows_comment && is_rule(&row)) ||
                          is_banner(&row, follows_blank, self.at);
        if (follows_comment)
            drop_rules(table, &row);
        row.follows_blank = follows_blank;
        row.follows_empty = follows_empty;
        follows_empty = is_blank && !has_comment;
        follows_blank = is_blank || follows_comment || is_redundant(table, row.text);
        if (!follows_blank) {
            rd_row_find_separators(&row);
            table->rows[table->row_count++] = row;
        }
    }
    return true;
}
