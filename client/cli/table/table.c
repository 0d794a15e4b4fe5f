/* A dropped, added or split number would silently shift every later index. So text with two
 * readings is refused, unless one reading is a well-formed file, which is read with a warning. */
#include "client/cli/table/table.h"

#include "client/cli/input.h"
#include "client/cli/list.h"
#include "client/cli/table/internal.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

#define GAP_OR_QUOTE RD_GAP "\"'"

static randd_status refuse_length(rd_error *error)
{
    return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory for so much text; save it as .npy");
}

static randd_status refuse_ambiguous(const rd_row *row, rd_error *error)
{
    return rd_fail(error, RANDD_ERR_INVALID,
                   "line %u: '%.47s' is ambiguous: it may have a decimal comma or a thousands "
                   "separator; " RD_COMMA_ADVICE,
                   row->line, row->text);
}

/* Whether a comma between digits may be inside a number, because the line also separates numbers in
 * another way: "0,5 0,25" or "0,5, 0,25". */
static bool has_inner_commas(const char *line)
{
    bool tight = false, loose = false, spaced = false;
    const char *at = line + strcspn(line, RD_DIGITS);
    while (*(at += strspn(at, RD_DIGITS))) {
        size_t gap = strcspn(at, RD_DIGITS);
        size_t separator = strspn(at, GAP_OR_QUOTE);
        if (gap == 1 && *at == ',' && at[1])
            tight = true;
        else if (separator > 0 && at[gap] && memchr(at, ',', separator))
            loose = true;
        else if (separator > 0 && at[gap])
            spaced = true;
        at += gap;
    }
    bool has_sign = strpbrk(line, "+-") != NULL;
    return tight && (spaced || (loose && !has_sign && !strchr(line, '.')));
}

static size_t end_of(const rd_columns *columns, const rd_row *row)
{
    return columns->count ? columns->first + columns->count : rd_row_length(row);
}

/* Refuses cells such as 5;1.234;2.000, whose points may be thousands separators. */
static randd_status check_points(const rd_table *table, const rd_columns *columns, rd_error *error)
{
    const rd_row *first = NULL;
    for (const rd_row *row = table->rows; row < table->rows + table->row_count; row++) {
        for (size_t column = columns->first; column < end_of(columns, row); column++) {
            const char *text = rd_cell_at(row, column)->text;
            text += strspn(text, "+-");
            size_t digits = strspn(text, RD_DIGITS);
            if (text[digits] != '.')
                continue;
            if (digits == 0 || digits > 3 || *text == '0' ||
                strspn(text + digits + 1, RD_DIGITS) != 3)
                return RANDD_OK;
            first = first ? first : row;
        }
    }
    if (!first)
        return RANDD_OK;
    return rd_fail(error, RANDD_ERR_INVALID,
                   "line %u: '%.47s' is ambiguous: its points may be thousands separators; if they "
                   "are decimal points, put commas between the cells",
                   first->line, first->text);
}

static randd_status refuse_cell(const rd_table *table, const rd_row *row, size_t column,
                                rd_error *error)
{
    const char *text = rd_cell_at(row, column)->text, *name = rd_column_name(table, column);
    const char *advice = table->selection->use == RD_USE_IDS ? "" : "; write 0 if that is meant";
    if (!*text && *name)
        return rd_fail(error, RANDD_ERR_INVALID, "line %u: the cell under '%.40s' is empty%s",
                       row->line, name, advice);
    if (!*text)
        return rd_fail(error, RANDD_ERR_INVALID, "line %u: '%.47s' has an empty field%s", row->line,
                       row->text, advice);
    advice = "";
    if (*text == '#')
        advice = "; correct a spreadsheet's error, or start a comment with '# '";
    else if (strncmp(text, "..", 2) == 0)
        advice = "; the printout leaves numbers out";
    else if (strpbrk(text, RD_DIGITS) && strpbrk(text, ", '\xA0\xAF") && !rd_has_letter(text))
        advice = "; it may have a decimal comma or a thousands separator: " RD_COMMA_ADVICE;
    else if (row == table->rows)
        advice = "; to skip a line, start it with '# '";
    return rd_fail(error, RANDD_ERR_INVALID,
                   "line %u: '%.40s' is not a number that fits a double%s", row->line, text,
                   advice);
}

static randd_status read_row(const rd_table *table, const rd_columns *columns, const rd_row *row,
                             rd_array *array, rd_error *error)
{
    for (size_t column = columns->first; column < end_of(columns, row); column++) {
        const rd_cell *cell = rd_cell_at(row, column);
        if (cell->kind != RD_CELL_NUMBER)
            return refuse_cell(table, row, column, error);
        /* A leading zero suggests a decimal comma: this may be the 05 of 0,05. */
        if (column > columns->first && cell->text[0] == '0' && rd_is_digit(cell->text[1]))
            return refuse_ambiguous(row, error);
        ((double *)array->memory)[array->length++] = cell->value;
    }
    return !columns->is_labelled && has_inner_commas(row->text) ? refuse_ambiguous(row, error)
                                                                : RANDD_OK;
}

static randd_status read_rows(const rd_table *table, const rd_columns *columns, rd_array *array,
                              rd_error *error)
{
    size_t count = 1;
    for (size_t i = 0; i < table->row_count; i++)
        count += table->rows[i].width;
    array->data = array->memory = rd_input_allocate(count, sizeof(double));
    array->dtype = RD_F64;
    if (!array->memory)
        return refuse_length(error);
    for (size_t i = 0; i < table->row_count; i++)
        if (read_row(table, columns, &table->rows[i], array, error) != RANDD_OK)
            return error->status;
    return table->separator == ';' ? check_points(table, columns, error) : RANDD_OK;
}

/* A spreadsheet shortens a number of 12 digits to 1.23457E+11, and a double loses some from 2^53.
 */
static bool may_be_rounded(const rd_cell *cell)
{
    return cell->value >= 0x1p53 ? strchr(cell->text, '.') != NULL
                                 : cell->value >= 1e11 && strstr(cell->text, "E+");
}

/* Reads the cells again, since their doubles may have lost digits. */
static randd_status read_whole_numbers(const rd_table *table, const rd_columns *columns,
                                       rd_array *array, rd_error *error)
{
    rd_array_use use = table->selection->use;
    size_t index = 0;
    for (const rd_row *row = table->rows; row < table->rows + table->row_count; row++) {
        for (size_t column = columns->first; column < end_of(columns, row); column++, index++) {
            const rd_cell *cell = rd_cell_at(row, column);
            const char *problem = rd_array_set_whole(array, use, index, cell->text);
            if (!problem && use == RD_USE_IDS && may_be_rounded(cell))
                problem = "may have been rounded; save all the digits of each id";
            if (problem)
                return rd_fail(error, RANDD_ERR_INVALID, "line %u, index %zu: '%.40s' %s",
                               row->line, index, cell->text, problem);
        }
    }
    return RANDD_OK;
}

/* In a table, #ff0000,1 may be a labelled row or one that was commented out. */
static randd_status check_hashes(const rd_table *table, bool is_labelled, rd_error *error)
{
    uint32_t top = table->header ? table->header->line : 0, line = 0;
    if (table->hash_row > top && is_labelled)
        line = table->hash_row;
    bool has_columns = *rd_column_name(table, 1) && table->separator != ' ';
    if (table->hash_cell > top && (is_labelled || has_columns))
        line = table->hash_cell;
    for (size_t i = 0; is_labelled && i < table->row_count; i++)
        if (*table->rows[i].text == '#' && table->rows[i].cells->kind != RD_CELL_NUMBER)
            line = table->rows[i].line;
    if (line == 0)
        return RANDD_OK;
    return rd_fail(error, RANDD_ERR_INVALID,
                   "line %u: its # may start a label, a spreadsheet's error or a comment; quote a "
                   "label, or start a comment with '# '",
                   line);
}

/* pandas names columns 0, 1, 2, ... unless it is told otherwise. */
static randd_status check_first_row(const rd_table *table, const rd_columns *columns,
                                    rd_error *error)
{
    const rd_row *row = table->rows;
    if (table->header || table->is_series || table->row_count < 2 || !columns->is_labelled ||
        row->width < 2 || !rd_row_has_default_names(row, 0))
        return RANDD_OK;
    return rd_fail(error, RANDD_ERR_INVALID,
                   "line %u: '%.47s' may be pandas' header or a row of numbers; give the columns a "
                   "header of words",
                   row->line, row->text);
}

static void warn(rd_array *array, uint32_t line, const char *doubt)
{
    rd_text_append(array->warning, sizeof array->warning, "%sline %u: %s",
                   *array->warning ? "; " : "", line, doubt);
}

static bool is_year(double value)
{
    return value >= 1900 && value <= 2100;
}

/* Whether text is a usual heading for a column of labels or indices. */
static bool is_usual_heading(const char *text)
{
    static const char *const words[] = {"id", "index", "name", "label", "category", NULL};
    return rd_is_one_of(text, words);
}

static bool has_word_above_numbers(const rd_table *table)
{
    for (size_t column = 0; column < table->rows->width; column++) {
        bool found = table->rows->cells[column].kind == RD_CELL_NAME;
        for (size_t i = 1; found && i < table->row_count; i++)
            found = rd_cell_at(&table->rows[i], column)->kind == RD_CELL_NUMBER;
        if (found)
            return true;
    }
    return false;
}

/* Whether the first number may be a header: a year, or pandas' column name 0, 1, ... above reals,
 * which pandas always writes with a point. Beside labels, any first 0 may be such a name. */
static bool first_may_be_header(const rd_table *table, const rd_columns *columns)
{
    if (table->header || table->row_count < 2 || columns->count != 1)
        return false;
    if (has_word_above_numbers(table))
        return true;
    const rd_cell *top = rd_cell_at(table->rows, columns->first);
    bool as_pandas = top->value == 0 || top->value == (double)columns->first;
    bool as_year = is_year(top->value) && table->selection->use != RD_USE_IDS;
    for (size_t i = 1; i < table->row_count; i++) {
        const rd_cell *cell = rd_cell_at(&table->rows[i], columns->first);
        as_pandas &=
            (columns->is_labelled && top->value == 0) || strpbrk(cell->text, ".eE") != NULL;
        as_year &= !is_year(cell->value);
    }
    return rd_is_whole(top->text) &&
           (as_pandas || as_year || is_usual_heading(table->rows->cells->text));
}

/* Whether the first column may be an index: "id,weight" above a first column of 1, 2, 3 and an
 * empty second, or R's "V1 V2" above "1 0.2 0.8". */
static bool first_may_be_index(const rd_table *table, const rd_columns *columns)
{
    if (columns->first > 0 || table->selection->column || !rd_table_is_numbered(table))
        return false;
    if (table->row_count > 1)
        return columns->count == 1 && (columns->is_labelled || *rd_column_name(table, 1));
    return columns->count > 1 && table->header &&
           (table->header->width + 1 == columns->count ||
            is_usual_heading(rd_column_name(table, 0)));
}

/* The first row of a single column that follows a blank line, unless they all do; or NULL. */
static const rd_row *first_after_gap(const rd_table *table)
{
    const rd_row *found = NULL;
    size_t gaps = 0;
    for (size_t i = table->row_count; !table->separator && i-- > 1;) {
        found = table->rows[i].follows_empty ? &table->rows[i] : found;
        gaps += table->rows[i].follows_empty;
    }
    return gaps > 1 && gaps + 1 == table->row_count ? NULL : found;
}

static void add_warnings(const rd_table *table, const rd_columns *columns, rd_array *array)
{
    const rd_row *first = table->rows, *last = first + table->row_count - 1;
    if (table->doubtful_heading)
        rd_text_append(array->warning, sizeof array->warning,
                       "skipped line %u as a header, and read %zu numbers", table->doubtful_heading,
                       array->length);
    if (first_may_be_header(table, columns))
        warn(array, first->line,
             "read its number as the first value; if it is a header, such as pandas' 0, remove it");
    if (first_may_be_index(table, columns))
        warn(array, first->line, "read its first number as a value, though it may be a row index");
    if (table->is_header_short && table->header->width == 1 && !first->cells->is_quoted &&
        *table->header->text != ' ' && !table->is_series && !table->selection->column)
        warn(array, table->header->line,
             "took it for a header, and the first column for row names");
    if (table->lone_rule)
        warn(array, table->lone_rule,
             "took its #s for a comment, though a cell that is too narrow has them too");
    if (table->hash_cell >= first->line)
        warn(array, table->hash_cell, "took the numbers after its # for a comment");
    if (columns->is_labelled && table->comment_row > (table->header ? table->header : first)->line)
        warn(array, table->comment_row, "took it for a comment; quote a label that starts with #");
    if (table->row_count == 1 && rd_table_find_total(table, columns, array) < array->length)
        warn(array, first->line, "read all its numbers, though one is the total of others");
    rd_array_use use = table->selection->use;
    if (columns->count == 1 && use != RD_USE_MATRIX && use != RD_USE_IDS &&
        rd_array_ends_with_total(array))
        warn(array, last->line, "read its number as a value, though it is the total of the others");
    const rd_row *after_gap = rd_use_is_unbounded(use) ? first_after_gap(table) : NULL;
    if (after_gap)
        warn(array, after_gap->line - 1, "skipped it as blank, though it may be an empty cell");
}

static randd_status read_table(rd_table *table, char *text, rd_array *array, rd_error *error)
{
    if (!rd_table_split_lines(table, text))
        return refuse_length(error);
    if (table->row_count > 0) {
        rd_table_drop_titles(table);
        if (!rd_table_split_cells(table))
            return refuse_length(error);
        rd_table_find_header(table);
    }
    if (table->row_count == 0 && check_hashes(table, true, error) != RANDD_OK)
        return error->status;
    if (table->row_count == 0)
        return rd_fail(error, RANDD_ERR_INVALID, "it holds no numbers");
    rd_columns columns;
    if (rd_table_choose_columns(table, &columns, error) != RANDD_OK ||
        read_rows(table, &columns, array, error) != RANDD_OK ||
        check_first_row(table, &columns, error) != RANDD_OK ||
        check_hashes(table, columns.is_labelled, error) != RANDD_OK)
        return error->status;
    size_t total = rd_table_find_total(table, &columns, array);
    if (table->row_count > 1 && total < array->length)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "line %u: '%.47s' has a total of the other numbers; remove it, or if it is "
                       "no total, give it another label",
                       table->rows[total].line, table->rows[total].text);
    add_warnings(table, &columns, array);
    rd_array_use use = table->selection->use;
    array->shape = rd_flat_shape(array->length);
    if (rd_use_is_per_value(use) && columns.count > 1 &&
        (table->row_count > 1 || rd_table_is_grid(table, columns.first, columns.count)))
        array->shape = (rd_shape){2, {table->row_count, columns.count}};
    return rd_use_is_whole(use) ? read_whole_numbers(table, &columns, array, error) : RANDD_OK;
}

randd_status rd_table_parse(char *text, const rd_selection *selection, rd_array *array,
                            rd_error *error)
{
    rd_table table = {.selection = selection};
    randd_status status = read_table(&table, text, array, error);
    free(table.row_memory);
    free(table.cell_memory);
    free(table.text_memory);
    return status;
}
