/* Plays each script of the session's corpus again and again, failing each allocation in turn. The
 * rig checks that no wrong byte is sent; this file, that nothing leaks. */
#include "tests/support/session/rig.h"
#include "tests/support/unit.h"

#include <glob.h>
#include <stdio.h>

static struct {
    size_t made;
    size_t failing; /* counted from 1; 0: none */
    bool all_after; /* that one fail too */
    long live;
} heap;

static bool refuses(void)
{
    heap.made++;
    return heap.failing && (heap.all_after ? heap.made >= heap.failing : heap.made == heap.failing);
}

static void *counted(void *memory)
{
    heap.live += memory != NULL;
    return memory;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
void *__real_malloc(size_t bytes), *__wrap_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t bytes), *__wrap_realloc(void *memory, size_t bytes);
void *__real_aligned_alloc(size_t unit, size_t bytes);
void *__wrap_aligned_alloc(size_t unit, size_t bytes);
void __real_free(void *memory), __wrap_free(void *memory);

void *__wrap_malloc(size_t bytes)
{
    return refuses() ? NULL : counted(__real_malloc(bytes));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return refuses() ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_aligned_alloc(size_t unit, size_t bytes)
{
    return refuses() ? NULL : counted(__real_aligned_alloc(unit, bytes));
}

void *__wrap_realloc(void *memory, size_t bytes)
{
    if (!memory)
        return __wrap_malloc(bytes);
    return refuses() ? NULL : __real_realloc(memory, bytes);
}

void __wrap_free(void *memory)
{
    heap.live -= memory != NULL;
    __real_free(memory);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static uint8_t script[1 << 17];
static size_t script_bytes;

/* Returns the number of allocations, and adds the requests that were done. */
static size_t play(size_t failing, bool all_after, size_t *done)
{
    static rig_transcript transcript;
    heap.made = 0;
    heap.live = 0;
    heap.failing = failing;
    heap.all_after = all_after;
    rig_play(script, script_bytes, &transcript);
    heap.failing = 0;
    CU_ASSERT_EQUAL(heap.live, 0);
    size_t made = heap.made;
    *done += rig_check(&transcript);
    return made;
}

static void test_each_allocation_fails_in_turn(void)
{
    glob_t corpus;
    size_t failures = 0, done = 0, done_anyway = 0;
    CU_ASSERT_EQUAL_FATAL(glob("tests/fuzz/corpus/session/*", 0, NULL, &corpus), 0);
    for (size_t i = 0; i < corpus.gl_pathc; i++) {
        FILE *file = fopen(corpus.gl_pathv[i], "rbe");
        CU_ASSERT_PTR_NOT_NULL_FATAL(file);
        script_bytes = fread(script, 1, sizeof script, file);
        fclose(file);
        size_t allocations = play(0, false, &done);
        for (size_t failing = 1; failing <= allocations; failing++) {
            CU_ASSERT(play(failing, false, &done_anyway) >= failing);
            CU_ASSERT(play(failing, true, &done_anyway) >= failing);
        }
        failures += allocations;
    }
    printf("%zu allocations failed in %zu scripts of %zu requests\n", failures, corpus.gl_pathc,
           done);
    CU_ASSERT(done >= 10 && failures >= 100);
    globfree(&corpus);
}

int main(void)
{
    static const CU_TestInfo tests[] = {UNIT_TEST(test_each_allocation_fails_in_turn),
                                        CU_TEST_INFO_NULL};
    return unit_run("session allocations", tests);
}
