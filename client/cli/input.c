#include "client/cli/input.h"

#include "client/cli/npy.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_BYTES = 64 << 10,
    MAX_MIB = 128,
    MAX_LONG_TEXT_GIB = 2 /* lines and cells are counted in 32 bits */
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

static size_t memory_limit(void)
{
    return (size_t)sysconf(_SC_PHYS_PAGES) / 2 * (size_t)sysconf(_SC_PAGESIZE);
}

void *rd_input_allocate(size_t count, size_t size)
{
    return count <= memory_limit() / size ? calloc(count, size) : NULL;
}

static randd_status check_size(const rd_input *input, bool may_be_long, rd_error *error)
{
    if (!may_be_long && input->size >= (size_t)MAX_MIB << 20)
        return rd_fail(error, RANDD_ERR_INVALID, "it must be smaller than %d MiB", MAX_MIB);
    if (input->size >= (size_t)MAX_LONG_TEXT_GIB << 30 &&
        !rd_input_starts_with(input->bytes, input->size, RD_NPY_MAGIC))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "text must be smaller than %d GiB; a .npy file has no limit",
                       MAX_LONG_TEXT_GIB);
    return RANDD_OK;
}

static randd_status read_all(FILE *file, rd_input *input, bool may_be_long, rd_error *error)
{
    for (size_t capacity = FIRST_BYTES;; capacity *= 2) {
        char *grown = capacity <= memory_limit() ? realloc(input->bytes, capacity) : NULL;
        if (!grown)
            return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory; name a .npy file instead");
        input->bytes = grown;
        input->size += fread(grown + input->size, 1, capacity - input->size, file);
        if (ferror(file))
            return rd_fail(error, RANDD_ERR_INVALID, "%s", strerror(errno));
        if (check_size(input, may_be_long, error) != RANDD_OK)
            return error->status;
        if (input->size < capacity)
            return RANDD_OK;
    }
}

/* False for a pipe, and for whatever else must be read. */
static bool map(FILE *file, rd_input *input)
{
    struct stat found;
    if (fstat(fileno(file), &found) != 0 || !S_ISREG(found.st_mode) || ftell(file) != 0)
        return false;
    void *bytes = mmap(NULL, (size_t)found.st_size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
    if (bytes != MAP_FAILED)
        *input = (rd_input){bytes, (size_t)found.st_size, true};
    return input->is_mapped;
}

randd_status rd_input_open(rd_input *input, const char *path, bool may_be_long, rd_error *error)
{
    *input = (rd_input){0};
    bool is_standard = strcmp(path, "-") == 0;
    FILE *file = is_standard ? stdin : fopen(path, "rbe");
    if (!file)
        return rd_fail(error, RANDD_ERR_INVALID, "%s", strerror(errno));
    randd_status status = may_be_long && map(file, input)
                              ? check_size(input, may_be_long, error)
                              : read_all(file, input, may_be_long, error);
    if (!is_standard)
        fclose(file);
    return status;
}

void rd_input_close(rd_input *input)
{
    if (input->is_mapped)
        munmap(input->bytes, input->size);
    else
        free(input->bytes);
    *input = (rd_input){0};
}
