/* test-conformance [--form parameters|ids|boxes|dtypes] [--rounds N] [--large] [--huge] [--edges]
 * [--joint-edges] SUBJECT...
 *
 * Every sampler of the catalogue, with every engine, at seeded random addresses, whole and cut at
 * random: each subject (subject.h) must give the reference's bytes. --large adds a request of many
 * blocks for every sampler, --huge one of over 1 GiB, --edges those of edges.h, and --joint-edges
 * those of joint_edges.h.
 *
 * With --form, every request has a parameter for each value, stream ids, a box or a narrow dtype,
 * and some have several of those. */
#include "tests/core/conformance/edges.h"
#include "tests/core/conformance/joint_edges.h"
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
    LARGE_BYTES = 12 << 20,
    LARGE_ELEMENTS = 1200000 /* their parameters take several uploads */
};

static subject subjects[MAX_SUBJECTS];
static size_t subject_count;
static long rounds = 4;
static form tested_form = FORM_PLAIN;
static test_case current;
static uint64_t bytes_compared;

static bool is_poison(const unsigned char *bytes)
{
    return bytes[0] == POISON && memcmp(bytes, bytes + 1, GUARD_BYTES - 1) == 0;
}

static bool is_plain(const test_case *asked)
{
    return !asked->request.axes && !rd_plan_has_arrays(&asked->plan);
}

/* Half the pieces of a request in a new form come from a plan for that part alone. */
static bool fill_piece(subject *tested, rd_range range, unsigned char *out, rd_error *error)
{
    static test_case part;
    bool as_part = !is_plain(&current) && !tested->client && random_below(2);
    if (as_part && !form_plan_part(&part, &current, range)) {
        rd_error_set(error, RANDD_ERR_INVALID, "a part was refused");
        return false;
    }
    rd_error_set(error, RANDD_ERR_MISMATCH, "wrote past the end");
    return tested->fill(tested, as_part ? &part : &current, range.first, range.count, out, error) ==
               RANDD_OK &&
           is_poison(out + range.count * current.plan.value_bytes);
}

static bool gives(subject *tested, const unsigned char *expected, unsigned char *memory, int cuts)
{
    const rd_plan *plan = &current.plan;
    size_t bytes = plan->total * plan->value_bytes;
    size_t unit = random_below(8) ? rd_dtype_bytes(plan->dtype) : 1;
    unsigned char *got = memory + GUARD_BYTES + unit * random_below(GUARD_BYTES / unit);
    memset(got - GUARD_BYTES, POISON, GUARD_BYTES + bytes + GUARD_BYTES);
    for (uint64_t first = 0; first < plan->total; cuts--) {
        uint64_t left = plan->total - first;
        uint64_t count = cuts ? 1 + random_below(random_below(2) || left < 9 ? left : 9) : left;
        rd_error error;
        if (!fill_piece(tested, (rd_range){first, count}, got + first * plan->value_bytes,
                        &error)) {
            printf("\n%s: %" PRIu64 " from %" PRIu64 ": %s: ", tested->name, count, first,
                   error.message);
            case_print(&current, first);
            return false;
        }
        first += count;
    }
    bytes_compared += bytes;
    if (memcmp(got, expected, bytes) == 0 && is_poison(got - GUARD_BYTES))
        return true;
    size_t byte = 0;
    while (byte < bytes && got[byte] == expected[byte])
        byte++;
    if (byte == bytes)
        printf("\n%s: wrote before the start: ", tested->name);
    else
        printf("\n%s: position %zu of %" PRIu64 " differs, with sampler %u: ", tested->name,
               byte / plan->value_bytes, plan->total, sampler_of(plan));
    case_print(&current, byte < bytes ? byte / plan->value_bytes : 0);
    return false;
}

static void check_current(rd_isa reference_isa, int cuts)
{
    size_t bytes = current.plan.total * current.plan.value_bytes;
    unsigned char *expected = malloc(bytes), *got = malloc(bytes + (size_t)3 * GUARD_BYTES);
    if (!expected || !got)
        abort();
    if (!reference_values(&current, reference_isa, expected)) {
        printf("\na value does not fit its dtype: ");
        case_print(&current, 0);
        CU_FAIL("parameters that overflow were accepted");
    }
    for (subject *tested = subjects; tested < subjects + subject_count; tested++) {
        bool can_cut = cuts && (!tested->client || is_plain(&current));
        CU_ASSERT(gives(tested, expected, got, 0) &&
                  (!can_cut || gives(tested, expected, got, cuts)));
    }
    free(expected);
    free(got);
}

/* Small requests hold every instruction set to the portable one, so the fastest may stand in. */
static rd_isa fastest_isa(void)
{
    rd_isa isa = RD_ISA_COUNT - 1;
    while (!rd_isa_available(isa))
        isa--;
    return isa;
}

static bool serves(size_t entry, rd_engine_id engine)
{
    return rd_engines[engine].portable &&
           rd_distribution_serves(rd_catalogue_entry(entry), &rd_engines[engine]);
}

/* ---- Cases ---- */

/* A request's form is the one under test. Now and then it has others too. */
static bool takes(form asked)
{
    return asked == tested_form || (tested_form != FORM_PLAIN && random_below(4) == 0);
}

static void add_layouts(bool keep_alignment)
{
    if (takes(FORM_BOXES))
        form_add_box(&current, keep_alignment);
    if (takes(FORM_IDS))
        form_add_ids(&current);
}

static void add_forms(bool keep_alignment)
{
    add_layouts(keep_alignment);
    unsigned numeric = form_numeric_parameters(current.plan.distribution);
    if (numeric && takes(FORM_PARAMETERS))
        CU_ASSERT_FATAL(form_add_elements(&current, numeric, 0));
}

static bool find(size_t entry, uint32_t sampler, rd_engine_id engine)
{
    if (case_find_parameters(&current, entry, sampler, engine, RD_DTYPE_NONE))
        return true;
    /* mrg32k3a refuses the parameters of some samplers, whose events are too rare for it. */
    if (engine != RD_MRG32K3A) {
        printf("\nfound no parameters for sampler %u of %s\n", sampler,
               rd_catalogue_entry(entry)->name);
        CU_FAIL("a sampler is not covered");
    }
    return false;
}

/* Each sampler that can serve each narrow dtype. Every dtype must have one. */
static void for_each_narrow_sampler(size_t entry, rd_engine_id engine, void (*check)(void))
{
    const rd_distribution *distribution = rd_catalogue_entry(entry);
    for (const rd_dtype *dtype = distribution->dtypes; *dtype; dtype++) {
        bool found = !rd_dtype_is_narrow(*dtype);
        for (uint32_t variant = 0; rd_dtype_is_narrow(*dtype) && variant < RD_MAX_VARIANTS;
             variant++)
            if (rd_sampler_dtype(distribution, variant, 0) &&
                case_find_parameters(&current, entry,
                                     samplers_before(distribution, variant + 1) - 1, engine,
                                     *dtype)) {
                found = true;
                check();
            }
        if (!found)
            printf("\nfound no parameters for %s in %s\n", distribution->name,
                   rd_dtype_name(*dtype));
        CU_ASSERT(found);
    }
}

static void for_each_sampler(rd_engine_id engine, void (*check)(void))
{
    for (size_t entry = 0; entry < rd_catalogue_size(); entry++) {
        const rd_distribution *distribution = rd_catalogue_entry(entry);
        if (!serves(entry, engine))
            continue;
        if (tested_form == FORM_DTYPES)
            for_each_narrow_sampler(entry, engine, check);
        else if (tested_form != FORM_PARAMETERS || form_numeric_parameters(distribution))
            for (uint32_t sampler = 0; sampler < sampler_count(distribution); sampler++)
                if (find(entry, sampler, engine))
                    check();
    }
}

static void check_small(void)
{
    case_move(&current, (size_t)64 << random_below(tested_form == FORM_PLAIN ? 12 : 10));
    add_forms(false);
    check_current(RD_ISA_PORTABLE, 5);
}

/* Some types hold no number that suits the other parameters, so those are chosen again. */
static void check_elements(size_t entry, unsigned parameters, randd_param_type type)
{
    const rd_distribution *distribution = rd_catalogue_entry(entry);
    for (int attempt = 0; attempt < 100; attempt++) {
        uint32_t sampler = (uint32_t)random_below(sampler_count(distribution));
        if (!find(entry, sampler, (rd_engine_id)random_below(RD_MRG32K3A + 1)))
            continue;
        case_move(&current, (size_t)64 << random_below(8));
        add_layouts(false);
        if (form_add_elements(&current, parameters, type)) {
            check_current(RD_ISA_PORTABLE, 2);
            return;
        }
    }
    printf("\nfound no elements of type %d for %s\n", type, distribution->name);
    CU_FAIL("a type of element is not covered");
}

/* Each parameter alone with each type of element, and each mix of parameters. */
static void check_types_of_elements(size_t entry)
{
    unsigned numeric = form_numeric_parameters(rd_catalogue_entry(entry));
    for (unsigned some = numeric; some; some = (some - 1) & numeric)
        if (some & (some - 1))
            check_elements(entry, some, some == numeric ? RANDD_PARAM_ARRAY_I64 : 0);
        else
            for (randd_param_type type = RANDD_PARAM_ARRAY; type <= RANDD_PARAM_ARRAY_U64; type++)
                check_elements(entry, some, type);
}

static void small_requests(void)
{
    for (long round = 0; round < rounds; round++) {
        for (rd_engine_id engine = 0; engine < RD_ENGINE_COUNT; engine++)
            for_each_sampler(engine, check_small);
        for (size_t entry = 0; tested_form == FORM_PARAMETERS && entry < rd_catalogue_size();
             entry++)
            if (serves(entry, RD_PHILOX))
                check_types_of_elements(entry);
    }
}

/* Whole blocks of Philox in one long row or several, for which the GPU has kernels of their own. */
static void align_rows(void)
{
    randd_request *request = &current.request;
    bool is_one = tested_form != FORM_IDS && tested_form != FORM_BOXES && random_below(2);
    uint64_t quads = (is_one ? 1 << 19 : 1 << 14) + random_below(1000);
    request->streams = is_one ? 1 : 33;
    request->count = quads * rd_plan_values_per_quad(&current.plan);
    request->stream /= 2;
    request->offset = request->offset / 64 * 4;
    request->origin = request->origin / 16 * 4;
    CU_ASSERT_FATAL(case_plan(&current));
}

static void check_aligned(void)
{
    const rd_variant_kind kind = rd_plan_variant(&current.plan)->kind;
    if (kind == RD_VECTOR || kind == RD_JOINT)
        return;
    case_move(&current, 64);
    align_rows();
    add_forms(true);
    check_current(fastest_isa(), 0);
}

static void check_large(void)
{
    rd_engine_id engine = random_below(2) ? RD_PHILOX : (rd_engine_id)(1 + random_below(2));
    if (!current.plan.engine->quasi)
        current.request.engine = rd_engines[engine].name;
    if (!case_plan(&current))
        return;
    size_t element_bytes = rd_dtype_bytes(current.plan.dtype);
    case_move(&current, tested_form == FORM_PLAIN ? LARGE_BYTES : LARGE_ELEMENTS * element_bytes);
    add_forms(false);
    check_current(fastest_isa(), 1);
}

static void large_requests(void)
{
    for_each_sampler(RD_PHILOX, check_large);
    for_each_sampler(RD_SOBOL, check_large);
    if (tested_form != FORM_PLAIN)
        for_each_sampler(RD_PHILOX, check_aligned);
}

static void requests_at_the_edges(void)
{
    for (size_t n = 0; n < edge_count(); n++) {
        CU_ASSERT_FATAL(edge_case(&current, n, tested_form));
        if (tested_form == FORM_PARAMETERS && current.plan.distribution->is_vector)
            continue;
        add_forms(random_below(2));
        check_current(fastest_isa(), 0);
    }
}

static void joint_values_and_points_at_the_edges(void)
{
    for (size_t n = 0; tested_form != FORM_PARAMETERS && n < joint_edge_count(); n++) {
        if (!joint_edge_case(&current, n, tested_form == FORM_DTYPES)) {
            printf("\nrefused: ");
            case_print(&current, 0);
            CU_FAIL_FATAL("an edge is not covered");
        }
        add_layouts(false);
        check_current(fastest_isa(), (int)random_below(2));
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

static bool choose_form(const char *name)
{
    static const char *const names[] = {[FORM_PARAMETERS] = "parameters",
                                        [FORM_IDS] = "ids",
                                        [FORM_BOXES] = "boxes",
                                        [FORM_DTYPES] = "dtypes"};
    for (tested_form = 0; tested_form < FORM_PLAIN; tested_form++)
        if (strcmp(name, names[tested_form]) == 0)
            return true;
    return false;
}

int main(int argc, char **argv)
{
    CU_TestInfo tests[6] = {UNIT_TEST(small_requests)};
    size_t test_count = 1;
    for (int i = 1; i < argc && subject_count < MAX_SUBJECTS; i++) {
        rd_error error;
        if (strcmp(argv[i], "--rounds") == 0 && i + 1 < argc) {
            rounds = strtol(argv[++i], NULL, 10);
        } else if (strcmp(argv[i], "--form") == 0 && i + 1 < argc && choose_form(argv[i + 1])) {
            i++;
        } else if (strcmp(argv[i], "--large") == 0 && test_count < 5) {
            tests[test_count++] = (CU_TestInfo)UNIT_TEST(large_requests);
        } else if (strcmp(argv[i], "--huge") == 0 && test_count < 5) {
            tests[test_count++] = (CU_TestInfo)UNIT_TEST(a_request_of_over_one_gibibyte);
        } else if (strcmp(argv[i], "--edges") == 0 && test_count < 5) {
            tests[test_count++] = (CU_TestInfo)UNIT_TEST(requests_at_the_edges);
        } else if (strcmp(argv[i], "--joint-edges") == 0 && test_count < 5) {
            tests[test_count++] = (CU_TestInfo)UNIT_TEST(joint_values_and_points_at_the_edges);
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
