/* test-conformance [--rounds N] [--large] [--huge] [--edges] SUBJECT...
 *
 * Every sampler of the catalogue, with every engine, at seeded random addresses, whole and cut at
 * random: each subject (subject.h) must give the reference's bytes. --large adds a request of many
 * blocks for every sampler, --huge one of over 1 GiB, and --edges those of edges.h. */
#include "tests/core/conformance/edges.h"
#include "tests/core/conformance/reference.h"
#include "tests/core/conformance/subject.h"
#include "tests/support/samplers.h"
#include "tests/support/unit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SUBJECTS = 16,
    GUARD_BYTES = 64,
    POISON = 0xA5,
    LARGE_BYTES = 12 << 20
};

static subject subjects[MAX_SUBJECTS];
static size_t subject_count;
static long rounds = 4;
static test_case current;
static uint64_t bytes_compared;

static bool is_poison(const unsigned char *bytes)
{
    return bytes[0] == POISON && memcmp(bytes, bytes + 1, GUARD_BYTES - 1) == 0;
}

static bool gives(subject *tested, const unsigned char *expected, unsigned char *got, int cuts)
{
    const rd_plan *plan = &current.plan;
    size_t bytes = plan->total * plan->value_bytes;
    memset(got, POISON, bytes + GUARD_BYTES);
    for (uint64_t first = 0; first < plan->total; cuts--) {
        uint64_t left = plan->total - first;
        uint64_t count = cuts ? 1 + random_below(random_below(2) || left < 9 ? left : 9) : left;
        unsigned char *out = got + first * plan->value_bytes;
        rd_error error = {.message = "wrote past the end"};
        if (tested->fill(tested, &current, first, count, out, &error) != RANDD_OK ||
            !is_poison(out + count * plan->value_bytes)) {
            printf("\n%s: %s: ", tested->name, error.message);
            return false;
        }
        first += count;
    }
    bytes_compared += bytes;
    if (memcmp(got, expected, bytes) == 0)
        return true;
    size_t byte = 0;
    while (got[byte] == expected[byte])
        byte++;
    printf("\n%s: position %zu differs, with sampler %u: ", tested->name, byte / plan->value_bytes,
           sampler_of(plan));
    return false;
}

static void check_current(rd_isa reference_isa, int cuts)
{
    size_t bytes = current.plan.total * current.plan.value_bytes;
    unsigned char *expected = malloc(bytes), *got = malloc(bytes + GUARD_BYTES);
    if (!expected || !got)
        abort();
    reference_values(&current.plan, reference_isa, expected);
    for (subject *tested = subjects; tested < subjects + subject_count; tested++) {
        bool same =
            gives(tested, expected, got, 0) && (!cuts || gives(tested, expected, got, cuts));
        if (!same)
            case_print(&current);
        CU_ASSERT(same);
    }
    free(expected);
    free(got);
}

static void for_each_sampler(void (*check)(size_t entry, uint32_t sampler))
{
    for (size_t entry = 0; entry < rd_catalogue_size() && !rd_catalogue_entry(entry)->engines;
         entry++)
        for (uint32_t sampler = 0; sampler < sampler_count(rd_catalogue_entry(entry)); sampler++)
            check(entry, sampler);
}

static bool find(size_t entry, uint32_t sampler, rd_engine_id engine)
{
    if (case_find_parameters(&current, entry, sampler, engine))
        return true;
    /* mrg32k3a refuses the parameters of some samplers, whose events are too rare for it. */
    if (engine != RD_MRG32K3A) {
        printf("\nfound no parameters for sampler %u of %s\n", sampler,
               rd_catalogue_entry(entry)->name);
        CU_FAIL("a sampler is not covered");
    }
    return false;
}

static void check_small(size_t entry, uint32_t sampler)
{
    for (rd_engine_id engine = RD_PHILOX; engine <= RD_MRG32K3A; engine++)
        for (long round = 0; round < rounds && find(entry, sampler, engine); round++) {
            case_move(&current, (size_t)64 << random_below(12));
            check_current(RD_ISA_PORTABLE, 5);
        }
}

/* Small requests hold every instruction set to the portable one, so the fastest may stand in. */
static rd_isa fastest_isa(void)
{
    rd_isa isa = RD_ISA_COUNT - 1;
    while (!rd_isa_available(isa))
        isa--;
    return isa;
}

static void check_large(size_t entry, uint32_t sampler)
{
    if (!find(entry, sampler, random_below(2) ? RD_PHILOX : (rd_engine_id)(1 + random_below(2))))
        return;
    case_move(&current, LARGE_BYTES);
    check_current(fastest_isa(), 1);
}

static void small_requests(void)
{
    for_each_sampler(check_small);
}

static void large_requests(void)
{
    for_each_sampler(check_large);
}

static void requests_at_the_edges(void)
{
    for (size_t n = 0; n < edge_count(); n++) {
        CU_ASSERT_FATAL(edge_case(&current, n));
        check_current(fastest_isa(), 0);
    }
}

static void a_request_of_over_one_gibibyte(void)
{
    current.request = (randd_request){.size = sizeof current.request,
                                      .distribution = "normal",
                                      .dtype = "f32",
                                      .engine = "philox",
                                      .seed = 7,
                                      .streams = 1,
                                      .offset = (UINT64_C(1) << 34) - 100000000,
                                      .count = (1 << 28) + 12345};
    CU_ASSERT_FATAL(case_plan(&current));
    check_current(fastest_isa(), 0);
}

int main(int argc, char **argv)
{
    CU_TestInfo tests[5] = {UNIT_TEST(small_requests)};
    size_t test_count = 1;
    for (int i = 1; i < argc && subject_count < MAX_SUBJECTS; i++) {
        rd_error error;
        if (strcmp(argv[i], "--rounds") == 0 && i + 1 < argc) {
            rounds = strtol(argv[++i], NULL, 10);
        } else if (strcmp(argv[i], "--large") == 0 && test_count < 4) {
            tests[test_count++] = (CU_TestInfo)UNIT_TEST(large_requests);
        } else if (strcmp(argv[i], "--huge") == 0 && test_count < 4) {
            tests[test_count++] = (CU_TestInfo)UNIT_TEST(a_request_of_over_one_gibibyte);
        } else if (strcmp(argv[i], "--edges") == 0 && test_count < 4) {
            tests[test_count++] = (CU_TestInfo)UNIT_TEST(requests_at_the_edges);
        } else if (subject_open(&subjects[subject_count++], argv[i], &error) != RANDD_OK) {
            if (error.status == RANDD_ERR_UNSUPPORTED)
                return unit_skip(error.message);
            fprintf(stderr, "%s: %s\n", argv[i], error.message);
            return 1;
        }
    }
    int status = unit_run("conformance", tests);
    printf("compared %" PRIu64 " bytes\n", bytes_compared);
    while (subject_count)
        subject_close(&subjects[--subject_count]);
    rd_plan_release(&current.plan);
    return status;
}
