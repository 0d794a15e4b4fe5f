/* Any bytes as an array's file. What is accepted must survive being saved and read again. */
#include "client/cli/array.h"
#include "client/text/decimal.h"
#include "tests/support/fuzz.h"

#include <math.h>
#include <string.h>

static void check_round_trip(const rd_array *array)
{
    char *text = malloc(array->length * RD_DECIMAL_BYTES + 1);
    FUZZ_CHECK(text);
    char *end = text;
    for (size_t i = 0; i < array->length; i++)
        end = stpcpy(rd_decimal_f64(end, array->values[i]), "\n");
    rd_array again;
    rd_error error;
    FUZZ_CHECK(rd_array_parse(text, (size_t)(end - text), &(rd_selection){0}, &again, &error) ==
               RANDD_OK);
    FUZZ_CHECK(again.length == array->length);
    for (size_t i = 0; i < again.length; i++)
        FUZZ_CHECK(isnan(array->values[i]) ? isnan(again.values[i])
                                           : again.values[i] == array->values[i]);
    free(again.values);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const rd_selection selections[] = {
        {.column = NULL}, {.is_matrix = true}, {.column = "2"}, {.column = "weight"}};
    const char *bytes = size ? (const char *)data : "";
    for (size_t i = 0; i < sizeof selections / sizeof *selections; i++) {
        rd_array array;
        rd_error error = {0};
        if (rd_array_parse(bytes, size, &selections[i], &array, &error) == RANDD_OK) {
            FUZZ_CHECK(array.length > 0);
            check_round_trip(&array);
            free(array.values);
        } else {
            FUZZ_CHECK(error.status == RANDD_ERR_INVALID && error.message[0]);
        }
    }
    return 0;
}
