/* An index chosen by weight, from Walker's alias table.
 *
 * The table has a power of two of columns, so the top bits of 64 pick one and the rest decide
 * between it and its alias. An entry holds the threshold in its top bits and the alias below. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_CATEGORICAL_H
#define RD_SAMPLE_DISTRIBUTIONS_CATEGORICAL_H

#include <randd/sample/common/count.h>

#define RD_WHOLE_MASS (1ULL << 63)

typedef struct {
    const uint64_t *table;
    uint64_t column_bits;
} rd_categorical_constants;

RD_FUNCTION uint64_t rd_alias_column_bits(size_t length)
{
    uint64_t bits = 1;
    while (1ULL << bits < length)
        bits++;
    return bits;
}

RD_FUNCTION rd_choice rd_categorical_setup(rd_categorical_constants *c, rd_inputs in)
{
    c->column_bits = rd_alias_column_bits(in.arguments[0].length);
    rd_choice choice = rd_choose(0);
    choice.table_bytes = choice.scratch_bytes = sizeof(uint64_t) << c->column_bits;
    return choice;
}

/* Of the weights over the largest, which cannot overflow; by Kahan's compensated summation. */
RD_FUNCTION double rd_relative_total(const rd_argument *weights, double largest)
{
    double total = 0, excess = 0;
    for (size_t i = 0; i < weights->length; i++) {
        double term = weights->array[i] / largest - excess;
        double next = total + term;
        excess = (next - total) - term;
        total = next;
    }
    return total;
}

/* Shares out exactly RD_WHOLE_MASS. */
RD_FUNCTION rd_choice rd_share_out(rd_inputs in, uint64_t *masses)
{
    const rd_argument *weights = &in.arguments[0];
    size_t heaviest = 0;
    for (size_t i = 1; i < weights->length; i++)
        heaviest = weights->array[i] > weights->array[heaviest] ? i : heaviest;
    double largest = weights->array[heaviest];
    if (largest == 0)
        return rd_refuse("weights", "the weights must not all be 0");
    double scale = (double)RD_WHOLE_MASS / rd_relative_total(weights, largest);
    uint64_t given = 0;
    double carried = 0;
    for (size_t i = 0; i < weights->length; i++) {
        if (weights->array[i] == 0)
            continue;
        double exact = weights->array[i] / largest * scale;
        if (rd_too_rare(in, rd_max(exact, 1) / (double)RD_WHOLE_MASS))
            return rd_refuse_element("weights", i, RD_RARE_RULE("its share of the sum"));
        masses[i] = (uint64_t)exact;
        carried += exact - (double)masses[i];
        if (carried >= 1) {
            masses[i]++;
            carried--;
        }
        given += masses[i];
    }
    masses[heaviest] += RD_WHOLE_MASS - given;
    return rd_choose(0);
}

/* Tops up each light column from a heavy one, which may turn light and be topped up from the next.
 * The masses add up exactly, so there always is a next. */
RD_FUNCTION void rd_alias_fill(const uint64_t *masses, uint64_t bits, uint64_t *table)
{
    const uint64_t columns = 1ULL << bits, full = RD_WHOLE_MASS >> bits;
    for (uint64_t i = 0; i < columns; i++)
        table[i] = i;
    uint64_t heavy = 0;
    while (masses[heavy] < full)
        heavy++;
    uint64_t left = masses[heavy];
    for (uint64_t light = 0; light < columns; light++) {
        uint64_t column = light, mass = masses[light];
        while (mass < full) {
            table[column] = mass << (bits + 1) | heavy;
            left -= full - mass;
            column = heavy;
            mass = left;
            if (left < full) {
                do
                    heavy++;
                while (masses[heavy] < full);
                left = masses[heavy];
            }
        }
    }
}

RD_FUNCTION rd_choice rd_categorical_tabulate(rd_inputs in, void *table, void *scratch)
{
    uint64_t *masses = (uint64_t *)scratch;
    rd_choice choice = rd_share_out(in, masses);
    if (choice.verdict == RD_ACCEPTED)
        rd_alias_fill(masses, rd_alias_column_bits(in.arguments[0].length), (uint64_t *)table);
    return choice;
}

RD_INLINE rd_result rd_categorical_attempt(const rd_categorical_constants *c, rd_attempt a)
{
    uint64_t n = rd_join_64(a.w);
    uint64_t mask = (1ULL << c->column_bits) - 1;
    uint64_t column = n >> (64 - c->column_bits);
    uint64_t entry = c->table[column];
    uint64_t stays = 0 - (uint64_t)((n << c->column_bits | mask) < entry);
    return rd_integer((entry ^ ((entry ^ column) & stays)) & mask);
}

RD_CONSTEXPR const rd_distribution rd_categorical_distribution = {
    .name = "categorical",
    .summary =
        "An index into weights, counted from 0, with probability in proportion to its weight.",
    .reach = "Each probability is within 2^-63 plus a relative 2^-30; with mrg32k3a, within 2^-32. "
             "A zero weight is never drawn.",
    .dtypes = {RD_I64, RD_I32},
    .parameters = {{.name = "weights",
                    .type = RD_ARRAY,
                    .required = true,
                    .bounds = {0, 1e308},
                    .max_length = 1 << 20,
                    .condition =
                        "not all 0; with mrg32k3a, each 0 or at least 2^-32 of their sum"}},
    .variants = {{.words = 2, .elements = 1}},
    .tabulate = rd_categorical_tabulate,
};

#endif
