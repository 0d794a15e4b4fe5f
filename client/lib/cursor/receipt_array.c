#include "client/lib/cursor/receipt_array.h"

#include "client/text/number.h"
#include "core/arguments.h"
#include "core/fp_mode.h"

#include <endian.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LISTED "list"
#define HASHED "sha256"

enum {
    HASH_DIGITS = 2 * SHA256_DIGEST_LENGTH,
    PIECE_ELEMENTS = 256
};

/* Writes elements in the form that is hashed: the number that a sampler gets, whatever type it came
 * in. False if one should be an integer and is not. */
static RD_NOINLINE bool make_canonical(rd_elements elements, bool is_integer, size_t first,
                                       size_t count, uint64_t *words)
{
    for (size_t i = 0; i < count; i++) {
        if (is_integer) {
            rd_argument argument = rd_element_integer(elements.data, elements.dtype, first + i);
            if (isnan(argument.real))
                return false;
            words[i] = argument.integer;
        } else {
            double real = rd_element_real(elements.data, elements.dtype, first + i);
            memcpy(&words[i], &real, sizeof real);
        }
        words[i] = htole64(words[i]);
    }
    return true;
}

/* Gives OK, NO_MEMORY, or MISMATCH if the elements have no canonical form. */
static randd_status hash(rd_elements elements, bool is_integer, char hex[HASH_DIGITS + 1])
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool works = context && EVP_DigestInit_ex(context, EVP_sha256(), NULL), canonical = true;
    for (size_t first = 0; works && canonical && first < elements.length; first += PIECE_ELEMENTS) {
        uint64_t words[PIECE_ELEMENTS];
        size_t rest = elements.length - first,
               count = rest < PIECE_ELEMENTS ? rest : PIECE_ELEMENTS;
        rd_fp_mode mode = rd_fp_mode_enter();
        canonical = make_canonical(elements, is_integer, first, count, words);
        rd_fp_mode_leave(&mode);
        works = !canonical || EVP_DigestUpdate(context, words, count * sizeof *words);
    }
    works = works && EVP_DigestFinal_ex(context, digest, NULL);
    EVP_MD_CTX_free(context);
    for (size_t i = 0; works && i < sizeof digest; i++)
        snprintf(hex + 2 * i, 3, "%02x", digest[i]);
    return !works ? RANDD_ERR_NO_MEMORY : canonical ? RANDD_OK : RANDD_ERR_MISMATCH;
}

static RD_NOINLINE char *write_element(char *end, rd_elements elements, size_t i)
{
    if (rd_dtypes[elements.dtype].kind == 'f')
        return rd_decimal_f64(end, rd_element_real(elements.data, elements.dtype, i));
    rd_argument argument = rd_element_integer(elements.data, elements.dtype, i);
    return argument.negative ? rd_decimal_i64(end, (int64_t)argument.integer)
                             : rd_decimal_u64(end, argument.integer);
}

char *rd_receipt_array_write(char *end, rd_elements elements, bool is_integer)
{
    if (elements.length > RD_MAX_LISTED) {
        end = stpcpy(rd_decimal_u64(stpcpy(end, HASHED ","), elements.length), ",");
        return hash(elements, is_integer, end) == RANDD_OK ? end + HASH_DIGITS : NULL;
    }
    end = stpcpy(end, LISTED);
    rd_fp_mode mode = rd_fp_mode_enter();
    for (size_t i = 0; i < elements.length; i++)
        end = write_element(stpcpy(end, ","), elements, i);
    rd_fp_mode_leave(&mode);
    return end;
}

static bool begins_with(const char *text, const char *word)
{
    return strcspn(text, ",") == strlen(word) && strncmp(text, word, strlen(word)) == 0;
}

bool rd_is_receipt_array(const char *text)
{
    return begins_with(text, LISTED) || begins_with(text, HASHED);
}

static bool read_hash(char *text, rd_receipt_array *array, randd_param *param)
{
    uint64_t length;
    if (!text || !rd_read_digits(strsep(&text, ","), &length) || length == 0 || !text ||
        strspn(text, "0123456789abcdef") != HASH_DIGITS || text[HASH_DIGITS])
        return false;
    param->length = length;
    array->hash = text;
    return true;
}

static bool read_element(const char *text, randd_param_type type, void *element)
{
    if (type == RANDD_PARAM_ARRAY)
        return rd_read_real(text, element);
    bool negative = *text == '-';
    uint64_t size;
    if (!rd_read_digits(text + negative, &size) ||
        (type == RANDD_PARAM_ARRAY_I64 && size - negative > INT64_MAX))
        return false;
    *(uint64_t *)element = negative ? 0 - size : size;
    return true;
}

/* The spelling decides the type, so that no integer goes through a double. */
static randd_param_type type_of_list(const char *text)
{
    if (text && text[strspn(text, "0123456789,-")])
        return RANDD_PARAM_ARRAY;
    return text && strchr(text, '-') ? RANDD_PARAM_ARRAY_I64 : RANDD_PARAM_ARRAY_U64;
}

randd_status rd_receipt_array_read(char *text, rd_receipt_array *array, randd_param *param,
                                   rd_error *error)
{
    size_t capacity = 1;
    for (const char *at = text; *at; at++)
        capacity += *at == ',';
    const char *form = strsep(&text, ",");
    bool well_formed = strcmp(form, LISTED) == 0;
    if (well_formed) {
        param->type = type_of_list(text);
        param->value.elements = array->listed = calloc(capacity, sizeof(uint64_t));
        if (!array->listed)
            return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory for %s", param->name);
        while (text && well_formed)
            well_formed = read_element(strsep(&text, ","), param->type,
                                       (uint64_t *)array->listed + param->length++);
    } else {
        param->type = RANDD_PARAM_ARRAY;
        well_formed = strcmp(form, HASHED) == 0 && read_hash(text, array, param);
    }
    return well_formed
               ? RANDD_OK
               : rd_fail(error, RANDD_ERR_INVALID, "the receipt's %.64s is malformed", param->name);
}

randd_status rd_receipt_array_check(const rd_receipt_array *array, size_t length,
                                    const randd_param *given, rd_error *error)
{
    const rd_elements elements = {given->value.elements, given->length,
                                  rd_element_dtype(given->type)};
    if (!elements.dtype)
        return rd_fail(error, RANDD_ERR_INVALID, "%s must be an array", given->name);
    if (elements.length != length)
        return rd_fail(error, RANDD_ERR_MISMATCH, "%s has %zu elements, and the receipt's has %zu",
                       given->name, elements.length, length);
    if (!elements.data || (uintptr_t)elements.data % rd_dtype_bytes(elements.dtype) != 0)
        return rd_fail(error, RANDD_ERR_INVALID, "%s is NULL, or is not aligned for %s",
                       given->name, rd_dtype_name(elements.dtype));
    char hex[HASH_DIGITS + 1];
    randd_status status = hash(elements, array->is_integer, hex);
    if (status == RANDD_ERR_NO_MEMORY)
        return rd_fail(error, status, "OpenSSL could not hash %s", given->name);
    if (status != RANDD_OK || strcmp(hex, array->hash) != 0)
        return rd_fail(error, RANDD_ERR_MISMATCH,
                       "%s has other values than the receipt's, whose SHA-256 is %s", given->name,
                       array->hash);
    return RANDD_OK;
}
