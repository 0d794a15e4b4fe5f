#include "client/cli/format.h"

#include "client/cli/words.h"
#include "client/text/decimal.h"
#include "core/text.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    NPY_PREFIX_BYTES = 10,
    NPY_ALIGNMENT = 64,
    NPY_MAX_HEADER_BYTES = 384,
    SLICE_ELEMENTS = 2048, /* too few to be worth a thread */
    MAX_SLICE_ELEMENTS = 32768,
    MAX_TEXT_THREADS = 16 /* more would wait for the one that writes */
};

/* Some elements of a block, which one thread turns into text. */
typedef struct slice {
    const rd_formatter *formatter;
    const char *elements; /* the block's */
    size_t first, end;
    char *text;
    size_t text_bytes;
    pthread_t thread;
    bool has_thread;
} slice;

bool rd_format_find(const char *name, rd_format *format)
{
    static const char *const names[RD_FORMAT_COUNT] = {"text", "csv", "raw", "npy"};
    for (rd_format candidate = 0; candidate < RD_FORMAT_COUNT; candidate++) {
        if (strcasecmp(name, names[candidate]) == 0) {
            *format = candidate;
            return true;
        }
    }
    return false;
}

bool rd_suffix_implies_other_format(const char *suffix)
{
    static const char *const suffixes[] = {
        "7z",   "arrow", "bin",  "bz2",         "feather", "fits", "gz",  "h5",
        "hdf",  "hdf5",  "json", "jsonl",       "lz4",     "mat",  "nc",  "np",
        "npz",  "numpy", "ods",  "parquet",     "pickle",  "pkl",  "pt",  "pth",
        "rda",  "rdata", "rds",  "safetensors", "tar",     "tgz",  "tsv", "xls",
        "xlsx", "xml",   "xz",   "zarr",        "zip",     "zst",  NULL};
    for (rd_dtype dtype = RD_DTYPE_NONE + 1; dtype < RD_DTYPE_END; dtype++)
        if (strcasecmp(suffix, rd_dtype_name(dtype)) == 0)
            return true;
    return rd_is_one_of(suffix, suffixes);
}

static randd_status write_npy_header(const rd_formatter *formatter, rd_cli_output *output,
                                     rd_error *error)
{
    rd_shape shape = formatter->shape;
    if (formatter->is_vector)
        rd_shape_insert(&shape, shape.rank, formatter->dims);
    const rd_dtype_info *dtype = &rd_dtypes[formatter->dtype];
    char header[NPY_MAX_HEADER_BYTES] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0};
    char *text = header + NPY_PREFIX_BYTES;
    rd_text_append(text, sizeof header - NPY_PREFIX_BYTES,
                   "{'descr': '%c%c%u', 'fortran_order': False, 'shape': %s, }",
                   dtype->bytes == 1 ? '|' : '<', dtype->kind, dtype->bytes,
                   rd_shape_spell(&shape).text);
    size_t used = NPY_PREFIX_BYTES + strlen(text);
    size_t bytes = (used / NPY_ALIGNMENT + 1) * NPY_ALIGNMENT;
    memset(header + used, ' ', bytes - used);
    header[bytes - 1] = '\n';
    const uint16_t length = (uint16_t)(bytes - NPY_PREFIX_BYTES);
    memcpy(text - sizeof length, &length, sizeof length);
    return rd_cli_output_write(output, header, bytes, error);
}

randd_status rd_format_header(const rd_formatter *formatter, rd_cli_output *output, rd_error *error)
{
    if (formatter->format == RD_FORMAT_NPY)
        return write_npy_header(formatter, output, error);
    if (formatter->format != RD_FORMAT_CSV || formatter->heading.count == 0)
        return RANDD_OK;
    char *line = rd_heading_line(&formatter->heading, formatter->is_vector ? formatter->dims : 0);
    randd_status status = line ? rd_cli_output_write(output, line, strlen(line), error)
                               : rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    free(line);
    return status;
}

static char *write_element(char *out, rd_dtype dtype, const void *element)
{
    switch (dtype) {
    case RD_F16:
        return rd_decimal_f16(out, *(const uint16_t *)element);
    case RD_BF16:
        return rd_decimal_bf16(out, *(const uint16_t *)element);
    case RD_F32:
        return rd_decimal_f32(out, *(const float *)element);
    case RD_F64:
        return rd_decimal_f64(out, *(const double *)element);
    case RD_BOOL:
    case RD_U8:
        return rd_decimal_u64(out, *(const uint8_t *)element);
    case RD_U16:
        return rd_decimal_u64(out, *(const uint16_t *)element);
    case RD_U32:
        return rd_decimal_u64(out, *(const uint32_t *)element);
    case RD_U64:
        return rd_decimal_u64(out, *(const uint64_t *)element);
    case RD_I8:
        return rd_decimal_i64(out, *(const int8_t *)element);
    case RD_I16:
        return rd_decimal_i64(out, *(const int16_t *)element);
    case RD_I32:
        return rd_decimal_i64(out, *(const int32_t *)element);
    case RD_I64:
        return rd_decimal_i64(out, *(const int64_t *)element);
    case RD_DTYPE_NONE:
    case RD_DTYPE_END:
        break;
    }
    return out;
}

static void *make_text(void *argument)
{
    slice *self = argument;
    const rd_formatter *formatter = self->formatter;
    const rd_dtype dtype = formatter->dtype;
    const char separator = formatter->format == RD_FORMAT_CSV ? ',' : ' ';
    size_t width = formatter->dims * (formatter->heading.count ? formatter->heading.count : 1);
    char *out = self->text;
    for (size_t i = self->first, column = i % width; i < self->end; i++) {
        out = write_element(out, dtype, self->elements + i * rd_dtype_bytes(dtype));
        column = column + 1 == width ? 0 : column + 1;
        *out++ = (char)(column ? separator : '\n');
    }
    self->text_bytes = (size_t)(out - self->text);
    return NULL;
}

/* The caller makes the first, and any whose thread cannot start. */
static randd_status write_slices(slice *slices, size_t count, rd_cli_output *output,
                                 rd_error *error)
{
    for (slice *each = slices + 1; each < slices + count; each++)
        each->has_thread = pthread_create(&each->thread, NULL, make_text, each) == 0;
    randd_status status = RANDD_OK;
    for (slice *each = slices; each < slices + count; each++) {
        if (each->has_thread)
            pthread_join(each->thread, NULL);
        else
            make_text(each);
        if (status == RANDD_OK)
            status = rd_cli_output_write(output, each->text, each->text_bytes, error);
    }
    return status;
}

static size_t clamp(size_t value, size_t least, size_t most)
{
    return value < least ? least : value > most ? most : value;
}

randd_status rd_format_block(rd_formatter *formatter, const randd_block *block,
                             rd_cli_output *output, rd_error *error)
{
    if (rd_format_is_binary(formatter->format))
        return rd_cli_output_write(output, block->data, block->bytes, error);
    size_t threads = clamp(formatter->threads, 1, MAX_TEXT_THREADS);
    size_t most = threads > 1 ? MAX_SLICE_ELEMENTS : SLICE_ELEMENTS;
    if (!formatter->text && !(formatter->text = malloc(threads * most * RD_DECIMAL_BYTES)))
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    size_t total = block->count * formatter->dims;
    size_t length = clamp((total + threads - 1) / threads, SLICE_ELEMENTS, most);
    for (size_t first = 0; first < total;) {
        slice slices[MAX_TEXT_THREADS];
        size_t count = 0;
        for (; count < threads && first < total; count++, first += length)
            slices[count] = (slice){.formatter = formatter,
                                    .elements = block->data,
                                    .first = first,
                                    .end = clamp(first + length, 0, total),
                                    .text = formatter->text + count * most * RD_DECIMAL_BYTES};
        if (write_slices(slices, count, output, error) != RANDD_OK)
            return error->status;
    }
    return RANDD_OK;
}
