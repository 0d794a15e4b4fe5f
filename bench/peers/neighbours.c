#include "bench/peers/neighbours.h"

#include "bench/harness/failure.h"
#include "bench/harness/options.h"
#include "bench/harness/sockets.h"
#include "bench/harness/wire.h"
#include "gpu/driver.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>

#define IS(reply, kind) ((reply)->kind_case == RANDD__SERVER_MESSAGE__KIND_##kind)

/* As much as the default max-host-memory. It bounds what a daemon that loses count can be made to
 * leave behind. */
#define MAX_KEPT_BYTES (4 * RD_GIB)
#define DEVICE_ARRAY_BYTES (4 * RD_GIB)

enum {
    DIMS = 1024,
    COVARIANCES = 4,
    PIPELINED = 16,
    HALF_FRAME_BYTES = 32768,
    MAPPING_CONNECTIONS = 64,
    MAPPINGS_EACH = 65000 / MAPPING_CONNECTIONS,
    TINY_BYTES = 4096,
    ARRAY_MAPPING = 1
};

static rd_gpu gpu;

/* ---- Messages ---- */

static Randd__Request request_for(char *distribution, char *dtype, char *engine, uint64_t count)
{
    Randd__Request request = RANDD__REQUEST__INIT;
    request.distribution = distribution;
    request.dtype = dtype;
    request.engine = engine;
    request.count = count;
    request.endless = count == 0;
    return request;
}

static void ask(rd_crowd_member *member, Randd__Request request)
{
    request.id = ++member->last_id;
    RD_SEND(member->socket, REQUEST, request, &request);
}

static void ask_for_gamma(rd_crowd_member *member, Randd__Request request)
{
    Randd__Parameter shape = RANDD__PARAMETER__INIT;
    shape.name = "shape";
    shape.value_case = RANDD__PARAMETER__VALUE_REAL;
    shape.real = 0.3;
    request.n_parameters = 1;
    request.parameters = (Randd__Parameter *[]){&shape};
    ask(member, request);
}

static double covariance[DIMS * DIMS];

static void fill_covariance(void)
{
    for (size_t i = 0; i < RD_LENGTH(covariance); i++)
        covariance[i] = i % (DIMS + 1) ? 0.5 : 1;
}

static void ask_for_vectors(rd_crowd_member *member, uint64_t count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_covariance);
    Randd__Array arrays[] = {RANDD__ARRAY__INIT, RANDD__ARRAY__INIT};
    Randd__Parameter parameters[] = {RANDD__PARAMETER__INIT, RANDD__PARAMETER__INIT};
    for (int i = 0; i < 2; i++) {
        /* The matrix's first row serves as the mean. */
        arrays[i].values = covariance;
        arrays[i].n_values = i ? RD_LENGTH(covariance) : DIMS;
        parameters[i].name = i ? "cov" : "mean";
        parameters[i].value_case = RANDD__PARAMETER__VALUE_ARRAY;
        parameters[i].array = &arrays[i];
    }
    Randd__Request request = request_for("multivariate-normal", "f64", "philox", count);
    request.n_parameters = 2;
    request.parameters = (Randd__Parameter *[]){&parameters[0], &parameters[1]};
    ask(member, request);
}

/* With 0 bytes, a ring of the daemon's choice. */
static void map(rd_crowd_member *member, uint64_t bytes, unsigned char *uuid)
{
    Randd__Map message = RANDD__MAP__INIT;
    message.id = ++member->last_id;
    message.slots = bytes != 0;
    message.slot_bytes = bytes;
    message.device_uuid = (ProtobufCBinaryData){uuid ? RD_GPU_UUID_BYTES : 0, uuid};
    RD_SEND(member->socket, MAP, map, &message);
}

/* Whether to send the next request. After a refusal the member leaves, which paces its tries. */
static bool is_due(rd_crowd_member *member, const Randd__ServerMessage *reply)
{
    member->leaving = IS(reply, END) && reply->end->error;
    return IS(reply, WELCOME) || (IS(reply, END) && !member->leaving);
}

/* ---- Those that take time ---- */

static void flood(rd_crowd_member *member, const Randd__ServerMessage *reply)
{
    if (is_due(member, reply))
        rd_send_endless_request(member->socket);
    member->settled = IS(reply, START);
}

static void run_slow_kernel(rd_crowd_member *member, const Randd__ServerMessage *reply)
{
    if (is_due(member, reply))
        ask_for_vectors(member, 0);
    member->settled = IS(reply, START);
}

static void seek(rd_crowd_member *member, const Randd__ServerMessage *reply)
{
    Randd__Request request = request_for("uniform", "f32", "curand-mt19937", 16);
    request.offset = 9000000000;
    if (is_due(member, reply))
        ask(member, request);
    member->settled = IS(reply, START);
}

/* It waits for the first answer, which shows that they are well formed, and abandons the rest. */
static void abandon_covariances(rd_crowd_member *member, const Randd__ServerMessage *reply)
{
    for (int i = 0; IS(reply, WELCOME) && i < COVARIANCES; i++)
        ask_for_vectors(member, 1);
    member->leaving = !IS(reply, WELCOME);
}

static void ask_for_short_rows(rd_crowd_member *member, const Randd__ServerMessage *reply)
{
    Randd__Request request = request_for("normal", "f32", "xorwow", 4);
    request.streams = 10000000;
    if (is_due(member, reply))
        ask(member, request);
    member->settled = IS(reply, START);
}

static void pipeline(rd_crowd_member *member, const Randd__ServerMessage *reply)
{
    int count = IS(reply, WELCOME) ? PIPELINED : is_due(member, reply);
    for (int i = 0; i < count; i++)
        ask_for_gamma(member, request_for("gamma", "f64", "mrg32k3a", 8192));
    member->settled = IS(reply, END);
}

static void change_seeds(rd_crowd_member *member, const Randd__ServerMessage *reply)
{
    static atomic_uint_fast64_t seed = 1000;
    if (is_due(member, reply)) {
        Randd__Request request = request_for("uniform", "f32", "curand-xorwow", 16);
        request.seeding_case = RANDD__REQUEST__SEEDING_SEED;
        request.seed = seed++;
        ask(member, request);
    }
    member->settled = IS(reply, END);
}

static void fill_device_array(rd_crowd_member *member, const Randd__ServerMessage *reply)
{
    uint64_t bytes = rd_scaled(DEVICE_ARRAY_BYTES);
    if (IS(reply, WELCOME)) {
        map(member, bytes, gpu.uuid);
    } else if (IS(reply, BLOCK)) {
        Randd__Release release = RANDD__RELEASE__INIT;
        release.mapping = ARRAY_MAPPING;
        release.slot = reply->block->slot;
        RD_SEND(member->socket, RELEASE, release, &release);
    } else if (IS(reply, MAPPING) || is_due(member, reply)) {
        Randd__Request request = request_for("gamma", "f64", "philox", bytes / sizeof(double));
        request.mapping = ARRAY_MAPPING;
        ask_for_gamma(member, request);
    }
    member->settled = IS(reply, START);
}

/* ---- Those that take room ---- */

static void stall(rd_crowd_member *member, const Randd__ServerMessage *reply)
{
    flood(member, reply);
    member->deaf = member->settled;
}

static void half_send(rd_crowd_member *member, const Randd__ServerMessage *reply)
{
    static const uint32_t half[HALF_FRAME_BYTES / sizeof(uint32_t)] = {2 * HALF_FRAME_BYTES};
    member->settled = IS(reply, WELCOME);
    rd_try_send_all(member->socket, half, sizeof half);
}

static void idle(rd_crowd_member *member, const Randd__ServerMessage *reply)
{
    member->settled = IS(reply, WELCOME);
}

static void hoard_mappings(rd_crowd_member *member, const Randd__ServerMessage *reply)
{
    member->settled = IS(reply, END) || member->last_id == MAPPINGS_EACH;
    if (!member->settled)
        map(member, TINY_BYTES, NULL);
}

/* It reads the first answer, which shows that they are well formed. */
static void leave_mappings_unread(rd_crowd_member *member, const Randd__ServerMessage *reply)
{
    member->settled = member->deaf = !IS(reply, WELCOME);
    uint64_t wanted = member->deaf ? MAPPINGS_EACH : 1;
    while (member->last_id < wanted)
        map(member, TINY_BYTES, NULL);
}

static void churn_rings(rd_crowd_member *member, const Randd__ServerMessage *reply)
{
    if (IS(reply, MAPPING)) {
        Randd__Unmap unmap = RANDD__UNMAP__INIT;
        unmap.mapping = reply->mapping->id;
        RD_SEND(member->socket, UNMAP, unmap, &unmap);
    }
    member->settled = !IS(reply, WELCOME);
    map(member, 0, NULL);
}

static void keep_ring(rd_crowd_member *member, const Randd__Mapping *mapping)
{
    struct iovec ring = {mmap(NULL, mapping->bytes, PROT_READ, MAP_SHARED, member->descriptor, 0),
                         mapping->bytes};
    rd_require(ring.iov_base != MAP_FAILED, "mmap");
    rd_require(rd_buffer_append(&member->kept, &ring, sizeof ring), "realloc");
    Randd__Unmap unmap = RANDD__UNMAP__INIT;
    unmap.mapping = mapping->id;
    RD_SEND(member->socket, UNMAP, unmap, &unmap);
}

/* At its own bound it frees its oldest ring for each new one. At the daemon's it comes back. */
static void keep_rings(rd_crowd_member *member, const Randd__ServerMessage *reply)
{
    if (IS(reply, MAPPING)) {
        keep_ring(member, reply->mapping);
        struct iovec oldest;
        memcpy(&oldest, rd_buffer_data(&member->kept), sizeof oldest);
        member->settled = rd_buffer_length(&member->kept) / sizeof oldest * oldest.iov_len >=
                          rd_scaled(MAX_KEPT_BYTES);
        if (member->settled) {
            munmap(oldest.iov_base, oldest.iov_len);
            rd_buffer_consume(&member->kept, sizeof oldest);
        }
    }
    member->leaving = IS(reply, END);
    if (!member->leaving)
        map(member, 0, NULL);
}

/* The light tenant is idle when these are read, with one connection and at most one ring. */
static const rd_gauge requests = {"randd_requests_in_flight", 1};
static const rd_gauge connections = {"randd_connections", 2};
static const rd_gauge mappings = {"randd_mappings", 2};
static const rd_gauge limits = {"randd_limit_hits_total", 1};

const rd_neighbour rd_neighbours[] = {
    {"flood", "reads endless requests on 1,000 connections", 1000, flood, .gauge = NULL},
    {"slow-kernel", "reads endless 1,024-dimension normals on 16 connections", 16, run_slow_kernel,
     .gauge = &requests},
    {"seek", "keeps four `curand-mt19937` requests at offset 9e9", 4, seek, &requests,
     .needs_curand = true},
    {"covariances", "sends 1,024-dimension covariances and disconnects", 4, abandon_covariances,
     .gauge = &requests},
    {"short-rows", "asks for 10 million short `xorwow` rows on 16 connections", 16,
     ask_for_short_rows, .gauge = &requests},
    {"pipeline", "pipelines small slow requests on 64 connections", 64, pipeline, .gauge = NULL},
    {"seeds", "takes a new `curand-xorwow` seed for each request", 80, change_seeds, &requests,
     .needs_curand = true},
    {"device-fill", "fills four arrays of 4 GiB in GPU memory", 4, fill_device_array, &requests,
     .on_unix = true, .needs_gpu = true},
    {"stall", "stalls on 1,000 TCP connections", 1000, stall, &requests, .hoards = true},
    {"buffers", "fills the buffers of 1,000 Unix sockets", 1000, stall, &requests, .on_unix = true,
     .hoards = true},
    {"half-send", "half-sends a frame on 1,000 connections", 1000, half_send,
     .gauge = &connections},
    {"connections", "opens 10,000 connections", 10000, idle, .gauge = &connections},
    {"mappings", "makes up to 65,000 tiny mappings", MAPPING_CONNECTIONS, hoard_mappings, &mappings,
     .on_unix = true},
    {"unread-mappings", "asks for 65,000 mappings and reads no replies", MAPPING_CONNECTIONS,
     leave_mappings_unread, &mappings, .on_unix = true, .hoards = true},
    {"new-rings", "maps and frees rings without pause", 4, churn_rings, .on_unix = true},
    {"kept-rings", "maps and unmaps rings, and keeps up to 4 GiB of them", 1, keep_rings, &limits,
     .on_unix = true},
    {0}};

const char *rd_neighbour_missing(const rd_neighbour *neighbour)
{
    static rd_error error;
    if (neighbour->needs_curand && !rd_shared_daemon()->has_curand)
        return "the daemon has no libcurand";
    if (neighbour->needs_gpu && !rd_shared_daemon()->has_gpu)
        return "the daemon has no GPU";
    if (neighbour->needs_gpu && rd_gpu_open(&gpu, 0, &error) != RANDD_OK)
        return error.message;
    return rd_crowd_missing(neighbour);
}
