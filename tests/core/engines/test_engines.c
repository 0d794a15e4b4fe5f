#include "core/engines/mrg32k3a.h"
#include "core/engines/xorwow.h"
#include "tests/support/unit.h"

#include <randd/sample/philox.h>

#include <string.h>

/* From Random123's known-answer file. */
static void philox_gives_the_published_blocks(void)
{
    static const struct {
        rd_quad counter;
        uint32_t key[2];
        rd_quad block;
    } answers[] = {
        {{{0, 0, 0, 0}}, {0, 0}, {{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}}},
        {{{~0U, ~0U, ~0U, ~0U}}, {~0U, ~0U}, {{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}}},
        {{{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}},
         {0xa4093822, 0x299f31d0},
         {{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}},
    };
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++) {
        rd_quad block = rd_philox(answers[i].counter, answers[i].key[0], answers[i].key[1]);
        CU_ASSERT(memcmp(&block, &answers[i].block, sizeof block) == 0);
    }
}

static void jumps_equal_steps(void)
{
    const uint64_t start = (UINT64_C(1) << 63) - 700;
    rd_xorwow xorwow, jumped_xorwow;
    rd_mrg mrg, jumped_mrg;
    rd_xorwow_engine.seek(&xorwow, 5, 77, start);
    rd_mrg_engine.seek(&mrg, 5, 77, start);
    for (uint64_t word = start; word < start + 1500; word++) {
        rd_xorwow_engine.seek(&jumped_xorwow, 5, 77, word);
        rd_mrg_engine.seek(&jumped_mrg, 5, 77, word);
        CU_ASSERT_EQUAL(rd_xorwow_next(&xorwow), rd_xorwow_next(&jumped_xorwow));
        CU_ASSERT_EQUAL(rd_mrg_next(&mrg), rd_mrg_next(&jumped_mrg));
    }
}

static void the_largest_mrg_output_saturates(void)
{
    /* Both components next give 0, and equal components make the largest output. */
    rd_mrg state = {{0, 0, 1}, {0, 1, 0}};
    CU_ASSERT_EQUAL(rd_mrg_next(&state), UINT32_MAX);
}

static void dead_mrg_seeds_are_known(void)
{
    const uint64_t mask = 0xAAAAAAAA55555555U, moduli[] = {RD_MRG_M1, RD_MRG_M2};
    for (int component = 0; component < 2; component++)
        for (uint64_t halves = 0; halves < 4; halves++) {
            uint64_t m = moduli[component];
            CU_ASSERT(rd_mrg_seed_is_dead(((halves >> 1) * m << 32 | (halves & 1) * m) ^ mask));
        }
    CU_ASSERT_FALSE(rd_mrg_seed_is_dead((RD_MRG_M1 << 32 | RD_MRG_M2) ^ mask));
    CU_ASSERT_FALSE(rd_mrg_seed_is_dead(mask ^ 1));
    CU_ASSERT_FALSE(rd_mrg_seed_is_dead(0));
}

int main(void)
{
    return unit_run("engines",
                    (CU_TestInfo[]){UNIT_TEST(philox_gives_the_published_blocks),
                                    UNIT_TEST(jumps_equal_steps),
                                    UNIT_TEST(the_largest_mrg_output_saturates),
                                    UNIT_TEST(dead_mrg_seeds_are_known), CU_TEST_INFO_NULL});
}
