#include "core/cpu/trim.h"

enum {
    SHORT_ROW_BYTES = 32
};

static void pack_rows(unsigned char *out, const unsigned char *from, size_t rows, size_t row_bytes,
                      size_t pitch)
{
    size_t row = 0;
    /* A copy of fixed size needs no call, and later rows overwrite its excess. */
    if (row_bytes <= SHORT_ROW_BYTES)
        for (; (rows - row) * row_bytes >= SHORT_ROW_BYTES; row++)
            memcpy(out + row * row_bytes, from + row * pitch, SHORT_ROW_BYTES);
    for (; row < rows; row++)
        memcpy(out + row * row_bytes, from + row * pitch, row_bytes);
}

void rd_trim_rows(const rd_plan *plan, const rd_rectangle *rectangle, size_t item_bytes,
                  const void *from, void *out)
{
    const unsigned char *items = from;
    uint32_t per_quad = rd_plan_values_per_quad(plan);
    size_t row_bytes = rectangle->values * item_bytes;
    size_t pitch = rectangle->quads * per_quad * item_bytes;
    if (row_bytes == pitch) {
        memcpy(out, items, rectangle->rows * row_bytes);
    } else if (!rectangle->ragged) {
        pack_rows(out, items + rectangle->skip * item_bytes, rectangle->rows, row_bytes, pitch);
    } else {
        for (size_t row = 0; row < rectangle->rows; row++) {
            uint32_t skip = rd_rectangle_row(plan, rectangle, row).skip;
            memcpy((unsigned char *)out + row * row_bytes, items + row * pitch + skip * item_bytes,
                   row_bytes);
        }
    }
}
