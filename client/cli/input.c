#include "client/cli/input.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_BYTES = 64 << 10,
    MAX_MIB = 128
};

bool rd_input_starts_with(const char *bytes, size_t size, const char *mark)
{
    return size >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

/* Returns the end of the text, or NULL. */
static char *from_utf16(const char *bytes, size_t size, char *text, size_t room)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return NULL;
    char *in = (char *)bytes;
    size_t outcome = iconv(converter, &in, &size, &text, &room);
    iconv_close(converter);
    return outcome == (size_t)-1 ? NULL : text;
}

randd_status rd_input_decode(const char *bytes, size_t size, char **text, rd_error *error)
{
    /* PowerShell and Excel save UTF-16. */
    bool wide = rd_input_starts_with(bytes, size, "\xFF\xFE") ||
                rd_input_starts_with(bytes, size, "\xFE\xFF");
    size_t mark = rd_input_starts_with(bytes, size, "\xEF\xBB\xBF") ? 3 : 0;
    size_t room = wide ? size / 2 * 3 : size;
    char *made = malloc(room + 1);
    if (!made)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    char *end =
        wide ? from_utf16(bytes, size, made, room) : mempcpy(made, bytes + mark, size - mark);
    if (!end || memchr(made, '\0', (size_t)(end - made))) {
        free(made);
        return rd_fail(error, RANDD_ERR_INVALID, "it is not a text file; save it as UTF-8 text");
    }
    *end = '\0';
    *text = made;
    return RANDD_OK;
}

static randd_status read_all(FILE *file, char **bytes, size_t *size, rd_error *error)
{
    for (size_t capacity = FIRST_BYTES; capacity <= (size_t)MAX_MIB << 20; capacity *= 2) {
        char *grown = realloc(*bytes, capacity);
        if (!grown)
            return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
        *bytes = grown;
        *size += fread(grown + *size, 1, capacity - *size, file);
        if (ferror(file))
            return rd_fail(error, RANDD_ERR_INVALID, "%s", strerror(errno));
        if (*size < capacity)
            return RANDD_OK;
    }
    return rd_fail(error, RANDD_ERR_INVALID, "it must be smaller than %d MiB", MAX_MIB);
}

randd_status rd_input_read(const char *path, char **bytes, size_t *size, rd_error *error)
{
    *bytes = NULL;
    *size = 0;
    bool is_standard = strcmp(path, "-") == 0;
    FILE *file = is_standard ? stdin : fopen(path, "rbe");
    if (!file)
        return rd_fail(error, RANDD_ERR_INVALID, "%s", strerror(errno));
    randd_status status = read_all(file, bytes, size, error);
    if (!is_standard)
        fclose(file);
    return status;
}
