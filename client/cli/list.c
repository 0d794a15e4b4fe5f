#include "client/cli/list.h"

#include "client/cli/words.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

static char *trim(char *text)
{
    text += strspn(text, BLANKS);
    char *end = text + strlen(text);
    while (end > text && strchr(BLANKS, end[-1]))
        *--end = '\0';
    return text;
}

char *rd_list_unwrap(char *text)
{
    text = trim(text);
    size_t length = strlen(text);
    if (length < 2 ||
        !((*text == '[' && text[length - 1] == ']') || (*text == '(' && text[length - 1] == ')')))
        return text;
    text[length - 1] = '\0';
    return trim(text + 1);
}

char *rd_list_next(char **rest)
{
    return *rest && **rest ? trim(strsep(rest, ",")) : NULL;
}

/* Passes digits, with any thousands that this mark sets apart. */
static const char *skip_grouped_digits(const char *text, char mark)
{
    size_t leading = strspn(text, RD_DIGITS);
    const char *at = text + leading;
    while (leading >= 1 && leading <= 3 && *text != '0' && *at == mark &&
           strspn(at + 1, RD_DIGITS) == 3)
        at += 4;
    return at;
}

static bool is_one_number(const char *text, char thousands, char point)
{
    const char *at = skip_grouped_digits(text + (*text == '-' || *text == '+'), thousands);
    if (*at == point && rd_is_digit(at[1]))
        at += 1 + strspn(at + 1, RD_DIGITS);
    return !*at || (strchr("eE", *at) && rd_is_whole(at + 1 + strspn(at + 1, "+-")));
}

/* Such as the 000 of 5,1,000, which nobody types as a number of its own. */
static bool has_padded_item(const char *text)
{
    while ((text = strstr(text, ",0")))
        if (rd_is_digit(*(text += 2)))
            return true;
    return false;
}

bool rd_list_may_be_one_number(const char *text)
{
    return strchr(text, ',') && (is_one_number(text, ',', '.') || is_one_number(text, '.', ','));
}

const char *rd_array_set_whole(rd_array *array, rd_array_use use, size_t index, const char *text)
{
    uint64_t size, *elements = array->memory;
    bool is_whole = rd_read_whole(text + (*text == '-' || *text == '+'), &size);
    bool is_negative = is_whole && *text == '-' && size != 0;
    if (use == RD_USE_IDS && (!is_whole || is_negative))
        return "is not a whole number from 0 to 2^64 - 1";
    if (!is_whole || (is_negative && size - 1 > INT64_MAX))
        return "is not a 64-bit integer";
    if (index == 0)
        array->dtype = use == RD_USE_IDS ? RD_U64 : RD_I64;
    /* The dtype changes once at most, so this look back is made once. */
    bool needs_u64 = !is_negative && size > INT64_MAX && array->dtype == RD_I64;
    bool clashes = is_negative && array->dtype == RD_U64;
    for (size_t i = 0; needs_u64 && i < index; i++)
        clashes |= elements[i] > INT64_MAX;
    if (clashes)
        return "and the numbers before it fit neither i64 nor u64";
    array->dtype = needs_u64 ? RD_U64 : array->dtype;
    elements[index] = is_negative ? 0 - size : size;
    return NULL;
}

/* Ids and counts are whole and are always a list, so 100,200 is two of them. */
static randd_status check_commas(const char *text, rd_array_use use, rd_error *error)
{
    bool is_bare = (rd_use_is_unbounded(use) || use == RD_USE_COUNTS) && !strchr("[(", *text);
    if (!is_bare ||
        !(has_padded_item(text) || (rd_use_is_per_value(use) && rd_list_may_be_one_number(text))))
        return RANDD_OK;
    return rd_fail(error, RANDD_ERR_INVALID,
                   "'%.60s' may have a decimal comma or a thousands separator; write a number as "
                   "1234.5, or a list as [%.60s]",
                   text, text);
}

randd_status rd_list_parse(char *text, rd_array_use use, rd_array *array, rd_error *error)
{
    if (check_commas(trim(text), use, error) != RANDD_OK)
        return error->status;
    double *reals = array->memory = calloc(strlen(text) + 1, sizeof *reals);
    if (!reals)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    array->data = reals;
    array->dtype = use == RD_USE_IDS ? RD_U64 : RD_F64;
    char *rest = rd_list_unwrap(text);
    for (const char *item; (item = rd_list_next(&rest)); array->length++) {
        const char *problem = NULL;
        if (rd_use_is_whole(use))
            problem = rd_array_set_whole(array, use, array->length, item);
        else if (!rd_read_real(item, &reals[array->length]))
            problem = "is not a number that fits a double";
        if (problem)
            return rd_fail(error, RANDD_ERR_INVALID, "'%.60s' %s, at index %zu%s", item, problem,
                           array->length,
                           strpbrk(item, BLANKS ";") ? "; put commas between the numbers" : "");
    }
    array->shape = rd_flat_shape(array->length);
    return RANDD_OK;
}
