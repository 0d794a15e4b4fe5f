#include "client/cli/npy.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold any 64-bit integer");

enum {
    VERSION_AT = sizeof RD_NPY_MAGIC - 1,
    LENGTH_AT = VERSION_AT + 2
};

static randd_status refuse_header(rd_error *error)
{
    return rd_fail(error, RANDD_ERR_INVALID, "its .npy header is damaged or truncated");
}

/* The header is a Python dictionary. Gives "" for a key that it lacks. */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static bool is_supported(const rd_npy *npy)
{
    bool is_word = npy->bytes == 2 || npy->bytes == 4 || npy->bytes == 8;
    if (npy->kind == 'f')
        return is_word || npy->bytes == sizeof(long double);
    return strchr("biu", npy->kind) && (is_word || npy->bytes == 1);
}

static const char *name_of_kind(char kind)
{
    switch (kind) {
    case 'c':
        return "complex numbers";
    case 'O':
        return "Python objects";
    case 'S':
    case 'U':
        return "strings";
    case 'M':
    case 'm':
        return "dates or times";
    default:
        return "an unknown dtype";
    }
}

static randd_status read_dtype(const char *descr, rd_npy *npy, rd_error *error)
{
    if (*descr == '[')
        return rd_fail(error, RANDD_ERR_INVALID,
                       "it holds a structured array; save one field of it");
    if (!*descr || !strchr("<>|=", *descr) || !descr[1])
        return refuse_header(error);
    npy->is_big_endian = *descr == '>';
    npy->kind = descr[1];
    npy->bytes = strtoul(descr + 2, NULL, 10);
    if (is_supported(npy))
        return RANDD_OK;
    return rd_fail(error, RANDD_ERR_INVALID, "it holds %s ('%.*s'); save real numbers or integers",
                   name_of_kind(npy->kind), (int)strcspn(descr, "'\""), descr);
}

static bool read_shape(const char *text, rd_npy *npy)
{
    if (*text != '(')
        return false;
    const char *at = text + 1;
    npy->length = 1;
    /* Python 2 wrote 3L. */
    for (char *end; *(at += strspn(at, "L, ")) != ')'; at = end) {
        if (*at < '0' || *at > '9' || npy->rank == RD_NPY_MAX_RANK)
            return false;
        npy->shape[npy->rank] = strtoul(at, &end, 10);
        if (__builtin_mul_overflow(npy->length, npy->shape[npy->rank++], &npy->length))
            return false;
    }
    snprintf(npy->shape_text, sizeof npy->shape_text, "%.*s", (int)(at + 1 - text), text);
    return true;
}

static randd_status read_dictionary(const char *header, rd_npy *npy, rd_error *error)
{
    if (read_dtype(value_of(header, "descr"), npy, error) != RANDD_OK)
        return error->status;
    const char *order = value_of(header, "fortran_order");
    npy->is_fortran = strncmp(order, "True", 4) == 0;
    if ((!npy->is_fortran && strncmp(order, "False", 5) != 0) ||
        !read_shape(value_of(header, "shape"), npy))
        return refuse_header(error);
    return RANDD_OK;
}

/* Advances bytes and size past the header, to the data. */
static randd_status read_header(const char **bytes, size_t *size, rd_npy *npy, rd_error *error)
{
    if (*size < LENGTH_AT + sizeof(uint32_t))
        return refuse_header(error);
    unsigned version = (unsigned char)(*bytes)[VERSION_AT];
    if (version < 1 || version > 3)
        return rd_fail(error, RANDD_ERR_INVALID, "its .npy version is %u, and 1 to 3 are read",
                       version);
    size_t start = LENGTH_AT + (version == 1 ? sizeof(uint16_t) : sizeof(uint32_t));
    size_t length = 0;
    memcpy(&length, *bytes + LENGTH_AT, start - LENGTH_AT);
    if (length > *size - start)
        return refuse_header(error);
    char *header = strndup(*bytes + start, length);
    if (!header)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    randd_status status = read_dictionary(header, npy, error);
    free(header);
    *bytes += start + length;
    *size -= start + length;
    return status;
}

static double from_half(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double size = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31)
        size = fraction == 0 ? INFINITY : NAN;
    return bits >> 15 ? -size : size;
}

/* The host is little-endian. */
static long double decode(const char *element, const rd_npy *npy)
{
    union {
        char bytes[sizeof(long double)];
        uint64_t whole;
        float f32;
        double f64;
        long double extended;
    } value = {{0}};
    for (size_t i = 0; i < npy->bytes; i++)
        value.bytes[i] = element[npy->is_big_endian ? npy->bytes - 1 - i : i];
    if (npy->kind == 'b')
        return value.whole != 0;
    if (npy->kind == 'i' && value.bytes[npy->bytes - 1] & 0x80)
        return value.whole - ldexpl(1, 8 * (int)npy->bytes);
    if (npy->kind != 'f')
        return value.whole;
    if (npy->bytes == 2)
        return from_half(value.whole);
    return npy->bytes == 4 ? value.f32 : npy->bytes == 8 ? value.f64 : value.extended;
}

/* Where the element with this index in C order lies in Fortran order. */
static size_t fortran_index(const rd_npy *npy, size_t index)
{
    size_t stored_at = 0;
    for (size_t axis = npy->rank; axis-- > 0; index /= npy->shape[axis])
        stored_at = stored_at * npy->shape[axis] + index % npy->shape[axis];
    return stored_at;
}

long double rd_npy_element(const rd_npy *npy, size_t index)
{
    return decode(npy->data + (npy->is_fortran ? fortran_index(npy, index) : index) * npy->bytes,
                  npy);
}

rd_dtype rd_npy_native_dtype(const rd_npy *npy)
{
    static const rd_dtype dtypes[] = {RD_F64, RD_F32, RD_I64, RD_U64, RD_I32};
    if (npy->is_big_endian || npy->is_fortran || (uintptr_t)npy->data % npy->bytes != 0)
        return RD_DTYPE_NONE;
    for (size_t i = 0; i < sizeof dtypes / sizeof *dtypes; i++)
        if (rd_dtypes[dtypes[i]].kind == npy->kind && rd_dtype_bytes(dtypes[i]) == npy->bytes)
            return dtypes[i];
    return RD_DTYPE_NONE;
}

randd_status rd_npy_parse(const char *bytes, size_t size, rd_npy *npy, rd_error *error)
{
    *npy = (rd_npy){.bytes = 1};
    if (read_header(&bytes, &size, npy, error) != RANDD_OK)
        return error->status;
    if (npy->length > size / npy->bytes)
        return rd_fail(error, RANDD_ERR_INVALID, "it is truncated: it has %zu of its %zu elements",
                       size / npy->bytes, npy->length);
    if (size > npy->length * npy->bytes)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "%zu bytes follow its array; save one array in a file",
                       size - npy->length * npy->bytes);
    npy->data = bytes;
    return RANDD_OK;
}
