/* Any bytes as an array's file, and as each kind of list that randc takes. What is accepted must
 * survive being saved and read again. */
#include "client/cli/array.h"
#include "client/cli/box.h"
#include "client/cli/heading.h"
#include "client/cli/list.h"
#include "client/text/decimal.h"
#include "core/elements.h"
#include "tests/support/fuzz.h"

#include <math.h>
#include <string.h>

static char *write_element(char *out, const rd_array *array, size_t i)
{
    const rd_argument whole = rd_element_integer(array->data, array->dtype, i);
    if (rd_dtypes[array->dtype].kind == 'f')
        return rd_decimal_f64(out, rd_element_real(array->data, array->dtype, i));
    return whole.negative ? rd_decimal_i64(out, (int64_t)whole.integer)
                          : rd_decimal_u64(out, whole.integer);
}

static void check_round_trip(const rd_array *array, rd_array_use use)
{
    FUZZ_CHECK(rd_shape_size(&array->shape) == array->length);
    FUZZ_CHECK(use != RD_USE_IDS || array->dtype == RD_U64);
    if (array->length == 0)
        return;
    char *text = malloc(array->length * RD_DECIMAL_BYTES + 1);
    FUZZ_CHECK(text);
    char *end = text;
    for (size_t i = 0; i < array->length; i++)
        end = stpcpy(write_element(end, array, i), "\n");
    bool is_whole = rd_dtypes[array->dtype].kind != 'f';
    const rd_selection selection = {.use = is_whole ? RD_USE_INTEGERS : RD_USE_LIST};
    rd_array again;
    rd_error error;
    FUZZ_CHECK(rd_array_parse(text, (size_t)(end - text), &selection, &again, &error) == RANDD_OK);
    FUZZ_CHECK(again.length == array->length);
    for (size_t i = 0; i < again.length; i++) {
        double before = rd_element_real(array->data, array->dtype, i);
        double after = rd_element_real(again.data, again.dtype, i);
        FUZZ_CHECK(isnan(before) ? isnan(after) : after == before);
        FUZZ_CHECK(rd_element_integer(array->data, array->dtype, i).integer ==
                   rd_element_integer(again.data, again.dtype, i).integer);
    }
    free(again.memory);
    free(text);
}

static bool is_accepted(randd_status status, const rd_error *error)
{
    FUZZ_CHECK(status == RANDD_OK || (error->status == RANDD_ERR_INVALID && error->message[0]));
    return status == RANDD_OK;
}

static void try_as_file(const char *bytes, size_t size)
{
    static char *const names[] = {"x", "y"};
    static const rd_selection selections[] = {
        {.column = NULL},
        {.use = RD_USE_MATRIX},
        {.column = "2"},
        {.column = "weight"},
        {.use = RD_USE_REALS, .grid_width = 2, .grid_names = names},
        {.use = RD_USE_INTEGERS, .grid_width = 3, .grid_height = 2},
        {.use = RD_USE_INTEGERS, .column = "2"},
        {.use = RD_USE_IDS}};
    for (const rd_selection *each = selections;
         each < selections + sizeof selections / sizeof *selections; each++) {
        rd_array array;
        rd_error error = {0};
        if (!is_accepted(rd_array_parse(bytes, size, each, &array, &error), &error))
            continue;
        FUZZ_CHECK(array.length > 0 || rd_use_is_unbounded(each->use));
        check_round_trip(&array, each->use);
        free(array.memory);
    }
}

static void try_as_list(char *text, rd_array_use use)
{
    rd_array array = {0};
    rd_error error = {0};
    if (is_accepted(rd_list_parse(text, use, &array, &error), &error))
        check_round_trip(&array, use);
    free(array.memory);
}

/* The first line is the shape, and the rest the box. */
static void try_as_box(char *text)
{
    rd_box box;
    rd_error error = {0};
    if (!is_accepted(rd_box_parse_shape(strsep(&text, "\n"), &box, &error), &error) ||
        (text && !is_accepted(rd_box_parse_ranges(text, &box, &error), &error)))
        return;
    FUZZ_CHECK(box.rank >= 1 && box.rank <= RANDD_MAX_AXES);
    for (const randd_axis *axis = box.axes; axis < box.axes + box.rank; axis++)
        FUZZ_CHECK(axis->start <= axis->stop && axis->stop <= axis->length);
}

static void try_as_names(const char *text)
{
    rd_heading heading, again;
    rd_error error = {0};
    if (is_accepted(rd_heading_parse(text, &heading, &error), &error)) {
        char *line = rd_heading_line(&heading, 0);
        FUZZ_CHECK(line);
        line[strlen(line) - 1] = '\0';
        const char *unmarked = line + (strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
        FUZZ_CHECK(rd_heading_parse(unmarked, &again, &error) == RANDD_OK);
        FUZZ_CHECK(again.count == heading.count);
        for (size_t i = 0; i < again.count; i++) {
            FUZZ_CHECK(!strchr("=+-@\t\r", *heading.names[i]));
            FUZZ_CHECK(strcmp(again.names[i], heading.names[i]) == 0);
        }
        free(again.names);
        free(line);
    }
    free(heading.names);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const rd_array_use uses[] = {RD_USE_LIST, RD_USE_REALS, RD_USE_INTEGERS, RD_USE_IDS};
    const char *bytes = size ? (const char *)data : "";
    try_as_file(bytes, size);
    char *text = strndup(bytes, size), *copy = strndup(bytes, size);
    FUZZ_CHECK(text && copy);
    for (size_t i = 0; i < sizeof uses / sizeof *uses; i++)
        try_as_list(memcpy(copy, text, strlen(text) + 1), uses[i]);
    try_as_names(text);
    try_as_box(text);
    free(copy);
    free(text);
    return 0;
}
