/* A regular file is written as a temporary file with no name, so that not even SIGKILL leaves one
 * behind. Without O_TMPFILE (NFS), it has a hidden name, which the usual signals remove. */
#include "client/cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40,
    PIPE_BYTES = 1 << 20
};

#define OWN_DESCRIPTORS "/proc/self/fd"

static char temp_path[PATH_MAX + 32];
static volatile sig_atomic_t temp_is_named;

static void remove_temp_and_die(int number)
{
    if (temp_is_named)
        unlink(temp_path);
    raise(number);
}

static void catch_fatal_signals(void)
{
    static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    const struct sigaction action = {.sa_handler = remove_temp_and_die, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction old;
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(numbers[i], &action, NULL);
    }
}

static randd_status fail(const rd_cli_output *output, rd_error *error)
{
    return rd_fail(error, RANDD_ERR_SYSTEM, "cannot write %.300s: %s", output->name,
                   strerror(errno));
}

/* The length of the folder part of path, including its last slash. */
static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

static bool put_path(char path[PATH_MAX], size_t at, const char *rest)
{
    errno = ENAMETOOLONG;
    return (size_t)snprintf(path + at, PATH_MAX - at, "%s", rest) < PATH_MAX - at;
}

/* Stops at a link such as /dev/fd/3, which stands for an open file and not for a name. The mode is
 * 0 if nothing is there. */
static bool follow_links(char path[PATH_MAX], struct stat *found)
{
    struct stat proc;
    bool has_proc = stat(OWN_DESCRIPTORS, &proc) == 0;
    for (int links = 0; links < MAX_LINKS; links++) {
        if (lstat(path, found) != 0) {
            found->st_mode = 0;
            return errno == ENOENT;
        }
        if (!S_ISLNK(found->st_mode) || (has_proc && found->st_dev == proc.st_dev))
            return true;
        char target[PATH_MAX] = "";
        if (readlink(path, target, sizeof target - 1) < 0 ||
            !put_path(path, *target == '/' ? 0 : folder_length(path), target))
            return false;
    }
    errno = ELOOP;
    return false;
}

static bool open_temporary(rd_cli_output *output, const struct stat *old)
{
    uint64_t tag;
    if ((old->st_mode && access(output->destination, W_OK) != 0) ||
        getrandom(&tag, sizeof tag, 0) != sizeof tag)
        return false;
    output->is_temporary = true;
    catch_fatal_signals();
    int folder = (int)folder_length(output->destination);
    mode_t mode = old->st_mode ? 0600 : 0666;
    snprintf(temp_path, sizeof temp_path, "%.*s.", folder, output->destination);
    if (access(OWN_DESCRIPTORS, X_OK) == 0)
        output->descriptor = open(temp_path, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    snprintf(temp_path + folder, sizeof temp_path - (size_t)folder, ".randc-%016" PRIx64, tag);
    if (output->descriptor < 0) {
        temp_is_named = true;
        output->descriptor = open(temp_path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    }
    if (output->descriptor < 0)
        return false;
    if (old->st_mode) {
        /* Keep the old owner and mode, as far as this user and this file system allow. */
        if (fchown(output->descriptor, old->st_uid, old->st_gid) != 0)
            (void)!fchown(output->descriptor, (uid_t)-1, old->st_gid);
        fchmod(output->descriptor, old->st_mode & ACCESSPERMS);
    }
    return true;
}

static bool same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool writes_to(int descriptor, const struct stat *file)
{
    struct stat own;
    return fstat(descriptor, &own) == 0 && same_file(&own, file) &&
           (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

/* Opens a link such as /dev/fd/3. Opening the file again would give it a second offset, and two
 * writers would overwrite each other. */
static int open_descriptor(const char *link)
{
    int number = (int)strtol(link + folder_length(link), NULL, 10);
    struct stat file;
    if (stat(link, &file) != 0 || !writes_to(number, &file))
        return open(link, O_WRONLY | O_NOCTTY | O_CLOEXEC | O_APPEND);
    if (S_ISREG(file.st_mode))
        lseek(number, 0, SEEK_END);
    return fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

/* After "> f 2> f" the two descriptors have separate offsets, so write through stderr alone. */
static void share_offset_with_stderr(rd_cli_output *output)
{
    struct stat file;
    if (fstat(output->descriptor, &file) != 0 || !S_ISREG(file.st_mode) ||
        !writes_to(STDERR_FILENO, &file))
        return;
    rd_cli_output_close(output);
    output->descriptor = STDERR_FILENO;
}

static bool open_path(rd_cli_output *output, const char *path)
{
    struct stat found;
    if (!put_path(output->destination, 0, path) || !follow_links(output->destination, &found))
        return false;
    if (found.st_mode == 0 || S_ISREG(found.st_mode))
        return open_temporary(output, &found);
    output->descriptor = S_ISLNK(found.st_mode) ? open_descriptor(output->destination)
                                                : open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    return output->descriptor >= 0;
}

randd_status rd_cli_output_open(rd_cli_output *output, const char *path, rd_error *error)
{
    *output = (rd_cli_output){.descriptor = -1, .name = path};
    if (!path || strcmp(path, "-") == 0) {
        output->descriptor = STDOUT_FILENO;
        output->name = "standard output";
    } else if (!open_path(output, path)) {
        return fail(output, error);
    }
    share_offset_with_stderr(output);
    /* A larger pipe means fewer context switches. On other files this fails harmlessly. */
    fcntl(output->descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    return RANDD_OK;
}

static bool stat_folder(const char *path, struct stat *found)
{
    char folder[PATH_MAX + 1];
    snprintf(folder, sizeof folder, "%.*s.", (int)folder_length(path), path);
    return stat(folder, found) == 0;
}

static bool same_name(const char *one, const char *other)
{
    struct stat folder, other_folder;
    return strcmp(one + folder_length(one), other + folder_length(other)) == 0 &&
           stat_folder(one, &folder) && stat_folder(other, &other_folder) &&
           same_file(&folder, &other_folder);
}

bool rd_cli_output_conflicts(const rd_cli_output *output, const char *path)
{
    char other[PATH_MAX];
    struct stat found, own;
    if (!put_path(other, 0, strcmp(path, "-") == 0 ? OWN_DESCRIPTORS "/1" : path) ||
        !follow_links(other, &found))
        return false;
    if (!output->is_temporary)
        return S_ISREG(found.st_mode) && writes_to(output->descriptor, &found);
    if (!S_ISLNK(found.st_mode))
        return same_name(output->destination, other);
    return stat(other, &found) == 0 && stat(output->destination, &own) == 0 &&
           same_file(&own, &found);
}

randd_status rd_cli_output_write(rd_cli_output *output, const void *data, size_t bytes,
                                 rd_error *error)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t written = write(output->descriptor, (const char *)data + done, bytes - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EPIPE)
            return rd_fail(error, RANDD_END, "the reader has left");
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = output->descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return fail(output, error);
    }
    return RANDD_OK;
}

randd_status rd_cli_output_finish(rd_cli_output *output, rd_error *error)
{
    if (!output->is_temporary)
        return RANDD_OK;
    /* Some file systems report a full disk only at fsync. */
    if (fsync(output->descriptor) != 0)
        return fail(output, error);
    if (!temp_is_named) {
        char handle[sizeof OWN_DESCRIPTORS + 16];
        snprintf(handle, sizeof handle, OWN_DESCRIPTORS "/%d", output->descriptor);
        temp_is_named = true;
        if (linkat(AT_FDCWD, handle, AT_FDCWD, temp_path, AT_SYMLINK_FOLLOW) != 0)
            return fail(output, error);
    }
    if (rename(temp_path, output->destination) != 0)
        return fail(output, error);
    temp_is_named = false;
    return RANDD_OK;
}

void rd_cli_output_close(rd_cli_output *output)
{
    if (output->descriptor > STDERR_FILENO)
        close(output->descriptor);
    if (temp_is_named)
        unlink(temp_path);
    temp_is_named = false;
}
