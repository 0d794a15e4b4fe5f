/* Makes the calls that its input names, through the public API of release 1.0.0 alone, so that the
 * same program runs on every release's librandd.
 *
 *   replay-calls SERVERS [ADDRESSES] < LINES
 *
 * A line is a request, or a command of edges.c or cursors.c. Its answer is a line, "BYTES", and
 * then that many bytes; or the line "refused". The file ADDRESSES gets four 64-bit numbers for each
 * fill: its line, counted from 0, and its seed, stream and origin. */
#include "tests/compatibility/replay/replay.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

void replay_keep_values(replay *self, const randd_request *request)
{
    fwrite(self->values, randd_last_reply(self->client)->value_bytes, request_values(request),
           self->answer);
}

randd_status replay_fill(replay *self, const randd_request *request)
{
    const uint64_t address[] = {self->line, request->seed, request->stream, request->origin};
    if (self->addresses)
        fwrite(address, sizeof address, 1, self->addresses);
    randd_status status = randd_fill(self->client, request, self->values, VALUES_BYTES);
    if (status == RANDD_OK)
        replay_keep_values(self, request);
    return status;
}

static randd_status obey(replay *self, char *line)
{
    static const struct {
        const char *start;
        randd_status (*run)(replay *, char *);
    } commands[] = {{"words ", replay_words}, {"edge ", replay_edge}, {"cursor ", replay_cursor}};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (strncmp(line, commands[i].start, strlen(commands[i].start)) == 0)
            return commands[i].run(self, line + strlen(commands[i].start));
    randd_request request = parse_request(line);
    return replay_fill(self, &request);
}

static void answer(replay *self, char *line)
{
    char *bytes;
    size_t size;
    self->answer = open_memstream(&bytes, &size);
    if (!self->answer)
        err(1, "open_memstream");
    randd_status status = obey(self, line);
    fclose(self->answer);
    if (status == RANDD_OK) {
        printf("%zu\n", size);
        fwrite(bytes, 1, size, stdout);
    } else if (randd_is_refusal(status)) {
        puts("refused");
    } else {
        errx(1, "%s: %s", randd_status_name(status), randd_message(self->client));
    }
    free(bytes);
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 3)
        errx(2, "usage: replay-calls SERVERS [ADDRESSES] < LINES");
    static _Alignas(8) unsigned char values[VALUES_BYTES];
    replay self = {.client = randd_open(argv[1], NULL), .values = values};
    if (argc == 3)
        self.addresses = fopen(argv[2], "w");
    if (argc == 3 && !self.addresses)
        err(1, "%s", argv[2]);
    if (randd_connect(self.client) != RANDD_OK)
        errx(1, "%s", randd_message(self.client));
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        line[strcspn(line, "\n")] = '\0';
        answer(&self, line);
        self.line++;
    }
    free(line);
    randd_cursor_close(self.cursor);
    randd_close(self.client);
    return fflush(NULL) != 0;
}
