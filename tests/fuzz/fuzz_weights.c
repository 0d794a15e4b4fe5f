/* Any bytes as a file of weights. What is accepted must survive being saved and read again. */
#include "client/cli/input.h"
#include "client/cli/weights.h"
#include "client/text/decimal.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <string.h>

static void check_round_trip(const rd_weights *weights)
{
    char *text = malloc(weights->length * RD_DECIMAL_BYTES + 1);
    FUZZ_CHECK(text);
    char *end = text;
    for (size_t i = 0; i < weights->length; i++)
        end = stpcpy(rd_decimal_f64(end, weights->values[i]), "\n");
    rd_weights again;
    rd_error error;
    FUZZ_CHECK(rd_weights_parse(text, false, &again, &error) == RANDD_OK);
    FUZZ_CHECK(again.length == weights->length);
    for (size_t i = 0; i < again.length; i++)
        FUZZ_CHECK(isnan(weights->values[i]) ? isnan(again.values[i])
                                             : again.values[i] == weights->values[i]);
    free(again.values);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int is_matrix = 0; is_matrix <= 1; is_matrix++) {
        char *text = NULL;
        rd_weights weights;
        rd_error error = {0};
        if (rd_input_decode(size ? (const char *)data : "", size, &text, &error) == RANDD_OK &&
            rd_weights_parse(text, is_matrix, &weights, &error) == RANDD_OK) {
            FUZZ_CHECK(weights.length > 0);
            check_round_trip(&weights);
            free(weights.values);
        } else {
            FUZZ_CHECK(error.status == RANDD_ERR_INVALID && error.message[0]);
        }
        free(text);
    }
    return 0;
}
