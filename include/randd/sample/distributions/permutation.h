/* A shuffle in which any item can be followed alone, through rounds that each take one key.
 *
 * Up to 64 items the rounds are Fisher and Yates's swaps. Above that they are a Feistel network on
 * a grid of just over n places. It adds where most would xor, since those reach only even
 * permutations. An item that lands past n goes through again. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_PERMUTATION_H
#define RD_SAMPLE_DISTRIBUTIONS_PERMUTATION_H

#include <randd/sample/common/branch.h>
#include <randd/sample/distribution.h>

enum {
    RD_MAX_SWAPPED = 64,
    RD_MAX_ROUNDS = RD_MAX_SWAPPED
};

typedef struct {
    uint64_t n;
    uint32_t rounds;
    uint32_t column_bits, rows; /* of the grid; swaps have one row */
    uint32_t inverse;           /* 0, or all bits set */
} rd_permutation_constants;

typedef struct {
    uint32_t row, column;
} rd_grid_place;

/* For n from 1 to 2^63. */
RD_INLINE rd_permutation_constants rd_permutation_of(uint64_t n, bool inverse)
{
    rd_permutation_constants c = {n, (uint32_t)n - 1, 32, 1, 0 - (uint32_t)inverse};
    if (n <= RD_MAX_SWAPPED)
        return c;
    uint32_t bits = 1;
    for (uint32_t step = 32; step; step /= 2)
        bits += (n - 1) >> (bits + step - 1) ? step : 0;
    /* At most 2^31 rows, so that the sum of two fits a word. */
    c.column_bits = bits / 2 + (bits == 63);
    c.rows = (uint32_t)((n - 1) >> c.column_bits) + 1;
    /* Two items stay in step through a round about once in 2^narrow times. */
    const uint32_t narrow = (bits - 1) / 2;
    c.rounds = 10 + 2 * ((31 + narrow) / narrow);
    return c;
}

RD_INLINE rd_choice rd_permutation_setup(rd_permutation_constants *c, rd_inputs in)
{
    const uint64_t n = in.arguments[0].integer;
    if (n > 1ULL << 63)
        return rd_refuse("n", "it must be at most 2^63");
    if (in.dtype == RD_I32 && n > 1ULL << 31)
        return rd_refuse("n", "in i32, it must be at most 2^31");
    if (in.dtype == RD_U32 && n > 1ULL << 32)
        return rd_refuse("n", "in u32, it must be at most 2^32");
    *c = rd_permutation_of(n, in.arguments[1].integer != 0);
    rd_choice choice = rd_choose(0);
    choice.epoch = n;
    choice.surcharge = c->rounds;
    return choice;
}

/* Its branches are the keys, four to each. */
RD_INLINE rd_quad rd_permutation_draw(const rd_permutation_constants *c, rd_quad draw)
{
    draw.w[2] ^= (uint32_t)c->n;
    draw.w[3] ^= (uint32_t)(c->n >> 32);
    return draw;
}

RD_INLINE uint32_t rd_column_mask(const rd_permutation_constants *c)
{
    return RD_U32_MAX >> (32 - c->column_bits);
}

RD_INLINE rd_grid_place rd_grid_place_of(const rd_permutation_constants *c, uint64_t index)
{
    rd_grid_place place = {(uint32_t)(index >> c->column_bits),
                           (uint32_t)index & rd_column_mask(c)};
    return place;
}

RD_INLINE uint64_t rd_grid_index(const rd_permutation_constants *c, rd_grid_place place)
{
    return (uint64_t)place.row << c->column_bits | place.column;
}

/* The number of the round that comes after this many. */
RD_INLINE uint32_t rd_round_after(const rd_permutation_constants *c, uint32_t done)
{
    return c->inverse ? c->rounds - 1 - done : done;
}

typedef enum {
    RD_SWAP_ROUND,
    RD_COLUMN_ROUND,
    RD_ROW_ROUND
} rd_round_kind;

RD_INLINE rd_round_kind rd_kind_of_round(const rd_permutation_constants *c, uint32_t round)
{
    return c->rows == 1 ? RD_SWAP_ROUND : round % 2 ? RD_ROW_ROUND : RD_COLUMN_ROUND;
}

/* Every bit of x reaches the top bits. The constants are those of MurmurHash3's finaliser. */
RD_INLINE uint32_t rd_mix(uint32_t x)
{
    x = (x ^ x >> 16) * 0x85EBCA6BU;
    return (x ^ x >> 13) * 0xC2B2AE35U;
}

RD_INLINE rd_grid_place rd_permutation_round(const rd_permutation_constants *c, rd_round_kind kind,
                                             uint32_t round, uint32_t key, rd_grid_place at)
{
    if (kind == RD_SWAP_ROUND) {
        const uint32_t last = round + 1, other = (uint32_t)(rd_wide_product(key, last + 1) >> 32);
        at.column ^= ((at.column == last) | (at.column == other)) ? last ^ other : 0;
    } else if (kind == RD_COLUMN_ROUND) {
        const uint32_t shift = rd_mix(at.row ^ key) >> (32 - c->column_bits);
        at.column = (at.column + ((shift ^ c->inverse) - c->inverse)) & rd_column_mask(c);
    } else {
        const uint32_t shift = (uint32_t)(rd_wide_product(rd_mix(at.column ^ key), c->rows) >> 32);
        const uint32_t sum = at.row + (shift ^ c->inverse) + (c->inverse & (c->rows + 1));
        at.row = sum < sum - c->rows ? sum : sum - c->rows;
    }
    return at;
}

/* Where one item goes, for an index below n. It makes the keys as it needs them. */
RD_INLINE uint64_t rd_permute(const rd_permutation_constants *c, rd_quad draw, uint64_t index)
{
    const uint32_t branches = (c->rounds + 3) / 4;
    rd_grid_place at = rd_grid_place_of(c, index);
    draw = rd_permutation_draw(c, draw);
    do {
        for (uint32_t done = 0; done < branches; done++) {
            const uint32_t branch = c->inverse ? branches - 1 - done : done;
            const rd_quad keys = rd_branch(draw, branch);
            RD_UNROLL
            for (uint32_t i = 0; i < 4; i++) {
                const uint32_t round = 4 * branch + (i ^ (c->inverse & 3));
                if (round < c->rounds)
                    at = rd_permutation_round(c, rd_kind_of_round(c, round), round,
                                              c->inverse ? keys.w[3 - i] : keys.w[i], at);
            }
        }
    } while (rd_grid_index(c, at) >= c->n);
    return rd_grid_index(c, at);
}

RD_INLINE rd_reach rd_permutation_reach(const rd_argument *a)
{
    return rd_reach_of(0, a[0].real - 1);
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_permutation_distribution = {
    .name = "permutation",
    .summary =
        "A shuffle of 0 to n - 1: value i is where item i goes, or with inverse=1 which item "
        "comes to place i. Any value takes the same time.",
    .reach = "One of at most 2^128 orders. Up to n = 64 each swap is even to within a relative "
             "2^-26; above that the order is a Feistel network's.",
    .dtypes = {RD_I64, RD_I32, RD_U64, RD_U32, RD_NARROW_INTEGERS},
    .parameters = {{.name = "n",
                    .type = RD_INTEGER,
                    .required = true,
                    .bounds = {1, RD_POW2(63)},
                    .condition = "n - 1 must fit the dtype, and offset + count be at most n"},
                   {.name = "inverse", .type = RD_INTEGER, .bounds = {0, 1}}},
    .variants = {{.kind = RD_JOINT, .words = 4, .elements = 1}},
};
#endif

#endif
