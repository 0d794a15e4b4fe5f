/* The mean of ten million gamma values, read block by block in constant memory. */
#include <randd.h>
#include <stdio.h>

int main(void)
{
    randd_param params[] = {randd_param_real("shape", 2.5), randd_param_real("scale", 2)};
    randd_request request = {
        .size = sizeof request,
        .distribution = "gamma",
        .dtype = "f32",
        .params = params,
        .param_count = 2,
        .seed = 42,
        .count = 10000000,
    };
    randd_client *client = randd_open(NULL, NULL);
    randd_transfer *transfer;
    const randd_block *block;
    double sum = 0;

    randd_status status = randd_start_read(client, &request, &transfer);
    while (status == RANDD_OK && (status = randd_next_block(transfer, -1, &block)) == RANDD_OK) {
        const float *values = (const float *)block->data;
        for (size_t i = 0; i < block->count; i++)
            sum += values[i];
    }

    if (status == RANDD_END)
        printf("%.6f\n", sum / (double)request.count);
    else
        fprintf(stderr, "%s\n", randd_message(client));
    randd_transfer_close(transfer);
    randd_close(client);
    return status != RANDD_END;
}
