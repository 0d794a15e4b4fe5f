/* Drops what a rectangle's rows do not want of their first and last quads. */
#ifndef RD_CORE_CPU_TRIM_H
#define RD_CORE_CPU_TRIM_H

#include "core/rectangle.h"

/* from has an item of these bytes for each value of the rectangle's quads. */
void rd_trim_rows(const rd_plan *plan, const rd_rectangle *rectangle, size_t item_bytes,
                  const void *from, void *out);

#endif
