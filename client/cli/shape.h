/* The lengths of an array's axes, in C order. */
#ifndef RD_CLIENT_CLI_SHAPE_H
#define RD_CLIENT_CLI_SHAPE_H

#include <randd.h>
#include <stdbool.h>

enum {
    RD_MAX_RANK = RANDD_MAX_AXES + 2 /* with an axis of streams, and one inside a vector */
};

typedef struct rd_shape {
    size_t rank;
    uint64_t lengths[RD_MAX_RANK];
} rd_shape;

typedef struct rd_shape_text {
    char text[RD_MAX_RANK * sizeof "18446744073709551615, "];
} rd_shape_text;

static inline rd_shape rd_flat_shape(uint64_t length)
{
    return (rd_shape){1, {length}};
}

/* UINT64_MAX stands for that or more. */
uint64_t rd_shape_size(const rd_shape *shape);
bool rd_shapes_equal(const rd_shape *one, const rd_shape *other);
/* Adds an axis before the one with this number, or at the end. */
void rd_shape_insert(rd_shape *shape, size_t axis, uint64_t length);
/* As Python writes a tuple. */
rd_shape_text rd_shape_spell(const rd_shape *shape);

#endif
