#include "client/lib/cuda_module/checks.h"

#include "gpu/check.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct rd_check {
    size_t index;      /* of its report and its first_bad */
    cudaEvent_t event; /* a report alone would never come from a lost GPU */
    rd_plan plan;      /* to word a refusal */
} rd_check;

static randd_status refuse(rd_check *check, const rd_check_report *report, rd_error *error)
{
    rd_plan *plan = &check->plan;
    plan->held = (rd_range){report->position, 1};
    for (size_t i = 0; i < RD_MAX_PARAMETERS; i++)
        plan->elements[i].data = &report->elements[i];
    rd_error cause;
    if (rd_plan_check_value(plan, report->position, &cause) == RANDD_OK)
        rd_error_set(&cause, RANDD_ERR_INVALID,
                     "%s: a parameter's element %" PRIu64 " changed while it was being read",
                     plan->distribution->name, report->position);
    return rd_fail(error, RANDD_ERR_INVALID, "in an earlier fill of GPU memory, %s", cause.message);
}

randd_status rd_checks_collect(rd_checks *checks, rd_error *error)
{
    randd_status status = RANDD_OK;
    size_t kept = 0;
    for (size_t i = 0; i < checks->pending; i++) {
        rd_check *check = checks->slots[i];
        const rd_check_report *report = &checks->reports[check->index];
        uint32_t state = __atomic_load_n(&report->state, __ATOMIC_ACQUIRE);
        if (state == RD_CHECK_PENDING || status != RANDD_OK) {
            checks->slots[i] = checks->slots[kept];
            checks->slots[kept++] = check;
        } else if (state == RD_CHECK_FAILED) {
            status = refuse(check, report, error);
        }
    }
    checks->pending = kept;
    return status;
}

randd_status rd_checks_await(const rd_checks *checks, bool block, rd_error *error)
{
    cudaEvent_t event = checks->slots[0]->event;
    cudaError_t result = block ? cudaEventSynchronize(event) : cudaEventQuery(event);
    return result == cudaErrorNotReady ? RANDD_OK
                                       : rd_cuda_check(result, "waiting for a fill", error);
}

static randd_status allocate(rd_checks *checks, rd_cuda_store *store, rd_error *error)
{
    unsigned long long none[RD_CHECK_SLOTS];
    for (size_t i = 0; i < RD_CHECK_SLOTS; i++)
        none[i] = RD_NO_BAD_ELEMENT;
    cudaError_t result = cudaSuccess;
    if (!checks->reports)
        result = cudaHostAlloc((void **)&checks->reports, RD_CHECK_SLOTS * sizeof *checks->reports,
                               cudaHostAllocMapped);
    if (result == cudaSuccess && !checks->first_bad)
        result = cudaMalloc((void **)&checks->first_bad, sizeof none);
    if (rd_cuda_check(result, "allocating working memory", error) != RANDD_OK ||
        rd_store_upload(store, checks->first_bad, none, sizeof none, error) != RANDD_OK)
        return error->status;
    checks->ready = true;
    return RANDD_OK;
}

static randd_status add_slot(rd_checks *checks, rd_error *error)
{
    rd_check *check = malloc(sizeof *check);
    if (!check)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    if (rd_cuda_check(cudaEventCreateWithFlags(&check->event, cudaEventDisableTiming),
                      "making an event", error) != RANDD_OK) {
        free(check);
        return error->status;
    }
    check->index = checks->made;
    checks->slots[checks->made++] = check;
    return RANDD_OK;
}

randd_status rd_checks_reserve(rd_checks *checks, rd_cuda_store *store,
                               unsigned long long **first_bad, rd_error *error)
{
    if (!checks->ready && allocate(checks, store, error) != RANDD_OK)
        return error->status;
    while (checks->pending == RD_CHECK_SLOTS)
        if (rd_checks_await(checks, true, error) != RANDD_OK ||
            rd_checks_collect(checks, error) != RANDD_OK)
            return error->status;
    if (checks->pending == checks->made && add_slot(checks, error) != RANDD_OK)
        return error->status;
    *first_bad = &checks->first_bad[checks->slots[checks->pending]->index];
    return RANDD_OK;
}

randd_status rd_checks_queue(rd_checks *checks, const rd_plan *plan, rd_cuda_target target,
                             rd_error *error)
{
    rd_check *check = checks->slots[checks->pending];
    rd_verdict_work work = {&checks->first_bad[check->index], &checks->reports[check->index],
                            .out = target.out, .bytes = plan->total * plan->value_bytes};
    memcpy(work.elements, plan->elements, sizeof work.elements);
    work.report->state = RD_CHECK_PENDING;
    check->plan = *plan;
    const dim3 grid = {1, 1, 1}, block = {RD_VERDICT_THREADS, 1, 1};
    if (rd_cuda_check(cudaLaunchKernel(rd_gpu_verdict_kernel, grid, block, (void *[]){&work}, 0,
                                       target.stream),
                      "launching a kernel", error) != RANDD_OK)
        return error->status;
    checks->pending++;
    return rd_cuda_check(cudaEventRecord(check->event, target.stream), "recording an event", error);
}

/* These fail only once the context is lost, and the memory with it. */
void rd_checks_close(rd_checks *checks)
{
    for (size_t i = 0; i < checks->made; i++) {
        (void)cudaEventSynchronize(checks->slots[i]->event);
        (void)cudaEventDestroy(checks->slots[i]->event);
    }
    if (checks->first_bad)
        (void)cudaFree(checks->first_bad);
    if (checks->reports)
        (void)cudaFreeHost(checks->reports);
}

void rd_checks_release(rd_checks *checks)
{
    for (size_t i = 0; i < checks->made; i++)
        free(checks->slots[i]);
}
