/* Output where a temporary file must have a name, as on NFS, and where a full disk shows late. */
#include "client/cli/output.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool disk_is_full;

int __wrap_access(const char *path, int mode);
int __wrap_fsync(int descriptor);

int __wrap_access(const char *path, int mode)
{
    return strncmp(path, "/proc/", strlen("/proc/")) == 0 ? -1 : eaccess(path, mode);
}

int __wrap_fsync(int descriptor)
{
    (void)descriptor;
    errno = ENOSPC;
    return disk_is_full ? -1 : 0;
}

static size_t count_files(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static bool begin(rd_cli_output *output)
{
    rd_error error;
    return rd_cli_output_open(output, "values", &error) == RANDD_OK &&
           rd_cli_output_write(output, "12345", 5, &error) == RANDD_OK &&
           count_files(".randc-*") == 1 && count_files("values") == 0;
}

static void a_finished_file_takes_the_name(void)
{
    rd_cli_output output;
    rd_error error;
    CU_ASSERT(begin(&output));
    CU_ASSERT_EQUAL(rd_cli_output_finish(&output, &error), RANDD_OK);
    rd_cli_output_close(&output);
    struct stat made;
    CU_ASSERT(stat("values", &made) == 0 && made.st_size == 5);
    CU_ASSERT_EQUAL(count_files(".randc-*"), 0);
    unlink("values");
}

static void a_late_full_disk_leaves_nothing(void)
{
    rd_cli_output output;
    rd_error error = {0};
    CU_ASSERT(begin(&output));
    disk_is_full = true;
    CU_ASSERT_EQUAL(rd_cli_output_finish(&output, &error), RANDD_ERR_SYSTEM);
    disk_is_full = false;
    rd_cli_output_close(&output);
    CU_ASSERT_STRING_EQUAL(error.message, "cannot write values: No space left on device");
    CU_ASSERT_EQUAL(count_files(".randc-*") + count_files("values"), 0);
}

static void a_signal_leaves_nothing(void)
{
    pid_t child = fork();
    if (child == 0) {
        rd_cli_output output;
        if (begin(&output))
            raise(SIGTERM);
        _exit(1);
    }
    int status = 0;
    CU_ASSERT_EQUAL(waitpid(child, &status, 0), child);
    CU_ASSERT(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
    CU_ASSERT_EQUAL(count_files(".randc-*") + count_files("values"), 0);
}

int main(void)
{
    char folder[] = "/tmp/randc-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;
    const CU_TestInfo tests[] = {UNIT_TEST(a_finished_file_takes_the_name),
                                 UNIT_TEST(a_late_full_disk_leaves_nothing),
                                 UNIT_TEST(a_signal_leaves_nothing), CU_TEST_INFO_NULL};
    int status = unit_run("output", tests);
    rmdir(folder);
    return status;
}
