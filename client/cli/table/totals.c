/* Finds a sheet's total, which would otherwise be read as a weight as large as all the rest. */
#include "client/cli/table/internal.h"

#include <math.h>
#include <string.h>

static const char *const total_words[] = {
    "total", "totals", "subtotal", "totale", "totaal", "totalt", "sum",
    "summe", "summa",  "suma",     "soma",   "somme",  "gesamt", "gesamtergebnis",
    "all",   "Итого",  "Всего",    "合计",   "合計",   "总计"};

static bool has_total_word(const char *label)
{
    while (*(label += strspn(label, " :-_()"))) {
        size_t length = strcspn(label, " :-_()");
        for (size_t i = 0; i < sizeof total_words / sizeof *total_words; i++)
            if (length == strlen(total_words[i]) && strncasecmp(label, total_words[i], length) == 0)
                return true;
        label += length;
    }
    return false;
}

/* The row's label, or in a file of one row the column's name. NULL if there is none, and "" if
 * only the last row lacks one. */
static const char *label_of(const rd_table *table, const rd_columns *columns, size_t index)
{
    if (table->row_count == 1) {
        const char *name = rd_column_name(table, columns->first + index);
        return *name ? name : NULL;
    }
    const rd_row *row = &table->rows[index];
    const char *label = NULL;
    for (size_t column = 0; column < row->width; column++)
        if (row->cells[column].kind == RD_CELL_NAME &&
            (!label || has_total_word(row->cells[column].text)))
            label = row->cells[column].text;
    bool is_bare_footer = index + 1 == table->row_count && row->cells->kind == RD_CELL_EMPTY &&
                          row[-1].cells->kind != RD_CELL_EMPTY;
    return !label && is_bare_footer ? "" : label;
}

/* The terms may have been rounded when they were saved. */
static bool is_near(double value, double sum)
{
    return sum != 0 && fabs(value - sum) <= 0.02 * fabs(sum);
}

size_t rd_table_find_total(const rd_table *table, const rd_columns *columns, const rd_array *array)
{
    if (array->length < 2 || (table->row_count == 1 ? columns->count == 0 : columns->count != 1))
        return array->length;
    const double *values = array->data;
    double sum = 0, above = 0;
    for (size_t i = 0; i < array->length; i++)
        sum += values[i];
    for (size_t i = 0; i < array->length; i++) {
        above += i > 0 ? values[i - 1] : 0;
        double value = values[i];
        const char *label = label_of(table, columns, i);
        if (!label || (*label && !has_total_word(label)))
            continue;
        /* In the last row the word is enough: the total may be out of date. "All" is also
         * an answer in a survey. */
        bool is_footer = i + 1 == table->row_count && i > 0 && *label && !strchr(label, ' ') &&
                         strcasecmp(label, "all") != 0;
        if (is_footer || (array->length > 2 && is_near(value, sum - value)) ||
            (i > 1 && is_near(value, above)))
            return i;
    }
    return array->length;
}

/* It takes three terms, since a shorter sum such as 1, 2, 3 is too often chance. */
bool rd_array_ends_with_total(const rd_array *array)
{
    const double *values = array->data;
    double sum = 0;
    size_t terms = 0;
    for (size_t i = 0; i + 1 < array->length; i++) {
        sum += values[i];
        terms += values[i] > 0;
    }
    return terms >= 3 && fabs(values[array->length - 1] - sum) < 1e-9 * sum;
}
