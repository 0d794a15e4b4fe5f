/* Makes a request with randd_cuda_fill, and brings its values back. */
#ifndef RD_TESTS_CONFORMANCE_IN_PLACE_H
#define RD_TESTS_CONFORMANCE_IN_PLACE_H

#include "core/error.h"

#include <stdbool.h>

/* Errors: UNSUPPORTED, with no GPU or in a build with no CUDA. */
randd_status in_place_find_gpu(rd_error *error);

/* Takes turns among streams, alignments and the kinds of memory for the arrays. With on_device, at
 * least one parameter is in GPU memory. out gets the bytes even if randd_cuda_check refuses.
 * Errors: those of both calls, and MISMATCH (it wrote outside its place). */
randd_status in_place_fill(randd_client *client, const randd_request *request, bool on_device,
                           unsigned char *out, size_t bytes, rd_error *error);

#endif
