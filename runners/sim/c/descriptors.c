/* Tensors, scalars, arrays and lists. What CANN would take without a check is a violation here. */
#include <stdlib.h>
#include <string.h>

#include "sim.h"

EXPORT aclTensor *aclCreateTensor(const int64_t *dims, uint64_t rank, int dtype, const int64_t *strides, int64_t offset,
                                  int format, const int64_t *storage_dims, uint64_t storage_rank, void *address)
{
    if ((!dims && rank) || (!storage_dims && storage_rank))
        return NULL;
    if (rank > MAX_RANK || storage_rank > MAX_RANK || !bits_of(dtype) || (uint64_t)address % 32) {
        violation("aclCreateTensor got a wrong rank, dtype or alignment");
        return NULL;
    }
    aclTensor *tensor = new_object("tensor", sizeof *tensor);
    *tensor = (aclTensor){(int)rank, dtype, format, .offset = offset, .storage_size = 1, .address = (uint64_t)address};
    for (; tensor->storage_rank < (int64_t)storage_rank; tensor->storage_rank++)
        tensor->storage_size *= tensor->storage_dims[tensor->storage_rank] = storage_dims[tensor->storage_rank];
    bool negative = offset < 0;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        tensor->dims[axis] = dims[axis];
        tensor->strides[axis] = strides ? strides[axis] : product(tensor, axis + 1, tensor->rank);
        negative |= dims[axis] < 0 || tensor->strides[axis] < 0;
    }
    if (negative || (size_of(tensor) && place_of(tensor, size_of(tensor) - 1) >= tensor->storage_size))
        violation("aclCreateTensor got a view that leaves its storage");
    return tensor;
}

EXPORT aclScalar *aclCreateScalar(void *value, int dtype)
{
    if (!value || !bits_of(dtype))
        return NULL;
    aclScalar *scalar = new_object("scalar", sizeof *scalar);
    scalar->dtype = dtype;
    memcpy(scalar->bits, value, (bits_of(dtype) + 7) / 8);
    return scalar;
}

#define DEFINE_CREATE(Type, Element, kind) \
    EXPORT acl##Type *aclCreate##Type(Element const *values, uint64_t count) \
    { \
        acl##Type *array = new_object(kind, sizeof *array + count * sizeof *values); \
        for (; values && array->size < count; array->size++) \
            array->at[array->size] = values[array->size]; \
        return array; \
    }

DEFINE_CREATE(IntArray, int64_t, "list of integers")
DEFINE_CREATE(FloatArray, float, "list of floats")
DEFINE_CREATE(BoolArray, bool, "list of bools")
DEFINE_CREATE(TensorList, const aclTensor *, "list of tensors")
DEFINE_CREATE(ScalarList, const aclScalar *, "list of scalars")

#define DEFINE_DESTROY(Type, kind) \
    EXPORT int32_t aclDestroy##Type(const acl##Type *handle) \
    { \
        return !handle || delete_object(handle, kind) ? OK : INVALID_ARGUMENT; \
    }

DEFINE_DESTROY(Tensor, "tensor")
DEFINE_DESTROY(Scalar, "scalar")
DEFINE_DESTROY(IntArray, "list of integers")
DEFINE_DESTROY(FloatArray, "list of floats")
DEFINE_DESTROY(BoolArray, "list of bools")

#define DEFINE_DESTROY_WITH_MEMBERS(Type, kind) \
    EXPORT int32_t aclDestroy##Type##List(const acl##Type##List *list) \
    { \
        for (uint64_t member = 0; list && is_live(list, kind) && member < list->size; member++) \
            aclDestroy##Type(list->at[member]); \
        return !list || delete_object(list, kind) ? OK : INVALID_ARGUMENT; \
    }

DEFINE_DESTROY_WITH_MEMBERS(Tensor, "list of tensors")
DEFINE_DESTROY_WITH_MEMBERS(Scalar, "list of scalars")

EXPORT int32_t aclGetViewShape(const aclTensor *tensor, int64_t **dims, uint64_t *rank)
{
    REQUIRE(tensor && dims && rank && is_live(tensor, "tensor"), NULL_POINTER);
    *rank = tensor->rank;
    *dims = memcpy(new_object("shape", sizeof tensor->dims), tensor->dims, sizeof tensor->dims);
    return OK;
}

/* C++ delete[], with which CANN's callers free a shape. In a C++ program, all other arrays come here too. */
EXPORT void _ZdaPv(void *array)
{
    if (is_registered(array, "shape"))
        delete_object(array, "shape");
    else
        free(array);
}
