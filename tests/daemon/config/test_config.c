#include "daemon/config/config.h"
#include "daemon/config/keys.h"
#include "daemon/config/quantity.h"
#include "tests/support/unit.h"

#include <arpa/inet.h>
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

static void a_quoted_value_is_read_whole(void)
{
    CU_ASSERT(parses("socket-group = \"a ; b;\" ; comment\nlisten: 'unix:/c ;d #e' # f"));
    CU_ASSERT_STRING_EQUAL(config.socket_group, "a ; b;");
    CU_ASSERT_STRING_EQUAL(config.listen.items[0], "unix:/c ;d #e");
    CU_ASSERT(parses("socket-group = it's ; Bob's"));
    CU_ASSERT_STRING_EQUAL(config.socket_group, "it's");
}

static uint64_t rate_of(rd_tenant_kind kind, const char *name)
{
    rd_identity identity = {.kind = kind};
    struct sockaddr_storage address = {.ss_family = strchr(name, ':') ? AF_INET6 : AF_INET};
    if (address.ss_family == AF_INET)
        inet_pton(AF_INET, name, &((struct sockaddr_in *)&address)->sin_addr);
    else
        inet_pton(AF_INET6, name, &((struct sockaddr_in6 *)&address)->sin6_addr);
    if (kind == RD_TENANT_ADDRESS)
        rd_identity_of_address(&identity, kind, &address);
    else if (kind == RD_TENANT_USER)
        rd_identity_of_user(&identity, (uint32_t)strtoul(name, NULL, 10));
    else
        snprintf(identity.name, sizeof identity.name, "%s", name);
    return rd_rules_find(&config.policy.rates, &identity, 0) >> 20;
}

static void the_narrowest_rule_wins(void)
{
    CU_ASSERT(parses("tenant-rate = 10.1.2.3 2M\ntenant-rate = 10.1.0.0/17, fd00::/8 3 MB/s\n"
                     "tenant-rate = 1M\ntenant-rate = 1000 4M\ntenant-rate = root\tunlimited\n"
                     "tenant-rate = /O=Acme/CN=Ann Lee 5M\ntenant-rate = o = acme 6M\n"
                     "tenant-rate = subject=O = \"B, Inc\", CN = b 7M"));
    CU_ASSERT_EQUAL(rd_config_resolve_policy(&config, &error), RANDD_OK);
    CU_ASSERT_EQUAL(rate_of(RD_TENANT_ADDRESS, "10.1.2.3"), 2);
    CU_ASSERT_EQUAL(rate_of(RD_TENANT_ADDRESS, "::ffff:10.1.2.3"), 2);
    CU_ASSERT_EQUAL(rate_of(RD_TENANT_ADDRESS, "10.1.127.255"), 3);
    CU_ASSERT_EQUAL(rate_of(RD_TENANT_ADDRESS, "10.1.128.0"), 1);
    CU_ASSERT_EQUAL(rate_of(RD_TENANT_ADDRESS, "fd12::1"), 3);
    CU_ASSERT_EQUAL(rate_of(RD_TENANT_USER, "1000"), 4);
    CU_ASSERT_EQUAL(rate_of(RD_TENANT_USER, "100"), 1);
    CU_ASSERT_EQUAL(rate_of(RD_TENANT_USER, "0"), 0);
    CU_ASSERT_EQUAL(rate_of(RD_TENANT_CERTIFICATE, "CN=Ann Lee,OU=x,O=Acme"), 5);
    CU_ASSERT_EQUAL(rate_of(RD_TENANT_CERTIFICATE, "CN=Ann,O=Acme"), 6);
    CU_ASSERT_EQUAL(rate_of(RD_TENANT_CERTIFICATE, "CN=b,O=B\\, Inc"), 7);
    /* A client cannot pass for another by the text in its own name. */
    CU_ASSERT_EQUAL(rate_of(RD_TENANT_CERTIFICATE, "CN=x\\,O=Acme"), 1);
    CU_ASSERT_EQUAL(rate_of(RD_TENANT_CERTIFICATE, "CN=root"), 1);
}

static void doubtful_rules_are_refused(void)
{
    CU_ASSERT(fails_with("tenant-rate = 100Mb/s", "f:1: tenant-rate: '100Mb/s' is not"));
    CU_ASSERT(fails_with("tenant-rate = 1G/h", "f:1: tenant-rate: '1G/h' is not"));
    CU_ASSERT(fails_with("tenant-rate = 0", "f:1: tenant-rate: '0' is not unlimited, or"));
    CU_ASSERT(fails_with("tenant-rate = 1G root", "f:1: tenant-rate: 'root' is not"));
    CU_ASSERT(fails_with("tenant-rate = 1G\ntenant-rate = 2G", "f:2: tenant-rate: the default"));
    CU_ASSERT(fails_with("tenant-weight = root=2", "f:1: tenant-weight: 'root=2' is not"));
    CU_ASSERT(fails_with("tenant-weight = root 0.5", "f:1: tenant-weight: '0.5' is not"));
    CU_ASSERT(fails_with("deny =", "f:1: deny: a value is missing"));
    CU_ASSERT(fails_with("deny = 10.0.0.300", "f:1: deny: '10.0.0.300' is not a user,"));
    CU_ASSERT(fails_with("deny = 10.0.0.0/33", "f:1: deny: '10.0.0.0/33' is not"));
    CU_ASSERT(fails_with("deny = CN=a, CN=b", "f:1: deny: 'CN=a, CN=b' is not one"));
    static const char *const slips[] = {"CN=a CN=b", "CN=a; CN=b",   "CN=a/O=b", "CN=a*",
                                        "CN=a:",     "commonName=a", "O=a, O=b", "subject="};
    for (size_t i = 0; i < sizeof slips / sizeof *slips; i++)
        CU_ASSERT(rd_pattern_check(slips[i], &error) && strstr(error.message, "is not one"));
    CU_ASSERT(parses("deny = CN=a,CN=Users,DC=corp\ndeny = CN=*.example.org\ndeny = CN=a\\=b"));
    CU_ASSERT(fails_with("deny = root, CN=b", "f:1: deny: 'root, CN=b' is not one"));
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
                                        UNIT_TEST(a_quoted_value_is_read_whole),
                                        UNIT_TEST(the_narrowest_rule_wins),
                                        UNIT_TEST(doubtful_rules_are_refused),
                                        CU_TEST_INFO_NULL};
    return unit_run("config", tests);
}
