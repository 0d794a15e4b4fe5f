/* librandd: random streams whose values depend only on their address.
 *
 * The numbers are for simulation. They are predictable from the seed: not for keys or tokens.
 *
 * Threads: a client, with its transfers and cursors, is used by one thread at a time. Different
 * clients share nothing. The library starts threads only if randd_options.threads asks for them.
 * After fork, a child may use an inherited client (it connects afresh), but inherited transfers and
 * cursors give RANDD_ERR_FORKED.
 *
 * Structs that the caller fills start with their size, and a zero field means its default. Structs
 * that the library returns by pointer may gain fields at their end. Destructors accept NULL. */
#ifndef RANDD_H
#define RANDD_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RANDD_VERSION "1.1.0"

/* ---- Statuses ---- */

typedef enum randd_status {
    RANDD_OK = 0,
    RANDD_AGAIN = 1, /* not ready within the time given; call again */
    RANDD_END = 2,   /* a read has no more blocks */

    /* Refusals, 100 to 199: the request cannot be served as it stands. */
    RANDD_ERR_INVALID = 100,      /* a value is malformed, missing or out of range */
    RANDD_ERR_UNKNOWN_NAME = 101, /* no such distribution, engine, dtype, parameter or field */
    RANDD_ERR_UNSUPPORTED = 102,  /* valid, but not on this server or connection */
    RANDD_ERR_LIMIT = 103,        /* past one of the server's limits */
    RANDD_ERR_DENIED = 104,       /* the server's operator does not allow it */

    /* Failures, from 200. */
    RANDD_ERR_CONNECTION = 200, /* no server could be reached, or it was lost */
    RANDD_ERR_TIMEOUT = 201,
    RANDD_ERR_PROTOCOL = 202, /* the peer broke the protocol */
    RANDD_ERR_TLS = 203,
    RANDD_ERR_NO_MEMORY = 204,
    RANDD_ERR_SERVER = 205,   /* the server could not make the values */
    RANDD_ERR_STOPPING = 206, /* the server is stopping */
    RANDD_ERR_CANCELLED = 207,
    RANDD_ERR_FORKED = 208,  /* the handle belongs to the parent process */
    RANDD_ERR_DEVICE = 209,  /* a CUDA call failed */
    RANDD_ERR_SYSTEM = 210,  /* a system call failed */
    RANDD_ERR_MISMATCH = 211 /* the server would not give the same non-portable values */
} randd_status;

/* The version of the library that is loaded. */
const char *randd_version(void);
/* A stable lower-case name, such as "invalid". */
const char *randd_status_name(randd_status status);
int randd_is_refusal(randd_status status);

/* ---- Requests ---- */

typedef enum randd_param_type {
    RANDD_PARAM_REAL = 1,
    RANDD_PARAM_INT = 2,
    RANDD_PARAM_UINT = 3,
    RANDD_PARAM_WORD = 4,
    RANDD_PARAM_ARRAY = 5, /* of double */
    /* These serve only as a parameter for each value. */
    RANDD_PARAM_ARRAY_F32 = 6,
    RANDD_PARAM_ARRAY_I32 = 7,
    RANDD_PARAM_ARRAY_I64 = 8,
    RANDD_PARAM_ARRAY_U64 = 9
} randd_param_type;

/* An array in the place of a number gives a parameter for each value. It has one element for each
 * of the request's positions. */
typedef struct randd_param {
    const char *name;
    randd_param_type type;
    union {
        double real;
        int64_t integer;
        uint64_t unsigned_integer;
        const char *word;
        const double *array;
        const void *elements; /* of an array of any type */
    } value;
    size_t length; /* of an array */
} randd_param;

/* These borrow their arguments. */
randd_param randd_param_real(const char *name, double value);
randd_param randd_param_int(const char *name, int64_t value);
randd_param randd_param_uint(const char *name, uint64_t value);
randd_param randd_param_word(const char *name, const char *word);
randd_param randd_param_array(const char *name, const double *values, size_t length);
randd_param randd_param_array_f32(const char *name, const float *values, size_t length);
randd_param randd_param_array_i32(const char *name, const int32_t *values, size_t length);
randd_param randd_param_array_i64(const char *name, const int64_t *values, size_t length);
randd_param randd_param_array_u64(const char *name, const uint64_t *values, size_t length);

#define RANDD_MAX_AXES 8

/* One axis of a logical array, of which a box takes indices start to stop - 1. */
typedef struct randd_axis {
    uint64_t length, start, stop;
} randd_axis;

/* The series of calls that a cursor has made on a curand-* engine. */
typedef struct randd_history randd_history;

enum randd_request_flags {
    RANDD_ENDLESS = 1,    /* read until closed; count must be 0 */
    RANDD_SEED_GIVEN = 2, /* seed 0 is meant as a seed, so an engine that has none refuses it */
    RANDD_EPOCHS = 4      /* a permutation goes on past n values, into fresh ones */
};

/* The address of some values, whose positions run row after row. Calls copy what they need of it
 * before they return, except for stream_ids and any parameter for each value: those must live
 * unchanged until the transfer is closed. */
typedef struct randd_request {
    size_t size; /* sizeof(randd_request) */
    const char *distribution;
    /* f64, f32, f16, bf16, i64, i32, i16, i8, u64, u32, u16, u8 or bool; NULL: the default */
    const char *dtype;
    const char *engine; /* NULL: philox */
    const randd_param *params;
    size_t param_count;
    uint64_t seed;
    uint64_t stream;
    const char *stream_name; /* its hash is added to stream */
    uint64_t streams;        /* rows, one per consecutive stream; 0: one */
    uint64_t origin;         /* in words */
    uint64_t offset;         /* in values */
    uint64_t count;          /* values per row; a vector is one value */
    uint32_t version;        /* of the stream definitions; 0: 1 */
    uint32_t flags;
    /* Unless it is NULL, row r comes from stream + stream_ids[r], and streams is 0 or their count.
     */
    const uint64_t *stream_ids;
    size_t stream_id_count;
    /* With axes, each row's values form a logical array in C order, of which only this box is made.
     * count is then 0 or the size of the whole array. */
    const randd_axis *box;
    size_t axes;
    /* On a curand-* engine, origin counts the values of earlier calls, and this says what they
     * were. It belongs to the cursor or the receipt that gave the request, and is valid until that
     * is closed or given another place. A transfer that has started no longer depends on either. */
    const randd_history *history;
} randd_request;

typedef enum randd_transport {
    RANDD_TRANSPORT_AUTO = 0,
    RANDD_TRANSPORT_SOCKET = 1,
    RANDD_TRANSPORT_SHM = 2,
    RANDD_TRANSPORT_DEVICE = 3, /* in replies only */
    RANDD_TRANSPORT_LOCAL = 4   /* in replies only */
} randd_transport;

/* How a request was served. */
typedef struct randd_reply {
    const char *dtype;
    size_t dims;        /* elements in one value */
    size_t value_bytes; /* bytes in one value */
    uint32_t words_per_draw;
    uint32_t values_per_draw;
    const char *server;  /* the address that gave the latest values */
    const char *backend; /* "cpu" or "gpu" */
    randd_transport transport;
    int portable;            /* 0: the values depend on backend and curand_version */
    uint32_t curand_version; /* 0 when portable */
    uint32_t failovers;      /* times that the request moved or reconnected */
    int fell_back;           /* local served it because no listed daemon could */
} randd_reply;

/* ---- Clients ---- */

typedef struct randd_client randd_client;

enum randd_client_flags {
    RANDD_STRIPE = 1 /* spread a large request over all the listed daemons */
};

typedef struct randd_options {
    size_t size; /* sizeof(randd_options) */
    randd_transport transport;
    uint32_t flags;
    uint32_t connect_timeout_ms;  /* for each of connecting, TLS and the greeting; 0: 10 s */
    uint32_t silence_timeout_ms;  /* a server that owes values is lost after this; 0: 60 s */
    uint32_t failover_timeout_ms; /* to find a server after losing one; 0: 30 s */
    const char *tls_ca;           /* PEM files; NULL: $RANDD_TLS_CA, else the system's store */
    const char *tls_cert;         /* NULL: $RANDD_TLS_CERT */
    const char *tls_key;          /* NULL: $RANDD_TLS_KEY */
    uint32_t threads;  /* that share a large request, up to 256; 0 or 1: none is started */
    uint32_t reserved; /* must be 0; as padding it could hold anything, and never become a field */
} randd_options;

/* Makes a client for a comma list of unix:PATH, HOST:PORT, tls:HOST:PORT and local. NULL servers
 * means $RANDD_SERVER, else the default sockets and then local. It connects on first use, which is
 * also when a bad address is reported. Returns NULL only when out of memory; every call takes a
 * NULL client and then gives RANDD_ERR_NO_MEMORY. */
randd_client *randd_open(const char *servers, const randd_options *options);
/* Connects now. Errors: INVALID, LIMIT, DENIED, CONNECTION, TIMEOUT, TLS, PROTOCOL. */
randd_status randd_connect(randd_client *client);
/* Close the client's transfers and cursors first. */
void randd_close(randd_client *client);
/* The cause of the latest error of the client or one of its transfers. Never NULL. */
const char *randd_message(const randd_client *client);

/* Writes all the request's values to out, which holds capacity bytes. Errors: any refusal (INVALID
 * too if out is too small or overlaps an array), or any failure, which leaves out unspecified. */
randd_status randd_fill(randd_client *client, const randd_request *request, void *out,
                        size_t capacity);
/* How the latest randd_fill, randd_cuda_fill, randd_shape or cursor's bulk draw was served; NULL
 * before the first. Valid until the client's next call. */
const randd_reply *randd_last_reply(const randd_client *client);
/* Checks a request and learns the shape of its values, drawing none. Errors: as randd_fill. */
randd_status randd_shape(randd_client *client, const randd_request *request,
                         const randd_reply **reply);

/* ---- Transfers: several requests in flight, block by block, without blocking ---- */

typedef struct randd_transfer randd_transfer;

typedef struct randd_block {
    const void *data;
    size_t bytes;
    size_t count;      /* values */
    uint64_t position; /* of the first value among the request's */
} randd_block;

/* Starts a fill, and waits for no values; out must live until the transfer is closed. */
randd_status randd_start_fill(randd_client *client, const randd_request *request, void *out,
                              size_t capacity, randd_transfer **transfer);
/* Starts a read, of any length, in constant memory, and waits for no values. */
randd_status randd_start_read(randd_client *client, const randd_request *request,
                              randd_transfer **transfer);
/* Waits for a fill's end. A timeout of 0 polls and -1 waits for as long as it takes. Gives OK,
 * AGAIN or an error of randd_fill. */
randd_status randd_wait(randd_transfer *transfer, int timeout_ms);
/* Lends a read's next block, and takes the last one back. A block in shared memory is not copied.
 * Gives OK, AGAIN, END or an error of randd_fill. */
randd_status randd_next_block(randd_transfer *transfer, int timeout_ms, const randd_block **block);
/* Takes the lent block back early, so that the daemon can refill it. */
void randd_release_block(randd_transfer *transfer);
/* NULL until a server has accepted the request. */
const randd_reply *randd_transfer_reply(const randd_transfer *transfer);
/* Cancels the transfer if it has not ended, and frees it. */
void randd_transfer_close(randd_transfer *transfer);

/* A descriptor that is readable when randd_process has work. It stays the same across failover.
 * Returns -1 on failure. */
int randd_poll_fd(randd_client *client);
/* Does the work that needs no waiting. Then ask each transfer, with a timeout of 0. */
randd_status randd_process(randd_client *client);

/* ---- Values in the caller's GPU memory ---- */

/* Queues kernels on cuda_stream, a cudaStream_t of out's device, that write the request's values to
 * out. It uses no daemon, whatever the client's list, and does not wait for the stream.
 *
 * A parameter for each value may be in GPU memory, and is then read in the stream's order. All
 * other arrays must be on the host, and have been read on return. With a parameter in GPU memory
 * the elements are checked there. A bad one sets every byte of out to 0xFF, and is refused later,
 * once: by randd_cuda_check, or by the client's first fill or draw of this kind after those kernels
 * have run, which then does nothing else.
 *
 * Errors: any refusal; UNSUPPORTED too with no librandd-cuda.so.1 or CUDA driver, for a curand-*
 * engine, and while the stream is being captured into a graph; DEVICE, NO_MEMORY. */
randd_status randd_cuda_fill(randd_client *client, const randd_request *request, void *out,
                             size_t capacity, void *cuda_stream);
/* Waits until the GPU has checked the parameters of all the client's fills. A timeout of 0 polls
 * and -1 waits for as long as it takes. Gives OK, AGAIN, INVALID (a bad element) or DEVICE. */
randd_status randd_cuda_check(randd_client *client, int timeout_ms);

/* ---- Values in a daemon's GPU memory ---- */

typedef struct randd_device_array randd_device_array;

/* Puts the values into memory on the CUDA device with this ordinal in the caller's process. They
 * are complete on return, so any CUDA stream may read them. Errors: those of randd_fill;
 * UNSUPPORTED unless a daemon on a Unix socket has that GPU; DEVICE. */
randd_status randd_device_fill(randd_client *client, const randd_request *request, int device,
                               randd_device_array **array);
void *randd_device_pointer(const randd_device_array *array);
size_t randd_device_bytes(const randd_device_array *array);
/* Gives the memory back for reuse. All GPU work on it must have finished: randd_device_wait sees
 * to that. Any thread may call these two, and an array outlives its client and its daemon. */
void randd_device_release(randd_device_array *array);
/* Waits for all work in the device's primary context. Errors: DEVICE. */
randd_status randd_device_wait(const randd_device_array *array);

/* ---- What a server offers ---- */

typedef struct randd_parameter_info {
    const char *name;
    const char *type;          /* real, integer, word or array */
    const char *default_value; /* NULL: required */
    const char *range;
} randd_parameter_info;

typedef struct randd_distribution_info {
    const char *name;
    const char *summary;
    const char *reach;                             /* how far the tails go */
    const char *const *dtypes;                     /* NULL-terminated; the first is the default */
    const char *const *engines;                    /* NULL-terminated */
    const randd_parameter_info *const *parameters; /* NULL-terminated */
    int is_vector;
} randd_distribution_info;

typedef struct randd_engine_info {
    const char *name;
    const char *summary;
    const char *unavailable; /* the reason, or NULL when it is served */
    int portable;
    int seeded;
} randd_engine_info;

typedef struct randd_server_info {
    const char *address;
    const char *software;
    const char *backend;         /* what it runs on, in words */
    const char *const *features; /* NULL-terminated, as are the next two */
    const randd_engine_info *const *engines;
    const randd_distribution_info *const *distributions;
    uint32_t protocol_version;
    uint32_t stream_version; /* the highest that it serves */
    uint32_t curand_version; /* 0: it has no libcurand */
    uint32_t max_requests;   /* in flight on one connection */
    uint64_t max_frame_bytes;
} randd_server_info;

/* Asks the server in use. Valid until the next randd_describe. Errors: as randd_connect. */
randd_status randd_describe(randd_client *client, const randd_server_info **info);

/* ---- Who uses a daemon ---- */

/* Loads, shares and speeds are averages over the last three seconds, finite and not negative. */
typedef struct randd_gpu_report {
    const char *name;
    const char *uuid;
    const char *state;      /* ok, busy or failed */
    uint64_t memory_bytes;  /* all that it has */
    uint64_t staging_bytes; /* that the daemon holds */
    double load;            /* the part of the time in which it had the daemon's work */
    uint32_t index;
} randd_gpu_report;

typedef struct randd_tenant_report {
    const char *name; /* a user's name or number, a certificate's subject, or an address */
    const char *kind; /* user, certificate, address or handshake */
    uint64_t connections;
    uint64_t requests; /* in flight */
    uint64_t mappings;
    uint64_t generators; /* cuRAND's */
    uint64_t host_bytes;
    uint64_t gpu_bytes;
    uint64_t socket_bytes;
    uint64_t total_requests; /* the totals restart once it has been away for some seconds */
    uint64_t total_bytes;
    double bytes_per_second;
    double cpu_load;     /* in cores */
    double gpu_share;    /* of the time that all tenants took on the GPUs */
    uint64_t rate_limit; /* bytes a second; 0: none */
    uint32_t weight;
} randd_tenant_report;

typedef struct randd_report {
    const char *server; /* the address that answered */
    const char *backend;
    const randd_gpu_report *const *gpus;       /* NULL-terminated */
    const randd_tenant_report *const *tenants; /* NULL-terminated; the busiest first */
    uint64_t omitted_tenants;
    int is_operator; /* if not, tenants has only the caller's own */
} randd_report;

/* These two need a client that lists one daemon, or has the default list. local never answers.
 * Errors: those of randd_connect; INVALID (several daemons); UNSUPPORTED (none, or one without the
 * feature tenants). A report is valid until the next randd_inspect. */
randd_status randd_inspect(randd_client *client, const randd_report **report);
/* Ends a tenant's connections, except for the one that asks, and counts them in *connections unless
 * that is NULL. It is sent only once, so after a failure it may still have taken effect. More
 * errors: DENIED (the caller is no operator), UNKNOWN_NAME (there is no such connection). */
randd_status randd_disconnect_tenant(randd_client *client, const char *tenant,
                                     uint64_t *connections);

/* ---- Cursors: a place in a stream that moves as values are drawn ---- */

typedef struct randd_cursor randd_cursor;

typedef struct randd_cursor_options {
    size_t size; /* sizeof(randd_cursor_options) */
    uint64_t seed;
    uint64_t stream;
    const char *stream_name;
    const char *engine;
    uint64_t origin;
    uint32_t version;
    uint32_t flags; /* RANDD_SEED_GIVEN */
} randd_cursor_options;

/* Bulk calls go through client, or stay in-process if it is NULL. Returns NULL only when out of
 * memory; bad options are reported by the first use. */
randd_cursor *randd_cursor_open(randd_client *client, const randd_cursor_options *options);
/* A cursor at the same place, with the same client, that moves on its own. It gives the same
 * values. Returns NULL only when out of memory. */
randd_cursor *randd_cursor_copy(const randd_cursor *cursor);
void randd_cursor_close(randd_cursor *cursor);
const char *randd_cursor_message(const randd_cursor *cursor);
/* Moves to word 0 of another stream of the same seed and name, with no allocation. This also
 * gives a forked child a stream of its own. Errors: INVALID or UNKNOWN_NAME (bad options). */
randd_status randd_cursor_set_stream(randd_cursor *cursor, uint64_t stream);
/* Fills place, whose size must be set, with the cursor's version, engine, seed, stream (with its
 * name's hash added), origin and offset, and the distribution and dtype of its latest draw, if any.
 * Errors: those of the options. */
randd_status randd_cursor_place(randd_cursor *cursor, randd_request *place);
/* Moves to where it would stand after drawing offset values of what from word origin. what is as
 * for randd_draw, and its count, box and arrays' lengths are ignored. NULL stands for the latest
 * draw, if offset needs one. Errors, which leave it unchanged: any refusal, FORKED. */
randd_status randd_cursor_seek(randd_cursor *cursor, const randd_request *what, uint64_t origin,
                               uint64_t offset);

/* The cursor's place as a randd_rng of <randd/sample.h>, which goes on with the same values. After
 * a permutation or a call with a parameter for each value, it stands where the next run begins.
 * Errors: UNSUPPORTED (an engine other than philox), INVALID, FORKED. */
struct randd_rng;
randd_status randd_cursor_get_rng(randd_cursor *cursor, struct randd_rng *rng);
/* Replaces the cursor's whole place. It keeps its stream's name if the rng is on that very stream.
 * Errors, which leave it unchanged: INVALID. */
randd_status randd_cursor_set_rng(randd_cursor *cursor, const struct randd_rng *rng);

/* Draws what->count values of what->distribution, dtype and params, in each row of its streams or
 * stream_ids, or a box of them; what's other fields must be zero. The cursor moves only on success,
 * past one row or the whole of a box's array. A permutation goes on into a fresh one after n
 * values. Errors: those of randd_fill, FORKED, MISMATCH, UNSUPPORTED (a second run on sobol). */
randd_status randd_draw(randd_cursor *cursor, const randd_request *what, void *out,
                        size_t capacity);
/* randd_draw by way of randd_cuda_fill, with the errors of both. The cursor moves once the kernels
 * are queued, even if they then find a bad element. */
randd_status randd_cuda_draw(randd_cursor *cursor, const randd_request *what, void *out,
                             size_t capacity, void *cuda_stream);
/* The two halves of randd_draw, for reads, non-blocking fills and GPU memory: the first gives the
 * full address of the next draw, and the second moves past count values of it once they are
 * delivered. It may be called after each block, with the count so far. With rows, the count is
 * one row's. With a box, located has the size of the whole array as its count, and any count but 0
 * moves past all of that. */
randd_status randd_cursor_locate(randd_cursor *cursor, const randd_request *what,
                                 randd_request *located);
randd_status randd_cursor_advance(randd_cursor *cursor, const randd_request *located,
                                  const randd_reply *reply, uint64_t count);

/* randd_draw for the common distributions. On a curand-* engine a uniform's low and high must be 0
 * and 1, and its values are cuRAND's, in (0, 1]. */
randd_status randd_bits_u32(randd_cursor *cursor, uint32_t *out, size_t count);
randd_status randd_bits_u64(randd_cursor *cursor, uint64_t *out, size_t count);
randd_status randd_uniform_f32(randd_cursor *cursor, double low, double high, float *out,
                               size_t count);
randd_status randd_uniform_f64(randd_cursor *cursor, double low, double high, double *out,
                               size_t count);
randd_status randd_normal_f32(randd_cursor *cursor, double mean, double stddev, float *out,
                              size_t count);
randd_status randd_normal_f64(randd_cursor *cursor, double mean, double stddev, double *out,
                              size_t count);
randd_status randd_exponential_f32(randd_cursor *cursor, double scale, float *out, size_t count);
randd_status randd_exponential_f64(randd_cursor *cursor, double scale, double *out, size_t count);
randd_status randd_gamma_f32(randd_cursor *cursor, double shape, double scale, float *out,
                             size_t count);
randd_status randd_gamma_f64(randd_cursor *cursor, double shape, double scale, double *out,
                             size_t count);
randd_status randd_integers_i64(randd_cursor *cursor, int64_t low, int64_t high, int64_t *out,
                                size_t count);
randd_status randd_poisson_i64(randd_cursor *cursor, double lambda, int64_t *out, size_t count);

/* One value, made in-process with no allocation: the same that the bulk call would give. Errors:
 * INVALID, UNKNOWN_NAME (bad options), UNSUPPORTED (sobol and the curand-* engines), FORKED. */
randd_status randd_next_u32(randd_cursor *cursor, uint32_t *out);
randd_status randd_next_u64(randd_cursor *cursor, uint64_t *out);
randd_status randd_next_uniform(randd_cursor *cursor, double low, double high, double *out);
randd_status randd_next_normal(randd_cursor *cursor, double mean, double stddev, double *out);
randd_status randd_next_exponential(randd_cursor *cursor, double scale, double *out);
randd_status randd_next_gamma(randd_cursor *cursor, double shape, double scale, double *out);
randd_status randd_next_integer(randd_cursor *cursor, int64_t low, int64_t high, int64_t *out);
randd_status randd_next_poisson(randd_cursor *cursor, double lambda, int64_t *out);
randd_status randd_next_sphere(randd_cursor *cursor, double out[3]);

/* ---- Checkpoints and receipts ---- */

/* A printable string that restores the cursor in any process; valid until the cursor's next call.
 * Errors: INVALID or UNKNOWN_NAME (bad options), FORKED; for a history of cuRAND calls, LIMIT and
 * NO_MEMORY. */
randd_status randd_checkpoint(randd_cursor *cursor, const char **checkpoint);
/* Replaces the cursor's whole place. Errors, which leave it unchanged: INVALID (damaged),
 * UNSUPPORTED (a later format). */
randd_status randd_restore(randd_cursor *cursor, const char *checkpoint);

/* A whole request, with its defaults spelt out, and what its values depend on if not portable. */
typedef struct randd_receipt randd_receipt;

/* Both give a receipt that must be freed even on error, when it holds only the message. reply may
 * be NULL for a portable request. Errors: any refusal, NO_MEMORY. */
randd_status randd_receipt_make(const randd_request *request, const randd_reply *reply,
                                randd_receipt **receipt);
randd_status randd_receipt_parse(const char *text, randd_receipt **receipt);
/* These two give NULL if the receipt could not be made or parsed. */
const char *randd_receipt_text(const randd_receipt *receipt);
const randd_request *randd_receipt_request(const randd_receipt *receipt);
/* A receipt holds only the hash of a parameter for each value, or of ids, with over 256 elements.
 * Its request has NULL for those, and is refused until they are supplied. This names the next one:
 * a parameter's name or "stream_ids". It gives NULL when none is missing. */
const char *randd_receipt_needs(const randd_receipt *receipt);
/* Checks an array of any type against its hash, and lends it to the receipt's request. stream_ids
 * takes only u64. Errors: MISMATCH, UNKNOWN_NAME (it has no hash of that name), INVALID. */
randd_status randd_receipt_supply(randd_receipt *receipt, const randd_param *array);
/* Whether values served as reply says are the receipt's. Errors: MISMATCH. */
randd_status randd_receipt_check(randd_receipt *receipt, const randd_reply *reply);
const char *randd_receipt_message(const randd_receipt *receipt);
void randd_receipt_free(randd_receipt *receipt);

#ifdef __cplusplus
}
#endif

#endif
