/* A cursor on the engine and seed of its arguments, whose server is $RANDD_SERVER. It takes a line:
 *
 *   draw DISTRIBUTION DTYPE COUNT [NAME=VALUE]...
 *   read ...     the same in blocks, with a pause after the first until the next line comes
 *   receipt ...  of the same, which it does not draw
 *   checkpoint
 *   restore TEXT
 *
 * It answers with "STATUS BYTES" on a line, and then the values, the text or the error's message.
 */
#include <randd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PARAMS = 4
};

static randd_client *client;
static randd_cursor *cursor;

static void answer(randd_status status, const void *data, size_t bytes)
{
    printf("%s %zu\n", randd_status_name(status), bytes);
    fwrite(data, 1, bytes, stdout);
    fflush(stdout);
}

static void answer_text(randd_status status, const char *text)
{
    answer(status, text, strlen(text));
}

static randd_request read_request(char *words, randd_param params[MAX_PARAMS])
{
    randd_request what = {.size = sizeof what, .params = params};
    what.distribution = strsep(&words, " ");
    what.dtype = strsep(&words, " ");
    what.count = strtoull(strsep(&words, " "), NULL, 10);
    while (words && what.param_count < MAX_PARAMS) {
        char *value = strsep(&words, " "), *end;
        const char *name = strsep(&value, "=");
        double real = strtod(value, &end);
        params[what.param_count++] =
            *end ? randd_param_word(name, value) : randd_param_real(name, real);
    }
    return what;
}

static void draw(const randd_request *what)
{
    size_t bytes = what->count * (strstr(what->dtype, "64") ? 8 : 4);
    for (size_t i = 0; i < what->param_count; i++)
        if (strcmp(what->params[i].name, "dims") == 0)
            bytes *= (size_t)what->params[i].value.real;
    void *out = malloc(bytes);
    randd_status status;
    if (strcmp(what->distribution, "uniform") != 0 || what->param_count != 0)
        status = randd_draw(cursor, what, out, bytes);
    else if (strcmp(what->dtype, "f32") == 0)
        status = randd_uniform_f32(cursor, 0, 1, out, what->count);
    else
        status = randd_uniform_f64(cursor, 0, 1, out, what->count);
    if (status == RANDD_OK)
        answer(status, out, bytes);
    else
        answer_text(status, randd_cursor_message(cursor));
    free(out);
}

/* Each block is an answer, and the end is one too. */
static void read_blocks(const randd_request *located)
{
    randd_transfer *transfer = NULL;
    const randd_block *block;
    randd_status status = randd_start_read(client, located, &transfer);
    while (status == RANDD_OK && (status = randd_next_block(transfer, -1, &block)) == RANDD_OK) {
        status = randd_cursor_advance(cursor, located, randd_transfer_reply(transfer),
                                      block->position + block->count);
        answer(status, block->data, block->bytes);
        if (block->position == 0)
            getchar();
    }
    answer_text(status, randd_message(client));
    randd_transfer_close(transfer);
}

static void answer_receipt(const randd_request *located)
{
    randd_receipt *receipt;
    randd_status status = randd_receipt_make(located, randd_last_reply(client), &receipt);
    answer_text(status, status ? randd_receipt_message(receipt) : randd_receipt_text(receipt));
    randd_receipt_free(receipt);
}

static void obey(char *words)
{
    const char *command = strsep(&words, " "), *text = "";
    randd_status status;
    if (strcmp(command, "checkpoint") == 0) {
        status = randd_checkpoint(cursor, &text);
    } else if (strcmp(command, "restore") == 0) {
        status = randd_restore(cursor, words);
    } else {
        randd_param params[MAX_PARAMS];
        randd_request what = read_request(words, params), located;
        status = randd_cursor_locate(cursor, &what, &located);
        if (status == RANDD_OK) {
            if (strcmp(command, "draw") == 0)
                draw(&what);
            else if (strcmp(command, "read") == 0)
                read_blocks(&located);
            else
                answer_receipt(&located);
            return;
        }
    }
    answer_text(status, status ? randd_cursor_message(cursor) : text);
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    const randd_cursor_options options = {
        .size = sizeof options, .engine = arguments[1], .seed = strtoull(arguments[2], NULL, 10)};
    client = randd_open(NULL, NULL);
    cursor = randd_cursor_open(client, &options);
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        obey(line);
    }
    free(line);
    randd_cursor_close(cursor);
    randd_close(client);
    return 0;
}
