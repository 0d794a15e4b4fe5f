/* Finds what surrounds a table's numbers: titles, the header and row names. */
#include "client/cli/table/internal.h"

#include <math.h>
#include <string.h>

enum {
    MAX_TITLE_LINES = 8,
    MIN_UNLIKELY_POSITION = 100
};

/* Drops the first row. It is noted as doubtful if it may hold a number, in any script. */
static void skip_heading(rd_table *table)
{
    const char *text = table->rows->text;
    if (strpbrk(text, RD_DIGITS) || !rd_has_letter(text))
        table->doubtful_heading = table->rows->line;
    table->rows++;
    table->row_count--;
}

/* Whether the rows start with a few lines of words, a blank line, and the header of one column. */
static bool starts_with_paragraph(const rd_row *rows, size_t count)
{
    for (size_t i = 0; i + 1 < count && i <= MAX_TITLE_LINES && rd_is_heading(rows[i].text); i++)
        if (i > 0 && rows[i].follows_blank && !rows[i + 1].inner)
            return true;
    return false;
}

/* Whether the first of at least two rows stands apart from the table. */
static bool starts_with_title(const rd_row *rows, size_t count)
{
    const rd_row *next = rows + 1;
    if (!rd_is_heading(next->text))
        return next->follows_blank && rd_is_heading(rows->text) && next->inner &&
               !(rows->inner & next->inner) && !strchr(",;\t\"", *rows->text);
    if ((next->follows_blank && rd_is_heading(rows->text)) || starts_with_paragraph(rows, count))
        return true;
    /* Above a header of several names, any line of words will do, as will a line of #s. */
    if (count > 2 && rd_rows_share_delimiter(next, next + 1) &&
        !rd_rows_share_delimiter(rows, next))
        return rd_has_letter(rows->text) && rd_is_name(rows->text, true);
    return !rows->text[strspn(rows->text, "# ")];
}

void rd_table_drop_titles(rd_table *table)
{
    /* In a sheet of one column, the blank line under a title may be an empty cell. */
    if (table->row_count > 2 && strcmp(table->rows[1].text, "\"\"") == 0 &&
        rd_is_heading(table->rows[0].text) && rd_is_heading(table->rows[2].text)) {
        skip_heading(table);
        table->rows++;
        table->row_count--;
    }
    while (table->row_count > 1 && starts_with_title(table->rows, table->row_count))
        skip_heading(table);
    const char *last = table->rows[table->row_count - 1].text;
    table->is_series = table->row_count > 1 && (strncmp(last, "dtype: ", 7) == 0 ||
                                                (strchr(last, ':') && strstr(last, ", dtype: ")));
    table->row_count -= table->is_series;
}

static bool is_index(const rd_cell *cell, double index)
{
    return cell->kind == RD_CELL_NUMBER && rd_is_whole(cell->text) && cell->value == index;
}

bool rd_row_has_default_names(const rd_row *row, size_t first)
{
    for (size_t column = first; column < row->width; column++)
        if (!is_index(&row->cells[column], (double)(column - first)))
            return false;
    return row->width > first;
}

bool rd_table_is_numbered(const rd_table *table)
{
    size_t start = is_index(table->rows->cells, 1);
    for (size_t i = 0; i < table->row_count; i++)
        if (!is_index(table->rows[i].cells, (double)(start + i)))
            return false;
    return true;
}

/* Whether @FILE:COLUMN names a cell of this row, which must then be the header. A match on a number
 * that could be meant as a position, even a wrong one, does not count. */
static bool names_chosen_column(const rd_table *table, const rd_row *row)
{
    const char *name = table->selection->column;
    size_t position = rd_selection_position(table->selection);
    if (position > table->margin && position - table->margin <= row->width)
        return row->cells[position - table->margin - 1].kind == RD_CELL_NAME &&
               rd_row_count_kind(row, RD_CELL_NAME) > 1;
    for (size_t column = 0; name && column < row->width; column++) {
        const rd_cell *cell = &row->cells[column];
        if (strcasecmp(cell->text, name) == 0)
            return cell->kind != RD_CELL_NUMBER ||
                   cell->value >= (row->cells->kind == RD_CELL_NUMBER ? MIN_UNLIKELY_POSITION : 1);
    }
    return false;
}

/* Whether the row is a header of numbers, in one of the forms that pandas and R write. */
static bool is_numeric_header(const rd_table *table, const rd_row *row, const rd_row *next)
{
    const rd_selection *selection = table->selection;
    bool is_matrix = selection->use == RD_USE_MATRIX && !selection->column;
    bool has_corner =
        row->cells->kind != RD_CELL_NUMBER && row->width == next->width && row->width > 1;
    if (has_corner && is_matrix && table->row_count == row->width &&
        strcmp(row->cells[1].text, next->cells->text) == 0)
        return true;
    if (has_corner && row->cells->kind == RD_CELL_EMPTY)
        return rd_row_has_default_names(row, 1) ||
               (row->cells->is_quoted && row->cells[1].is_quoted);
    if (table->separator == ' ' && *row->text == ' ' && next->width == row->width + 1)
        return rd_row_has_default_names(row, 0);
    return !selection->column && !selection->grid_names && row->width > 1 &&
           rd_is_grid(selection, table->row_count - 1, row->width) &&
           rd_row_has_default_names(row, 0);
}

static bool has_header(const rd_table *table)
{
    const rd_row *row = table->rows, *next = row + 1;
    if (table->row_count == 1)
        return rd_is_heading(row->text) && rd_row_count_kind(row, RD_CELL_NUMBER) == 0;
    if (names_chosen_column(table, row) || is_numeric_header(table, row, next))
        return true;
    if (rd_row_count_kind(next, RD_CELL_NAME) == 0 && !table->is_series && rd_is_heading(row->text))
        return true;
    size_t names = rd_row_count_kind(row, RD_CELL_NAME);
    if (names == 0 || names + rd_row_count_kind(row, RD_CELL_EMPTY) < row->width)
        return false;
    /* 5kg would do as a label, but not as the name of a column of numbers. */
    bool above_number = next->cells->kind == RD_CELL_NUMBER;
    if (above_number && row->cells->kind == RD_CELL_NAME && !rd_is_name(row->cells->text, false))
        return false;
    if (row->width != next->width)
        return rd_is_heading(row->text) || row->width > 1;
    /* Above labelled rows, "red," and "red,?" are rows that lack their number. */
    static const char *const blanks[] = {"?",       "\u2013", "\u2014", "tbd", "missing",
                                         "unknown", "n.d.",   "k.a.",   NULL};
    for (size_t column = 1; column < row->width; column++)
        if (row->cells[column].kind == RD_CELL_NAME &&
            !rd_is_one_of(row->cells[column].text, blanks))
            return true;
    return (row->width == 1 || above_number) && rd_is_heading(row->text);
}

/* Whether a separator may lie inside a number: 0,5 or 1 234. */
static bool may_split_number(const rd_table *table)
{
    bool has_commas = table->separator == ',';
    if (!has_commas && (table->separator != ' ' || *table->header->text == ' '))
        return false;
    for (const rd_row *row = table->rows; row < table->rows + table->row_count; row++) {
        for (const rd_cell *cell = row->cells + 1; cell < row->cells + row->width; cell++) {
            size_t digits = strspn(cell->text, RD_DIGITS);
            if (cell[-1].kind == RD_CELL_NUMBER &&
                (digits == 3 || (has_commas && digits > 0 && cell->text[digits] != '.')))
                return true;
        }
    }
    return false;
}

/* R's write.table and printed data frames leave out the cell above the row names. */
static bool is_header_short(const rd_table *table)
{
    const rd_row *header = table->header, *row = table->rows;
    if (header->width + 1 != row->width || rd_row_length(row) != row->width)
        return false;
    if ((row->cells->is_quoted && !row->cells[row->width - 1].is_quoted) ||
        strcmp(row->cells->text, header->cells->text) == 0)
        return true;
    if (may_split_number(table))
        return false;
    if (row->cells->kind == RD_CELL_NAME)
        return table->separator != ',' || header->width == 1;
    if (rd_is_grid(table->selection, table->row_count, row->width))
        return false;
    return rd_table_is_numbered(table) &&
           (table->row_count > 1 || (*header->text == ' ' && *row->text != ' '));
}

/* Whether the header names the columns. If its width differs from the rows', it is only a title
 * when it is prose, as in "Weights, in kg", or has a blank line below it. */
static bool has_names(const rd_table *table)
{
    const rd_row *header = table->header;
    if (table->is_header_short || header->width == table->rows->width)
        return true;
    return table->separator != ' ' && rd_row_length(header) > 1 && !strstr(header->text, ", ") &&
           !table->rows->follows_blank;
}

/* Whether only the first column lacks a name. pandas may call such a column "Unnamed: 0". */
static bool has_unnamed_index(const rd_table *table)
{
    const char *name = rd_column_name(table, 0);
    if (!table->has_names || (*name && strcmp(name, "Unnamed: 0") != 0))
        return false;
    for (size_t column = 1, length = rd_row_length(table->rows); column < length; column++)
        if (!*rd_column_name(table, column))
            return false;
    return table->rows->cells->kind != RD_CELL_EMPTY;
}

static bool has_row_names(const rd_table *table)
{
    bool is_fraction = false, all_quoted = table->row_count > 1, repeats_header = table->has_names;
    for (size_t i = 0; i < table->row_count; i++) {
        const rd_row *row = &table->rows[i];
        const rd_cell *cell = row->cells;
        is_fraction |= cell->kind == RD_CELL_NUMBER && cell->value != floor(cell->value);
        all_quoted &= cell->is_quoted && cell->kind == RD_CELL_NUMBER &&
                      !row->cells[row->width - 1].is_quoted && rd_row_length(row) > 1;
        repeats_header &= strcmp(cell->text, rd_column_name(table, i + 1)) == 0 && *cell->text;
    }
    return table->is_series || repeats_header ||
           ((has_unnamed_index(table) || all_quoted) && !is_fraction);
}

void rd_table_find_header(rd_table *table)
{
    uint32_t doubtful_title = table->doubtful_heading;
    if (has_header(table)) {
        table->header = table->rows;
        skip_heading(table);
        if (table->row_count == 0)
            return;
        table->is_header_short = is_header_short(table);
        table->has_names = has_names(table);
    }
    table->has_row_names = has_row_names(table);
    /* Row names or a chosen column confirm the header, so it needs no warning. */
    if (table->has_names && (table->has_row_names || table->selection->column))
        table->doubtful_heading = doubtful_title;
}

const char *rd_column_name(const rd_table *table, size_t column)
{
    if (!table->has_names || column < table->is_header_short)
        return "";
    return rd_cell_at(table->header, column - table->is_header_short)->text;
}
