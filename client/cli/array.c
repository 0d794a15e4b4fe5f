#include "client/cli/array.h"

#include "client/cli/input.h"
#include "client/cli/npy.h"
#include "client/cli/table/table.h"

#include <math.h>
#include <stdlib.h>

/* The elements to take, counted in C order. */
typedef struct slice {
    size_t first, stride;
} slice;

static randd_status refuse_shape(const rd_npy *npy, const char *advice, rd_error *error)
{
    return rd_fail(error, RANDD_ERR_INVALID, "its shape is %s; %s", npy->shape_text, advice);
}

static randd_status choose_column(const rd_npy *npy, const rd_selection *selection, slice *taken,
                                  rd_error *error)
{
    size_t position = rd_selection_position(selection);
    size_t columns = npy->rank == 2 ? npy->shape[1] : 1;
    if (npy->rank > 2)
        return refuse_shape(npy, "a column can be taken only from two axes", error);
    if (position == 0 || position > columns)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "it has no column '%.40s': its columns are numbered 1 to %zu",
                       selection->column, columns);
    *taken = (slice){position - 1, columns};
    return RANDD_OK;
}

static randd_status check_shape(const rd_npy *npy, rd_array_use use, rd_error *error)
{
    if (rd_use_is_per_value(use))
        return npy->rank <= RANDD_MAX_AXES + 1
                   ? RANDD_OK
                   : refuse_shape(npy, "at most 8 axes are taken, and one for streams", error);
    size_t long_axes = 0;
    for (size_t axis = 0; axis < npy->rank; axis++)
        long_axes += npy->shape[axis] > 1;
    if (long_axes <= 1 ||
        (use == RD_USE_MATRIX && npy->rank == 2 && npy->shape[0] == npy->shape[1]))
        return RANDD_OK;
    if (use == RD_USE_MATRIX)
        return refuse_shape(npy, "a square matrix is needed", error);
    if (npy->rank > 2)
        return refuse_shape(npy, "one row or one column is needed", error);
    return rd_fail(error, RANDD_ERR_INVALID,
                   "its shape is %s, so it has several columns; choose one of 1 to %zu as "
                   "@FILE:COLUMN",
                   npy->shape_text, npy->shape[1]);
}

/* These give NULL, or what is wrong with the element. */
static const char *store_real(const rd_npy *npy, long double exact, double *real)
{
    *real = (double)exact;
    /* A long double is rounded as text would be, but not to zero or infinity. */
    bool is_lost = *real != exact && (npy->kind != 'f' || *real == 0 || isinf(*real));
    return is_lost ? "a double cannot hold" : NULL;
}

static const char *store_id(const rd_npy *npy, long double exact, uint64_t *id)
{
    if (!(exact >= 0 && exact < 0x1p64L) || (long double)(*id = (uint64_t)exact) != exact)
        return "is not a whole number from 0 to 2^64 - 1";
    /* From here on, two ids may have become one. */
    double first_gap = npy->bytes == 2 ? 0x1p11 : npy->bytes == 4 ? 0x1p24 : 0x1p53;
    return npy->kind == 'f' && exact >= first_gap
               ? "may have been rounded as a float; save the ids as integers"
               : NULL;
}

static const char *store(const rd_npy *npy, rd_array_use use, long double exact, rd_array *array,
                         size_t i)
{
    if (use == RD_USE_IDS)
        return store_id(npy, exact, (uint64_t *)array->memory + i);
    if (array->dtype == RD_F64 && use == RD_USE_INTEGERS && isfinite(exact) &&
        (double)exact != exact)
        return "a double cannot hold; save integers";
    if (array->dtype == RD_F64)
        return store_real(npy, exact, (double *)array->memory + i);
    ((uint64_t *)array->memory)[i] = exact < 0 ? (uint64_t)(int64_t)exact : (uint64_t)exact;
    return NULL;
}

static randd_status convert(const rd_npy *npy, rd_array_use use, slice taken, rd_array *array,
                            rd_error *error)
{
    array->dtype = use == RD_USE_IDS ? RD_U64 : RD_F64;
    if (rd_use_is_per_value(use) && npy->kind != 'f')
        array->dtype = npy->kind == 'i' ? RD_I64 : RD_U64;
    array->data = array->memory = rd_input_allocate(array->length + 1, sizeof(uint64_t));
    if (!array->memory)
        return rd_fail(error, RANDD_ERR_NO_MEMORY,
                       "out of memory; a file of f64, f32, i64, u64 or i32 in C order needs none");
    for (size_t i = 0; i < array->length; i++) {
        long double exact = rd_npy_element(npy, taken.first + i * taken.stride);
        const char *problem = store(npy, use, exact, array, i);
        if (problem)
            return rd_fail(error, RANDD_ERR_INVALID, "element %zu is %.20Lg, which %s", i, exact,
                           problem);
    }
    return RANDD_OK;
}

static bool has_negative(const int64_t *values, size_t length)
{
    int64_t bits = 0;
    for (size_t i = 0; i < length; i++)
        bits |= values[i];
    return bits < 0;
}

/* The dtype as which the file's own bytes will do, or NONE. */
static rd_dtype borrowed_dtype(const rd_npy *npy, rd_array_use use)
{
    rd_dtype native = rd_npy_native_dtype(npy);
    if (rd_use_is_per_value(use))
        return native;
    if (use != RD_USE_IDS)
        return native == RD_F64 ? RD_F64 : RD_DTYPE_NONE;
    return native == RD_U64 ||
                   (native == RD_I64 && !has_negative((const void *)npy->data, npy->length))
               ? RD_U64
               : RD_DTYPE_NONE;
}

static randd_status parse_npy(const char *bytes, size_t size, const rd_selection *selection,
                              rd_array *array, rd_error *error)
{
    rd_npy npy;
    slice taken = {0, 1};
    if (rd_npy_parse(bytes, size, &npy, error) != RANDD_OK)
        return error->status;
    if (npy.length == 0 && !rd_use_is_unbounded(selection->use))
        return refuse_shape(&npy, "it holds no numbers", error);
    if (npy.kind == 'b' && selection->use == RD_USE_IDS)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "it holds a mask, not ids; save numpy.flatnonzero of it");
    if ((selection->column ? choose_column(&npy, selection, &taken, error)
                           : check_shape(&npy, selection->use, error)) != RANDD_OK)
        return error->status;
    array->length = npy.length / taken.stride;
    array->shape = rd_flat_shape(array->length);
    if (rd_use_is_per_value(selection->use) && !selection->column && npy.rank > 1)
        for (array->shape.rank = 0; array->shape.rank < npy.rank; array->shape.rank++)
            array->shape.lengths[array->shape.rank] = npy.shape[array->shape.rank];
    array->data = npy.data;
    array->dtype = taken.stride == 1 ? borrowed_dtype(&npy, selection->use) : RD_DTYPE_NONE;
    return array->dtype ? RANDD_OK : convert(&npy, selection->use, taken, array, error);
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
        free(array->memory);
        array->data = array->memory = NULL;
    }
    return status;
}
