/* Each distribution and engine that release 1.0.0 lacks is a feature, by its own name. So a client
 * knows from the Welcome whether a daemon has it. */
#ifndef RD_PROTO_FEATURES_H
#define RD_PROTO_FEATURES_H

#include <stdbool.h>
#include <stddef.h>

/* These are false for a name that this release lacks too. A NULL engine is the default one. */
bool rd_distribution_is_feature(const char *name);
bool rd_engine_is_feature(const char *name);

/* Writes up to capacity of those names, and gives how many. */
size_t rd_list_named_features(const char **names, size_t capacity);

#endif
