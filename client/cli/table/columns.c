/* Chooses the cells that hold a table's numbers, or says why there is no single choice. */
#include "client/cli/table/internal.h"

#include "client/cli/list.h"
#include "core/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_LISTED = 8,
    LIST_BYTES = 200
};

typedef struct tally {
    uint32_t names;
    uint32_t numbers; /* good or bad */
    bool has_fraction;
} tally;

/* Columns that could be meant. */
typedef struct candidates {
    size_t count, first, last;
    bool beside_labels;
    char list[LIST_BYTES];
} candidates;

static void add_candidate(const rd_table *table, candidates *found, size_t column)
{
    if (found->count++ == 0)
        found->first = column;
    found->last = column;
    const char *name = rd_column_name(table, column), *comma = found->count > 1 ? ", " : "";
    if (found->count <= MAX_LISTED)
        rd_text_append(found->list, LIST_BYTES, *name ? "%s%zu '%.24s'" : "%s%zu", comma,
                       table->margin + column + 1, name);
    else if (found->count == MAX_LISTED + 1)
        rd_text_append(found->list, LIST_BYTES, ", ...");
}

static size_t widest(const rd_table *table)
{
    size_t width = table->has_names ? table->header->width + table->is_header_short : 1;
    for (size_t i = 0; i < table->row_count; i++)
        if (table->rows[i].width > width)
            width = table->rows[i].width;
    return width;
}

/* A stray number among labels is a label, unless it is a fraction or follows a column of numbers:
 * then it may be all that is left of the weights. */
static bool find_candidates(const rd_table *table, candidates *found)
{
    size_t width = widest(table);
    tally *tallies = calloc(width, sizeof *tallies);
    if (!tallies)
        return false;
    for (const rd_row *row = table->rows; row < table->rows + table->row_count; row++) {
        for (size_t column = 0; column < row->width; column++) {
            const rd_cell *cell = &row->cells[column];
            tallies[column].names += cell->kind == RD_CELL_NAME;
            tallies[column].numbers +=
                cell->kind == RD_CELL_NUMBER || cell->kind == RD_CELL_BAD_NUMBER;
            tallies[column].has_fraction |=
                cell->kind == RD_CELL_NUMBER && cell->value > floor(cell->value);
        }
    }
    found->beside_labels = table->has_row_names;
    for (size_t column = table->has_row_names; column < width; column++) {
        const tally *seen = &tallies[column];
        if (seen->numbers > 0 &&
            (seen->numbers >= seen->names || seen->has_fraction || found->count > 0))
            add_candidate(table, found, column);
        else
            found->beside_labels |= seen->names > 0;
    }
    free(tallies);
    return true;
}

static bool may_be_one_number(const rd_table *table, const rd_row *row)
{
    return table->separator == ',' && rd_row_length(row) == 2 &&
           !row->text[strspn(row->text, RD_DIGITS "+-,eE")];
}

/* The first row of several cells, or else the last. */
static const rd_row *first_wide_row(const rd_table *table)
{
    const rd_row *row = table->rows;
    while (row + 1 < table->rows + table->row_count && rd_row_length(row) == 1)
        row++;
    return row;
}

static randd_status refuse_several(const rd_table *table, const candidates *found, rd_error *error)
{
    const rd_row *row = first_wide_row(table);
    const rd_selection *selection = table->selection;
    char grid[96] = "";
    if (selection->use == RD_USE_MATRIX)
        rd_text_append(grid, sizeof grid, "give a square table, or ");
    else if (selection->grid_names)
        rd_text_append(grid, sizeof grid, "name them as --columns does, in its order, or ");
    else if (selection->grid_width)
        rd_text_append(
            grid, sizeof grid, "give %" PRIu64 " rows of %" PRIu64 " numbers, not %zu of %zu, or ",
            selection->grid_height, selection->grid_width, table->row_count, found->count);
    else if (rd_use_is_per_value(selection->use))
        rd_text_append(grid, sizeof grid, "read them all with --shape %zu,%zu, or ",
                       table->row_count, found->count);
    bool is_named = table->has_names && rd_row_length(table->header) > 1;
    if (!is_named && may_be_one_number(table, row))
        return rd_fail(
            error, RANDD_ERR_INVALID,
            "line %u: '%.47s' is ambiguous: it may have a decimal comma, a thousands "
            "separator or two columns; choose column 1 or 2 as @FILE:COLUMN, or " RD_COMMA_ADVICE,
            row->line, row->text);
    return rd_fail(error, RANDD_ERR_INVALID,
                   "line %u: '%.47s' has several columns that could be meant (%s); %schoose one as "
                   "@FILE:COLUMN%s",
                   row->line, row->text, found->list, grid,
                   is_named ? "" : ", and " RD_COMMA_ADVICE);
}

/* Refuses a row with too many cells, or too few if blanks separate them: they have shifted. */
static randd_status check_widths(const rd_table *table, rd_error *error)
{
    const rd_row *model = table->has_names ? table->header : table->rows;
    size_t width = model->width + table->is_header_short;
    bool may_be_short = table->has_names && table->separator != ' ';
    /* If the header lacks a cell, the message cites the first row for the expected width. */
    const rd_row *shown = table->is_header_short ? table->rows : model;
    for (const rd_row *row = table->rows; row < table->rows + table->row_count; row++)
        if (rd_row_length(row) > width ||
            (!may_be_short && row->width < rd_row_length(model) + table->is_header_short))
            return rd_fail(
                error, RANDD_ERR_INVALID,
                "line %u: '%.47s' has %u cells, but line %u has %zu; give every row the "
                "same columns, quote a label that holds a separator, and " RD_COMMA_ADVICE,
                row->line, row->text, row->width, shown->line, (size_t)shown->width);
    return RANDD_OK;
}

static bool has_exact_name(const rd_table *table, const char *name)
{
    for (size_t column = 0, width = widest(table); column < width; column++)
        if (strcmp(rd_column_name(table, column), name) == 0)
            return true;
    return false;
}

static randd_status choose_named(const rd_table *table, rd_columns *columns, rd_error *error)
{
    const char *name = table->selection->column;
    size_t position = rd_selection_position(table->selection);
    int (*compare)(const char *, const char *) = has_exact_name(table, name) ? strcmp : strcasecmp;
    candidates all = {0}, found = {0};
    for (size_t column = 0, width = widest(table); column < width; column++) {
        add_candidate(table, &all, column);
        bool by_name = *name && !(*name == '#' && position) &&
                       compare(rd_column_name(table, column), name) == 0;
        if (by_name || table->margin + column + 1 == position)
            add_candidate(table, &found, column);
    }
    if (found.count == 0)
        return rd_fail(error, RANDD_ERR_INVALID, "it has no column '%.40s'; its columns are %s%s",
                       name, all.list, table->has_names ? "" : ", and no header names them");
    if (found.count > 1)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "'%.40s' could be several columns (%s); choose by position, as @FILE:#%zu",
                       name, found.list, table->margin + found.last + 1);
    *columns = (rd_columns){.first = found.first, .count = 1, .is_labelled = true};
    return check_widths(table, error);
}

/* R numbers each line of a vector by its first element, and each row of a matrix. */
static randd_status check_r_indices(const rd_table *table, rd_error *error)
{
    size_t expected = 1;
    for (const rd_row *row = table->rows; row < table->rows + table->row_count; row++) {
        if (row->r_index != (table->rows->r_index ? expected : 0))
            return rd_fail(error, RANDD_ERR_INVALID,
                           "line %u: '%.47s' is out of step with R's indices in brackets; give one "
                           "whole vector or matrix",
                           row->line, row->text);
        expected += row->is_r_matrix ? 1 : row->width;
    }
    return RANDD_OK;
}

static bool ends_with_comma(const rd_row *row)
{
    const char *comma = strrchr(row->text, ',');
    return comma && !comma[1 + strspn(comma + 1, " []")];
}

static bool is_wrapped_list(const rd_table *table)
{
    const rd_row *last = table->rows + table->row_count - 1, *wide = first_wide_row(table);
    if (table->rows->r_index)
        return !table->rows->is_r_matrix;
    for (const rd_row *row = table->rows; row <= last; row++)
        if (ends_with_comma(row) != (row < last))
            return false;
    /* Under a header of its width, the comma ends a row whose last cell is empty. */
    bool is_table = table->separator == ',' && table->has_names &&
                    rd_row_length(table->header) > 1 && table->header->width == table->rows->width;
    return table->rows < last && rd_row_length(wide) > 1 && !is_table &&
           !may_be_one_number(table, wide) && table->rows->cells->kind != RD_CELL_NAME;
}

static randd_status choose_row(const rd_table *table, rd_columns *columns, rd_error *error)
{
    const rd_row *row = table->rows;
    size_t end = rd_row_length(row);
    if (table->has_names && rd_row_length(table->header) > end)
        end = rd_row_length(table->header);
    *columns = (rd_columns){.first = table->has_row_names,
                            .count = end > table->has_row_names ? end - table->has_row_names : 1,
                            .is_labelled = table->has_row_names};
    if (table->has_names)
        return check_widths(table, error);
    if (rd_use_is_per_value(table->selection->use) && rd_list_may_be_one_number(row->text))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "line %u: '%.47s' may be one number; write a list as [%.47s], "
                       "and " RD_COMMA_ADVICE,
                       row->line, row->text, row->text);
    bool others_are_bare = end > 1;
    for (size_t column = 1; column < end; column++)
        others_are_bare &= !row->cells[column].is_quoted;
    if (others_are_bare && row->cells->is_quoted && rd_is_whole(row->cells->text))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "line %u: the quoted '%.40s' may be a row name; remove it, or its quotes",
                       row->line, row->cells->text);
    return RANDD_OK;
}

/* A matrix whose rows are in another order than its columns would be read as a different one. */
static randd_status check_label_order(const rd_table *table, size_t first, rd_error *error)
{
    for (size_t i = 0; i < table->row_count; i++) {
        const rd_cell *cell = rd_cell_at(&table->rows[i], first > 0 ? first - 1 : table->row_count);
        const char *label = cell->text;
        if (cell->kind != RD_CELL_NAME || strcmp(label, rd_column_name(table, first + i)) == 0)
            continue;
        for (size_t j = 0; j < table->row_count; j++)
            if (strcmp(label, rd_column_name(table, first + j)) == 0)
                return rd_fail(error, RANDD_ERR_INVALID,
                               "line %u: '%.40s' is row %zu but column %zu; put both in one order",
                               table->rows[i].line, label, i + 1, j + 1);
    }
    return RANDD_OK;
}

/* In "red 0,5" the number may be 5 or 0,5. Labels that count up (Run 1, Run 2) are safe. */
static bool labels_may_hold_numbers(const rd_table *table)
{
    bool counts = true;
    for (size_t i = 0; i < table->row_count; i++) {
        const rd_row *row = &table->rows[i];
        const char *tail = strrchr(row->cells->text, ' ');
        if (!tail || !rd_is_whole(tail + 1) || row->cells->is_quoted ||
            !rd_is_whole(rd_cell_at(row, 1)->text))
            return false;
        counts &= strtoul(tail, NULL, 10) == i + 1;
    }
    return !counts;
}

/* Whether the split into labels and numbers is too uncertain to accept without a header. */
static bool is_doubtful(const rd_table *table, const candidates *found)
{
    if (table->has_names && !table->is_header_short)
        return false;
    /* "2 million" and "< 5" are not labelled numbers. */
    if (table->separator == ' ')
        return found->last + 1 < rd_row_length(first_wide_row(table)) ||
               (!table->has_row_names && !rd_has_letter(table->rows->cells->text));
    /* ",5" may be a header. */
    return (!table->header && found->first > 0 && table->rows->cells->kind == RD_CELL_EMPTY) ||
           (table->separator == ',' && labels_may_hold_numbers(table));
}

/* Whether the header says that the only numbers are ids, or that another column has the values. */
static bool is_misnamed(const rd_table *table, size_t chosen)
{
    static const char *const ids[] = {"id", "index", NULL};
    static const char *const values[] = {"weight",      "weights", "p", "prob",
                                         "probability", "count",   NULL};
    bool wants_ids = table->selection->use == RD_USE_IDS;
    const char *const *right = wants_ids ? ids : values, *const *wrong = wants_ids ? values : ids;
    if (rd_is_one_of(rd_column_name(table, chosen), right))
        return false;
    for (size_t column = 0, width = widest(table); column < width; column++)
        if (rd_is_one_of(rd_column_name(table, column), column == chosen ? wrong : right))
            return true;
    return false;
}

bool rd_table_is_grid(const rd_table *table, size_t first, size_t count)
{
    char *const *names = table->selection->grid_names;
    bool is_grid = rd_is_grid(table->selection, table->row_count, count);
    for (size_t i = 0; is_grid && names && i < count; i++)
        is_grid = strcmp(rd_column_name(table, first + i), names[i]) == 0;
    return is_grid;
}

static randd_status choose_unnamed(const rd_table *table, rd_columns *columns, rd_error *error)
{
    candidates found = {0};
    if (!find_candidates(table, &found))
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    /* If no column has numbers, choose the last, so that the error names one of its cells. */
    if (found.count == 0) {
        size_t length = rd_row_length(table->rows);
        if (table->has_names && rd_row_length(table->header) > length)
            length = rd_row_length(table->header);
        add_candidate(table, &found, length > 1 ? length - 1 : table->has_row_names);
    }
    bool is_grid = found.last - found.first + 1 == found.count &&
                   rd_table_is_grid(table, found.first, found.count);
    if (found.beside_labels && check_widths(table, error) != RANDD_OK)
        return error->status;
    if (found.count > 1 && !is_grid)
        return refuse_several(table, &found, error);
    if (found.count == 1 && *rd_column_name(table, 1) && !table->hash_cell &&
        is_misnamed(table, found.first))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "line %u: only column %s holds numbers, but the header suggests another; "
                       "correct that one, or choose as @FILE:COLUMN",
                       table->header->line, found.list);
    *columns = (rd_columns){found.first, found.count, found.beside_labels};
    if (!found.beside_labels)
        return RANDD_OK;
    const rd_row *row = first_wide_row(table);
    if (is_doubtful(table, &found))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "line %u: '%.47s' is ambiguous: its label cannot be told from its number; "
                       "add a header, or choose a column as @FILE:COLUMN, and " RD_COMMA_ADVICE,
                       row->line, row->text);
    return is_grid && table->selection->use == RD_USE_MATRIX
               ? check_label_order(table, found.first, error)
               : RANDD_OK;
}

randd_status rd_table_choose_columns(const rd_table *table, rd_columns *columns, rd_error *error)
{
    *columns = (rd_columns){0};
    if (check_r_indices(table, error) != RANDD_OK)
        return error->status;
    bool is_r_vector = table->rows->r_index && !table->rows->is_r_matrix;
    if (table->selection->column && is_r_vector)
        return rd_fail(error, RANDD_ERR_INVALID, "it is a printed vector, which has no columns");
    if (table->selection->column)
        return choose_named(table, columns, error);
    if (is_wrapped_list(table))
        return RANDD_OK;
    bool is_labelled =
        table->has_names && rd_cell_at(table->rows, table->has_row_names)->kind == RD_CELL_NAME;
    if (table->row_count == 1 && !is_labelled)
        return choose_row(table, columns, error);
    return choose_unnamed(table, columns, error);
}
