/* The steps that turn a text file into an array, declared in the order in which they run. */
#ifndef RD_CLIENT_CLI_TABLE_INTERNAL_H
#define RD_CLIENT_CLI_TABLE_INTERNAL_H

#include "client/cli/selection.h"
#include "client/cli/words.h"

#define RD_COMMA_ADVICE "write numbers as 1234.5, with a decimal point and no thousands separator"
/* All that a blank line may hold. */
#define RD_GAP " \t,;[]"

typedef enum rd_cell_kind {
    RD_CELL_EMPTY,
    RD_CELL_NUMBER,
    RD_CELL_BAD_NUMBER, /* such as N/A, 0,5 or 50% */
    RD_CELL_NAME
} rd_cell_kind;

typedef struct rd_cell {
    const char *text;
    double value;
    rd_cell_kind kind;
    bool is_quoted;
} rd_cell;

typedef struct rd_row {
    const char *text; /* without its comment */
    rd_cell *cells;
    uint32_t width; /* with empty cells at the end */
    uint32_t line;
    uint32_t r_index;   /* of the [12] or [12,] that R printed before it, or 0 */
    bool is_r_matrix;   /* it was [12,] */
    bool follows_blank; /* or a comment */
    bool follows_empty; /* a line that has no comment either */
    uint8_t separators; /* those that it holds outside quotes, one bit each */
    uint8_t inner;      /* those that stand between two of its cells */
} rd_row;

typedef struct rd_table {
    const rd_selection *selection;
    rd_row *rows; /* titles and the header are taken off the front */
    size_t row_count;
    char separator;            /* NUL for a single column */
    size_t margin;             /* empty columns that were taken off the left */
    const rd_row *header;      /* or NULL */
    bool has_names;            /* the header names the columns, and is not just a title */
    bool is_header_short;      /* it has no cell above the row names */
    bool has_row_names;        /* the first column is an index, even if it holds numbers */
    bool is_series;            /* it ended as a printed pandas Series does */
    uint32_t doubtful_heading; /* a line that was skipped but may hold a number, or 0 */
    uint32_t hash_row;         /* the last line that is a row except for a leading #, or 0 */
    uint32_t hash_cell;        /* the same for a # after a separator */
    uint32_t comment_row;      /* the same for a leading # and a space */
    uint32_t lone_rule;        /* an unpaired line of #s beside a comment, or 0 */
    rd_row *row_memory;
    rd_cell *cell_memory;
    char *text_memory;
} rd_table;

/* Whether a table of this shape may be read whole, row by row. */
static inline bool rd_is_grid(const rd_selection *selection, size_t height, size_t width)
{
    if (selection->use == RD_USE_MATRIX)
        return height == width;
    return width == selection->grid_width &&
           (selection->grid_height == 0 || height == selection->grid_height);
}

/* The cells to read: these columns of every row. */
typedef struct rd_columns {
    size_t first;
    size_t count;     /* 0: a list, whose rows are read to their ends */
    bool is_labelled; /* other columns were left out */
} rd_columns;

/* lines.c: makes the rows, and drops comments and blank lines. False means no memory. */
bool rd_table_split_lines(rd_table *table, char *text);
/* Gives the quote that closes one at text, or NULL. */
const char *rd_closing_quote(const char *text);

/* header.c: drops the titles above a table, and the footer of a Series. */
void rd_table_drop_titles(rd_table *table);

/* cells.c: chooses the separator, and makes the cells. False means no memory. */
bool rd_table_split_cells(rd_table *table);
void rd_row_find_separators(rd_row *row);
/* Whether both rows separate their cells with the same comma, semicolon or tab. */
bool rd_rows_share_delimiter(const rd_row *row, const rd_row *other);
/* Past the row's end, cells are empty. */
const rd_cell *rd_cell_at(const rd_row *row, size_t column);
/* The number of cells, not counting empty ones at the end. */
size_t rd_row_length(const rd_row *row);
size_t rd_row_count_kind(const rd_row *row, rd_cell_kind kind);

/* header.c: takes off the header, and finds the row names. */
void rd_table_find_header(rd_table *table);
/* Whether the cells from first on are 0, 1, 2, ..., as pandas names columns. */
bool rd_row_has_default_names(const rd_row *row, size_t first);
/* "" if it has none. */
const char *rd_column_name(const rd_table *table, size_t column);
/* Whether there are several rows, and their first cells are 0, 1, 2, ... or 1, 2, 3, ... */
bool rd_table_is_numbered(const rd_table *table);

/* columns.c. Errors: INVALID. */
randd_status rd_table_choose_columns(const rd_table *table, rd_columns *columns, rd_error *error);
/* Whether these columns have the shape, and any names, of the grid that the selection takes. */
bool rd_table_is_grid(const rd_table *table, size_t first, size_t count);

/* totals.c: the index of a value that is labelled as the total of others, or else the length. */
size_t rd_table_find_total(const rd_table *table, const rd_columns *columns, const rd_array *array);
bool rd_array_ends_with_total(const rd_array *array);

#endif
