/* An index chosen by weight, from Walker's alias table.
 *
 * The table has a power of two of columns, so the top bits of 64 pick one and the rest decide
 * between it and its alias. An entry holds the threshold in its top bits and the alias below.
 * A single value needs one column, which is found by the same steps with no memory. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_CATEGORICAL_H
#define RD_SAMPLE_DISTRIBUTIONS_CATEGORICAL_H

#include <randd/sample/common/count.h>

#define RD_WHOLE_MASS (1ULL << 63)

/* How exactly RD_WHOLE_MASS is shared out among the weights. */
typedef struct {
    const double *weights;
    size_t length, heaviest;
    double scale;           /* from a weight over the heaviest to its mass */
    uint64_t leftover;      /* which goes to the heaviest, and may be negative */
    const uint64_t *masses; /* NULL, or those of all the columns, made once */
} rd_shares;

/* Gives the masses in order. Each is rounded down, and the fraction carried to the next. */
typedef struct {
    size_t next;
    double carried;
} rd_mass_reader;

typedef struct {
    const uint64_t *table;
    uint64_t column_bits;
    rd_shares shares; /* for a single value */
} rd_categorical_constants;

RD_FUNCTION uint64_t rd_alias_column_bits(size_t length)
{
    uint64_t bits = 1;
    while (1ULL << bits < length)
        bits++;
    return bits;
}

/* Of the weights over the largest, which cannot overflow; by Kahan's compensated summation. */
RD_FUNCTION double rd_relative_total(const double *weights, size_t length, double largest)
{
    double total = 0, excess = 0;
    for (size_t i = 0; i < length; i++) {
        double term = rd_given(weights[i] / largest) - excess;
        double next = total + term;
        excess = (next - total) - term;
        total = next;
    }
    return total;
}

RD_INLINE double rd_exact_mass(const rd_shares *shares, size_t i)
{
    return rd_mul(shares->weights[i] / shares->weights[shares->heaviest], shares->scale);
}

RD_INLINE uint64_t rd_next_mass(const rd_shares *shares, rd_mass_reader *reader)
{
    size_t i = reader->next++;
    if (shares->masses)
        return shares->masses[i];
    if (i >= shares->length || shares->weights[i] == 0)
        return 0;
    double exact = rd_exact_mass(shares, i);
    uint64_t mass = (uint64_t)exact;
    reader->carried += exact - (double)mass;
    if (reader->carried >= 1) {
        mass++;
        reader->carried--;
    }
    return i == shares->heaviest ? mass + shares->leftover : mass;
}

/* masses is NULL, or zeroed room for them. */
RD_FUNCTION rd_choice rd_share_out(rd_inputs in, uint64_t *masses, rd_shares *shares)
{
    const double *weights = shares->weights = in.arguments[0].array;
    size_t length = shares->length = in.arguments[0].length, heaviest = 0;
    for (size_t i = 1; i < length; i++)
        heaviest = weights[i] > weights[heaviest] ? i : heaviest;
    if (weights[heaviest] == 0)
        return rd_refuse("weights", "the weights must not all be 0");
    shares->heaviest = heaviest;
    shares->scale = (double)RD_WHOLE_MASS / rd_relative_total(weights, length, weights[heaviest]);
    shares->leftover = 0;
    shares->masses = NULL;
    uint64_t given = 0;
    rd_mass_reader reader = {0, 0};
    for (size_t i = 0; i < length; i++) {
        if (weights[i] > 0 &&
            rd_too_rare(in, rd_mul(rd_max(rd_exact_mass(shares, i), 1), RD_POW2(-63))))
            return rd_refuse_element("weights", i, RD_RARE_RULE("its share of the sum"));
        uint64_t mass = rd_next_mass(shares, &reader);
        given += mass;
        if (masses)
            masses[i] = mass;
    }
    shares->leftover = RD_WHOLE_MASS - given;
    if (masses)
        masses[heaviest] += shares->leftover;
    shares->masses = masses;
    return rd_choose(0);
}

/* Reads on to the next heavy column. The masses add up exactly, so there always is one. */
RD_INLINE uint64_t rd_next_heavy(const rd_shares *shares, rd_mass_reader *reader, uint64_t full)
{
    uint64_t mass = 0;
    while (mass < full)
        mass = rd_next_mass(shares, reader);
    return mass;
}

/* Writes the entries of count columns from first. Each light column is topped up from a heavy one,
 * which may turn light and be topped up from the next. */
RD_FUNCTION void rd_alias_fill(const rd_shares *shares, uint64_t bits, uint64_t first,
                               uint64_t count, uint64_t *entries)
{
    const uint64_t columns = 1ULL << bits, full = RD_WHOLE_MASS >> bits;
    for (uint64_t i = 0; i < count; i++)
        entries[i] = first + i;
    rd_mass_reader lights = {0, 0}, heavies = {0, 0};
    uint64_t left = rd_next_heavy(shares, &heavies, full);
    for (uint64_t light = 0; light < columns; light++) {
        uint64_t column = light, mass = rd_next_mass(shares, &lights);
        while (mass < full) {
            uint64_t heavy = heavies.next - 1;
            if (column - first < count)
                entries[column - first] = mass << (bits + 1) | heavy;
            left -= full - mass;
            column = heavy;
            mass = left;
            if (left < full)
                left = rd_next_heavy(shares, &heavies, full);
        }
    }
}

RD_INLINE rd_choice rd_categorical_setup(rd_categorical_constants *c, rd_inputs in)
{
    c->column_bits = rd_alias_column_bits(in.arguments[0].length);
    if (in.single)
        return rd_share_out(in, NULL, &c->shares);
    rd_choice choice = rd_choose(0);
    choice.table_bytes = choice.scratch_bytes = sizeof(uint64_t) << c->column_bits;
    return choice;
}

RD_FUNCTION rd_choice rd_categorical_tabulate(rd_inputs in, void *table, void *scratch)
{
    rd_shares shares = RD_ZEROED;
    rd_choice choice = rd_share_out(in, (uint64_t *)scratch, &shares);
    uint64_t bits = rd_alias_column_bits(shares.length);
    if (choice.verdict == RD_ACCEPTED)
        rd_alias_fill(&shares, bits, 0, 1ULL << bits, (uint64_t *)table);
    return choice;
}

RD_INLINE rd_result rd_categorical_attempt(const rd_categorical_constants *c, rd_attempt a)
{
    uint64_t n = rd_join_64(a.w);
    uint64_t mask = (1ULL << c->column_bits) - 1;
    uint64_t column = n >> (64 - c->column_bits);
    uint64_t entry;
    if (a.single)
        rd_alias_fill(&c->shares, c->column_bits, column, 1, &entry);
    else
        entry = c->table[column];
    uint64_t stays = 0 - (uint64_t)((n << c->column_bits | mask) < entry);
    return rd_integer((entry ^ ((entry ^ column) & stays)) & mask);
}

RD_INLINE rd_reach rd_categorical_reach(const rd_argument *a)
{
    return rd_reach_of(0, (double)(a[0].length - 1));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_categorical_distribution = {
    .name = "categorical",
    .summary =
        "An index into weights, counted from 0, with probability in proportion to its weight.",
    .reach = "Each probability is within 2^-63 plus a relative 2^-30; with mrg32k3a, within 2^-32. "
             "A zero weight is never drawn.",
    .dtypes = {RD_I64, RD_I32, RD_NARROW_INTEGERS, RD_BOOL},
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

#endif
