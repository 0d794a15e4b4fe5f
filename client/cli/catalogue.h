/* Look-ups in what a server offers. Each gives NULL for what it does not have. */
#ifndef RD_CLIENT_CLI_CATALOGUE_H
#define RD_CLIENT_CLI_CATALOGUE_H

#include <randd.h>
#include <stdbool.h>

const randd_engine_info *rd_find_engine(const randd_server_info *info, const char *name);

/* A name may have several entries, each for some engines. A NULL engine is the default one. */
const randd_distribution_info *rd_find_distribution(const randd_server_info *info, const char *name,
                                                    const char *engine);

/* Whether this release knows that its numbers may be arrays, with an element for each value. */
bool rd_entry_takes_arrays(const randd_distribution_info *entry);

#endif
