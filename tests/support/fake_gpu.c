/* daemon/backend/cuda/gpu.h on the CPU, so that the daemon's handling of GPUs is tested with none.
 * Devices 0 and 1 have the UUIDs 16 x 0xA0 and 16 x 0xA1, and device memory is a memfd.
 * It aborts where a real GPU would silently write to the wrong place.
 *
 * RANDD_TEST_FAULT=trap:N corrupts the Nth block and loses the GPU.
 * RANDD_TEST_FAULT=hang:N never returns from the Nth block, and keeps writing to its memory.
 * With chunk- or copy- before those, N counts the chunks of launches, or the copies out of them.
 * RANDD_TEST_FAULT=fail:N refuses the Nth block, and stays usable.
 * RANDD_TEST_EXCLUSIVE lists the devices that are in exclusive-process mode.
 * RANDD_TEST_FAULT=pin:N refuses to pin memory from the Nth time on.
 * While the file $RANDD_TEST_BUSY exists, each launch waits as if for another process.
 * While the file $RANDD_TEST_MEMORY exists, its size is all the memory that others have left. */
#include "core/cpu/generate.h"
#include "daemon/backend/cuda/gpu.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_REGIONS = 4096,
    GRANULE_BYTES = 2 << 20,
    ANY_DEVICE = -1,
    WORKERS = 2,
    TIME_SLICE_US = 20000
};

typedef struct region {
    const char *start; /* NULL: free */
    size_t bytes;
    int device;
} region;

typedef struct fake_backend {
    rd_backend backend;
    const char *product;
    int ordinal;
    rd_isa isa;
    unsigned long made;
    /* A pipeline does a job only when it is polled for the second time. */
    randd_status (*work)(rd_backend *, unsigned, const rd_fill_job *, rd_error *);
    const rd_fill_job *begun[WORKERS];
    bool polled;
} fake_backend;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static region regions[MAX_REGIONS];
static atomic_ulong calls, pins, allocated;
static atomic_bool lost;

static void require(bool condition, const char *rule)
{
    if (!condition) {
        fprintf(stderr, "fake GPU: broken rule: %s\n", rule);
        abort();
    }
}

/* The N of RANDD_TEST_FAULT if it is of this kind, else 0. */
static unsigned long fault_at(const char *place, const char *kind)
{
    const char *fault = getenv("RANDD_TEST_FAULT");
    char name[32];
    size_t length = (size_t)snprintf(name, sizeof name, "%s%s:", place, kind);
    return fault && strncmp(fault, name, length) == 0 ? strtoul(fault + length, NULL, 10) : 0;
}

static randd_status check_device(rd_error *error)
{
    return atomic_load(&lost) ? rd_fail(error, RANDD_ERR_DEVICE, "a fake kernel trapped")
                              : RANDD_OK;
}

/* Gives the size of the one that it replaced. */
static size_t replace_region(const void *start, region with)
{
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < MAX_REGIONS && regions[i].start != start)
        i++;
    require(i < MAX_REGIONS, "only memory that the GPU has is taken from it");
    size_t bytes = regions[i].bytes;
    regions[i] = with;
    pthread_mutex_unlock(&lock);
    return bytes;
}

static bool can_write(const char *out, size_t bytes, int device)
{
    bool found = false;
    pthread_mutex_lock(&lock);
    for (const region *r = regions; !found && r < regions + MAX_REGIONS; r++)
        found = r->start && r->device == device && (uintptr_t)out >= (uintptr_t)r->start &&
                (uintptr_t)out + bytes <= (uintptr_t)r->start + r->bytes;
    pthread_mutex_unlock(&lock);
    return found;
}

static void wait_for_time_slice(void)
{
    const char *busy = getenv("RANDD_TEST_BUSY");
    if (busy && access(busy, F_OK) == 0)
        usleep(TIME_SLICE_US);
}

/* Checks a job, and breaks it if it is the one. */
static randd_status begin(fake_backend *fake, const char *place, const rd_fill_job *job,
                          rd_error *error)
{
    size_t bytes = job->count * job->plan->value_bytes;
    int device = job->memory == RD_MEMORY_DEVICE ? fake->ordinal : ANY_DEVICE;
    require(job->count > 0 && job->plan_serial != 0, "a valid job");
    require(job->memory == RD_MEMORY_PAGEABLE || can_write(job->out, bytes, device),
            "a kernel writes only to pinned memory or to that of its own device");

    unsigned long trap = fault_at(place, "trap"), hang = fault_at(place, "hang");
    unsigned long fail = fault_at(place, "fail");
    unsigned long call = trap || hang || fail ? atomic_fetch_add(&calls, 1) + 1 : ULONG_MAX;
    if (call == fail)
        return rd_fail(error, RANDD_ERR_SERVER, "a fake launch was refused");
    if (call == hang) {
        fputs("fake GPU hangs\n", stderr);
        for (;; usleep(2000))
            memset(job->out, 0xEE, bytes);
    }
    if (call == trap) {
        memset(job->out, 0xEE, bytes);
        atomic_store(&lost, true);
    }
    pthread_mutex_lock(&lock);
    fake->made++;
    pthread_mutex_unlock(&lock);
    return check_device(error);
}

static randd_status make(rd_backend *backend, const char *place, const rd_fill_job *job,
                         rd_error *error)
{
    fake_backend *fake = (fake_backend *)backend;
    if (begin(fake, place, job, error) != RANDD_OK)
        return error->status;
    return rd_generate(job->plan, fake->isa, job->first, job->count, job->out, error);
}

static randd_status fill(rd_backend *backend, unsigned worker, const rd_fill_job *job,
                         rd_error *error)
{
    require(worker < backend->workers && !job->next, "one block for one of the workers");
    wait_for_time_slice();
    return job->memory == RD_MEMORY_NONE ? check_device(error) : make(backend, "", job, error);
}

static randd_status stage(rd_backend *backend, unsigned worker, const rd_fill_job *job,
                          rd_error *error)
{
    require(worker < backend->workers && job->memory == RD_MEMORY_DEVICE, "a valid launch");
    wait_for_time_slice();
    for (; job; job = job->next)
        if (make(backend, "chunk-", job, error) != RANDD_OK)
            return error->status;
    return RANDD_OK;
}

static randd_status copy(rd_backend *backend, unsigned worker, const rd_fill_job *job,
                         rd_error *error)
{
    fake_backend *fake = (fake_backend *)backend;
    size_t bytes = job->count * job->plan->value_bytes;
    require(worker < backend->workers && can_write(job->staged, bytes, fake->ordinal),
            "a copy comes from the memory of its own device");
    if (begin(fake, "copy-", job, error) != RANDD_OK)
        return error->status;
    memcpy(job->out, job->staged, bytes);
    return RANDD_OK;
}

static randd_status begin_later(rd_backend *backend, unsigned worker, const rd_fill_job *job,
                                rd_error *error)
{
    fake_backend *fake = (fake_backend *)backend;
    require(worker < WORKERS && !fake->begun[worker], "a worker has one job at a time");
    fake->begun[worker] = job;
    return check_device(error);
}

static randd_status poll_job(rd_backend *backend, unsigned worker, rd_error *error)
{
    fake_backend *fake = (fake_backend *)backend;
    const rd_fill_job *job = fake->begun[worker];
    fake->polled = job && !fake->polled;
    if (fake->polled)
        return RANDD_AGAIN;
    fake->begun[worker] = NULL;
    return job ? fake->work(backend, worker, job, error) : RANDD_OK;
}

static void close_backend(rd_backend *backend)
{
    fake_backend *fake = (fake_backend *)backend;
    fprintf(stderr, "fake GPU %d made %lu %s\n", fake->ordinal, fake->made, fake->product);
    free(fake);
}

randd_status rd_cuda_find(const char *name, rd_cuda_device *device, rd_error *error)
{
    if (name && strcmp(name, "0") != 0 && strcmp(name, "1") != 0)
        return rd_fail(error, RANDD_ERR_INVALID, "there is no fake GPU '%s'", name);
    device->ordinal = name && *name == '1';
    memset(device->uuid, 0xA0 + device->ordinal, sizeof device->uuid);
    snprintf(device->name, sizeof device->name, "a fake GPU");
    device->bytes = UINT64_C(16) << 30;
    const char *exclusive = getenv("RANDD_TEST_EXCLUSIVE");
    device->is_exclusive = exclusive && strchr(exclusive, '0' + device->ordinal);
    return RANDD_OK;
}

static randd_status open_as(fake_backend like, const rd_cuda_device *device, rd_backend **backend,
                            rd_error *error)
{
    if (rd_isa_choose(&like.isa, error) != RANDD_OK)
        return error->status;
    fake_backend *fake = malloc(sizeof *fake);
    if (!fake)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    *fake = like;
    fake->backend = (rd_backend){"a fake GPU", WORKERS, like.work ? begin_later : fill,
                                 like.work ? poll_job : NULL, close_backend};
    fake->ordinal = device->ordinal;
    *backend = &fake->backend;
    return RANDD_OK;
}

randd_status rd_cuda_open(const rd_cuda_device *device, rd_backend **backend, rd_error *error)
{
    return open_as((fake_backend){.product = "blocks"}, device, backend, error);
}

randd_status rd_cuda_open_stager(const rd_cuda_device *device, rd_backend **backend,
                                 rd_error *error)
{
    return open_as((fake_backend){.work = stage, .product = "chunks"}, device, backend, error);
}

randd_status rd_cuda_open_copier(const rd_cuda_device *device, rd_backend **backend,
                                 rd_error *error)
{
    return open_as((fake_backend){.work = copy, .product = "copies"}, device, backend, error);
}

size_t rd_cuda_free_bytes(const rd_cuda_device *device)
{
    (void)device;
    const char *path = getenv("RANDD_TEST_MEMORY");
    struct stat file;
    size_t left = path && stat(path, &file) == 0 ? (size_t)file.st_size : (size_t)16 << 30;
    size_t held = atomic_load(&allocated);
    return left > held && !atomic_load(&lost) ? left - held : 0;
}

void *rd_cuda_allocate(const rd_cuda_device *device, size_t bytes)
{
    require(bytes != 0, "a chunk has room");
    void *memory = bytes <= rd_cuda_free_bytes(device) ? malloc(bytes) : NULL;
    if (memory) {
        replace_region(NULL, (region){memory, bytes, device->ordinal});
        atomic_fetch_add(&allocated, bytes);
    }
    return memory;
}

void rd_cuda_free(const rd_cuda_device *device, void *memory)
{
    (void)device;
    atomic_fetch_sub(&allocated, replace_region(memory, (region){0}));
    free(memory);
}

randd_status rd_cuda_pin(const rd_cuda_device *device, void *memory, size_t bytes, rd_error *error)
{
    (void)device;
    require((uintptr_t)memory % (uintptr_t)getpagesize() == 0, "pinned memory is page-aligned");
    if (fault_at("", "pin") && atomic_fetch_add(&pins, 1) + 1 >= fault_at("", "pin"))
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "the fake GPU pins no more");
    if (check_device(error) != RANDD_OK)
        return error->status;
    require(!can_write(memory, 1, ANY_DEVICE), "memory is unpinned before its address is reused");
    replace_region(NULL, (region){memory, bytes, ANY_DEVICE});
    return RANDD_OK;
}

randd_status rd_cuda_unpin(const rd_cuda_device *device, void *memory, rd_error *error)
{
    (void)device;
    replace_region(memory, (region){0});
    return check_device(error);
}

randd_status rd_cuda_share(const rd_cuda_device *device, size_t bytes, rd_cuda_shared *shared,
                           rd_error *error)
{
    if (check_device(error) != RANDD_OK)
        return error->status;
    bytes = (bytes + GRANULE_BYTES - 1) / GRANULE_BYTES * GRANULE_BYTES;
    int descriptor = memfd_create("fake-gpu", MFD_CLOEXEC);
    require(descriptor >= 0 && ftruncate(descriptor, (off_t)bytes) == 0, "there are descriptors");
    void *pointer = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    require(pointer != MAP_FAILED, "there is memory");
    replace_region(NULL, (region){pointer, bytes, device->ordinal});
    *shared = (rd_cuda_shared){pointer, bytes, descriptor, device->ordinal};
    return RANDD_OK;
}

randd_status rd_cuda_unshare(const rd_cuda_shared *shared, rd_error *error)
{
    replace_region(shared->pointer, (region){0});
    munmap(shared->pointer, shared->bytes);
    return check_device(error);
}
