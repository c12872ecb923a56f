/* Operators with the kinds of parameter that none of the bundled ones has. */
#include <string.h>

#include "sim.h"

static double seen[32];

/* Writes what phase 1 saw to `report`, the first member's elements to the output list, and doubles `self`. */
static int32_t echo(const aclOpExecutor *plan, void *const data[], void *workspace)
{
    memcpy(data[1], data[0], size_of(plan->tensors[0]) * sizeof(int32_t));
    for (int64_t at = 0; at < size_of(plan->tensors[2]); at++)
        ((int32_t *)data[2])[at] *= 2;
    memcpy(data[3], seen, size_of(plan->tensors[3]) * sizeof *seen);
    return OK;
}

int32_t aclnnEveryTypeGetWorkspaceSize(const aclTensorList *members, aclTensor *self, const aclTensor *absent,
                                       const aclScalar *scalar, const aclScalarList *scalars, const aclIntArray *ints,
                                       const aclFloatArray *floats, const aclBoolArray *bools, const aclIntArray *empty,
                                       const aclIntArray *null, char *text, const char *no_text, bool flag, int8_t i8,
                                       int32_t i32, int64_t i64, uint64_t u64, float f32, double f64, int dtype,
                                       const aclTensorList *copies, const aclTensor *report, uint64_t *size,
                                       aclOpExecutor **executor)
{
    const aclTensor *first = members->at[0];
    double values[] = {members->size, !members->at[1], first->strides[0], first->offset, first->storage_size,
                       first->format, !absent, scalar->dtype, load(FLOAT16, scalar->bits, 0), scalars->size,
                       load(FLOAT16, scalars->at[1]->bits, 0), ints->at[1], floats->at[1], bools->at[0], bools->at[1],
                       empty && empty->size == 0, !null, !strcmp(text, "模式"), !no_text, flag, i8, i32,
                       i64 == INT64_MIN + 1, u64 == UINT64_MAX, f32, f64, dtype};
    memcpy(seen, values, sizeof values);
    text[0] = 0; /* it is not const */
    aclOpExecutor plan = {echo, {first, copies->at[0], self, report}, .inputs = 1, .outputs = 3, .workspace_size = 5};
    return finish_phase_1(plan, size, executor);
}

DEFINE_PHASE_2(aclnnEveryType)

static int32_t keep_positive(const aclOpExecutor *plan, void *const data[], void *workspace)
{
    aclTensor *out = (aclTensor *)plan->tensors[1];
    int64_t count = 0;
    for (int64_t at = 0; at < size_of(plan->tensors[0]); at++)
        if (((int32_t *)data[0])[at] > 0)
            ((int32_t *)data[1])[count++] = ((int32_t *)data[0])[at];
    out->dims[0] = count + plan->numbers[0];
    return OK;
}

/* It reports `miscount` more elements than it writes. */
int32_t aclnnPositiveGetWorkspaceSize(const aclTensor *self, int64_t miscount, aclTensor *out, uint64_t *size,
                                      aclOpExecutor **executor)
{
    aclOpExecutor plan = {keep_positive, {self, out}, .inputs = 1, .outputs = 1, .numbers = {miscount}, .reshapes = 1};
    return finish_phase_1(plan, size, executor);
}

DEFINE_PHASE_2(aclnnPositive)
