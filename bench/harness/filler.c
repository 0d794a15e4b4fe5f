#include "bench/harness/filler.h"

#include "bench/harness/client.h"

void rd_filler_call(rd_calls *calls, uint64_t index, unsigned variant)
{
    (void)variant;
    rd_filler *filler = calls->self;
    randd_request request = filler->work.request;
    request.count = calls->bytes / filler->work.value_bytes;
    request.offset = index * request.count;
    rd_require_ok(filler->client,
                  randd_fill(filler->client, &request, calls->buffer, calls->bytes));
    if (index == 0)
        calls->note = rd_served_by(randd_last_reply(filler->client));
}

rd_side rd_filler_open_work(rd_filler *filler, randd_client *client, const char *work,
                            uint64_t bytes)
{
    rd_work_parse(&filler->work, work);
    filler->client = client;
    filler->calls = (rd_calls){rd_filler_call, filler, &filler->work,
                               .bytes = bytes - bytes % filler->work.value_bytes};
    return rd_calls_side(&filler->calls);
}

rd_side rd_filler_open(rd_filler *filler, randd_client *client, uint64_t bytes,
                       const rd_filler *lender)
{
    rd_work_parse(&filler->work, "normal dtype=f32");
    filler->client = client;
    filler->calls = (rd_calls){rd_filler_call,
                               filler,
                               &filler->work,
                               bytes,
                               .buffer = lender ? lender->calls.buffer : NULL,
                               .borrowed = lender != NULL};
    return rd_calls_side(&filler->calls);
}

void rd_filler_close(rd_filler *filler)
{
    randd_close(filler->client);
    rd_calls_close(&filler->calls);
}
