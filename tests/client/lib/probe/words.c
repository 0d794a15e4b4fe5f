#include "tests/client/lib/probe/probe.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_WORDS = 32,
    MAX_ELEMENTS = 1 << 16
};

static struct {
    char *name, *value;
} words[MAX_WORDS];
static size_t word_count;

static const void *attached;
static size_t attached_bytes;

void give_up(const char *why)
{
    fprintf(stderr, "probe: %s\n", why);
    abort();
}

const char *words_split(char *line)
{
    line[strcspn(line, "\n")] = '\0';
    const char *command = strsep(&line, "\t");
    for (word_count = 0; line; word_count++) {
        if (word_count == MAX_WORDS)
            give_up("too many words");
        words[word_count].value = strsep(&line, "\t");
        words[word_count].name = strsep(&words[word_count].value, "=");
    }
    return command;
}

const char *word_text(const char *name)
{
    for (size_t i = 0; i < word_count; i++)
        if (strcmp(words[i].name, name) == 0)
            return words[i].value;
    return NULL;
}

uint64_t word_number(const char *name, uint64_t fallback)
{
    const char *text = word_text(name);
    return text ? strtoull(text, NULL, 10) : fallback;
}

static randd_param array_param(const char *name, char *text)
{
    /* A mean and a covariance come together. */
    static double arrays[2][MAX_ELEMENTS];
    static size_t turn;
    double *elements = arrays[turn++ % 2];
    size_t length = 0;
    while (text && length < MAX_ELEMENTS)
        elements[length++] = strtod(strsep(&text, ","), NULL);
    return randd_param_array(name, elements, length);
}

/* The file stays mapped, and read-only, for as long as any transfer could borrow it. */
static const void *map_file(const char *path, size_t *bytes)
{
    int file = open(path, O_RDONLY);
    *bytes = file < 0 ? 0 : (size_t)lseek(file, 0, SEEK_END);
    const void *data = mmap(NULL, *bytes + 1, PROT_READ, MAP_SHARED, file, 0);
    if (data == MAP_FAILED)
        give_up("cannot map a file");
    close(file);
    return data;
}

/* The type is "file" and then NumPy's code for the elements. */
static randd_param file_param(const char *type, const char *name, const char *path)
{
    size_t bytes;
    const void *data = map_file(path, &bytes);
    const char *code = type + strlen("file");
    if (code[1] == '4')
        return code[0] == 'f' ? randd_param_array_f32(name, data, bytes / 4)
                              : randd_param_array_i32(name, data, bytes / 4);
    return code[0] == 'f'   ? randd_param_array(name, data, bytes / 8)
           : code[0] == 'i' ? randd_param_array_i64(name, data, bytes / 8)
                            : randd_param_array_u64(name, data, bytes / 8);
}

/* "box" has each axis's length, start and stop, with a character after each. */
static void read_layout(randd_request *request)
{
    static randd_axis box[RANDD_MAX_AXES + 1];
    request->box = box;
    for (char *text = (char *)word_text("box"); text && *text && request->axes <= RANDD_MAX_AXES;) {
        randd_axis *axis = &box[request->axes++];
        axis->length = strtoull(text, &text, 10);
        axis->start = strtoull(text + 1, &text, 10);
        axis->stop = strtoull(text + 1, &text, 10);
        text++;
    }
    if (word_text("ids"))
        request->stream_ids = map_file(word_text("ids"), &request->stream_id_count);
    request->stream_id_count /= sizeof *request->stream_ids;
}

static randd_param read_param(const char *type, const char *name, char *text)
{
    switch (type[0]) {
    case 'r':
        return randd_param_real(name, strtod(text, NULL));
    case 'i':
        return randd_param_int(name, strtoll(text, NULL, 10));
    case 'u':
        return randd_param_uint(name, strtoull(text, NULL, 10));
    case 'f':
        return file_param(type, name, text);
    case 'w':
        return randd_param_word(name, text);
    default:
        return array_param(name, text);
    }
}

randd_request words_request(void)
{
    static randd_param params[MAX_WORDS];
    randd_request request = {.size = sizeof request,
                             .distribution = word_text("distribution"),
                             .dtype = word_text("dtype"),
                             .engine = word_text("engine"),
                             .params = params,
                             .seed = word_number("seed", 0),
                             .stream = word_number("stream", 0),
                             .stream_name = word_text("stream_name"),
                             .streams = word_number("streams", 0),
                             .origin = word_number("origin", 0),
                             .offset = word_number("offset", 0),
                             .count = word_number("count", 0),
                             .version = (uint32_t)word_number("version", 0),
                             .flags = (word_number("endless", 0) ? RANDD_ENDLESS : 0) |
                                      (word_number("epochs", 0) ? RANDD_EPOCHS : 0)};
    for (size_t i = 0; i < word_count; i++) {
        const char *colon = strchr(words[i].name, ':');
        if (colon)
            params[request.param_count++] = read_param(words[i].name, colon + 1, words[i].value);
    }
    read_layout(&request);
    return request;
}

void say(const char *name, const char *text)
{
    printf("%s=%s\t", name, text);
}

void say_number(const char *name, uint64_t number)
{
    printf("%s=%" PRIu64 "\t", name, number);
}

void say_bytes(const void *data, size_t bytes)
{
    attached = data;
    attached_bytes = bytes;
}

void say_end(void)
{
    printf("bytes=%zu\n", attached_bytes);
    if (attached_bytes > 0)
        fwrite(attached, 1, attached_bytes, stdout);
    attached_bytes = 0;
    fflush(stdout);
}
