/* What each distribution says about itself. Checks, listings and docs all come from here. */
#ifndef RD_CORE_CATALOGUE_H
#define RD_CORE_CATALOGUE_H

#include "core/dtype.h"
#include "core/engine.h"
#include "core/error.h"

enum {
    RD_MAX_PARAMETERS = 6,
    RD_MAX_DTYPES = 4,
    RD_MAX_DIMS = 65536,
    RD_RANGE_TEXT_BYTES = 256
};

#define RD_ENGINE_BIT(id) (1U << (id))
#define RD_PORTABLE_ENGINES \
    (RD_ENGINE_BIT(RD_PHILOX) | RD_ENGINE_BIT(RD_XORWOW) | RD_ENGINE_BIT(RD_MRG32K3A))

typedef enum rd_parameter_type {
    RD_REAL,
    RD_INTEGER, /* any i64 or u64 */
    RD_WORD,
    RD_ARRAY
} rd_parameter_type;

/* Closed bounds. A pair of zeros means that none were given, and any finite number will do. */
typedef struct rd_bounds {
    double min, max;
} rd_bounds;

static inline bool rd_bounds_given(rd_bounds bounds)
{
    return bounds.min != 0 || bounds.max != 0;
}

typedef struct rd_parameter {
    const char *name;
    rd_parameter_type type;
    bool required;
    bool is_matrix;           /* an array with a row for each element of a value */
    double preset;            /* the default; a word's is the first in words */
    rd_bounds bounds;         /* of a number, or of each element of an array */
    rd_bounds narrow_bounds;  /* replace bounds for 32-bit dtypes, where given */
    size_t max_length;        /* of an array, which is never empty */
    const char *const *words; /* NULL-terminated */
    const char *condition;    /* what prepare checks beyond the bounds, in words */
} rd_parameter;

struct rd_plan;

typedef struct rd_distribution {
    const char *name;
    const char *summary;
    const char *reach;                              /* of the tails, per dtype and engine */
    rd_dtype dtypes[RD_MAX_DTYPES + 1];             /* the default first; zero-terminated */
    rd_parameter parameters[RD_MAX_PARAMETERS + 1]; /* ends at a NULL name */
    unsigned engines;                               /* RD_ENGINE_BITs; 0: the portable ones */
    bool is_vector;
    /* Given numbers within their bounds, checks the rest, picks a sampler and sets its constants.
     * It runs on event loops: no allocation, and no reading of array elements. */
    randd_status (*prepare)(struct rd_plan *plan, rd_error *error);
    /* Where prepare set table_bytes: fills plan->table, given array elements within their bounds.
     * It may refuse. */
    randd_status (*build_table)(struct rd_plan *plan, rd_error *error);
    /* Whether two different couplings can share a draw after all; NULL if none can. */
    bool (*couplings_agree)(uint64_t first, uint64_t second);
} rd_distribution;

/* Whether the values of one draw are dependent when two sets of parameters each take some of them.
 * A coupling names the way in which parameters tie a draw's values together, and is 0 for none.
 * Checkpoints store it, so its numbers never change. */
static inline bool rd_couplings_clash(const rd_distribution *distribution, uint64_t first,
                                      uint64_t second)
{
    return first != 0 && second != 0 && first != second &&
           !(distribution->couplings_agree && distribution->couplings_agree(first, second));
}

/* The portable distributions come first, in the order of catalogue.def; then libcurand's. A name
 * can occur again for other engines. */
size_t rd_catalogue_size(void);
const rd_distribution *rd_catalogue_entry(size_t index);

bool rd_distribution_serves(const rd_distribution *distribution, const rd_engine *engine);

const char *rd_parameter_type_name(rd_parameter_type type);
/* Appends the words, or the length and these bounds, that the parameter may have. */
void rd_parameter_append_bounds(const rd_parameter *parameter, rd_bounds bounds,
                                char text[RD_RANGE_TEXT_BYTES]);
/* The text of listings. A required parameter's default is empty. */
void rd_parameter_range(const rd_distribution *distribution, const rd_parameter *parameter,
                        char text[RD_RANGE_TEXT_BYTES]);
void rd_parameter_default(const rd_parameter *parameter, char text[RD_RANGE_TEXT_BYTES]);

#endif
