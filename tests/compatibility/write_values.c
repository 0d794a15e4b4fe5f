/* Writes the values of requests with nothing but core/, so that any compiler's build can be
 * checked.
 *
 *   write-values [nearest|upward|downward|toward-zero] < REQUESTS
 *
 * The answer to each is a line, "BYTES SAMPLER SAMPLERS", and then that many bytes; or the line
 * "refused". With a rounding mode, core/ is called in that mode and with subnormal numbers flushed
 * to zero. */
#include "core/cpu/generate.h"
#include "tests/compatibility/request_line.h"
#include "tests/support/samplers.h"

#include <fenv.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CALLERS_MODE_UNCHANGED = -1
};

static _Noreturn void fail(const char *message)
{
    fprintf(stderr, "write-values: %s\n", message);
    exit(1);
}

static int rounding_named(const char *name)
{
    static const char *const names[] = {"nearest", "upward", "downward", "toward-zero"};
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (strcmp(name, names[i]) == 0)
            return modes[i];
    fail("no such rounding mode");
}

static void enter_odd_mode(int rounding)
{
#ifdef __x86_64__
    const unsigned flush_results = 0x8000, flush_operands = 0x40;
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | flush_results | flush_operands);
#elif defined __aarch64__
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(control | 1U << 24));
#endif
    fesetround(rounding);
}

/* Arithmetic shows the mode that is really in force; on x86, fegetround reads only the x87's. */
static bool is_in_odd_mode(int rounding)
{
    volatile double least = DBL_MIN, small = DBL_EPSILON * 0.75;
    volatile double half = least / 2, above = 1 + small, below = -1 - small;
    return half == 0 && (above > 1) == (rounding == FE_TONEAREST || rounding == FE_UPWARD) &&
           (below < -1) == (rounding == FE_TONEAREST || rounding == FE_DOWNWARD);
}

static void answer(const randd_request *request, rd_isa isa)
{
    rd_plan plan;
    rd_error error;
    if (rd_plan_init(&plan, request, &error) != RANDD_OK ||
        rd_plan_build_table(&plan, &error) != RANDD_OK ||
        rd_check_arrays(&plan, isa, &error) != RANDD_OK) {
        puts("refused");
        rd_plan_release(&plan);
        return;
    }
    size_t bytes = plan.total * plan.value_bytes;
    void *values = malloc(bytes);
    if (!values)
        fail("out of memory");
    if (rd_generate(&plan, isa, 0, plan.total, values, &error) != RANDD_OK)
        fail(error.message);
    printf("%zu %u %u\n", bytes, sampler_of(&plan), sampler_count(plan.distribution));
    fwrite(values, 1, bytes, stdout);
    free(values);
    rd_plan_release(&plan);
}

int main(int argc, char **argv)
{
    int rounding = argc > 1 ? rounding_named(argv[1]) : CALLERS_MODE_UNCHANGED;
    rd_isa isa;
    rd_error error;
    if (rd_isa_choose(&isa, &error) != RANDD_OK)
        fail(error.message);
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        line[strcspn(line, "\n")] = '\0';
        randd_request request = parse_request(line);
        if (rounding != CALLERS_MODE_UNCHANGED)
            enter_odd_mode(rounding);
        answer(&request, isa);
        if (rounding != CALLERS_MODE_UNCHANGED && !is_in_odd_mode(rounding))
            fail("the caller's floating-point mode was not restored");
        fesetenv(FE_DFL_ENV);
    }
    free(line);
    return fflush(stdout) != 0;
}
