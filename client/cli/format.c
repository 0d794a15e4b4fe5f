#include "client/cli/format.h"

#include "client/cli/table/words.h"
#include "client/text/decimal.h"
#include "core/text.h"

#include <inttypes.h>
#include <string.h>

enum {
    TEXT_BYTES = 64 << 10,
    NPY_HEADER_BYTES = 128, /* a multiple of 64, with room for any shape under 2^64 bytes */
    NPY_PREFIX_BYTES = 10
};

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

randd_status rd_format_header(const rd_layout *layout, rd_cli_output *output, rd_error *error)
{
    if (layout->format != RD_FORMAT_NPY)
        return RANDD_OK;
    char header[NPY_HEADER_BYTES] = {
        '\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, NPY_HEADER_BYTES - NPY_PREFIX_BYTES, 0};
    char *text = header + NPY_PREFIX_BYTES;
    size_t room = sizeof header - NPY_PREFIX_BYTES;
    rd_text_append(text, room, "{'descr': '<%c%zu', 'fortran_order': False, 'shape': (",
                   rd_dtypes[layout->dtype].kind, rd_dtype_bytes(layout->dtype));
    if (layout->streams > 1)
        rd_text_append(text, room, "%" PRIu64 ", ", layout->streams);
    rd_text_append(text, room, "%" PRIu64, layout->count);
    if (layout->is_vector)
        rd_text_append(text, room, ", %zu", layout->dims);
    else if (layout->streams <= 1)
        rd_text_append(text, room, ",");
    rd_text_append(text, room, "), }%*s", (int)room, "");
    header[sizeof header - 1] = '\n';
    return rd_cli_output_write(output, header, sizeof header, error);
}

static char *write_element(char *out, rd_dtype dtype, const void *element)
{
    switch (dtype) {
    case RD_F32:
        return rd_decimal_f32(out, *(const float *)element);
    case RD_F64:
        return rd_decimal_f64(out, *(const double *)element);
    case RD_U32:
        return rd_decimal_u64(out, *(const uint32_t *)element);
    case RD_U64:
        return rd_decimal_u64(out, *(const uint64_t *)element);
    case RD_I32:
        return rd_decimal_i64(out, *(const int32_t *)element);
    case RD_I64:
        return rd_decimal_i64(out, *(const int64_t *)element);
    case RD_DTYPE_NONE:
    default:
        break;
    }
    return out;
}

randd_status rd_format_block(const rd_layout *layout, const randd_block *block,
                             rd_cli_output *output, rd_error *error)
{
    if (rd_format_is_binary(layout->format))
        return rd_cli_output_write(output, block->data, block->bytes, error);
    char text[TEXT_BYTES];
    char *out = text;
    char separator = layout->format == RD_FORMAT_CSV ? ',' : ' ';
    const char *element = block->data;
    for (size_t value = 0; value < block->count; value++) {
        for (size_t dim = 0; dim < layout->dims; dim++) {
            if (out > text + sizeof text - RD_DECIMAL_BYTES) {
                if (rd_cli_output_write(output, text, (size_t)(out - text), error) != RANDD_OK)
                    return error->status;
                out = text;
            }
            out = write_element(out, layout->dtype, element);
            *out++ = separator;
            element += rd_dtype_bytes(layout->dtype);
        }
        out[-1] = '\n';
    }
    return rd_cli_output_write(output, text, (size_t)(out - text), error);
}
