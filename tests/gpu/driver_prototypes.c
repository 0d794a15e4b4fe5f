/* Compiles only if what gpu/driver.h declares of CUDA's driver agrees with NVIDIA's header. */
#include <cuda.h>

#include "gpu/driver.h"

#define SAME_TYPE(field, name, users, ...) \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), CUresult(__VA_ARGS__)), #name);
RD_CU_FUNCTIONS(SAME_TYPE)

#define SAME(ours, theirs) _Static_assert((size_t)(ours) == (size_t)(theirs), #theirs)
SAME(RD_GPU_UUID_BYTES, sizeof(CUuuid));
SAME(RD_CU_HANDLE_IS_DESCRIPTOR, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
SAME(RD_CU_LOCATION_IS_DEVICE, CU_MEM_LOCATION_TYPE_DEVICE);
SAME(RD_CU_READ_WRITE, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
SAME(sizeof(rd_cu_access), sizeof(CUmemAccessDesc));
SAME(offsetof(rd_cu_access, location_id), offsetof(CUmemAccessDesc, location.id));
SAME(offsetof(rd_cu_access, flags), offsetof(CUmemAccessDesc, flags));
