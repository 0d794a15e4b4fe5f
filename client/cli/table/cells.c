#include "client/cli/table/internal.h"

#include "client/cli/input.h"

#include <stdlib.h>
#include <string.h>

#define PADDING " \t[]\"'"

/* In order of preference, which is also the order of their bits: a cell of a file that has
 * semicolons or tabs may hold commas. */
static const char separators[] = ";\t, ";

enum {
    SEMICOLON = 1,
    TAB = 2,
    COMMA = 4,
    SPACE = 8
};

void rd_row_find_separators(rd_row *row)
{
    for (const char *at = row->text; *at;) {
        size_t gap = strspn(at, RD_GAP);
        unsigned found =
            (memchr(at, ';', gap) ? SEMICOLON : 0) | (memchr(at, ',', gap) ? COMMA : 0);
        unsigned tab = memchr(at, '\t', gap) ? TAB : 0;
        /* Blanks beside a comma or a semicolon are padding. */
        if (gap > 0 && at > row->text && at[gap])
            row->inner |= found ? found : tab ? tab : SPACE;
        row->separators |= found | tab | row->inner;
        at += gap;
        const char *close = rd_closing_quote(at);
        at = close ? close + 1 : at + strcspn(at, RD_GAP);
    }
}

bool rd_rows_share_delimiter(const rd_row *row, const rd_row *other)
{
    return row->inner & other->inner & ~SPACE;
}

/* The separators that every row of several cells holds. */
static unsigned possible_separators(const rd_row *rows, size_t count)
{
    unsigned possible = ~0U;
    for (size_t i = 0; i < count; i++)
        if (rows[i].inner)
            possible &= rows[i].separators;
    return possible;
}

static char choose_separator(const rd_row *rows, size_t count)
{
    /* A heading may be prose, so its separators count only if the other rows have them too. */
    size_t first = count > 1 && rd_is_heading(rows->text);
    unsigned used = 0, at_edges = SEMICOLON | COMMA;
    for (size_t i = first; i < count; i++) {
        used |= rows[i].inner | (rows[i].separators & rows->inner);
        at_edges &= rows[i].separators;
    }
    const unsigned choices[] = {used & possible_separators(rows, count),
                                used & possible_separators(rows + 1, count - 1), used, at_edges};
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        if (choices[i])
            return separators[__builtin_ctz(choices[i])];
    return '\0';
}

static char *trim_end(char *start, char *end, const char *unwanted)
{
    while (end > start && strchr(unwanted, end[-1]))
        end--;
    return end;
}

static const char *unquote(char *text, const char *close)
{
    char *out = text;
    for (const char *at = text + 1; at < close; at += 1 + (at[0] == *close && at[1] == *close))
        *out++ = *at;
    *out = '\0';
    return text;
}

/* Strips quotes and brackets from a number, but not from a name such as mass [kg]. */
static rd_cell make_cell(char *text, const char *close, bool is_first)
{
    char *end = trim_end(text, text + strlen(text), " \t");
    char *core = text + strspn(text, PADDING), *core_end = trim_end(core, end, PADDING);
    char kept = *core_end;
    *core_end = '\0';
    rd_cell cell = {.text = core, .is_quoted = close != NULL};
    if (*core && rd_read_real(core, &cell.value))
        cell.kind = RD_CELL_NUMBER;
    else if (*core)
        cell.kind = rd_is_name(core, is_first) ? RD_CELL_NAME : RD_CELL_BAD_NUMBER;
    if (cell.kind == RD_CELL_NAME) {
        *core_end = kept;
        *end = '\0';
        cell.text = close == end - 1 ? unquote(text, close) : text;
    }
    return cell;
}

/* Cuts off the next cell, and leaves rest NULL after the last. */
static rd_cell next_cell(char **rest, char separator, bool is_first)
{
    const char *ends = separator == ' ' ? " \t[]" : (const char[]){separator, '\0'};
    char *start = *rest + strspn(*rest, separator == '\t' ? " []" : " \t[]");
    const char *close = rd_closing_quote(start);
    *rest = close ? (char *)close : start;
    strsep(rest, ends);
    return make_cell(start, close, is_first);
}

/* line is a copy of the row's text. */
static void split_row(rd_row *row, char *line, char separator)
{
    /* Only the separator makes empty cells at the end. */
    size_t length = strlen(line);
    for (; length > 0 && strchr(RD_GAP, line[length - 1]); length--)
        if (line[length - 1] != separator && line[length - 1] != ']')
            line[length - 1] = ' ';
    while (line && (separator != ' ' || line[strspn(line, " \t[]")])) {
        row->cells[row->width] = next_cell(&line, separator, row->width == 0);
        row->width++;
    }
}

/* A sheet's table need not start in column A. */
static void drop_margin(rd_table *table)
{
    table->margin = table->row_count > 1 ? SIZE_MAX : 0;
    for (size_t i = 0; i < table->row_count; i++) {
        const rd_row *row = &table->rows[i];
        size_t empty = 0;
        while (empty + 1 < row->width && row->cells[empty].kind == RD_CELL_EMPTY)
            empty++;
        if (empty < table->margin)
            table->margin = empty;
    }
    for (size_t i = 0; i < table->row_count; i++) {
        table->rows[i].cells += table->margin;
        table->rows[i].width -= (uint32_t)table->margin;
    }
}

bool rd_table_split_cells(rd_table *table)
{
    table->separator = choose_separator(table->rows, table->row_count);
    size_t bytes = table->row_count + 1, cells = table->row_count + 1;
    for (size_t i = 0; i < table->row_count; i++)
        for (const char *at = table->rows[i].text; *at; at++, bytes++)
            cells += strchr(RD_GAP, *at) != NULL;
    char *line = table->text_memory = malloc(bytes);
    rd_cell *next = table->cell_memory = rd_input_allocate(cells, sizeof *next);
    if (!line || !next)
        return false;
    for (size_t i = 0; i < table->row_count; i++) {
        rd_row *row = &table->rows[i];
        char *end = stpcpy(line, row->text);
        row->cells = next;
        split_row(row, line, table->separator);
        next += row->width;
        line = end + 1;
    }
    drop_margin(table);
    return true;
}

const rd_cell *rd_cell_at(const rd_row *row, size_t column)
{
    static const rd_cell empty = {.text = ""};
    return column < row->width ? &row->cells[column] : &empty;
}

size_t rd_row_length(const rd_row *row)
{
    size_t length = row->width;
    while (length > 1 && row->cells[length - 1].kind == RD_CELL_EMPTY &&
           !row->cells[length - 1].is_quoted)
        length--;
    return length;
}

size_t rd_row_count_kind(const rd_row *row, rd_cell_kind kind)
{
    size_t count = 0;
    for (size_t column = 0; column < row->width; column++)
        count += row->cells[column].kind == kind;
    return count;
}
