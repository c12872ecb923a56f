/* A simulated Ascend device behind the aclnn ABI. It shares no code with the goldens or the contracts. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))
#define COUNT(array) (sizeof(array) / sizeof(*(array)))

enum {
    OK = 0,
    INVALID_ARGUMENT = 100000,
    NULL_POINTER = 161001,
    INVALID = 161002,
    RUNTIME_ERROR = 361001,
    CORE_EXCEPTION = 507035,
    TILING_ERROR = 561002,
    NO_KERNEL = 561003,
    INNER_ERROR = 561103,
};

enum {
    FLOAT32 = 0, FLOAT16 = 1, INT8 = 2, INT32 = 3, UINT8 = 4, INT16 = 6, UINT16 = 7, UINT32 = 8, INT64 = 9,
    UINT64 = 10, FLOAT64 = 11, BOOL = 12, COMPLEX64 = 16, COMPLEX128 = 17, BFLOAT16 = 27, HIFLOAT8 = 34,
    INT4 = 29, FLOAT8_E5M2 = 35, FLOAT8_E4M3FN = 36, FLOAT8_E8M0 = 37, FLOAT4_E2M1 = 40, FLOAT4_E1M2 = 41,
};

enum { NCHW = 0, NHWC = 1, ND = 2, HWCN = 16, NDHWC = 27, NCDHW = 30, NC = 35, NCL = 47 };
enum { NC1HWC0 = 3, FRACTAL_Z = 4, FRACTAL_NZ = 29, NDC1HWC0 = 32, FRACTAL_Z_3D = 33, NZ_C0_16 = 50, NZ_C0_8 = 54 };

enum { MAX_RANK = 25, MAX_TENSORS = 2100, MAX_NUMBERS = 2 * MAX_RANK };

typedef struct aclTensor {
    int rank, dtype, format;
    int64_t dims[MAX_RANK], strides[MAX_RANK], offset, storage_size;
    uint64_t address;
    int64_t storage_rank, storage_dims[MAX_RANK];
} aclTensor;

typedef struct aclScalar { int dtype; uint8_t bits[16]; } aclScalar;
typedef struct aclIntArray { uint64_t size; int64_t at[]; } aclIntArray;
typedef struct aclFloatArray { uint64_t size; float at[]; } aclFloatArray;
typedef struct aclBoolArray { uint64_t size; bool at[]; } aclBoolArray;
typedef struct aclTensorList { uint64_t size; const aclTensor *at[]; } aclTensorList;
typedef struct aclScalarList { uint64_t size; const aclScalar *at[]; } aclScalarList;

/*
 * A kernel gets each tensor's elements in a row, 4-bit ones in a byte each. An output holds what the device memory
 * held, so what the kernel skips stays unwritten. It returns OK or the code of a device fault.
 */
typedef struct aclOpExecutor {
    int32_t (*kernel)(const struct aclOpExecutor *, void *const data[], void *workspace);
    const aclTensor *tensors[MAX_TENSORS]; /* inputs, which may be null, then outputs */
    int inputs, outputs;
    int64_t numbers[MAX_NUMBERS];
    aclScalar scalar;
    uint64_t workspace_size;
    bool reshapes; /* the kernel sets the shape of its output, so phase 2 waits for it */
    bool is_repeatable; /* phase 2 keeps it, and the caller must destroy it */
} aclOpExecutor;

/* audit.c: every handle is registered, so that leaks, double frees and use after free are noticed. */
void *new_object(const char *kind, size_t size);
bool is_registered(const void *object, const char *kind);
bool is_live(const void *object, const char *kind);
bool delete_object(const void *object, const char *kind);
int32_t violation(const char *format, ...) __attribute__((format(printf, 1, 2)));
int32_t refuse(int32_t status, const char *text);
const char *leaked_kind(const char *except);
EXPORT const char *opgoldSimAudit(void);
#define REQUIRE(condition, status) do { if (!(condition)) return refuse(status, "expected " #condition); } while (0)

/* runtime.c */
enum Soc { ASCEND310B, ASCEND310P, ASCEND910, ASCEND910B, ASCEND910_93, ASCEND950 };
enum Soc soc(void);
bool is_a2_or_a3(void);
bool saturates(void);
bool has_device(void);

/* stream.c */
int32_t enqueue(void *stream, const aclOpExecutor *plan, uint64_t workspace);
EXPORT int32_t aclrtSynchronizeStream(void *stream);
bool has_queued_work(void);

/* clock.c */
bool has_simulated_clock(void);
double clock_ms(void);
void spend_on_copy(uint64_t size);
int32_t spend_on_kernel(const aclOpExecutor *plan, bool was_idle);

/* memory.c: null unless the range lies within one allocation. */
uint8_t *device_memory(uint64_t address, uint64_t size);

/* Which part of an address a kernel keeps in 32 bits. */
enum Cut { NO_CUT, STRIDE_IN_UINT32, OFFSET_IN_UINT32, OFFSET_IN_INT32, BYTE_OFFSET_IN_UINT32 };

/* executor.c */
int32_t finish_phase_1(aclOpExecutor plan, uint64_t *workspace_size, aclOpExecutor **executor);
int32_t phase_2(void *workspace, uint64_t size, aclOpExecutor *executor, void *stream);
void forget_abandoned_executor(void);
bool transfer(const aclTensor *tensor, uint8_t *elements, bool to_device, enum Cut cut);
int32_t execute(const aclOpExecutor *plan, uint64_t workspace);
#define DEFINE_PHASE_2(api) \
    EXPORT int32_t api(void *workspace, uint64_t size, aclOpExecutor *executor, void *stream) \
    { return phase_2(workspace, size, executor, stream); }

/* faults.c */
bool planted(const char *fault);
int32_t planted_status(int32_t status);
enum Cut planted_cut(void);
int64_t cut_place(const aclTensor *tensor, int64_t element, enum Cut cut);
int32_t plant_after_kernel(const aclOpExecutor *plan, uint64_t workspace);

/* tensors.c */
int bits_of(int dtype); /* 0 for an unknown one */
int width_of(const aclTensor *tensor);
int64_t product(const aclTensor *tensor, int from, int to);
int64_t size_of(const aclTensor *tensor);
int64_t storage_bytes(const aclTensor *tensor);
int64_t place_of(const aclTensor *tensor, int64_t element);
bool is_row_major(const aclTensor *tensor);
bool same_shape(const aclTensor *left, const aclTensor *right);
bool counts_as_nd(const aclTensor *tensor);
bool is_float(int dtype); /* float16, bfloat16 or float32 */

/* blocks.c */
bool is_blocked(const aclTensor *tensor); /* its storage shape is that of its format, which is otherwise a label */
int64_t blocked_place(const aclTensor *tensor, int64_t element);

/* numbers.c: for the three of is_float, and hifloat8. */
float load(int dtype, const void *data, int64_t at);
void store(int dtype, void *data, int64_t at, float value);
float rounded(int dtype, float value);
float in_overflow_mode(int dtype, float result); /* of what a kernel has computed; a copy keeps its bits */
float round_mantissa(float value, int fraction_bits, int least_exponent, bool ties_away);
