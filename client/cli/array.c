#include "client/cli/array.h"

#include "client/cli/input.h"
#include "client/cli/npy.h"
#include "client/cli/table/table.h"

#include <stdlib.h>

static randd_status refuse_shape(const rd_npy *npy, const char *advice, rd_error *error)
{
    return rd_fail(error, RANDD_ERR_INVALID, "its shape is %s; %s", npy->shape_text, advice);
}

static randd_status keep_column(rd_npy *npy, const rd_selection *selection, rd_error *error)
{
    size_t position = rd_selection_position(selection);
    size_t columns = npy->rank == 2 ? npy->shape[1] : 1;
    if (npy->rank > 2)
        return refuse_shape(npy, "a column can be taken only from two axes", error);
    if (position == 0 || position > columns)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "it has no column '%.40s': its columns are numbered 1 to %zu",
                       selection->column, columns);
    npy->length /= columns;
    for (size_t row = 0; row < npy->length; row++)
        npy->values[row] = npy->values[row * columns + position - 1];
    return RANDD_OK;
}

static randd_status select_values(rd_npy *npy, const rd_selection *selection, rd_error *error)
{
    if (npy->length == 0)
        return refuse_shape(npy, "it holds no numbers", error);
    if (selection->column)
        return keep_column(npy, selection, error);
    size_t long_axes = 0;
    for (size_t axis = 0; axis < npy->rank; axis++)
        long_axes += npy->shape[axis] > 1;
    if (long_axes <= 1 ||
        (selection->is_matrix && npy->rank == 2 && npy->shape[0] == npy->shape[1]))
        return RANDD_OK;
    if (selection->is_matrix)
        return refuse_shape(npy, "a square matrix is needed", error);
    if (npy->rank > 2)
        return refuse_shape(npy, "one row or one column is needed", error);
    return rd_fail(error, RANDD_ERR_INVALID,
                   "its shape is %s, so it has several columns; choose one of 1 to %zu as "
                   "@FILE:COLUMN",
                   npy->shape_text, npy->shape[1]);
}

static randd_status parse_npy(const char *bytes, size_t size, const rd_selection *selection,
                              rd_array *array, rd_error *error)
{
    rd_npy npy;
    if (rd_npy_parse(bytes, size, &npy, error) != RANDD_OK)
        return error->status;
    randd_status status = select_values(&npy, selection, error);
    array->values = npy.values;
    array->length = npy.length;
    return status;
}

static randd_status parse_text(const char *bytes, size_t size, const rd_selection *selection,
                               rd_array *array, rd_error *error)
{
    char *text;
    if (rd_input_decode(bytes, size, &text, error) != RANDD_OK)
        return error->status;
    randd_status status = rd_table_parse(text, selection, array, error);
    free(text);
    return status;
}

randd_status rd_array_parse(const char *bytes, size_t size, const rd_selection *selection,
                            rd_array *array, rd_error *error)
{
    *array = (rd_array){0};
    if (rd_input_starts_with(bytes, size, "PK\3\4"))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "it is a zip archive, such as .npz or .xlsx; save one array as .npy, or one "
                       "sheet as CSV");
    randd_status status = rd_input_starts_with(bytes, size, RD_NPY_MAGIC)
                              ? parse_npy(bytes, size, selection, array, error)
                              : parse_text(bytes, size, selection, array, error);
    if (status != RANDD_OK) {
        free(array->values);
        array->values = NULL;
    }
    return status;
}
