/* DLPack 1.0's structures. Debian's header is too old to have the versioned one. */
#ifndef RD_PYTHON_DLPACK_H
#define RD_PYTHON_DLPACK_H

#include <stdint.h>

#define RD_DL_NAME "dltensor"
#define RD_DL_VERSIONED_NAME "dltensor_versioned"

enum {
    RD_DL_CUDA = 2,
    RD_DL_READ_ONLY = 1,
    RD_DL_IS_COPIED = 2
};

typedef struct rd_dl_tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides; /* in elements; no strides means C order */
    uint64_t byte_offset;
} rd_dl_tensor;

typedef struct rd_dl_managed {
    rd_dl_tensor tensor;
    void *context;
    void (*deleter)(struct rd_dl_managed *);
} rd_dl_managed;

typedef struct rd_dl_versioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct rd_dl_versioned *);
    uint64_t flags;
    rd_dl_tensor tensor;
} rd_dl_versioned;

#endif
