#include "tests/core/conformance/in_place.h"

randd_status in_place_find_gpu(rd_error *error)
{
    return rd_fail(error, RANDD_ERR_UNSUPPORTED, "built without CUDA");
}

/* NOLINTBEGIN(readability-non-const-parameter): the other definition writes to out */
randd_status in_place_fill(randd_client *client, const randd_request *request, bool on_device,
                           unsigned char *out, size_t bytes, rd_error *error)
{
    (void)client, (void)request, (void)on_device, (void)out, (void)bytes;
    return in_place_find_gpu(error);
}
/* NOLINTEND(readability-non-const-parameter) */
