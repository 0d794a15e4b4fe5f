#include "proto/features.h"

#include "core/catalogue.h"

/* Both tables only grow at their ends. */
enum {
    DISTRIBUTIONS_IN_1_0 = 32,
    ENGINES_IN_1_0 = RD_CURAND_SCRAMBLED_SOBOL64 + 1
};

bool rd_distribution_is_feature(const char *name)
{
    size_t index;
    return rd_catalogue_find(name, &rd_engines[RD_PHILOX], &index) && index >= DISTRIBUTIONS_IN_1_0;
}

bool rd_engine_is_feature(const char *name)
{
    const rd_engine *engine = rd_engine_find(name);
    return engine && engine - rd_engines >= ENGINES_IN_1_0;
}

size_t rd_list_named_features(const char **names, size_t capacity)
{
    size_t count = 0;
    for (size_t i = DISTRIBUTIONS_IN_1_0; i < rd_catalogue_size() && count < capacity; i++)
        if (rd_distribution_serves(rd_catalogue_entry(i), &rd_engines[RD_PHILOX]))
            names[count++] = rd_catalogue_entry(i)->name;
    for (size_t i = ENGINES_IN_1_0; i < RD_ENGINE_COUNT && count < capacity; i++)
        names[count++] = rd_engines[i].name;
    return count;
}
