/* Indices by weight, without replacement: each is found down a tree of sums, and then taken out.
 *
 * The tree is shared and never changes. A pick instead keeps a record of its own path, as that is
 * once the pick is out, and a node's owner is the latest pick under it. Sums are made again from
 * their children and never by subtraction, so a heavy pick leaves the light weights exact. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_WEIGHTED_SAMPLE_H
#define RD_SAMPLE_DISTRIBUTIONS_WEIGHTED_SAMPLE_H

#include <randd/sample/common/branch.h>
#include <randd/sample/distribution.h>

typedef struct {
    const double *tree; /* the root is node 1, and the children of node i are 2 i and 2 i + 1 */
    uint32_t levels;    /* below the root */
    uint32_t picks;
} rd_weighted_sample_constants;

/* The records of several samples, whose lanes vary fastest. Picks are counted from 1, and record 0
 * stands for no owner: it must be zeroed. */
typedef struct {
    double *sums;     /* of the path's node on each level */
    uint32_t *owners; /* of that node and its sibling, in 16 bits each, the left one lowest */
    uint32_t lanes;
} rd_pick_records;

/* A pick on its way down. */
typedef struct {
    double target;
    uint32_t node, owner;
} rd_descent;

RD_INLINE size_t rd_pick_record_count(const rd_weighted_sample_constants *c)
{
    return (size_t)(c->picks + 1) * c->levels;
}

RD_FUNCTION uint32_t rd_tree_levels(size_t leaves)
{
    uint32_t levels = 1;
    while ((size_t)1 << levels < leaves)
        levels++;
    return levels;
}

RD_FUNCTION rd_choice rd_weighted_sample_setup(rd_weighted_sample_constants *c, rd_inputs in)
{
    rd_choice choice = rd_choose(0);
    c->levels = rd_tree_levels(in.arguments[0].length);
    choice.dims = c->picks = (uint32_t)in.arguments[1].integer;
    choice.table_bytes = 2 * sizeof(double) << c->levels;
    /* Long records miss the cache, and few of them fit a GPU's scratch memory. */
    choice.surcharge = 16 * rd_pick_record_count(c) * (1 + rd_pick_record_count(c) / 8192);
    return choice;
}

RD_FUNCTION rd_choice rd_weighted_sample_tabulate(rd_inputs in, void *table, void *scratch)
{
    (void)scratch;
    const double *weights = in.arguments[0].array;
    const size_t length = in.arguments[0].length, leaves = (size_t)1 << rd_tree_levels(length);
    double *tree = (double *)table, largest = 0;
    size_t positive = 0;
    for (size_t i = 0; i < length; i++) {
        largest = rd_max(weights[i], largest);
        positive += weights[i] > 0;
    }
    if (positive < in.arguments[1].integer)
        return rd_refuse("k", "it must be at most the number of weights that are above 0");
    /* Exact scaling: no sum overflows, and no weight times a uniform is subnormal. */
    int exponent;
    (void)frexp(largest, &exponent);
    for (size_t i = 0; i < length; i++) {
        tree[leaves + i] = rd_given(ldexp(weights[i], 1000 - exponent));
        if (weights[i] > 0 && weights[i] < rd_mul(rd_mul(largest, 1e-250), 1e-250))
            return rd_refuse_element("weights", i,
                                     "it must be 0 or at least 1e-500 of the largest");
    }
    for (size_t node = leaves - 1; node > 0; node--)
        tree[node] = tree[2 * node] + tree[2 * node + 1];
    return rd_choose(0);
}

/* Signed, as a vector load's indices are. */
RD_INLINE int32_t rd_record_index(const rd_weighted_sample_constants *c, rd_pick_records records,
                                  uint32_t pick, uint32_t level, int32_t lane)
{
    return (int32_t)((pick * c->levels + level) * records.lanes) + lane;
}

/* total is what the earlier picks left. */
RD_INLINE rd_descent rd_descent_start(uint32_t pick, double total, double uniform)
{
    rd_descent at = {rd_mul(uniform, total), 1, pick - 1};
    return at;
}

/* By a mask, since a branch here could not be predicted. */
RD_INLINE double rd_either(uint32_t is_first, double first, double second)
{
    const uint64_t mask = 0 - (uint64_t)(is_first != 0);
    return rd_from_bits((rd_bits(first) & mask) | (rd_bits(second) & ~mask));
}

/* What a pick records on a level. Until rd_ascend, sum is that of the node that it passed by. */
typedef struct {
    rd_descent below;
    uint32_t owners;
    double sum;
} rd_descent_step;

RD_INLINE rd_descent_step rd_descend(const rd_weighted_sample_constants *c, rd_pick_records records,
                                     uint32_t pick, uint32_t level, int32_t lane, rd_descent at)
{
    const uint32_t owners = records.owners[rd_record_index(c, records, at.owner, level, lane)];
    const uint32_t left_owner = owners & 0xFFFF, right_owner = owners >> 16;
    const int32_t child = (int32_t)(2 * at.node);
    const double left =
        rd_either(left_owner, records.sums[rd_record_index(c, records, left_owner, level, lane)],
                  c->tree[child]);
    const double right =
        rd_either(right_owner, records.sums[rd_record_index(c, records, right_owner, level, lane)],
                  c->tree[child + 1]);
    const uint32_t goes_right = (uint32_t)(right > 0) & (uint32_t)(at.target >= left),
                   mask = 0 - goes_right;
    /* Pick 2^16 does not fit, but it is the last, so nothing reads it. */
    rd_descent_step step = {{at.target - rd_either(goes_right, left, 0), 2 * at.node + goes_right,
                             (right_owner & mask) | (left_owner & ~mask)},
                            ((left_owner | pick << 16) & mask) |
                                ((pick | right_owner << 16) & ~mask),
                            rd_either(goes_right, left, right)};
    return step;
}

/* Given the sum of the path's node on this level, which at a leaf is 0, gives its parent's. */
RD_INLINE double rd_ascend(const rd_weighted_sample_constants *c, rd_pick_records records,
                           uint32_t pick, uint32_t level, int32_t lane, double sum)
{
    double *mine = &records.sums[rd_record_index(c, records, pick, level, lane)];
    double sibling = *mine;
    *mine = sum;
    return sum + sibling;
}

RD_INLINE rd_reach rd_weighted_sample_reach(const rd_argument *a)
{
    return rd_reach_of(0, (double)(a[0].length - 1));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_weighted_sample_distribution = {
    .name = "weighted-sample",
    .summary = "k different indices into weights, counted from 0, in the order drawn. Each is "
               "drawn in proportion to the weights that are left.",
    .reach = "Each pick's probabilities are within 1e-14. A zero weight is never drawn.",
    .dtypes = {RD_I64, RD_I32, RD_NARROW_INTEGERS},
    .parameters = {{.name = "weights",
                    .type = RD_ARRAY,
                    .required = true,
                    .bounds = {0, 1e308},
                    .max_length = 1 << 20,
                    .condition = "each 0 or at least 1e-500 of the largest"},
                   {.name = "k",
                    .type = RD_INTEGER,
                    .required = true,
                    .bounds = {1, RD_MAX_DIMS},
                    .condition = "at most the number of weights that are above 0"}},
    .is_vector = true,
    .variants = {{.kind = RD_JOINT, .words = 4, .elements = 1}},
    .tabulate = rd_weighted_sample_tabulate,
};
#endif

#endif
