/* What only a C caller can do: other releases' structs, NULL pointers, and threads. */
#include "client/lib/sources/servers.h"
#include "tests/support/unit.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    THREADS = 4,
    /* cuRAND's first word for Philox, seed 0. */
    FIRST_WORD = 1713891541
};

static const randd_request one_word = {sizeof one_word, "bits", "u32", .count = 1};

/* True if the fill gives this status, and then the right word or a message with this cause. */
static bool gives(const randd_options *options, const randd_request *request, randd_status status,
                  const char *cause)
{
    uint32_t word = 0;
    randd_client *client = randd_open("local", options);
    bool right = randd_fill(client, request, &word, sizeof word) == status &&
                 (cause ? strstr(randd_message(client), cause) != NULL : word == FIRST_WORD);
    randd_close(client);
    return right;
}

static void a_later_releases_struct_is_taken_unless_it_uses_new_fields(void)
{
    struct {
        randd_request request;
        uint64_t added;
    } later = {one_word, 0};
    later.request.size = sizeof later;
    CU_ASSERT(gives(NULL, &later.request, RANDD_OK, NULL));
    later.added = 1;
    CU_ASSERT(gives(NULL, &later.request, RANDD_ERR_UNSUPPORTED, "sets a field"));
    later.request = one_word;
    later.request.flags = 1U << 31;
    CU_ASSERT(gives(NULL, &later.request, RANDD_ERR_UNSUPPORTED, "flags"));
}

static void bad_options_are_reported_by_the_first_use(void)
{
    randd_options options = {0};
    CU_ASSERT(gives(&options, &one_word, RANDD_ERR_INVALID, "sizeof(randd_options)"));
    options = (randd_options){sizeof options, .transport = RANDD_TRANSPORT_DEVICE};
    CU_ASSERT(gives(&options, &one_word, RANDD_ERR_INVALID, "transport"));
    options = (randd_options){sizeof options, .flags = 1U << 31};
    CU_ASSERT(gives(&options, &one_word, RANDD_ERR_UNSUPPORTED, "flags"));
    options = (randd_options){sizeof options, .threads = 257};
    CU_ASSERT(gives(&options, &one_word, RANDD_ERR_INVALID, "threads must be at most 256"));
    options = (randd_options){sizeof options, .reserved = 1};
    CU_ASSERT(gives(&options, &one_word, RANDD_ERR_UNSUPPORTED, "reserved"));
}

static void options_of_the_first_release_end_before_threads(void)
{
    const randd_options options = {offsetof(randd_options, threads), .threads = 257, .reserved = 1};
    CU_ASSERT(gives(&options, &one_word, RANDD_OK, ""));
}

static bool is_shown_permutation(size_t options_size)
{
    randd_client *client = randd_open("local", &(randd_options){.size = options_size});
    const randd_server_info *info;
    bool shown = false;
    if (randd_describe(client, &info) == RANDD_OK)
        for (const randd_distribution_info *const *entry = info->distributions; *entry; entry++)
            shown |= strcmp((*entry)->name, "permutation") == 0;
    randd_close(client);
    return shown;
}

static void the_first_releases_programs_are_not_shown_permutation(void)
{
    CU_ASSERT(is_shown_permutation(sizeof(randd_options)));
    CU_ASSERT_FALSE(is_shown_permutation(offsetof(randd_options, threads)));
}

static void malformed_requests_are_refused(void)
{
    CU_ASSERT(gives(NULL, NULL, RANDD_ERR_INVALID, "NULL"));
    randd_request request = one_word;
    request.size = SIZE_MAX;
    CU_ASSERT(gives(NULL, &request, RANDD_ERR_INVALID, "sizeof(randd_request)"));
    request = one_word;
    request.param_count = 1;
    CU_ASSERT(gives(NULL, &request, RANDD_ERR_INVALID, "params is NULL"));
    const randd_param params[] = {randd_param_real(NULL, 1),
                                  {.name = "untyped"},
                                  randd_param_word("word", NULL),
                                  randd_param_array("array", NULL, 1)};
    for (request.params = params; request.params < params + 4; request.params++)
        CU_ASSERT(gives(NULL, &request, RANDD_ERR_INVALID, "parameter"));
}

static void null_handles_and_buffers_are_safe(void)
{
    randd_transfer *transfer;
    const randd_block *block;
    CU_ASSERT(randd_start_read(NULL, &one_word, &transfer) == RANDD_ERR_NO_MEMORY && !transfer);
    CU_ASSERT(randd_next_block(NULL, 0, &block) == RANDD_ERR_INVALID && !block);
    CU_ASSERT(randd_wait(NULL, 0) == RANDD_ERR_INVALID);
    CU_ASSERT(randd_poll_fd(NULL) == -1 && !randd_last_reply(NULL) && !randd_transfer_reply(NULL));
    CU_ASSERT(!randd_device_pointer(NULL) && randd_device_wait(NULL) == RANDD_OK);
    const randd_report *report;
    CU_ASSERT(randd_inspect(NULL, &report) == RANDD_ERR_NO_MEMORY && !report);
    CU_ASSERT(randd_disconnect_tenant(NULL, NULL, NULL) == RANDD_ERR_NO_MEMORY);
    randd_release_block(NULL);
    randd_transfer_close(NULL);
    randd_device_release(NULL);
    randd_close(NULL);

    randd_client *client = randd_open("local", NULL);
    CU_ASSERT(randd_fill(client, &one_word, NULL, 4) == RANDD_ERR_INVALID);
    randd_close(client);
}

static void a_request_is_copied_before_the_call_returns(void)
{
    char name[] = "categorical";
    double weights[] = {0, 1};
    randd_param param = randd_param_array("weights", weights, 2);
    randd_request request = {sizeof request,   name,      "i64", .params = &param,
                             .param_count = 1, .count = 1};
    int64_t index = -1;
    randd_client *client = randd_open("local", NULL);
    randd_transfer *transfer;
    CU_ASSERT(randd_start_fill(client, &request, &index, sizeof index, &transfer) == RANDD_OK);
    name[0] = '\0';
    weights[0] = 1;
    weights[1] = 0;
    CU_ASSERT(randd_wait(transfer, -1) == RANDD_OK && index == 1);
    randd_transfer_close(transfer);
    randd_close(client);
}

static void *draw_alone(void *right)
{
    *(bool *)right = gives(NULL, &one_word, RANDD_OK, NULL);
    return NULL;
}

/* For the thread sanitizer. */
static void threads_with_clients_of_their_own_share_nothing(void)
{
    pthread_t threads[THREADS];
    bool right[THREADS] = {false};
    for (int i = 0; i < THREADS; i++)
        CU_ASSERT_FATAL(pthread_create(&threads[i], NULL, draw_alone, &right[i]) == 0);
    for (int i = 0; i < THREADS; i++)
        CU_ASSERT(pthread_join(threads[i], NULL) == 0 && right[i]);
}

/* The list is only read, because the user may have a daemon on one of these. */
static void the_default_list_is_both_sockets_and_then_local(void)
{
    setenv("RANDD_SERVER", "", 1);
    setenv("XDG_RUNTIME_DIR", "/run/user/7", 1);
    rd_servers servers = {0};
    rd_error error;
    CU_ASSERT_FATAL(rd_servers_parse(&servers, NULL, &error) == RANDD_OK && servers.count == 2);
    CU_ASSERT_STRING_EQUAL(servers.daemons[0].text, "unix:/run/randd/randd.sock");
    CU_ASSERT_STRING_EQUAL(servers.daemons[1].text, "unix:/run/user/7/randd.sock");
    CU_ASSERT(servers.has_local && servers.before_local == servers.all);
    CU_ASSERT(rd_servers_check_one(&servers, &error) == RANDD_OK);
    free(servers.daemons);
}

int main(void)
{
    const CU_TestInfo tests[] = {
        UNIT_TEST(threads_with_clients_of_their_own_share_nothing),
        UNIT_TEST(a_later_releases_struct_is_taken_unless_it_uses_new_fields),
        UNIT_TEST(bad_options_are_reported_by_the_first_use),
        UNIT_TEST(options_of_the_first_release_end_before_threads),
        UNIT_TEST(the_first_releases_programs_are_not_shown_permutation),
        UNIT_TEST(malformed_requests_are_refused),
        UNIT_TEST(null_handles_and_buffers_are_safe),
        UNIT_TEST(a_request_is_copied_before_the_call_returns),
        UNIT_TEST(the_default_list_is_both_sockets_and_then_local),
        CU_TEST_INFO_NULL};
    return unit_run("client calls", tests);
}
