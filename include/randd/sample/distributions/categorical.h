/* An index chosen by weight, from Walker's alias table.
 *
 * The table has a power of two of columns, so the top bits of 64 pick one and the rest decide
 * between it and its alias. An entry holds the threshold in its top bits and the alias below. */
#include "core/distributions/common/count.h"

typedef struct {
    const uint64_t *table;
    uint64_t column_bits;
} categorical_constants;

RD_INLINE uint64_t categorical(const categorical_constants *c, const uint32_t *w)
{
    uint64_t n = rd_join_64(w);
    uint64_t mask = (1ULL << c->column_bits) - 1;
    uint64_t column = n >> (64 - c->column_bits);
    uint64_t entry = c->table[column];
    uint64_t stays = 0 - (uint64_t)((n << c->column_bits | mask) < entry);
    return (entry ^ ((entry ^ column) & stays)) & mask;
}

RD_DIRECT_WIDTHS(categorical, categorical_constants)

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR) \
    RD_WIDTHS(DIRECT, categorical, categorical_constants, 2)

#ifdef RD_DESCRIBE
#include <stdlib.h>

RD_DECLARE_SAMPLERS

#define WHOLE_MASS (1ULL << 63)

static uint64_t column_bits_for(size_t length)
{
    uint64_t bits = 1;
    while (1ULL << bits < length)
        bits++;
    return bits;
}

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    uint64_t bits = column_bits_for(plan->arguments[0].length);
    RD_USE_WIDTH(plan, categorical)->column_bits = bits;
    plan->table_bytes = sizeof(uint64_t) << bits;
    return RANDD_OK;
}

/* Of the weights over the largest, which cannot overflow; by Kahan's compensated summation. */
static double relative_total(const rd_argument *weights, double largest)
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

/* Shares out exactly WHOLE_MASS. */
static randd_status share_out(const rd_plan *plan, uint64_t *masses, rd_error *error)
{
    const rd_argument *weights = &plan->arguments[0];
    size_t heaviest = 0;
    for (size_t i = 1; i < weights->length; i++)
        heaviest = weights->array[i] > weights->array[heaviest] ? i : heaviest;
    double largest = weights->array[heaviest];
    if (largest == 0)
        return rd_refuse_parameter(plan, 0, "the weights must not all be 0", error);
    double scale = (double)WHOLE_MASS / relative_total(weights, largest);
    uint64_t given = 0;
    double carried = 0;
    for (size_t i = 0; i < weights->length; i++) {
        if (weights->array[i] == 0)
            continue;
        double exact = weights->array[i] / largest * scale;
        if (rd_too_rare(plan, rd_max(exact, 1) / (double)WHOLE_MASS))
            return rd_refuse_element(plan, 0, i, RD_RARE_RULE("its share of the sum"), error);
        masses[i] = (uint64_t)exact;
        carried += exact - (double)masses[i];
        if (carried >= 1) {
            masses[i]++;
            carried--;
        }
        given += masses[i];
    }
    masses[heaviest] += WHOLE_MASS - given;
    return RANDD_OK;
}

/* Tops up each light column from a heavy one, which may turn light and be topped up from the next.
 * The masses add up exactly, so there always is a next. */
static void fill_columns(const uint64_t *masses, uint64_t bits, uint64_t *table)
{
    const uint64_t columns = 1ULL << bits, full = WHOLE_MASS >> bits;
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

static randd_status build_table(rd_plan *plan, rd_error *error)
{
    uint64_t *masses = calloc(1, plan->table_bytes);
    if (!masses)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "no memory for the table of weights");
    randd_status status = share_out(plan, masses, error);
    if (status == RANDD_OK)
        fill_columns(masses, column_bits_for(plan->arguments[0].length), plan->table);
    free(masses);
    return status;
}

const rd_distribution rd_distribution_categorical = {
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
    .prepare = prepare,
    .build_table = build_table,
};
#endif
