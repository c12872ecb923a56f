/* Questions about a tensor's descriptor. */
#include <string.h>

#include "sim.h"

int bits_of(int dtype)
{
    switch (dtype) {
    case INT4: case FLOAT4_E2M1: case FLOAT4_E1M2:
        return 4;
    case BOOL: case INT8: case UINT8: case HIFLOAT8: case FLOAT8_E5M2: case FLOAT8_E4M3FN: case FLOAT8_E8M0:
        return 8;
    case FLOAT16: case BFLOAT16: case INT16: case UINT16:
        return 16;
    case FLOAT32: case INT32: case UINT32:
        return 32;
    case FLOAT64: case INT64: case UINT64: case COMPLEX64:
        return 64;
    default:
        return dtype == COMPLEX128 ? 128 : 0;
    }
}

int width_of(const aclTensor *tensor) { return (bits_of(tensor->dtype) + 7) / 8; }

int64_t product(const aclTensor *tensor, int from, int to)
{
    int64_t result = 1;
    for (int axis = from; axis < to; axis++)
        result *= tensor->dims[axis];
    return result;
}

int64_t size_of(const aclTensor *tensor) { return product(tensor, 0, tensor->rank); }

int64_t storage_bytes(const aclTensor *tensor) { return (tensor->storage_size * bits_of(tensor->dtype) + 7) / 8; }

int64_t place_of(const aclTensor *tensor, int64_t element)
{
    if (is_blocked(tensor))
        return blocked_place(tensor, element);
    int64_t place = tensor->offset;
    for (int axis = tensor->rank - 1; axis >= 0; element /= tensor->dims[axis--])
        place += element % tensor->dims[axis] * tensor->strides[axis];
    return place;
}

bool is_row_major(const aclTensor *tensor)
{
    for (int axis = 0; axis < tensor->rank; axis++)
        if (tensor->dims[axis] > 1 && tensor->strides[axis] != product(tensor, axis + 1, tensor->rank))
            return false;
    return !is_blocked(tensor);
}

bool same_shape(const aclTensor *left, const aclTensor *right)
{
    return left->rank == right->rank && !memcmp(left->dims, right->dims, left->rank * sizeof *left->dims);
}

/* A generated function relabels these. */
bool counts_as_nd(const aclTensor *tensor)
{
    int format = tensor->format;
    return format == ND || format == NCL || format == NCHW || format == NHWC || format == NCDHW;
}

bool is_float(int dtype) { return dtype == FLOAT16 || dtype == BFLOAT16 || dtype == FLOAT32; }
