/* Every distribution that a request can name, and the text of their listings. */
#ifndef RD_CORE_CATALOGUE_H
#define RD_CORE_CATALOGUE_H

#include "core/engine.h"
#include "core/sampler.h"

enum {
    RD_RANGE_TEXT_BYTES = 256
};

typedef struct rd_entry {
    const rd_distribution *distribution;
    rd_choice (*setup)(void *constants, rd_inputs in);
    rd_reach (*reach)(const rd_argument *arguments);
} rd_entry;

/* The portable distributions come first, in the order of catalogue.def; then libcurand's, and
 * then those of sobol. A name can occur again for other engines. */
size_t rd_catalogue_first_sobol(void);
size_t rd_catalogue_size(void);
const rd_distribution *rd_catalogue_entry(size_t index);
/* Runs that entry's set-up. constants has room for RD_CONSTANTS_BYTES. */
rd_choice rd_catalogue_setup(size_t index, void *constants, rd_inputs in);
/* Of any entry but libcurand's. */
rd_reach rd_catalogue_reach(size_t index, const rd_argument *arguments);

bool rd_distribution_serves(const rd_distribution *distribution, const rd_engine *engine);
/* NULL if this engine has no such entry. A NULL engine stands for any; index may be NULL. */
const rd_distribution *rd_catalogue_find(const char *name, const rd_engine *engine, size_t *index);

const char *rd_parameter_type_name(rd_parameter_type type);
/* Appends the words, or the length and these bounds, that the parameter may have. */
void rd_parameter_append_bounds(const rd_parameter *parameter, rd_bounds bounds,
                                char text[RD_RANGE_TEXT_BYTES]);
/* The text of listings. A required parameter's default is empty. */
void rd_parameter_range(const rd_distribution *distribution, const rd_parameter *parameter,
                        char text[RD_RANGE_TEXT_BYTES]);
void rd_parameter_default(const rd_parameter *parameter, char text[RD_RANGE_TEXT_BYTES]);

#endif
