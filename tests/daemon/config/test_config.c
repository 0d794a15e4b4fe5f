#include "daemon/config/config.h"
#include "daemon/config/keys.h"
#include "daemon/config/quantity.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <string.h>

static rd_config config;
static rd_error error;

static bool parses(const char *text)
{
    rd_config_defaults(&config);
    snprintf(config.file, sizeof config.file, "f");
    return rd_config_parse(&config, text, strlen(text), &error) == RANDD_OK &&
           rd_config_check(&config, &error) == RANDD_OK;
}

static bool fails_with(const char *text, const char *start)
{
    bool as_expected = !parses(text) && strncmp(error.message, start, strlen(start)) == 0;
    if (!as_expected)
        printf("\nwanted '%s', got '%s'\n", start, error.message);
    return as_expected;
}

static void quantities_mean_what_people_mean(void)
{
    static const struct {
        rd_key_type type;
        const char *text;
        uint64_t value;
    } cases[] = {
        {RD_KEY_SIZE, "512M", 536870912}, {RD_KEY_SIZE, "512 mb", 536870912},
        {RD_KEY_SIZE, "2Gi", 2147483648}, {RD_KEY_SIZE, "1.5GiB", 1610612736},
        {RD_KEY_SIZE, "0.25k", 256},      {RD_KEY_SIZE, "4096", 4096},
        {RD_KEY_TIME, "30", 30000},       {RD_KEY_TIME, "0.05", 50},
        {RD_KEY_TIME, "250ms", 250},      {RD_KEY_TIME, "2m", 120000},
        {RD_KEY_TIME, "1.5 h", 5400000},  {RD_KEY_COUNT, "010", 10},
        {RD_KEY_COUNT, "2.5e3", 2500},    {RD_KEY_COUNT, "18446744073709551615", UINT64_MAX},
        {RD_KEY_PERCENT, "50 %", 50},     {RD_KEY_MODE, "660", 0660},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint64_t value = 0, again = 0;
        char text[RD_QUANTITY_TEXT_BYTES];
        CU_ASSERT(rd_quantity_parse(cases[i].type, cases[i].text, &value));
        CU_ASSERT_EQUAL(value, cases[i].value);
        rd_quantity_format(cases[i].type, value, text);
        CU_ASSERT(rd_quantity_parse(cases[i].type, text, &again) && again == value);
    }
}

static void doubtful_quantities_are_refused(void)
{
    static const char *const counts[] = {"",       "-1",     "1.5",  "10.000",
                                         "10,000", "10 000", "0x10", "10k",
                                         "1e",     "1e-1",   "2e19", "18446744073709551616"};
    static const char *const sizes[] = {"M", "1,5G", "1.500G", "512X", "1MM", "16777216T", "1.5"};
    uint64_t value;
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        CU_ASSERT_FALSE(rd_quantity_parse(RD_KEY_COUNT, counts[i], &value));
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        CU_ASSERT_FALSE(rd_quantity_parse(RD_KEY_SIZE, sizes[i], &value));
    CU_ASSERT_FALSE(rd_quantity_parse(RD_KEY_MODE, "0680", &value));
    CU_ASSERT_FALSE(rd_quantity_parse(RD_KEY_PERCENT, "0.5", &value));
}

static void every_default_is_valid(void)
{
    for (const rd_key *key = rd_keys; key < rd_keys + rd_key_count; key++)
        if (*key->default_text)
            CU_ASSERT_EQUAL(rd_key_set(key, key->default_text, 0, &config, &error), RANDD_OK);
    CU_ASSERT(parses(""));
    CU_ASSERT_EQUAL(config.limits.connections, 10000);
    CU_ASSERT_EQUAL(config.limits.frame_bytes, 16777216);
}

static void files_may_be_untidy(void)
{
    CU_ASSERT(parses("\xEF\xBB\xBF# comment\r\n[RandD]\r\n\r\nThreads=3 # three\r\n"
                     "  MAX_HOST_MEMORY = \"512m\" ; indented, so not more of threads\r\n"
                     "\tbackend: 'GPU'\r\xC2\xA0require-gpu =\xC2\xA0Yes\n"
                     "listen = unix:/a#b , [::1]:1\nlisten = 'unix:/c # d' # e"));
    CU_ASSERT_EQUAL(config.threads, 3);
    CU_ASSERT_EQUAL(config.limits.host_bytes, 536870912);
    CU_ASSERT(config.backend == RD_BACKEND_GPU && config.require_gpu);
    CU_ASSERT_EQUAL(config.listen.count, 3);
    CU_ASSERT_STRING_EQUAL(config.listen.items[0], "unix:/a#b");
    CU_ASSERT_STRING_EQUAL(config.listen.items[1], "[::1]:1");
    CU_ASSERT_STRING_EQUAL(config.listen.items[2], "unix:/c # d");
}

static void errors_name_the_line(void)
{
    CU_ASSERT(fails_with("\r\n\r\nthraeds = 1", "f:3: unknown key 'thraeds'"));
    CU_ASSERT(fails_with("#\nthreads = 0", "f:2: threads: '0' is not a whole number from 1 to"));
    CU_ASSERT(fails_with("threads =", "f:1: threads: '' is not"));
    CU_ASSERT(fails_with("threads = 1\n  2\nx = 1", "f:2: expected KEY = VALUE"));
    CU_ASSERT(fails_with("loops = 1\nloops = 2", "f:2: loops: already set on line 1"));
    CU_ASSERT(fails_with("[tls]\nloops = 1", "f:2: unknown section [tls]"));
    CU_ASSERT(fails_with("tls-key = \"a", "f:1: tls-key: quotes"));
    CU_ASSERT(fails_with("backend = gp", "f:1: backend: 'gp' is not one of auto|gpu|cpu"));
    CU_ASSERT(fails_with("require-gpu = maybe", "f:1: require-gpu: 'maybe'"));
    CU_ASSERT(fails_with("device = 0,,1", "f:1: device: a value is missing"));
    CU_ASSERT(
        fails_with("device = 0,1,2,3,4,5,6,7,8\ndevice = 0,1,2,3,4,5,6,7", "f:2: device: more"));
    CU_ASSERT(fails_with("listen = local", "f:1: listen: 'local'"));
    CU_ASSERT(fails_with("metrics = unix:/a", "f:1: metrics: 'unix:/a' is not HOST:PORT"));
    CU_ASSERT(fails_with("\ntls-certificate = a", "f:2: tls-certificate: 'a' needs tls-key"));
    CU_ASSERT(fails_with("listen = tls:[::1]:1", "f:1: listen: 'tls:[::1]:1' needs"));
    CU_ASSERT(fails_with("backend = cpu\nrequire-gpu = 1", "f:1: backend: 'cpu' contradicts"));
    CU_ASSERT(rd_config_parse(&config, "\xFF\xFEt\0", 4, &error) && strstr(error.message, "UTF-8"));
}

static void plain_tcp_stays_on_loopback(void)
{
    CU_ASSERT(parses("listen = 127.0.0.1:1, 127.9.9.9:1, [::1]:1, localhost:1"));
    CU_ASSERT(fails_with("listen = [::1]:1\nlisten = [::]:1\nlisten = [::1]:2", "f:2: listen:"));
    CU_ASSERT(fails_with("listen = 0.0.0.0:1", "f:1: listen: '0.0.0.0:1' is plain TCP"));
    CU_ASSERT(fails_with("listen = 127.0.0.1.invalid:1", "f:1: listen:"));
    CU_ASSERT(parses("listen = 0.0.0.0:1\nallow-plaintext = on"));
}

static void long_lines_are_never_cut(void)
{
    char text[8192];
    for (int length = 1; length < 4000; length++) {
        snprintf(text, sizeof text, "#%0*d threads = 2\nloops = 3", length, 0);
        CU_ASSERT(parses(text) && config.threads == 0 && config.loops == 3);

        snprintf(text, sizeof text, "socket-group = %0*d\nloops = 3", length, 0);
        bool read = parses(text);
        bool whole = strlen(config.socket_group) == (size_t)length && config.loops == 3;
        bool explained = strstr(error.message, "f:1: ") && strstr(error.message, "longer than");
        CU_ASSERT(read ? whole : length > 180 && explained);
    }
}

int main(void)
{
    static const CU_TestInfo tests[] = {UNIT_TEST(quantities_mean_what_people_mean),
                                        UNIT_TEST(doubtful_quantities_are_refused),
                                        UNIT_TEST(every_default_is_valid),
                                        UNIT_TEST(files_may_be_untidy),
                                        UNIT_TEST(errors_name_the_line),
                                        UNIT_TEST(plain_tcp_stays_on_loopback),
                                        UNIT_TEST(long_lines_are_never_cut),
                                        CU_TEST_INFO_NULL};
    return unit_run("config", tests);
}
