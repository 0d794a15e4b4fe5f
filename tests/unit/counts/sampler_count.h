/* Counts the samplers of the distribution RD_NAME. The build includes this after its file. */
#include "core/cpu/tile.h"

#define ONE_BYTE(name, C, T, words, elements) char name;

const size_t RD_JOIN(sampler_count,
                     RD_NAME) = sizeof(struct {RD_SAMPLERS(ONE_BYTE, ONE_BYTE, ONE_BYTE)});
